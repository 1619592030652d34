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
Operand contract(Simplifier& s, const Inst& inst) {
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
  return s.emit(Fma, inst.type,
                {negateIf(isNegated && !negated, multiplication->source(0)),
                 negateIf(isNegated && negated, multiplication->source(1)),
                 negateIf(side == 0 && inst.is(FSub), inst.source(1 - side))},
                inst.flags & multiplication->flags);
}

/// Arithmetic gives no signalling NaN, and flushes what the mode says.
bool isCanonical(const Simplifier& s, const Operand& x, Type type) {
  const Inst* const inst = s.function.definitionOf(x);
  if (!inst || inst->type != type || !(inst->result() == x)) return false;
  return inst->isGeneric() && hasTrait(inst->generic(), GenericTrait::GivesCanonical);
}
}  // namespace

Operand simplifyFloat(Simplifier& s, Inst& inst) {
  if (inst.type == Type::F16 || (inst.is(FConvert) && sourceTypeOf(inst) == Type::F16))
    for (Operand& source : inst.sources().first(inst.is(Ldexp) || inst.is(FConvert) ? 1 : inst.sourceCount))
      if (const Inst* const pair = s.match(source, PackHalves); pair && (!inst.is(FConvert) || inst.type != Type::F16))
        source = pair->source(0);
  switch (inst.generic()) {
    case FAdd:
    case FSub: return contract(s, inst);
    case FCanonicalize: return isCanonical(s, inst.source(0), inst.type) ? inst.source(0) : Operand::off();
    default: return {};
  }
}
}  // namespace swell
