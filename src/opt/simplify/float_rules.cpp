// Rules for floating-point operations.
#include "ir/module.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
using enum Generic;

bool contracts(const Simplifier& s, const Inst& inst) {
  if (!inst.has(InstFlag::AllowContraction) || s.function.module->options.neverContracts || s.target.isR600())
    return false;
  // Without v_fmac_f32, the fused operation is slower than the two.
  return inst.type != Type::F32 || hasOp(s.target, Op::VFmacF32);
}

struct Product {
  const Inst* multiplication = nullptr;
  bool isNegated = false;
};

Product productIn(const Simplifier& s, const Inst& sum, unsigned side) {
  Operand term = sum.source(side);
  bool isNegated = side && sum.is(FSub);
  if (const Inst* const negation = s.match(term, FNeg); negation && negation->type == sum.type) {
    term = negation->source(0);
    isNegated = !isNegated;
  }
  const Inst* const inner = s.match(term, FMul);
  return inner && inner->type == sum.type && contracts(s, *inner) && s.isInThisBlock(term) ? Product{inner, isNegated}
                                                                                           : Product{};
}

/// a * b + c  ->  fma(a, b, c). Of two products, the one that is more likely to die is taken.
Rewrite contract(Simplifier& s, const Inst& inst) {
  if (!contracts(s, inst)) return {};
  const Product products[] = {productIn(s, inst, 0), productIn(s, inst, 1)};
  const auto uses = [&](unsigned side) {
    return products[side].multiplication ? s.useCount(products[side].multiplication->result()) : ~0U;
  };
  const unsigned side = uses(1) < uses(0);
  const auto [multiplication, isNegated] = products[side];
  if (!multiplication) return {};
  const auto negateIf = [&](bool negates, Operand x) { return negates ? s.emit(FNeg, inst.type, {x}) : x; };
  const unsigned negated = multiplication->source(1).isConstant();
  return {"float-contract", s.emit(Fma, inst.type,
                                   {negateIf(isNegated && !negated, multiplication->source(0)),
                                    negateIf(isNegated && negated, multiplication->source(1)),
                                    negateIf(side == 0 && inst.is(FSub), inst.source(1 - side))},
                                   inst.flags & multiplication->flags)};
}

/// Arithmetic gives no signalling NaN, and flushes what the mode says.
bool isCanonical(const Simplifier& s, const Operand& x, Type type) {
  const Inst* const inst = s.function.definitionOf(x);
  if (!inst || inst->type != type || !(inst->result() == x)) return false;
  return inst->isGeneric() && hasTrait(inst->generic(), GenericTrait::GivesCanonical);
}

/// An operation on halves reads only the low half of a pair.
Rewrite readLowHalves(Simplifier& s, const Inst& inst) {
  if ((familyOf(inst) == GenericFamily::Conversion ? sourceTypeOf(inst) : inst.type) != Type::F16) return {};
  OperandList sources;
  bool hasPair = false;
  for (const Operand& source : inst.sources()) {
    const bool isExponent = inst.is(Ldexp) && !sources.empty();
    const Inst* const pair = isExponent ? nullptr : s.match(source, PackHalves);
    sources.push_back(pair ? pair->source(0) : source);
    hasPair |= pair != nullptr;
  }
  return hasPair ? Rewrite{"float-of-low-half", s.rebuild(inst, sources)} : Rewrite{};
}

/// Of a pair of floats, one may be read alone.
Rewrite computeWantedFloat(Simplifier& s, const Inst& inst, uint64_t wanted) {
  if (inst.type != Type::V2F32 || (uint32_t(wanted) && wanted >> 32)) return {};
  const bool isHigh = wanted >> 32;
  OperandList sources;
  for (const Operand& source : inst.sources()) sources.push_back(s.part(source, isHigh));
  Inst* const single = s.make(inst.opcode, Type::F32, 1, sources);
  single->flags = inst.flags;
  const Operand value = s.submit(single), unread = Operand::undef(1);
  return {"float-of-one-element", isHigh ? s.pack(unread, value) : s.pack(value, unread)};
}
}  // namespace

Rewrite simplifyFloat(Simplifier& s, const Inst& inst, uint64_t wanted) {
  if (const Rewrite single = computeWantedFloat(s, inst, wanted)) return single;
  if (const Rewrite onHalves = readLowHalves(s, inst)) return onHalves;
  switch (inst.generic()) {
    case FAdd:
    case FSub: return contract(s, inst);
    case FCanonicalize:
      return isCanonical(s, inst.source(0), inst.type) ? Rewrite{"float-canonical", inst.source(0)} : Rewrite{};
    default: return {};
  }
}
}  // namespace swell
