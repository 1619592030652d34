// Operations on each element: arithmetic, comparisons and conversions.
#include "import/body_importer.h"
#include "import/float_remainder.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
uint32_t integerFlagsOf(const llvm::User& user) {
  if (const auto* wrapping = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&user))
    return (wrapping->hasNoUnsignedWrap() ? InstFlag::NoUnsignedWrap : 0U) |
           (wrapping->hasNoSignedWrap() ? InstFlag::NoSignedWrap : 0U);
  if (const auto* joining = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&user))
    return joining->isDisjoint() ? InstFlag::Disjoint : 0U;
  const auto* const dividing = llvm::dyn_cast<llvm::PossiblyExactOperator>(&user);
  return dividing && dividing->isExact() ? InstFlag::Exact : 0U;
}

}  // namespace

uint32_t BodyImporter::floatFlagsOf(const llvm::User& user) const {
  const auto* const operation = llvm::dyn_cast<llvm::FPMathOperator>(&user);
  const llvm::FastMathFlags fast = operation ? operation->getFastMathFlags() : llvm::FastMathFlags();
  uint32_t flags = functionFloatFlags_;
  if (!fast.any()) return flags;
  if (fast.noNaNs()) flags |= InstFlag::NoNans;
  if (fast.noInfs()) flags |= InstFlag::NoInfinities;
  if (fast.noSignedZeros()) flags |= InstFlag::NoSignedZeros;
  if (fast.allowReciprocal()) flags |= InstFlag::AllowReciprocal;
  if (fast.allowContract()) flags |= InstFlag::AllowContraction;
  if (fast.approxFunc()) flags |= InstFlag::Approximate;
  if (fast.allowReassoc()) flags |= InstFlag::AllowReassociation;
  return flags;
}

Imported BodyImporter::mapIntegers(const llvm::User& user, unsigned arity, IntegerOperation operation) {
  const Shape shape = shapeOf(user.getOperand(0)->getType());
  Parts operands[3];
  for (unsigned at = 0; at < arity; ++at) operands[at] = partsOf(user.getOperand(at));
  OperandList parts;
  for (unsigned element = 0; element < shape.count; ++element) {
    AnyInteger numbers[3];
    for (unsigned at = 0; at < arity; ++at) numbers[at] = integerAt(shape, operands[at], element);
    appendInteger(operation(numbers), parts);
  }
  return keep(parts);
}

Imported BodyImporter::mapElements(const llvm::User& user, unsigned arity, ElementOperation operation) {
  Parts operands[4];
  for (unsigned at = 0; at < arity; ++at) operands[at] = partsOf(user.getOperand(at));
  const Imported result = keep(operands[0]);
  for (unsigned element = 0; element < result.count; ++element) {
    Operand elements[4];
    for (unsigned at = 0; at < arity; ++at)
      elements[at] = elementOf(b_, operands[at][operands[at].size() > 1 ? element : 0]);
    result.first[element] = operation(elements);
  }
  return result;
}

Imported BodyImporter::mapPairs(const llvm::User& user, unsigned arity, ElementOperation onPair,
                                ElementOperation onLast) {
  const Shape shape = shapeOf(user.getType());
  Parts operands[3];
  for (unsigned at = 0; at < arity; ++at) operands[at] = partsOf(user.getOperand(at));
  const Imported result = keep(operands[0]);
  for (unsigned element = 0; element < shape.count; element += 2) {
    Operand sources[3];
    const bool isLast = element + 1 == shape.count;
    for (unsigned at = 0; at < arity; ++at) {
      const Operand* const pair = &operands[at][element];
      sources[at] = isLast             ? elementOf(b_, pair[0])
                    : shape.bits == 16 ? joinHalves(b_, pair[0], pair[1])
                                       : b_.pack(pair[0], pair[1]);
    }
    const Operand both = isLast ? onLast(sources) : onPair(sources);
    result.first[element] = b_.low(both);
    if (!isLast) result.first[element + 1] = shape.bits == 16 ? partAtByte(both, 2) : b_.high(both);
  }
  return result;
}

Imported BodyImporter::importInteger(const llvm::User& user, Generic opcode) {
  const Shape shape = shapeOf(user.getType());
  const uint32_t flags = integerFlagsOf(user);
  if (((shape.bits == 32 || shape.bits == 64) && !saturates(opcode)) || (shape.bits == 1 && isBitwise(opcode)))
    return mapElements(user, 2, [&](const Operand* x) {
      return b_.binary(opcode, x[0], isShift(opcode) ? b_.low(x[1]) : x[1], shape.bits == 1 ? 0 : flags);
    });
  if (shape.count > 1 && isBitwise(opcode) && shape.bits <= 16) {
    const Parts first = partsOf(user.getOperand(0)), second = partsOf(user.getOperand(1));
    if (liesPacked(shape, first) && liesPacked(shape, second)) {
      OperandList dwords, others, parts;
      joinBits(b_, shape, first, dwords);
      joinBits(b_, shape, second, others);
      for (unsigned at = 0; at < dwords.size(); ++at) dwords[at] = b_.binary(opcode, dwords[at], others[at]);
      splitBits(b_, shape, dwords, parts);
      return keep(parts);
    }
  }
  if (shape.count > 1 && shape.bits == 16 && hasTrait(opcode, GenericTrait::PairsHalves) && target_.has(Op::VPkAddU16))
    return mapPairs(
        user, 2,
        [&](const Operand* x) { return b_.emit(opcode, isBitwise(opcode) ? Type::I32 : Type::V2I16, {x[0], x[1]}); },
        [&](const Operand* x) { return integers_.binary(opcode, {16, {x[0]}}, {16, {x[1]}}).limbs[0]; });
  return mapIntegers(user, 2, [&](const AnyInteger* x) { return integers_.binary(opcode, x[0], x[1], flags); });
}

Type BodyImporter::packedTypeFor(Generic opcode, Shape shape) const {
  if (shape.count < 2 || !isFloatArithmetic(opcode)) return Type::None;
  if (shape.floatType == Type::F16 && hasTrait(opcode, GenericTrait::PairsHalves) && target_.has(Op::VPkAddF16))
    return Type::V2F16;
  return shape.floatType == Type::F32 && hasTrait(opcode, GenericTrait::PairsFloats) && target_.has(Op::VPkAddF32)
             ? Type::V2F32
             : Type::None;
}

Operand BodyImporter::widenBf16(Type& type, Operand x) {
  if (type != Type::Bf16) return x;
  type = Type::F32;
  return b_.shl(x, 16);
}

Operand BodyImporter::floatOperation(Generic opcode, Type type, std::span<const Operand> sources, unsigned variant) {
  if (type == Type::Bf16) {
    if (opcode == Generic::FNeg) return b_.bitXor(sources[0], Operand::c32(0x8000));
    if (opcode == Generic::FAbs) return b_.bitAnd(sources[0], 0x7fff);
    Operand wide[3];
    for (size_t at = 0; at < sources.size(); ++at)
      wide[at] = opcode == Generic::Ldexp && at ? sources[at] : b_.shl(sources[at], 16);
    const Operand result = floatOperation(opcode, Type::F32, {wide, sources.size()}, variant);
    if (opcode == Generic::FrexpExponent) return result;
    return opcode == Generic::CopySign ? b_.lshr(result, 16) : b_.convert(Generic::FConvert, type, Type::F32, result);
  }
  if (opcode == Generic::FRem && !(b_.floatFlags & InstFlag::Approximate))
    return exactRemainder(b_, type, sources[0], sources[1]);
  Inst* const inst = b_.make(opcode, type, opcode == Generic::FrexpExponent ? 1 : dwordsOf(type), sources);
  inst->flags = b_.floatFlags;
  inst->setVariant(variant);
  return b_.submit(inst);
}

Imported BodyImporter::importFloat(const llvm::User& user, Generic opcode, unsigned arity) {
  const Shape shape = shapeOf(user.getOperand(0)->getType());
  b_.floatFlags = floatFlagsOf(user);
  unsigned halfUlps = 0;
  if (const auto* operation =
          opcode == Generic::FDiv || opcode == Generic::FSqrt ? llvm::dyn_cast<llvm::FPMathOperator>(&user) : nullptr)
    halfUlps = unsigned(std::min(2 * operation->getFPAccuracy(), 1000.0F));
  const auto single = [&](const Operand* x) { return floatOperation(opcode, shape.floatType, {x, arity}, halfUlps); };
  const Type packed = packedTypeFor(opcode, shape);
  if (packed == Type::None) return mapElements(user, arity, single);
  return mapPairs(user, arity, [&](const Operand* x) { return floatOperation(opcode, packed, {x, arity}); }, single);
}

Imported BodyImporter::importCompare(const llvm::User& user, llvm::CmpInst::Predicate predicate) {
  const Shape shape = shapeOf(user.getOperand(0)->getType());
  if (shape.floatType != Type::None) {
    b_.floatFlags = floatFlagsOf(user);
    return mapElements(user, 2, [&](const Operand* x) {
      if (predicate == llvm::CmpInst::FCMP_FALSE || predicate == llvm::CmpInst::FCMP_TRUE)
        return Operand::boolean(predicate == llvm::CmpInst::FCMP_TRUE);
      Type type = shape.floatType, other = type;
      const Operand first = widenBf16(type, x[0]), second = widenBf16(other, x[1]);
      return b_.compare(FloatPredicate(predicate), type, first, second);
    });
  }
  const auto relation = IntPredicate(predicate - llvm::CmpInst::ICMP_EQ);
  if (shape.bits == 32 || shape.bits == 64)
    return mapElements(user, 2, [&](const Operand* x) { return b_.compare(relation, x[0], x[1]); });
  if (shape.bits == 1 && isEquality(relation))
    return mapElements(user, 2, [&](const Operand* x) {
      return b_.bitXor(b_.bitXor(x[0], x[1]), Operand::boolean(relation == IntPredicate::Eq));
    });
  const Parts first = partsOf(user.getOperand(0)), second = partsOf(user.getOperand(1));
  OperandList parts;
  for (unsigned at = 0; at < shape.count; ++at) {
    const AnyInteger left = integerAt(shape, first, at);
    parts.push_back(integers_.compare(relation, left, integerAt(shape, second, at)));
  }
  return keep(parts);
}

Imported BodyImporter::importCast(const llvm::User& user, unsigned opcode) {
  using llvm::Instruction;
  const llvm::Value* const source = user.getOperand(0);
  const Shape from = shapeOf(source->getType()), to = shapeOf(user.getType());
  if (opcode == Instruction::BitCast && user.getType()->isPointerTy() && source->getType()->isPointerTy())
    return keep(partsOf(source));
  const Parts sources = partsOf(source);
  OperandList parts;
  if (opcode == Instruction::BitCast) {
    if (from.bits == to.bits) return keep(sources);
    OperandList dwords;
    joinBits(b_, from, sources, dwords);
    splitBits(b_, to, dwords, parts);
    return keep(parts);
  }
  const bool isSigned = opcode == Instruction::SExt || opcode == Instruction::SIToFP || opcode == Instruction::FPToSI;
  for (unsigned at = 0; at < from.count; ++at) {
    if (from.floatType != Type::None) {
      const Operand x = elementOf(b_, sources[at]);
      if (to.floatType == Type::None) {
        appendInteger(integers_.fromFloat(x, from.floatType, to.bits, isSigned), parts);
      } else {
        parts.push_back(b_.emit(Generic::FConvert, to.floatType, {x}, floatFlagsOf(user), unsigned(from.floatType)));
      }
    } else if (from.bits == 1 && to.bits <= 64 && to.floatType != Type::Bf16) {
      const Operand ifSet = to.floatType != Type::None ? floatConstant(to.floatType, isSigned ? -1 : 1)
                                                       : Operand::c32(isSigned ? ~0U : 1);
      const Operand chosen = b_.select(sources[at], ifSet, constantLike(ifSet, 0));
      parts.push_back(to.partDwords() > chosen.dwords ? b_.pack(chosen, isSigned ? chosen : Operand::c32(0)) : chosen);
    } else if (to.floatType != Type::None) {
      parts.push_back(integers_.toFloat(integerAt(from, sources, at), isSigned, to.floatType));
    } else if (to.bits == 8 && from.bits == 16) {
      parts.push_back(sources[at]);
    } else {
      appendInteger(integers_.resize(integerAt(from, sources, at), to.bits, isSigned), parts);
    }
  }
  return keep(parts);
}
}  // namespace swell
