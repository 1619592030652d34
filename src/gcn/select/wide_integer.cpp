#include "gcn/select/rules.h"
#include "ir/generic_builder.h"
#include "ir/operand_rules.h"

namespace swell {
namespace {
struct Halves {
  Operand low, high;
};

Halves halvesOf(const Selector& selector, const Operand& wide) {
  return {selector.resolve(wide.low()), selector.resolve(wide.high())};
}

/// A dword from the scalar unit if all of its sources are there, else from the vector unit.
Operand onEitherUnit(Selector& selector, Op scalar, Op vector, Operand a, Operand b) {
  if (selector.isVector(a) || selector.isVector(b) || !hasOp(selector.target, scalar))
    return selector.valu(vector, {a, b});
  return selector.salu(scalar, {a, b});
}

bool isInline64(const Selector& selector, const Operand& operand) {
  return !needsLiteral(operand, info(Op::SAndB64).sources[0], selector.target);
}

/// The two dwords and the signedness of which `wide` is the full product, if that takes no further instruction.
struct Product {
  Operand a, b;
  bool isSigned = false;
  explicit operator bool() const { return !a.isOff(); }
};

/// x, if `wide` is its extension.
Product extensionOf(const Selector& selector, const Operand& wide) {
  const auto [low, high] = halvesOf(selector, wide);
  if (high.isConstant(0)) return {low, Operand::c32(1), false};
  const Inst* const sign = selector.producer(high, Generic::AShr);
  if (sign && sign->source(0) == low && sign->source(1).isConstant(31)) return {low, Operand::c32(1), true};
  return {};
}

Product productOf(const Selector& selector, const Operand& wide) {
  const Inst* const inst = selector.producer(wide);
  if (!inst || !selector.isVector(wide)) return {};
  if (inst->is(Generic::MulWideU) || inst->is(Generic::MulWideS))
    return selector.isLocal(wide) || !selector.isInLoop()
               ? Product{inst->source(0), inst->source(1), inst->is(Generic::MulWideS)}
               : Product{};
  if (!inst->is(Generic::Shl) || !inst->source(1).isConstant() || inst->source(1).bits > 30) return {};
  Product product = selector.isLocal(wide) ? extensionOf(selector, inst->source(0)) : Product{};
  product.b = Operand::c32(1U << inst->source(1).bits);
  return product;
}

bool addByOneInstruction(Selector& selector, Operand result, Operand a, Operand b) {
  for (unsigned round = 0; round < 2; ++round, std::swap(a, b)) {
    const Product product = productOf(selector, a);
    const Op mad = product.isSigned ? Op::VMadI64I32 : Op::VMadU64U32;
    if (!product || !selector.takesDirectly(mad, {product.a, product.b, b})) continue;
    selector.valu(mad, {result}, {product.a, product.b, b});
    return true;
  }
  if (!hasOp(selector.target, Op::VLshlAddU64)) return false;
  for (unsigned round = 0; round < 2; ++round, std::swap(a, b)) {
    const Inst* const shift = selector.producer(a, Generic::Shl);
    if (!shift || !shift->source(1).isConstant() || shift->source(1).bits > 4 || !selector.isLocal(a) ||
        !selector.takesDirectly(Op::VLshlAddU64, {shift->source(0), shift->source(1), b}))
      continue;
    selector.valu(Op::VLshlAddU64, {result}, {shift->source(0), shift->source(1), b});
    return true;
  }
  selector.valu(Op::VLshlAddU64, {result}, {a, Operand::c32(0), b});
  return true;
}

void addOrSubtract(Selector& selector, Operand result, Operand a, Operand b, Generic opcode) {
  const bool isAdd = opcode == Generic::Add;
  const bool onVectorUnit = selector.isVector(a) || selector.isVector(b);
  if (onVectorUnit && isAdd && addByOneInstruction(selector, result, a, b)) return;
  const Halves x = halvesOf(selector, a), y = halvesOf(selector, b);
  if (onVectorUnit) {
    const Operand low = selector.newVector(), carry = selector.newMask();
    selector.valu(isAdd ? Op::VAddCoU32 : Op::VSubCoU32, {low, carry}, {x.low, y.low});
    return selector.pack(result, {low, selector.valu(isAdd ? Op::VAddcU32 : Op::VSubbU32, {x.high, y.high, carry})});
  }
  const Operand low = selector.newScalar();
  Selector::keepScc(selector.salu(isAdd ? Op::SAddU32 : Op::SSubU32, {low}, {x.low, y.low}));
  selector.pack(result, {low, selector.salu(isAdd ? Op::SAddcU32 : Op::SSubbU32, {x.high, y.high})});
}

Halves multiplyWide(Selector& selector, Operand a, Operand b, Extension extension) {
  const bool isSigned = extension == Extension::Sign;
  if (selector.isVector(a) || selector.isVector(b) || !hasOp(selector.target, Op::SMulHiU32)) {
    const Operand product = selector.valu(isSigned ? Op::VMadI64I32 : Op::VMadU64U32, {a, b, Operand::c64(0)});
    return {product.low(), product.high()};
  }
  return {selector.salu(Op::SMulI32, {a, b}), selector.salu(isSigned ? Op::SMulHiI32 : Op::SMulHiU32, {a, b})};
}

void multiply(Selector& selector, const Inst& inst) {
  const Halves x = halvesOf(selector, inst.source(0)), y = halvesOf(selector, inst.source(1));
  const Halves product = multiplyWide(selector, x.low, y.low, Extension::Zero);
  SmallVector<Operand, 3> terms{product.high};
  for (const Halves& cross : {Halves{x.low, y.high}, Halves{x.high, y.low}})
    if (!cross.low.isConstant(0) && !cross.high.isConstant(0))
      terms.push_back(onEitherUnit(selector, Op::SMulI32, Op::VMulLoU32, cross.low, cross.high));
  Operand high = terms[0];
  if (terms.size() == 3 && selector.isVector(high) && hasOp(selector.target, Op::VAdd3U32)) {
    high = selector.valu(Op::VAdd3U32, terms);
  } else {
    for (unsigned at = 1; at < terms.size(); ++at) high = emitAdd(selector, high, terms[at]);
  }
  selector.pack(inst.result(), {product.low, high});
}

void logic(Selector& selector, const Inst& inst) {
  struct Ops {
    Op wide, scalar, vector;
    uint32_t identity;
  };
  const Ops ops = inst.is(Generic::And)  ? Ops{Op::SAndB64, Op::SAndB32, Op::VAndB32, UINT32_MAX}
                  : inst.is(Generic::Or) ? Ops{Op::SOrB64, Op::SOrB32, Op::VOrB32, 0}
                                         : Ops{Op::SXorB64, Op::SXorB32, Op::VXorB32, 0};
  const Halves x = halvesOf(selector, inst.source(0)), y = halvesOf(selector, inst.source(1));
  const bool hasConstantHalf = x.high.isConstant() || y.high.isConstant() || x.low.isConstant() || y.low.isConstant();
  if (!selector.isVector(inst.result()) &&
      (!hasConstantHalf || (inst.source(1).isConstant() && isInline64(selector, inst.source(1))))) {
    selector.salu(ops.wide, inst.results(), inst.sources());
    return;
  }
  const auto half = [&](Operand a, Operand b) {
    for (unsigned round = 0; round < 2; ++round, std::swap(a, b)) {
      if (b.isConstant(ops.identity)) return a;
      if (b.isConstant(~ops.identity) && !inst.is(Generic::Xor)) return b;
    }
    return onEitherUnit(selector, ops.scalar, ops.vector, a, b);
  };
  selector.pack(inst.result(), {half(x.low, y.low), half(x.high, y.high)});
}

void shift(Selector& selector, const Inst& inst) {
  struct Ops {
    Op scalarWide, vectorWide, scalar, vector;
  };
  const Ops ops = inst.is(Generic::Shl)    ? Ops{Op::SLshlB64, Op::VLshlrevB64, Op::SLshlB32, Op::VLshlrevB32}
                  : inst.is(Generic::LShr) ? Ops{Op::SLshrB64, Op::VLshrrevB64, Op::SLshrB32, Op::VLshrrevB32}
                                           : Ops{Op::SAshrI64, Op::VAshrrevI64, Op::SAshrI32, Op::VAshrrevI32};
  const Operand amount = inst.source(1).low();
  if (amount.isConstant() && amount.bits & 32) {
    const auto shiftDword = [&](Operand x, uint32_t by) {
      if (by == 0) return x;
      return selector.isVector(x) ? selector.valu(ops.vector, {Operand::c32(by), x})
                                  : selector.salu(ops.scalar, {x, Operand::c32(by)});
    };
    const Halves x = halvesOf(selector, inst.source(0));
    const Operand moved = shiftDword(inst.is(Generic::Shl) ? x.low : x.high, amount.bits & 31);
    if (inst.is(Generic::Shl)) return selector.pack(inst.result(), {Operand::c32(0), moved});
    return selector.pack(inst.result(), {moved, inst.is(Generic::AShr) ? shiftDword(x.high, 31) : Operand::c32(0)});
  }
  if (!selector.isVector(inst.result())) {
    selector.salu(ops.scalarWide, inst.results(), {inst.source(0), amount});
    return;
  }
  const bool scales = inst.is(Generic::Shl) && amount.isConstant() && amount.bits <= 6;
  if (const Product narrow = scales ? extensionOf(selector, inst.source(0)) : Product{}) {
    selector.valu(narrow.isSigned ? Op::VMadI64I32 : Op::VMadU64U32, inst.results(),
                  {narrow.a, Operand::c32(1U << amount.bits), Operand::c64(0)});
  } else {
    selector.valu(ops.vectorWide, inst.results(), {amount, inst.source(0)});
  }
}

void minimumOrMaximum(Selector& selector, const Inst& inst) {
  const Op compare = inst.is(Generic::SMin)   ? Op::VCmpLtI64
                     : inst.is(Generic::SMax) ? Op::VCmpGtI64
                     : inst.is(Generic::UMin) ? Op::VCmpLtU64
                                              : Op::VCmpGtU64;
  const Operand takesFirst = selector.valu(compare, inst.sources());
  if (!selector.isVector(inst.result())) {
    Selector::keepScc(
        selector.salu(selector.forMask(Op::SAndB32, Op::SAndB64), {selector.newMask()}, {takesFirst, selector.exec()}));
    selector.salu(Op::SCselectB64, inst.results(), inst.sources());
    return;
  }
  const Halves x = halvesOf(selector, inst.source(0)), y = halvesOf(selector, inst.source(1));
  selector.pack(inst.result(), {selector.valu(Op::VCndmaskB32, {y.low, x.low, takesFirst}),
                                selector.valu(Op::VCndmaskB32, {y.high, x.high, takesFirst})});
}

void countBits(Selector& selector, const Inst& inst) {
  const bool isLeading = inst.is(Generic::LeadingZeros), isPopulation = inst.is(Generic::PopCount);
  if (!selector.isVector(inst.result())) {
    selector.salu(isPopulation ? Op::SBcnt1I32B64
                  : isLeading  ? Op::SFlbitI32B64
                               : Op::SFf1I32B64,
                  inst.results(), inst.sources());
    return;
  }
  const Halves x = halvesOf(selector, inst.source(0));
  if (isPopulation) {
    selector.valu(Op::VBcntU32B32, inst.results(), {x.high, selector.valu(Op::VBcntU32B32, {x.low, Operand::c32(0)})});
    return;
  }
  // A half without a set bit gives -1, which the Or leaves alone and the minimum passes over.
  const Op search = isLeading ? Op::VFfbhU32 : Op::VFfblB32;
  const Operand inFirst = selector.valu(search, {isLeading ? x.high : x.low});
  const Operand inSecond = selector.valu(search, {isLeading ? x.low : x.high});
  selector.valu(Op::VMinU32, inst.results(), {inFirst, selector.valu(Op::VOrB32, {Operand::c32(32), inSecond})});
}
}  // namespace

Operand emitAdd(Selector& selector, Operand a, Operand b) {
  if (a.dwords == 1)
    return onEitherUnit(selector, Op::SAddI32, hasOp(selector.target, Op::VAddU32) ? Op::VAddU32 : Op::VAddCoU32, a, b);
  const Operand sum = selector.isVector(a) || selector.isVector(b) ? selector.newVector(2) : selector.newScalar(2);
  addOrSubtract(selector, sum, a, b, Generic::Add);
  return sum;
}

void selectWideInteger(Selector& selector, const Inst& inst) {
  switch (inst.generic()) {
    case Generic::Add:
    case Generic::Sub: return addOrSubtract(selector, inst.result(), inst.source(0), inst.source(1), inst.generic());
    case Generic::Mul: return multiply(selector, inst);
    case Generic::MulWideU:
    case Generic::MulWideS: {
      const Halves product =
          multiplyWide(selector, inst.source(0), inst.source(1), signedIf(inst.is(Generic::MulWideS)));
      return selector.pack(inst.result(), {product.low, product.high});
    }
    case Generic::And:
    case Generic::Or:
    case Generic::Xor: return logic(selector, inst);
    case Generic::Shl:
    case Generic::LShr:
    case Generic::AShr: return shift(selector, inst);
    case Generic::SMin:
    case Generic::SMax:
    case Generic::UMin:
    case Generic::UMax: return minimumOrMaximum(selector, inst);
    case Generic::LeadingZeros:
    case Generic::TrailingZeros:
    case Generic::PopCount: return countBits(selector, inst);
    default: SWELL_UNREACHABLE("a 64-bit operation that legalisation should have expanded");
  }
}
}  // namespace swell
