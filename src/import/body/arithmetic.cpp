#include "import/body/arithmetic.h"

#include "import/body/aggregates.h"
#include "import/body/values.h"
#include "import/builders/float_remainder.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
/// To a float other than a bfloat, or to an integer of up to 64 bits.
Operand castBoolean(GenericBuilder& b, Operand x, Shape to, Extension extension) {
  const int number = extension == Extension::Sign ? -1 : 1;
  const Operand ifSet = to.floatType != Type::None ? floatConstant(to.floatType, number) : Operand::c32(number);
  const Operand chosen = b.select(x, ifSet, constantLike(ifSet, 0));
  if (to.partDwords() <= chosen.dwords) return chosen;
  return b.pack(chosen, extension == Extension::Sign ? chosen : Operand::c32(0));
}

uint32_t integerFlagsOf(const llvm::User& user) {
  if (const auto* wrapping = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&user))
    return (wrapping->hasNoUnsignedWrap() ? InstFlag::NoUnsignedWrap : 0U) |
           (wrapping->hasNoSignedWrap() ? InstFlag::NoSignedWrap : 0U);
  if (const auto* joining = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&user))
    return joining->isDisjoint() ? InstFlag::Disjoint : 0U;
  const auto* const dividing = llvm::dyn_cast<llvm::PossiblyExactOperator>(&user);
  return dividing && dividing->isExact() ? InstFlag::Exact : 0U;
}

Imported mapPairs(Body& body, const llvm::User& user, unsigned arity, ElementOperation onPair,
                  ElementOperation onLast) {
  FlowBuilder& b = body.builder;
  const Shape shape = shapeOf(body, user.getType());
  Parts operands[3];
  for (unsigned at = 0; at < arity; ++at) operands[at] = partsOf(body, user.getOperand(at));
  const auto join = [&](const Operand& lower, const Operand& upper) {
    return shape.bits == 16 ? joinHalves(b, lower, upper) : b.pack(lower, upper);
  };
  const Imported result = keep(body, operands[0]);
  for (unsigned element = 0; element < shape.count; element += 2) {
    Operand sources[3];
    const bool isLast = element + 1 == shape.count;
    for (unsigned at = 0; at < arity; ++at) {
      const Operand* const pair = &operands[at][element];
      sources[at] = isLast ? elementOf(b, pair[0]) : join(pair[0], pair[1]);
    }
    const Operand both = isLast ? onLast(sources) : onPair(sources);
    result.first[element] = b.low(both);
    if (!isLast) result.first[element + 1] = shape.bits == 16 ? partAtByte(both, 2) : b.high(both);
  }
  return result;
}

Type packedTypeFor(const Body& body, Generic opcode, Shape shape) {
  if (shape.count < 2 || !isFloatArithmetic(opcode)) return Type::None;
  if (shape.floatType == Type::F16 && hasTrait(opcode, GenericTrait::PairsHalves) && hasOp(body.target, Op::VPkAddF16))
    return Type::V2F16;
  if (shape.floatType == Type::F32 && hasTrait(opcode, GenericTrait::PairsFloats) && hasOp(body.target, Op::VPkAddF32))
    return Type::V2F32;
  return Type::None;
}
}  // namespace

void refuseQuadruplePrecision(const llvm::User& user) {
  const auto isQuad = [](const llvm::Value* value) { return value->getType()->getScalarType()->isFP128Ty(); };
  if (isQuad(&user) || llvm::any_of(user.operand_values(), isQuad))
    fail("arithmetic on fp128 is not supported; such values can only be moved");
}

uint32_t floatFlagsOf(const Body& body, const llvm::User& user) {
  const auto* const operation = llvm::dyn_cast<llvm::FPMathOperator>(&user);
  const llvm::FastMathFlags fast = operation ? operation->getFastMathFlags() : llvm::FastMathFlags();
  uint32_t flags = body.floatFlags;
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

Imported mapIntegers(Body& body, const llvm::User& user, unsigned arity, IntegerOperation operation) {
  const Shape shape = shapeOf(body, user.getOperand(0)->getType());
  Parts operands[3];
  for (unsigned at = 0; at < arity; ++at) operands[at] = partsOf(body, user.getOperand(at));
  OperandList parts;
  for (unsigned element = 0; element < shape.count; ++element) {
    AnyInteger numbers[3];
    for (unsigned at = 0; at < arity; ++at) numbers[at] = integerAt(body, shape, operands[at], element);
    appendInteger(body, operation(numbers), parts);
  }
  return keep(body, parts);
}

Imported mapElements(Body& body, const llvm::User& user, unsigned arity, ElementOperation operation) {
  Parts operands[4];
  for (unsigned at = 0; at < arity; ++at) operands[at] = partsOf(body, user.getOperand(at));
  const Imported result = keep(body, operands[0]);
  for (unsigned element = 0; element < result.count; ++element) {
    Operand elements[4];
    for (unsigned at = 0; at < arity; ++at)
      elements[at] = elementOf(body.builder, operands[at][operands[at].size() > 1 ? element : 0]);
    result.first[element] = operation(elements);
  }
  return result;
}

Imported importInteger(Body& body, const llvm::User& user, Generic opcode) {
  FlowBuilder& b = body.builder;
  const Shape shape = shapeOf(body, user.getType());
  const uint32_t flags = integerFlagsOf(user);
  if (((shape.bits == 32 || shape.bits == 64) && !saturates(opcode)) || (shape.bits == 1 && isBitwise(opcode)))
    return mapElements(body, user, 2, [&](const Operand* x) {
      return b.binary(opcode, x[0], isShift(opcode) ? b.low(x[1]) : x[1], shape.bits == 1 ? 0 : flags);
    });
  if (shape.count > 1 && isBitwise(opcode) && shape.bits <= 16) {
    const Parts first = partsOf(body, user.getOperand(0)), second = partsOf(body, user.getOperand(1));
    if (liesPacked(shape, first) && liesPacked(shape, second)) {
      OperandList dwords, others, parts;
      joinBits(b, shape, first, dwords);
      joinBits(b, shape, second, others);
      for (unsigned at = 0; at < dwords.size(); ++at) dwords[at] = b.binary(opcode, dwords[at], others[at]);
      splitBits(b, shape, dwords, parts);
      return keep(body, parts);
    }
  }
  if (shape.count > 1 && shape.bits == 16 && hasTrait(opcode, GenericTrait::PairsHalves) &&
      hasOp(body.target, Op::VPkAddU16))
    return mapPairs(
        body, user, 2,
        [&](const Operand* x) { return b.emit(opcode, isBitwise(opcode) ? Type::I32 : Type::V2I16, {x[0], x[1]}); },
        [&](const Operand* x) { return body.integers.binary(opcode, {16, {x[0]}}, {16, {x[1]}}).limbs[0]; });
  return mapIntegers(body, user, 2,
                     [&](const AnyInteger* x) { return body.integers.binary(opcode, x[0], x[1], flags); });
}

Operand widenBf16(Body& body, Type& type, Operand x) {
  if (type != Type::Bf16) return x;
  type = Type::F32;
  return body.builder.shl(x, 16);
}

Operand floatOperation(Body& body, Generic opcode, Type type, std::span<const Operand> sources, unsigned variant) {
  FlowBuilder& b = body.builder;
  if (type == Type::Bf16) {
    if (opcode == Generic::FNeg) return b.bitXor(sources[0], Operand::c32(0x8000));
    if (opcode == Generic::FAbs) return b.bitAnd(sources[0], 0x7fff);
    Operand wide[3];
    for (size_t at = 0; at < sources.size(); ++at)
      wide[at] = opcode == Generic::Ldexp && at ? sources[at] : b.shl(sources[at], 16);
    const Operand result = floatOperation(body, opcode, Type::F32, {wide, sources.size()}, variant);
    if (opcode == Generic::FrexpExponent) return result;
    return opcode == Generic::CopySign ? b.lshr(result, 16) : b.convert(Generic::FConvert, type, Type::F32, result);
  }
  if (opcode == Generic::FRem && !(b.floatFlags & InstFlag::Approximate))
    return exactRemainder(b, type, sources[0], sources[1]);
  Inst* const inst = b.make(opcode, type, opcode == Generic::FrexpExponent ? 1 : dwordsOf(type), sources);
  inst->flags = b.floatFlags;
  inst->setVariant(variant);
  return b.submit(inst);
}

Imported importFloat(Body& body, const llvm::User& user, Generic opcode, unsigned arity) {
  refuseQuadruplePrecision(user);
  const Shape shape = shapeOf(body, user.getOperand(0)->getType());
  body.builder.floatFlags = floatFlagsOf(body, user);
  unsigned halfUlps = 0;
  if (const auto* operation =
          opcode == Generic::FDiv || opcode == Generic::FSqrt ? llvm::dyn_cast<llvm::FPMathOperator>(&user) : nullptr)
    halfUlps = unsigned(std::min(2 * operation->getFPAccuracy(), 1000.0F));
  const auto single = [&](const Operand* x) {
    return floatOperation(body, opcode, shape.floatType, {x, arity}, halfUlps);
  };
  const Type packed = packedTypeFor(body, opcode, shape);
  if (packed == Type::None) return mapElements(body, user, arity, single);
  return mapPairs(
      body, user, arity, [&](const Operand* x) { return floatOperation(body, opcode, packed, {x, arity}); }, single);
}

Imported importCompare(Body& body, const llvm::User& user, llvm::CmpInst::Predicate predicate) {
  refuseQuadruplePrecision(user);
  FlowBuilder& b = body.builder;
  const Shape shape = shapeOf(body, user.getOperand(0)->getType());
  if (shape.floatType != Type::None) {
    b.floatFlags = floatFlagsOf(body, user);
    return mapElements(body, user, 2, [&](const Operand* x) {
      if (predicate == llvm::CmpInst::FCMP_FALSE || predicate == llvm::CmpInst::FCMP_TRUE)
        return Operand::boolean(predicate == llvm::CmpInst::FCMP_TRUE);
      Type type = shape.floatType, other = type;
      const Operand first = widenBf16(body, type, x[0]), second = widenBf16(body, other, x[1]);
      return b.compare(FloatPredicate(predicate), type, first, second);
    });
  }
  const auto relation = IntPredicate(predicate - llvm::CmpInst::ICMP_EQ);
  if (shape.bits == 32 || shape.bits == 64)
    return mapElements(body, user, 2, [&](const Operand* x) { return b.compare(relation, x[0], x[1]); });
  if (shape.bits == 1 && isEquality(relation))
    return mapElements(body, user, 2, [&](const Operand* x) {
      return b.bitXor(b.bitXor(x[0], x[1]), Operand::boolean(relation == IntPredicate::Eq));
    });
  const Parts first = partsOf(body, user.getOperand(0)), second = partsOf(body, user.getOperand(1));
  OperandList parts;
  for (unsigned at = 0; at < shape.count; ++at) {
    const AnyInteger left = integerAt(body, shape, first, at);
    parts.push_back(body.integers.compare(relation, left, integerAt(body, shape, second, at)));
  }
  return keep(body, parts);
}

Imported importCast(Body& body, const llvm::User& user, unsigned opcode) {
  FlowBuilder& b = body.builder;
  using llvm::Instruction;
  const llvm::Value* const source = user.getOperand(0);
  const Shape from = shapeOf(body, source->getType()), to = shapeOf(body, user.getType());
  if (opcode == Instruction::BitCast && user.getType()->isPointerTy() && source->getType()->isPointerTy())
    return keep(body, partsOf(body, source));
  const Parts sources = partsOf(body, source);
  const bool mayShareNewPoison = to.sharesDwords() && !from.sharesDwords();
  OperandList parts;
  if (opcode == Instruction::BitCast) {
    if (from.bits == to.bits) return keep(body, sources);
    OperandList dwords;
    joinBits(b, from, sources, dwords);
    splitBits(b, to, dwords, parts);
    return mayShareNewPoison ? withoutPoison(body, parts) : keep(body, parts);
  }
  refuseQuadruplePrecision(user);
  const bool isSigned = opcode == Instruction::SExt || opcode == Instruction::SIToFP || opcode == Instruction::FPToSI;
  for (unsigned at = 0; at < from.count; ++at) {
    if (from.floatType != Type::None) {
      const Operand x = elementOf(b, sources[at]);
      if (to.floatType == Type::None) {
        appendInteger(body, body.integers.fromFloat(x, from.floatType, to.bits, signedIf(isSigned)), parts);
      } else {
        parts.push_back(
            b.emit(Generic::FConvert, to.floatType, {x}, floatFlagsOf(body, user), unsigned(from.floatType)));
      }
    } else if (from.bits == 1 && to.bits <= 64 && to.floatType != Type::Bf16) {
      parts.push_back(castBoolean(b, sources[at], to, signedIf(isSigned)));
    } else if (to.floatType != Type::None) {
      parts.push_back(body.integers.toFloat(integerAt(body, from, sources, at), signedIf(isSigned), to.floatType));
    } else if (to.bits == 8 && from.bits == 16) {
      parts.push_back(sources[at]);
    } else {
      appendInteger(body, body.integers.resize(integerAt(body, from, sources, at), to.bits, signedIf(isSigned)), parts);
    }
  }
  return mayShareNewPoison ? withoutPoison(body, parts) : keep(body, parts);
}
}  // namespace swell
