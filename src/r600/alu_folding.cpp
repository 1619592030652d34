// The identities of integer instructions. Most constants here come from splitting 64-bit values and addresses.
#include <bit>

#include "r600/alu_builder.h"

namespace swell::r600 {
namespace {
Operand truth(bool holds) { return holds ? kAllOnes : kZero; }

Operand evaluate(R600Op op, uint32_t a, uint32_t b) {
  using enum R600Op;
  switch (op) {
    case AddInt: return c32(a + b);
    case SubInt: return c32(a - b);
    case MulloInt: return c32(a * b);
    case MulhiUint: return c32(uint32_t(uint64_t{a} * b >> 32));
    case AndInt: return c32(a & b);
    case OrInt: return c32(a | b);
    case XorInt: return c32(a ^ b);
    case Lshl: return c32(a << (b & 31));
    case Lshr: return c32(a >> (b & 31));
    case Ashr: return c32(uint32_t(int32_t(a) >> (b & 31)));
    case AddcUint: return c32(a + b < a);
    case SubbUint: return c32(a < b);
    case SeteInt: return truth(a == b);
    case SetneInt: return truth(a != b);
    case SetgtInt: return truth(int32_t(a) > int32_t(b));
    case SetgeInt: return truth(int32_t(a) >= int32_t(b));
    case SetgtUint: return truth(a > b);
    case SetgeUint: return truth(a >= b);
    default: return {};
  }
}

/// A constant is the second source of an instruction that commutes.
Operand withConstant(const Inst* inst, R600Op op) {
  return inst && inst->is(op) && inst->source(1).isConstant() ? inst->source(1) : Operand::off();
}
}  // namespace

Operand AluBuilder::fold(R600Op op, Operand a, Operand b, Operand c) {
  if (a.isConstant() && b.isConstant()) {
    if (const Operand value = evaluate(op, uint32_t(a.bits), uint32_t(b.bits)); !value.isOff()) return value;
  }
  using enum R600Op;
  switch (op) {
    case AddInt: return foldAddition(a, b);
    case SubInt:
      if (b.isConstant()) return add(a, c32(-uint32_t(b.bits)));
      return a == b ? kZero : Operand::off();
    case MulloInt:
    case MulUint24:
      if (b.isConstant() && std::has_single_bit(b.bits)) return shl(a, c32(unsigned(std::countr_zero(b.bits))));
      return b == kZero ? kZero : Operand::off();
    case MulhiUint:
    case AddcUint:
    case SubbUint: return b == kZero ? kZero : Operand::off();
    case AndInt:
      if (b == kZero) return kZero;
      return b == kAllOnes || a == b ? a : Operand::off();
    case OrInt:
      if (b == kAllOnes) return kAllOnes;
      return b == kZero || a == b ? a : Operand::off();
    case XorInt:
      if (b == kZero) return a;
      if (b == kAllOnes) return bitNot(a);
      return a == b ? kZero : Operand::off();
    case NotInt: return foldNot(a);
    case Lshl:
    case Lshr:
    case Ashr: return foldShift(op, a, b);
    case BitAlignInt:
      if (a == kZero) return lshr(b, c);
      if (!c.isConstant()) return {};
      if (c.bits % 32 == 0) return b;
      return b == kZero ? shl(a, c32(32 - c.bits % 32)) : Operand::off();
    case BfiInt: return a.isConstant() && c == kZero ? bitAnd(a, b) : Operand::off();
    case SetgtUint: return a == kZero ? kZero : Operand::off();
    case SetgeUint: return b == kZero ? kAllOnes : Operand::off();
    case CndeInt:
      if (b == c || a == kZero) return b;
      return a.isConstant() ? c : Operand::off();
    case CndgtInt:
    case CndgeInt: return b == c ? b : Operand::off();
    default: return {};
  }
}

Operand AluBuilder::foldAddition(Operand a, Operand b) {
  if (!b.isConstant()) return {};
  if (b == kZero) return a;
  if (a.kind == Operand::Kind::Symbol && !a.mods) {
    return Operand::ofSymbol(a.symbol(), 1, int32_t(uint32_t(a.addend()) + uint32_t(b.bits)));
  }
  // (x + m) + n  ->  x + (m + n)
  const Inst* const inner = definitionOf(a);
  const Operand addend = withConstant(inner, R600Op::AddInt);
  return addend.isOff() || !isOfThisBlock(a) ? Operand::off()
                                             : add(inner->source(0), c32(uint32_t(addend.bits + b.bits)));
}

Operand AluBuilder::foldNot(Operand a) {
  if (a.isConstant()) return c32(~uint32_t(a.bits));
  const Inst* const test = definitionOf(a);
  if (!test) return {};
  using enum R600Op;
  switch (opOf(*test)) {
    case NotInt: return test->source(0);
    case SeteInt: return emit(SetneInt, test->source(0), test->source(1));
    case SetneInt: return emit(SeteInt, test->source(0), test->source(1));
    case SeteDx10: return emit(SetneDx10, test->source(0), test->source(1));
    case SetneDx10: return emit(SeteDx10, test->source(0), test->source(1));
    case SetgtInt: return emit(SetgeInt, test->source(1), test->source(0));
    case SetgeInt: return emit(SetgtInt, test->source(1), test->source(0));
    case SetgtUint: return emit(SetgeUint, test->source(1), test->source(0));
    case SetgeUint: return emit(SetgtUint, test->source(1), test->source(0));
    default: return {};
  }
}

Operand AluBuilder::foldShift(R600Op op, Operand a, Operand by) {
  if (a == kZero || (by.isConstant() && by.bits % 32 == 0)) return a;
  // The hardware ignores all but five bits of the amount.
  const Inst* const masking = definitionOf(by);
  if (const Operand mask = withConstant(masking, R600Op::AndInt); !mask.isOff() && mask.bits % 32 == 31) {
    return emit(op, a, masking->source(0));
  }
  // (x shifted by m) shifted by n  ->  x shifted by m + n
  const Inst* const inner = definitionOf(a);
  const Operand first = withConstant(inner, op);
  if (first.isOff() || !by.isConstant() || first.bits + by.bits >= 32 || !isOfThisBlock(a)) return {};
  return emit(op, inner->source(0), c32(uint32_t(first.bits + by.bits)));
}
}  // namespace swell::r600
