// The intrinsics that say how to round: constrained floating point, conversions to half, and fixed point.
#include <llvm/IR/IntrinsicInst.h>

#include "import/body_importer.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;
using llvm::Instruction;
using llvm::RoundingMode;

constexpr std::pair<Id::ID, unsigned> kConstrainedInstructions[] = {
    {Id::experimental_constrained_fadd, Instruction::FAdd},
    {Id::experimental_constrained_fsub, Instruction::FSub},
    {Id::experimental_constrained_fmul, Instruction::FMul},
    {Id::experimental_constrained_fdiv, Instruction::FDiv},
    {Id::experimental_constrained_frem, Instruction::FRem},
    {Id::experimental_constrained_fpext, Instruction::FPExt},
    {Id::experimental_constrained_fptrunc, Instruction::FPTrunc},
    {Id::experimental_constrained_fptosi, Instruction::FPToSI},
    {Id::experimental_constrained_fptoui, Instruction::FPToUI},
    {Id::experimental_constrained_sitofp, Instruction::SIToFP},
    {Id::experimental_constrained_uitofp, Instruction::UIToFP}};
}  // namespace

/// Rounds to nearest, and then steps to the neighbour if that went the wrong way.
std::optional<Imported> BodyImporter::importDirectedTruncation(Call call) {
  const auto* const spelling =
      llvm::dyn_cast<llvm::MDString>(llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(1))->getMetadata());
  const RoundingMode mode =
      llvm::convertStrToRoundingMode(spelling ? spelling->getString() : "").value_or(RoundingMode::Invalid);
  if (mode == RoundingMode::NearestTiesToEven) return importCast(call, Instruction::FPTrunc);
  if (mode != RoundingMode::TowardZero && mode != RoundingMode::TowardPositive && mode != RoundingMode::TowardNegative)
    return {};
  const Type from = shapeOf(call.getArgOperand(0)->getType()).floatType, to = shapeOf(call.getType()).floatType;
  if (dwordsOf(from) == 1 && from != Type::F32) return {};
  b_.floatFlags = 0;
  return mapElements(call, 1, [&](const Operand* x) {
    const Operand nearest = b_.convert(Generic::FConvert, to, from, x[0]);
    const Operand got = b_.floatOp(Generic::FAbs, from, {b_.convert(Generic::FConvert, from, to, nearest)});
    const Operand wanted = b_.floatOp(Generic::FAbs, from, {x[0]});
    const Operand isNegative = b_.compare(IntPredicate::Slt, b_.part(x[0], x[0].dwords - 1U), 0);
    const Operand goesOutwards = mode == RoundingMode::TowardZero       ? Operand::boolean(false)
                                 : mode == RoundingMode::TowardNegative ? isNegative
                                                                        : b_.bitNot(isNegative);
    const auto stepIf = [&](FloatPredicate relation, int step) {
      return b_.select(b_.compare(relation, from, got, wanted), b_.add(nearest, step), nearest);
    };
    return b_.select(goesOutwards, stepIf(FloatPredicate::Olt, 1), stepIf(FloatPredicate::Ogt, -1));
  });
}

/// The exact product, rounded down to the scale.
std::optional<Imported> BodyImporter::importFixedPointProduct(Call call, bool isSigned, bool saturates) {
  const unsigned bits = shapeOf(call.getType()).bits;
  if (bits < 2 || bits > 64) return {};
  const auto widened = [&](const AnyInteger& x) { return integers_.resize(x, 2 * bits, isSigned); };
  return mapIntegers(call, 2, [&](const AnyInteger* x) {
    const AnyInteger product = integers_.binary(Generic::Mul, widened(x[0]), widened(x[1]));
    AnyInteger scaled = integers_.shift(isSigned ? Generic::AShr : Generic::LShr, product, immediate(call, 2));
    if (saturates) {
      const AnyInteger ones = IntegerBuilder::constant(2 * bits, -1);
      const AnyInteger most = integers_.shift(Generic::LShr, ones, bits + isSigned);
      scaled = integers_.binary(isSigned ? Generic::SMin : Generic::UMin, scaled, most);
      if (isSigned) scaled = integers_.binary(Generic::SMax, scaled, integers_.binary(Generic::Xor, most, ones));
    }
    return integers_.resize(scaled, bits);
  });
}

std::optional<Imported> BodyImporter::importRoundingIntrinsic(Call call, Id::ID id) {
  // The intrinsics that would change the rounding mode or read the exception flags are refused, so a constrained
  // operation is its plain twin.
  if (const auto* const constrained = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&call)) {
    const RoundingMode mode = constrained->getRoundingMode().value_or(RoundingMode::Dynamic);
    if (mode != RoundingMode::Dynamic && mode != RoundingMode::NearestTiesToEven)
      fail("'{}' asks for a rounding other than to nearest, which is not supported", Id::getBaseName(id).str());
    if (const auto* const comparison = llvm::dyn_cast<llvm::ConstrainedFPCmpIntrinsic>(&call))
      return importCompare(call, comparison->getPredicate());
    for (const auto& [theirs, opcode] : kConstrainedInstructions)
      if (theirs == id) return importOperation(call, opcode);
    llvm::StringRef name = Id::getBaseName(id);
    name.consume_front("llvm.experimental.constrained.");
    return importFloatIntrinsic(call, Id::lookupIntrinsicID("llvm." + name.str()));
  }
  const auto converted = [&](Type to, Type from) -> std::optional<Imported> {
    if (to == from || to == Type::Bf16 || from == Type::Bf16) return {};
    return keep(b_.convert(Generic::FConvert, to, from, scalarOf(call.getArgOperand(0))));
  };
  switch (id) {
    case Id::convert_from_fp16: return converted(shapeOf(call.getType()).floatType, Type::F16);
    case Id::convert_to_fp16: return converted(Type::F16, shapeOf(call.getArgOperand(0)->getType()).floatType);
    case Id::fptrunc_round: return importDirectedTruncation(call);
    case Id::smul_fix: return importFixedPointProduct(call, true, false);
    case Id::umul_fix: return importFixedPointProduct(call, false, false);
    case Id::smul_fix_sat: return importFixedPointProduct(call, true, true);
    case Id::umul_fix_sat: return importFixedPointProduct(call, false, true);
    default: return {};
  }
}
}  // namespace swell
