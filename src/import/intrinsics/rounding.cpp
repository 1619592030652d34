#include "import/intrinsics/rounding.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Intrinsics.h>

#include "import/body/arithmetic.h"
#include "import/body/operations.h"
#include "import/body/values.h"
#include "import/intrinsics/floats.h"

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

/// Rounds to nearest, and then steps to the neighbour if that went the wrong way.
std::optional<Imported> importDirectedTruncation(Body& body, const llvm::CallInst& call) {
  FlowBuilder& b = body.builder;
  const auto* const spelling =
      llvm::dyn_cast<llvm::MDString>(llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(1))->getMetadata());
  const RoundingMode mode =
      llvm::convertStrToRoundingMode(spelling ? spelling->getString() : "").value_or(RoundingMode::Invalid);
  if (mode == RoundingMode::NearestTiesToEven) return importCast(body, call, Instruction::FPTrunc);
  if (mode != RoundingMode::TowardZero && mode != RoundingMode::TowardPositive && mode != RoundingMode::TowardNegative)
    return {};
  const Type from = shapeOf(body, call.getArgOperand(0)->getType()).floatType,
             to = shapeOf(body, call.getType()).floatType;
  if (dwordsOf(from) == 1 && from != Type::F32) return {};
  b.floatFlags = 0;
  return mapElements(body, call, 1, [&](const Operand* x) {
    const Operand nearest = b.convert(Generic::FConvert, to, from, x[0]);
    const Operand got = b.floatOp(Generic::FAbs, from, {b.convert(Generic::FConvert, from, to, nearest)});
    const Operand wanted = b.floatOp(Generic::FAbs, from, {x[0]});
    const Operand isNegative = b.compare(IntPredicate::Slt, b.part(x[0], x[0].dwords - 1U), 0);
    Operand goesOutwards = Operand::boolean(false);
    if (mode == RoundingMode::TowardNegative) goesOutwards = isNegative;
    if (mode == RoundingMode::TowardPositive) goesOutwards = b.bitNot(isNegative);
    const auto stepIf = [&](FloatPredicate relation, int step) {
      return b.select(b.compare(relation, from, got, wanted), b.add(nearest, step), nearest);
    };
    return b.select(goesOutwards, stepIf(FloatPredicate::Olt, 1), stepIf(FloatPredicate::Ogt, -1));
  });
}

/// The exact product, rounded down to the scale.
std::optional<Imported> importFixedPointProduct(Body& body, const llvm::CallInst& call, Id::ID id) {
  const bool isSigned = id == Id::smul_fix || id == Id::smul_fix_sat;
  const bool saturates = id == Id::smul_fix_sat || id == Id::umul_fix_sat;
  const unsigned bits = shapeOf(body, call.getType()).bits;
  if (bits < 2 || bits > 64) return {};
  const auto widened = [&](const AnyInteger& x) { return body.integers.resize(x, 2 * bits, signedIf(isSigned)); };
  return mapIntegers(body, call, 2, [&](const AnyInteger* x) {
    const AnyInteger product = body.integers.binary(Generic::Mul, widened(x[0]), widened(x[1]));
    AnyInteger scaled = body.integers.shift(isSigned ? Generic::AShr : Generic::LShr, product, immediate(call, 2));
    if (saturates) {
      const AnyInteger ones = IntegerBuilder::constant(2 * bits, -1);
      const AnyInteger most = body.integers.shift(Generic::LShr, ones, bits + isSigned);
      scaled = body.integers.binary(isSigned ? Generic::SMin : Generic::UMin, scaled, most);
      if (isSigned)
        scaled = body.integers.binary(Generic::SMax, scaled, body.integers.binary(Generic::Xor, most, ones));
    }
    return body.integers.resize(scaled, bits);
  });
}
}  // namespace

std::optional<Imported> importRoundingIntrinsic(Body& body, const llvm::CallInst& call, Id::ID id) {
  // A constrained operation is its plain twin, which pinRoundedOperations has tied to its place if the mode changes.
  if (llvm::isa<llvm::ConstrainedFPIntrinsic>(call)) {
    if (const auto* const comparison = llvm::dyn_cast<llvm::ConstrainedFPCmpIntrinsic>(&call))
      return importCompare(body, call, comparison->getPredicate());
    for (const auto& [theirs, opcode] : kConstrainedInstructions)
      if (theirs == id) return importOperation(body, call, opcode);
    llvm::StringRef name = Id::getBaseName(id);
    name.consume_front("llvm.experimental.constrained.");
    return importFloatIntrinsic(body, call, Id::lookupIntrinsicID("llvm." + name.str()));
  }
  const auto converted = [&](Type to, Type from) -> std::optional<Imported> {
    if (to == from || to == Type::Bf16 || from == Type::Bf16) return {};
    return keep(body, body.builder.convert(Generic::FConvert, to, from, scalarOf(body, call.getArgOperand(0))));
  };
  switch (id) {
    case Id::convert_from_fp16: return converted(shapeOf(body, call.getType()).floatType, Type::F16);
    case Id::convert_to_fp16: return converted(Type::F16, shapeOf(body, call.getArgOperand(0)->getType()).floatType);
    case Id::fptrunc_round: return importDirectedTruncation(body, call);
    case Id::smul_fix:
    case Id::umul_fix:
    case Id::smul_fix_sat:
    case Id::umul_fix_sat: return importFixedPointProduct(body, call, id);
    default: return {};
  }
}
}  // namespace swell
