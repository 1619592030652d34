#include "import/intrinsics/integers.h"

#include <llvm/IR/Intrinsics.h>

#include "import/body/arithmetic.h"
#include "import/body/values.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

constexpr std::pair<Id::ID, Generic> kIntegerIntrinsics[] = {
    {Id::smin, Generic::SMin},        {Id::smax, Generic::SMax},        {Id::umin, Generic::UMin},
    {Id::umax, Generic::UMax},        {Id::uadd_sat, Generic::UAddSat}, {Id::usub_sat, Generic::USubSat},
    {Id::sadd_sat, Generic::SAddSat}, {Id::ssub_sat, Generic::SSubSat}};

constexpr std::pair<Id::ID, Generic> kReductions[] = {
    {Id::vector_reduce_add, Generic::Add},         {Id::vector_reduce_mul, Generic::Mul},
    {Id::vector_reduce_and, Generic::And},         {Id::vector_reduce_or, Generic::Or},
    {Id::vector_reduce_xor, Generic::Xor},         {Id::vector_reduce_smin, Generic::SMin},
    {Id::vector_reduce_smax, Generic::SMax},       {Id::vector_reduce_umin, Generic::UMin},
    {Id::vector_reduce_umax, Generic::UMax},       {Id::vector_reduce_fadd, Generic::FAdd},
    {Id::vector_reduce_fmul, Generic::FMul},       {Id::vector_reduce_fmin, Generic::FMin},
    {Id::vector_reduce_fmax, Generic::FMax},       {Id::vector_reduce_fminimum, Generic::Minimum},
    {Id::vector_reduce_fmaximum, Generic::Maximum}};

Imported importOverflowing(Body& body, const llvm::CallInst& call, Generic opcode, Extension extension) {
  OperandList overflows;
  const Imported results = mapIntegers(body, call, 2, [&](const AnyInteger* x) {
    AnyInteger result = body.integers.binary(opcode, x[0], x[1]);
    overflows.push_back(body.integers.overflowed(opcode, extension, x[0], x[1], result));
    return result;
  });
  return keepTwo(body, results, keep(body, overflows));
}

Imported importReduction(Body& body, const llvm::CallInst& call, Generic opcode) {
  FlowBuilder& b = body.builder;
  const llvm::Value* const vector = call.getArgOperand(call.arg_size() - 1);
  const Shape shape = shapeOf(body, vector->getType());
  const Parts parts = partsOf(body, vector);
  if (shape.floatType != Type::None) {
    b.floatFlags = floatFlagsOf(body, call);
    const bool hasStart = call.arg_size() == 2;
    Operand total = hasStart ? scalarOf(body, call.getArgOperand(0)) : elementOf(b, parts[0]);
    for (const Operand& part : parts.subspan(!hasStart))
      total = floatOperation(body, opcode, shape.floatType, {{total, elementOf(b, part)}});
    return keep(body, total);
  }
  if (shape.bits == 1 && isBitwise(opcode)) {
    Operand total = parts[0];
    for (const Operand& part : parts.subspan(1)) total = b.binary(opcode, total, part);
    return keep(body, total);
  }
  AnyInteger total = integerAt(body, shape, parts, 0);
  for (unsigned at = 1; at < shape.count; ++at)
    total = body.integers.binary(opcode, total, integerAt(body, shape, parts, at));
  return keepInteger(body, total);
}
}  // namespace

std::optional<Imported> importIntegerIntrinsic(Body& body, const llvm::CallInst& call, Id::ID id) {
  for (const auto& [theirs, ours] : kIntegerIntrinsics)
    if (theirs == id) return importInteger(body, call, ours);
  for (const auto& [theirs, ours] : kReductions)
    if (theirs == id) return importReduction(body, call, ours);
  const auto count = [&](Generic opcode) {
    const AtZero atZero = call.arg_size() == 2 && immediate(call, 1) ? AtZero::Poison : AtZero::Width;
    return mapIntegers(body, call, 1, [&](const AnyInteger* x) {
      return body.integers.resize({32, {body.integers.count(opcode, x[0], atZero)}}, x[0].bits);
    });
  };
  switch (id) {
    case Id::abs: return mapIntegers(body, call, 1, [&](const AnyInteger* x) { return body.integers.absolute(x[0]); });
    case Id::ctlz: return count(Generic::LeadingZeros);
    case Id::cttz: return count(Generic::TrailingZeros);
    case Id::ctpop: return count(Generic::PopCount);
    case Id::bswap:
    case Id::bitreverse:
      return mapIntegers(body, call, 1, [&](const AnyInteger* x) {
        return body.integers.reverse(x[0], id == Id::bswap ? Reversal::Bytes : Reversal::Bits);
      });
    case Id::fshl:
    case Id::fshr:
      return mapIntegers(body, call, 3, [&](const AnyInteger* x) {
        return body.integers.funnelShift(id == Id::fshl ? Generic::Shl : Generic::LShr, x[0], x[1], x[2]);
      });
    case Id::clmul:
      return mapIntegers(body, call, 2, [&](const AnyInteger* x) {
        const unsigned bits = x[0].bits;
        AnyInteger product = IntegerBuilder::constant(bits, 0);
        for (unsigned at = 0; at < bits; ++at) {
          const Operand isSet = body.integers.isNegative(body.integers.shift(Generic::Shl, x[1], bits - 1 - at));
          const AnyInteger sum =
              body.integers.binary(Generic::Xor, product, body.integers.shift(Generic::Shl, x[0], at));
          product = body.integers.select(isSet, sum, product);
        }
        return product;
      });
    case Id::sshl_sat:
    case Id::ushl_sat:
      return mapIntegers(body, call, 2, [&](const AnyInteger* x) {
        return body.integers.saturatingShift(signedIf(id == Id::sshl_sat), x[0], x[1]);
      });
    case Id::uadd_with_overflow: return importOverflowing(body, call, Generic::Add, Extension::Zero);
    case Id::sadd_with_overflow: return importOverflowing(body, call, Generic::Add, Extension::Sign);
    case Id::usub_with_overflow: return importOverflowing(body, call, Generic::Sub, Extension::Zero);
    case Id::ssub_with_overflow: return importOverflowing(body, call, Generic::Sub, Extension::Sign);
    case Id::umul_with_overflow: return importOverflowing(body, call, Generic::Mul, Extension::Zero);
    case Id::smul_with_overflow: return importOverflowing(body, call, Generic::Mul, Extension::Sign);
    case Id::scmp:
    case Id::ucmp:
      return mapIntegers(body, call, 2, [&](const AnyInteger* x) {
        const IntPredicate less = id == Id::scmp ? IntPredicate::Slt : IntPredicate::Ult;
        const Operand above =
            body.builder.select(body.integers.compare(less, x[1], x[0]), Operand::c32(1), Operand::c32(0));
        const Operand sign = body.builder.select(body.integers.compare(less, x[0], x[1]), Operand::c32(~0U), above);
        return body.integers.resize({32, {sign}}, shapeOf(body, call.getType()).bits, Extension::Sign);
      });
    default: return {};
  }
}
}  // namespace swell
