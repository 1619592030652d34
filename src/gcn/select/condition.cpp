#include "analysis/divergence.h"
#include "gcn/select/rules.h"
#include "ir/edit_blocks.h"
#include "ir/generic_traits.h"

namespace swell {
namespace {
struct IntCompares {
  Op scalar, vector, wide;
};
/// In the order of IntPredicate.
constexpr IntCompares kIntCompares[] = {
    {Op::SCmpEqU32, Op::VCmpEqU32, Op::VCmpEqU64}, {Op::SCmpLgU32, Op::VCmpNeU32, Op::VCmpNeU64},
    {Op::SCmpGtU32, Op::VCmpGtU32, Op::VCmpGtU64}, {Op::SCmpGeU32, Op::VCmpGeU32, Op::VCmpGeU64},
    {Op::SCmpLtU32, Op::VCmpLtU32, Op::VCmpLtU64}, {Op::SCmpLeU32, Op::VCmpLeU32, Op::VCmpLeU64},
    {Op::SCmpGtI32, Op::VCmpGtI32, Op::VCmpGtI64}, {Op::SCmpGeI32, Op::VCmpGeI32, Op::VCmpGeI64},
    {Op::SCmpLtI32, Op::VCmpLtI32, Op::VCmpLtI64}, {Op::SCmpLeI32, Op::VCmpLeI32, Op::VCmpLeI64},
};

/// F16, F32 and F64, in the order of FloatPredicate from Oeq to Une.
constexpr Op kFloatCompares[][3] = {
    {Op::VCmpEqF16, Op::VCmpEqF32, Op::VCmpEqF64},    {Op::VCmpGtF16, Op::VCmpGtF32, Op::VCmpGtF64},
    {Op::VCmpGeF16, Op::VCmpGeF32, Op::VCmpGeF64},    {Op::VCmpLtF16, Op::VCmpLtF32, Op::VCmpLtF64},
    {Op::VCmpLeF16, Op::VCmpLeF32, Op::VCmpLeF64},    {Op::VCmpLgF16, Op::VCmpLgF32, Op::VCmpLgF64},
    {Op::VCmpOF16, Op::VCmpOF32, Op::VCmpOF64},       {Op::VCmpUF16, Op::VCmpUF32, Op::VCmpUF64},
    {Op::VCmpNlgF16, Op::VCmpNlgF32, Op::VCmpNlgF64}, {Op::VCmpNleF16, Op::VCmpNleF32, Op::VCmpNleF64},
    {Op::VCmpNltF16, Op::VCmpNltF32, Op::VCmpNltF64}, {Op::VCmpNgeF16, Op::VCmpNgeF32, Op::VCmpNgeF64},
    {Op::VCmpNgtF16, Op::VCmpNgtF32, Op::VCmpNgtF64}, {Op::VCmpNeqF16, Op::VCmpNeqF32, Op::VCmpNeqF64},
};
constexpr Op kClassTests[] = {Op::VCmpClassF16, Op::VCmpClassF32, Op::VCmpClassF64};

bool isCompare(const Inst* inst) {
  return inst && (inst->is(Generic::ICmp) || inst->is(Generic::FCmp) || inst->is(Generic::FClass));
}

/// The x of "not x".
const Operand* negated(const Selector& selector, const Operand& boolean) {
  const Inst* const inst = selector.producer(boolean, Generic::Xor);
  return inst && inst->source(1).isConstant(1) ? &inst->source(0) : nullptr;
}

/// The compare that gives the boolean, if nothing else needs it as it is.
const Inst* invertibleCompare(const Selector& selector, const Operand& boolean) {
  const Inst* const inst = selector.producer(boolean);
  return isCompare(inst) && selector.isLocal(boolean) && selector.hasOneUse(boolean) ? inst : nullptr;
}

void emitScalarCompare(Selector& selector, const Inst& compare) {
  const Op wide = intPredicateOf(compare) == IntPredicate::Eq ? Op::SCmpEqU64 : Op::SCmpLgU64;
  Selector::keepScc(
      selector.salu(compare.type == Type::I64 ? wide : kIntCompares[unsigned(intPredicateOf(compare))].scalar, {},
                    compare.sources()));
}

/// Whether the mask of a uniform boolean is all ones or all zeros, inactive lanes included.
bool isWholeMask(const Selector& selector, const Operand& boolean, unsigned depth = 3) {
  const Inst* const inst = selector.producer(boolean);
  if (!inst) return !boolean.isValue();
  if (isCompare(inst)) return isScalarCompare(selector, *inst);
  return depth && inst->isGeneric() && isBitwise(inst->generic()) &&
         isWholeMask(selector, inst->source(0), depth - 1) && isWholeMask(selector, inst->source(1), depth - 1);
}

/// And, Or or Xor of booleans, with negations of the sources and of the result folded in.
Inst* emitLogic(Selector& selector, const Inst& inst, Operand result, Polarity polarity) {
  const bool inverted = polarity == Polarity::Inverted;
  Operand a = inst.source(0), b = inst.source(1);
  const auto emit = [&](Op wave32, Op wave64) {
    return selector.salu(selector.forMask(wave32, wave64), {result}, {selector.mask(a), selector.mask(b)});
  };
  if (inst.is(Generic::Xor)) return inverted ? emit(Op::SXnorB32, Op::SXnorB64) : emit(Op::SXorB32, Op::SXorB64);
  bool isAnd = inst.is(Generic::And) != inverted, negatesA = inverted, negatesB = inverted;
  for (const auto& [source, negates] : {std::pair{&a, &negatesA}, std::pair{&b, &negatesB}}) {
    if (const Operand* const plain = negated(selector, *source)) {
      *source = *plain;
      *negates = !*negates;
    }
  }
  if (negatesA && negatesB) return isAnd ? emit(Op::SNorB32, Op::SNorB64) : emit(Op::SNandB32, Op::SNandB64);
  if (negatesA) std::swap(a, b);
  if (negatesA || negatesB) return isAnd ? emit(Op::SAndn2B32, Op::SAndn2B64) : emit(Op::SOrn2B32, Op::SOrn2B64);
  return isAnd ? emit(Op::SAndB32, Op::SAndB64) : emit(Op::SOrB32, Op::SOrB64);
}

const Inst* foldableLogic(const Selector& selector, const Operand& boolean) {
  for (const Generic opcode : {Generic::And, Generic::Or, Generic::Xor})
    if (const Inst* const inst = selector.foldable(boolean, opcode)) return inst;
  return nullptr;
}

void selectOnScc(Selector& selector, Operand result, Operand condition, Operand ifTrue, Operand ifFalse) {
  ifTrue = selector.toScalar(ifTrue);
  ifFalse = selector.toScalar(ifFalse);
  if (!setScc(selector, condition)) std::swap(ifTrue, ifFalse);
  selector.salu(result.dwords == 1 ? Op::SCselectB32 : Op::SCselectB64, {result}, {ifTrue, ifFalse});
}

void selectBetweenMasks(Selector& selector, const Inst& inst) {
  const Operand result = selector.maskResult(inst.result()), condition = inst.source(0);
  const Operand ifTrue = selector.mask(inst.source(1)), ifFalse = selector.mask(inst.source(2));
  if (selector.isUniform(condition)) return selectOnScc(selector, result, condition, ifTrue, ifFalse);
  const Operand lanes = selector.mask(condition);
  selector.salu(selector.forMask(Op::SOrB32, Op::SOrB64), {result},
                {selector.salu(selector.forMask(Op::SAndB32, Op::SAndB64), {ifTrue, lanes}),
                 selector.salu(selector.forMask(Op::SAndn2B32, Op::SAndn2B64), {ifFalse, lanes})});
}

void selectSelect(Selector& selector, const Inst& inst) {
  const Operand result = inst.result();
  Operand condition = inst.source(0), ifTrue = inst.source(1), ifFalse = inst.source(2);
  if (result.dwords == 0) return selectBetweenMasks(selector, inst);
  if (!selector.isVector(result)) return selectOnScc(selector, result, condition, ifTrue, ifFalse);
  if (const Operand* const plain = negated(selector, condition)) {
    condition = *plain;
    std::swap(ifTrue, ifFalse);
  }
  // The short form wants what it takes for true in a VGPR.
  const bool inverts = !selector.isVector(ifTrue) && selector.isVector(ifFalse) && condition == inst.source(0) &&
                       invertibleCompare(selector, condition);
  if (inverts) std::swap(ifTrue, ifFalse);
  const Operand lanes = conditionMask(selector, condition, inverts ? Polarity::Inverted : Polarity::Plain);
  if (result.dwords == 1) {
    selector.valu(Op::VCndmaskB32, {result},
                  {withFloatMods(selector, ifFalse, Type::F32), withFloatMods(selector, ifTrue, Type::F32), lanes});
    return;
  }
  SmallVector<Operand, 2> pieces;
  for (unsigned at = 0; at < result.dwords; ++at) {
    const Operand a = selector.resolve(ifFalse.part(at)), b = selector.resolve(ifTrue.part(at));
    pieces.push_back(a == b ? a : selector.valu(Op::VCndmaskB32, {a, b, lanes}));
  }
  selector.pack(result, pieces);
}

/// Brings what the Phis of a successor take from this block into their bank.
void readyPhiSources(Selector& selector, unsigned side) {
  Function& function = selector.function;
  for (Inst* const phi : phisOf(function[function[selector.block].succs[side]])) {
    Operand& source = selector.phiSource(*phi, side);
    if (source.dwords == 0) {
      source = source.isUndef() ? Operand::undef(selector.target.maskDwords()) : selector.mask(source);
    } else if (!source.isConstant() && !source.isUndef()) {
      source = selector.isVector(phi->result()) ? selector.toVector(source) : selector.toSgpr(source);
    }
  }
}
}  // namespace

bool isScalarCompare(const Selector& selector, const Inst& compare) {
  return compare.is(Generic::ICmp) && !selector.isVector(compare.source(0)) && !selector.isVector(compare.source(1)) &&
         (compare.type != Type::I64 || isEquality(intPredicateOf(compare)));
}

void emitCompare(Selector& selector, const Inst& compare, Operand result, Polarity polarity) {
  const bool inverted = polarity == Polarity::Inverted;
  if (isScalarCompare(selector, compare)) {
    emitScalarCompare(selector, compare);
    selector.salu(selector.forMask(Op::SCselectB32, Op::SCselectB64), {result},
                  {selector.constantMask(!inverted), selector.constantMask(inverted)});
    return;
  }
  if (compare.is(Generic::ICmp)) {
    const Op op = compare.type == Type::I64 ? kIntCompares[unsigned(intPredicateOf(compare))].wide
                                            : kIntCompares[unsigned(intPredicateOf(compare))].vector;
    emitWithSubdwords(selector, inverted ? info(op).inverted : op, {result}, compare.sources());
    return;
  }
  const unsigned width = compare.type == Type::F16 ? 0 : compare.type == Type::F32 ? 1 : 2;
  const Operand a = withFloatMods(selector, compare.source(0), compare.type);
  if (compare.is(Generic::FClass)) {
    constexpr uint32_t kAllClasses = 0x3ff;
    Operand classes = compare.source(1);
    if (inverted)
      classes = classes.isConstant() ? Operand::c32(classes.bits ^ kAllClasses) : selector.valu(Op::VNotB32, {classes});
    selector.valu(kClassTests[width], {result}, {a, classes});
    return;
  }
  const auto predicate = inverted ? opposite(floatPredicateOf(compare)) : floatPredicateOf(compare);
  if (predicate == FloatPredicate::False || predicate == FloatPredicate::True) {
    selector.valu(predicate == FloatPredicate::True ? Op::VCmpEqU32 : Op::VCmpNeU32, {result},
                  {Operand::c32(0), Operand::c32(0)});
  } else {
    emitWithSubdwords(selector, kFloatCompares[static_cast<unsigned>(predicate) - 1][width], {result},
                      {a, withFloatMods(selector, compare.source(1), compare.type)});
  }
}

Operand conditionMask(Selector& selector, Operand boolean, Polarity polarity) {
  if (polarity == Polarity::Plain) return selector.mask(boolean);
  if (!boolean.isValue()) return selector.constantMask(!boolean.bits);
  if (const Operand* const plain = negated(selector, boolean)) return selector.mask(*plain);
  const Operand result = selector.newMask();
  if (const Inst* const compare = invertibleCompare(selector, boolean)) {
    emitCompare(selector, *compare, result, Polarity::Inverted);
  } else if (const Inst* const logic = foldableLogic(selector, boolean)) {
    emitLogic(selector, *logic, result, Polarity::Inverted);
  } else {
    selector.salu(selector.forMask(Op::SNotB32, Op::SNotB64), {result}, {selector.mask(boolean)});
  }
  return result;
}

bool setScc(Selector& selector, Operand boolean) {
  const Operand* const plain = negated(selector, boolean);
  if (plain) boolean = *plain;
  const Inst* const compare = selector.producer(boolean);
  const Inst* const logic = foldableLogic(selector, boolean);
  if (isCompare(compare) && isScalarCompare(selector, *compare)) {
    emitScalarCompare(selector, *compare);
  } else if (logic && isWholeMask(selector, boolean)) {
    Selector::keepScc(emitLogic(selector, *logic, selector.newMask(), Polarity::Plain));
  } else {
    Selector::keepScc(selector.salu(selector.forMask(Op::SAndB32, Op::SAndB64), {selector.newMask()},
                                    {selector.mask(boolean), selector.exec()}));
  }
  return !plain;
}

void selectCondition(Selector& selector, const Inst& inst) {
  if (inst.is(Generic::Select)) return selectSelect(selector, inst);
  const Operand result = selector.maskResult(inst.result());
  if (isCompare(&inst)) return emitCompare(selector, inst, result, Polarity::Plain);
  if (inst.is(Generic::Xor) && inst.source(1).isConstant(1))
    return selector.copy(result, conditionMask(selector, inst.source(0), Polarity::Inverted));
  SWELL_CHECK(isBitwise(inst.generic()));
  emitLogic(selector, inst, result, Polarity::Plain);
}

void selectBranch(Selector& selector, const Inst& inst) {
  const BlockList& succs = selector.function[selector.block].succs;
  for (unsigned side = 0; side < succs.size(); ++side) readyPhiSources(selector, side);
  if (inst.is(Generic::Jump)) {
    selector.emit(Op::SBranch, {}, {Operand::ofBlock(succs[0])});
    return;
  }
  const bool trueIsNear = succs[0] < succs[1];
  const Operand near = Operand::ofBlock(succs[!trueIsNear]), far = Operand::ofBlock(succs[trueIsNear]);
  if (partsLanes(inst)) {
    selector.emit(
        Pseudo::LaneBranch, {},
        {conditionMask(selector, inst.source(0), trueIsNear ? Polarity::Plain : Polarity::Inverted), near, far});
    return;
  }
  // The jump that follows goes to what is likely the next block, and will then be dropped.
  const bool loopsBack = near.block() <= selector.block;
  const bool takenIfTrue = trueIsNear == loopsBack;
  selector.emit(setScc(selector, inst.source(0)) == takenIfTrue ? Op::SCbranchScc1 : Op::SCbranchScc0, {},
                {loopsBack ? near : far});
  selector.emit(Op::SBranch, {}, {loopsBack ? far : near});
}
}  // namespace swell
