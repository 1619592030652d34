#include "import/intrinsics/target_arithmetic.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsR600.h>

#include "import/body/arithmetic.h"
#include "import/body/values.h"
#include "import/intrinsics/pass_on.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

double largestFinite(Type type) {
  if (type == Type::F64) return 0x1.fffffffffffffp1023;
  return type == Type::F32 ? 0x1.fffffep127 : 65504;
}

constexpr std::pair<Id::ID, Generic> kApproximations[] = {{Id::amdgcn_rcp, Generic::Rcp},
                                                          {Id::amdgcn_rsq, Generic::Rsq},
                                                          {Id::r600_recipsqrt_ieee, Generic::Rsq},
                                                          {Id::amdgcn_sqrt, Generic::SqrtApprox},
                                                          {Id::amdgcn_exp2, Generic::Exp2},
                                                          {Id::amdgcn_log, Generic::Log2},
                                                          {Id::amdgcn_sin, Generic::Sin},
                                                          {Id::amdgcn_cos, Generic::Cos},
                                                          {Id::amdgcn_fract, Generic::Fract},
                                                          {Id::amdgcn_frexp_mant, Generic::FrexpMantissa},
                                                          {Id::amdgcn_div_fixup, Generic::DivFixup},
                                                          {Id::amdgcn_div_fmas, Generic::DivFmas}};

Imported importBitField(Body& body, const llvm::CallInst& call, Extension extension) {
  FlowBuilder& b = body.builder;
  const bool isSigned = extension == Extension::Sign;
  const unsigned bits = shapeOf(body, call.getType()).bits;
  require(body, call, bits == 32 || bits == 64);
  const Operand x = scalarOf(body, call.getArgOperand(0)), first = scalarOf(body, call.getArgOperand(1)),
                width = scalarOf(body, call.getArgOperand(2));
  if (bits == 32 && !(first.isConstant() && width.isConstant()))
    return passOn(body, call, Intrinsic::VectorAlu, 3, isSigned ? Op::VBfeI32 : Op::VBfeU32);
  const Generic down = isSigned ? Generic::AShr : Generic::LShr;
  const Operand spare = b.negate(width), isEmpty = b.compare(IntPredicate::Eq, b.bitAnd(width, bits - 1), 0);
  return keep(body, b.select(isEmpty, constantLike(x, 0),
                             b.binary(down, b.binary(Generic::Shl, b.binary(down, x, first), spare), spare)));
}
}  // namespace

std::optional<Imported> importTargetArithmetic(Body& body, const llvm::CallInst& call, Id::ID id) {
  FlowBuilder& b = body.builder;
  const auto argument = [&](unsigned at) { return scalarOf(body, call.getArgOperand(at)); };
  const auto floatType = [&] {
    const Shape shape = shapeOf(body, call.getArgOperand(0)->getType());
    require(body, call, shape.count == 1 && shape.floatType != Type::Bf16);
    return shape.floatType;
  };
  b.floatFlags = floatFlagsOf(body, call);
  for (const auto& [theirs, ours] : kApproximations) {
    if (theirs != id) continue;
    require(body, call, floatType() != Type::F64 || !hasTrait(ours, GenericTrait::LacksDouble));
    return importFloat(body, call, ours, call.arg_size());
  }
  switch (id) {
    case Id::amdgcn_frexp_exp:
      return keepInteger(body, body.integers.resize({32, {b.emit(Generic::FrexpExponent, floatType(), {argument(0)})}},
                                                    shapeOf(body, call.getType()).bits, Extension::Sign));
    case Id::amdgcn_class: return keep(body, b.emit(Generic::FClass, floatType(), {argument(0), argument(1)}));
    case Id::amdgcn_div_scale: {
      const Operand numerator = argument(0), denominator = argument(1);
      const Operand results[] = {body.function.addValue(numerator.dwords), body.function.addValue(0)};
      Inst* const inst = b.output->emplace_back(body.function.create(
          Generic::DivScale, results, {{immediate(call, 2) ? numerator : denominator, denominator, numerator}}));
      inst->type = floatType();
      inst->location = b.location;
      return keep(body, results);
    }
    case Id::amdgcn_rsq_clamp: {
      const Type type = floatType();
      const double most = largestFinite(type);
      const Operand capped =
          b.floatOp(Generic::FMin, type, {b.floatOp(Generic::Rsq, type, {argument(0)}), floatConstant(type, most)});
      return keep(body, b.floatOp(Generic::FMax, type, {capped, floatConstant(type, -most)}));
    }
    case Id::amdgcn_fdiv_fast:
      return keep(body, b.emit(Generic::FDiv, Type::F32, {argument(0), argument(1)}, 0, /*halves of an ulp=*/5));
    case Id::amdgcn_fmed3: {
      if (floatType() != Type::F16 || hasOp(body.target, Op::VMed3F16)) return {};
      const auto widened = [&](unsigned at) {
        return b.convert(Generic::FConvert, Type::F32, Type::F16, argument(at));
      };
      const Operand median = b.intrinsic(Intrinsic::VectorAlu, Type::F32, 1,
                                         {widened(0), widened(1), widened(2), Operand::c32(unsigned(Op::VMed3F32))});
      return keep(body, b.convert(Generic::FConvert, Type::F16, Type::F32, median));
    }
    case Id::amdgcn_sdot4:
    case Id::amdgcn_sdot8: {
      if (!hasOp(body.target, Op::VDot4I32Iu8)) return {};
      const Operand yes = Operand::boolean(true),
                    op = Operand::c32(unsigned(id == Id::amdgcn_sdot4 ? Op::VDot4I32Iu8 : Op::VDot8I32Iu4));
      return keep(body, b.intrinsic(Intrinsic::MixedSignDot, Type::I32, 1,
                                    {yes, argument(0), yes, argument(1), argument(2), argument(3), op}));
    }
    case Id::amdgcn_perm:
      return keep(body, b.emit(Generic::Permute, Type::I32, {argument(0), argument(1), argument(2)}));
    case Id::amdgcn_ubfe:
    case Id::amdgcn_sbfe: return importBitField(body, call, signedIf(id == Id::amdgcn_sbfe));
    case Id::amdgcn_mul_i24:
    case Id::amdgcn_mul_u24: {
      const bool isSigned = id == Id::amdgcn_mul_i24;
      const unsigned bits = shapeOf(body, call.getType()).bits;
      if (bits == 32) return passOn(body, call, Intrinsic::VectorAlu, 2, isSigned ? Op::VMulI32I24 : Op::VMulU32U24);
      require(body, call, bits == 64);
      return keep(body, b.emit(isSigned ? Generic::MulWideS : Generic::MulWideU, Type::I64,
                               {b.extendInPlace(argument(0), 24, signedIf(isSigned)),
                                b.extendInPlace(argument(1), 24, signedIf(isSigned))}));
    }
    default: return {};
  }
}
}  // namespace swell
