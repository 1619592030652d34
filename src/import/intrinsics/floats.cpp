#include "import/intrinsics/floats.h"

#include <llvm/IR/Intrinsics.h>
#include <cmath>

#include "import/body/arithmetic.h"
#include "import/body/values.h"
#include "import/builders/power.h"
#include "ir/float_builder.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

struct FloatIntrinsic {
  Id::ID id;
  Generic opcode;
  uint8_t arity;
};

constexpr FloatIntrinsic kFloatIntrinsics[] = {{Id::fma, Generic::Fma, 3},
                                               {Id::fabs, Generic::FAbs, 1},
                                               {Id::minnum, Generic::FMin, 2},
                                               {Id::maxnum, Generic::FMax, 2},
                                               {Id::copysign, Generic::CopySign, 2},
                                               {Id::floor, Generic::Floor, 1},
                                               {Id::ceil, Generic::Ceil, 1},
                                               {Id::trunc, Generic::Trunc, 1},
                                               {Id::rint, Generic::RoundEven, 1},
                                               {Id::nearbyint, Generic::RoundEven, 1},
                                               {Id::roundeven, Generic::RoundEven, 1},
                                               {Id::round, Generic::RoundAway, 1},
                                               {Id::sqrt, Generic::FSqrt, 1},
                                               {Id::minimum, Generic::Minimum, 2},
                                               {Id::maximum, Generic::Maximum, 2},
                                               {Id::canonicalize, Generic::FCanonicalize, 1},
                                               {Id::exp2, Generic::AccurateExp2, 1},
                                               {Id::exp, Generic::Exp, 1},
                                               {Id::exp10, Generic::Exp10, 1},
                                               {Id::log2, Generic::AccurateLog2, 1},
                                               {Id::log, Generic::Log, 1},
                                               {Id::log10, Generic::Log10, 1},
                                               {Id::sin, Generic::SinRadians, 1},
                                               {Id::cos, Generic::CosRadians, 1}};

constexpr Id::ID kOnlyForFloats[] = {Id::exp,   Id::exp2, Id::exp10, Id::log, Id::log2,
                                     Id::log10, Id::pow,  Id::sin,   Id::cos, Id::sincos};

void refuseDoubles(const llvm::CallInst& call, Id::ID id) {
  if (!call.getArgOperand(0)->getType()->getScalarType()->isDoubleTy()) return;
  const std::string name = Id::getBaseName(id).split('.').second.str();
  fail("the hardware has no double-precision {}; call the device library's __ocml_{}_f64 instead of the intrinsic",
       name, name);
}

Imported importMultiplyAdd(Body& body, const llvm::CallInst& call) {
  const Shape shape = shapeOf(body, call.getType());
  const bool hasSlowFma = body.target.isR600() || (shape.floatType == Type::F32 && !hasOp(body.target, Op::VFmacF32));
  if (!hasSlowFma && !body.facts.module.options.neverContracts) return importFloat(body, call, Generic::Fma, 3);
  body.builder.floatFlags = floatFlagsOf(body, call) | InstFlag::AllowContraction;
  return mapElements(body, call, 3, [&](const Operand* x) {
    return floatOperation(body, Generic::FAdd, shape.floatType,
                          {{floatOperation(body, Generic::FMul, shape.floatType, {x, 2}), x[2]}});
  });
}

/// These ignore a signalling NaN too, which the hardware only does once it is quiet.
Imported importMinimumNumber(Body& body, const llvm::CallInst& call, Generic opcode) {
  const Type type = shapeOf(body, call.getType()).floatType;
  body.builder.floatFlags = floatFlagsOf(body, call);
  const bool seesSignals =
      body.target.hasIeeeModeBit && body.function.attributes.ieeeMode && !(body.builder.floatFlags & InstFlag::NoNans);
  return mapElements(body, call, 2, [&](const Operand* x) {
    const auto quiet = [&](unsigned at) {
      return seesSignals ? floatOperation(body, Generic::FCanonicalize, type, {x + at, 1}) : x[at];
    };
    return floatOperation(body, opcode, type, {{quiet(0), quiet(1)}});
  });
}

Imported importSaturatingConversion(Body& body, const llvm::CallInst& call, Extension extension) {
  FlowBuilder& b = body.builder;
  const bool isSigned = extension == Extension::Sign;
  const unsigned bits = shapeOf(body, call.getType()).bits;
  const Type written = shapeOf(body, call.getArgOperand(0)->getType()).floatType;
  const AnyInteger ones = IntegerBuilder::constant(bits, -1), zero = IntegerBuilder::constant(bits, 0);
  const AnyInteger most = isSigned && bits == 1 ? zero : body.integers.shift(Generic::LShr, ones, isSigned);
  const AnyInteger least = body.integers.binary(Generic::Xor, most, ones);
  const Type type = written == Type::F64 || bits > 127 ? Type::F64 : Type::F32;
  const double limit = std::ldexp(1.0, int(bits - isSigned));
  b.floatFlags = 0;
  OperandList parts;
  for (const Operand& part : partsOf(body, call.getArgOperand(0))) {
    const Operand x = written == type ? part : b.convert(Generic::FConvert, type, written, elementOf(b, part));
    AnyInteger result = body.integers.fromFloat(x, type, bits, extension);
    result = body.integers.select(b.compare(FloatPredicate::Olt, type, x, floatConstant(type, isSigned ? -limit : 0)),
                                  least, result);
    result = body.integers.select(b.compare(FloatPredicate::Oge, type, x, floatConstant(type, limit)), most, result);
    appendInteger(body, body.integers.select(b.compare(FloatPredicate::Uno, type, x, x), zero, result), parts);
  }
  return keep(body, parts);
}

/// llvm.powi by repeated squaring, in a loop unless the exponent is a constant.
Imported importIntegerPower(Body& body, const llvm::CallInst& call) {
  FlowBuilder& b = body.builder;
  const Type type = shapeOf(body, call.getType()).floatType;
  const Operand exponent = body.integers.resize(integerOf(body, call.getArgOperand(1)), 32, Extension::Sign).limbs[0];
  const Operand one = type == Type::Bf16 ? Operand::c32(0x3f80) : floatConstant(type, 1);
  const auto times = [&](Operand x, Operand y) { return floatOperation(body, Generic::FMul, type, {{x, y}}); };
  b.floatFlags = floatFlagsOf(body, call);
  return mapElements(body, call, 1, [&](const Operand* x) {
    const Operand magnitude = b.emit(Generic::Abs, Type::I32, {exponent});
    Operand power = one, square = x[0];
    if (magnitude.isConstant()) {
      for (uint64_t rest = magnitude.bits; rest; rest /= 2, square = times(square, square))
        if (rest & 1) power = power == one ? square : times(power, square);
    } else {
      const BlockId header = b.beginLoop();
      Inst *const rest = b.phi(magnitude, magnitude), *const product = b.phi(one, one),
                  *const factor = b.phi(square, square);
      const Operand isOdd = b.compare(IntPredicate::Ne, b.bitAnd(rest->result(), 1), 0);
      power = product->source(1) = b.select(isOdd, times(product->result(), factor->result()), product->result());
      factor->source(1) = times(factor->result(), factor->result());
      rest->source(1) = b.lshr(rest->result(), 1);
      b.endLoop(header, b.compare(IntPredicate::Ne, rest->source(1), 0));
    }
    const Operand isNegative = b.compare(IntPredicate::Slt, exponent, 0);
    return b.select(isNegative, floatOperation(body, Generic::FDiv, type, {{one, power}}), power);
  });
}

Imported importFloatPower(Body& body, const llvm::CallInst& call) {
  FlowBuilder& b = body.builder;
  const Type type = shapeOf(body, call.getType()).floatType;
  if (type == Type::F64)
    fail("the hardware has no double-precision pow; call the device library's instead of the intrinsic");
  const bool isRough = type != Type::F32 || call.hasApproxFunc() || body.target.isR600();
  // The special cases pass through infinities and NaNs, whatever the call promises of its own values.
  b.floatFlags = 0;
  const FloatBuilder single{b, Type::F32}, own{b, type};
  return mapElements(body, call, 2, [&](const Operand* x) {
    const Operand base = single.from(type, x[0]), exponent = single.from(type, x[1]);
    return own.from(Type::F32, power(b, base, exponent, isRough ? PowerAccuracy::Rough : PowerAccuracy::Close));
  });
}
}  // namespace

std::optional<Imported> importFloatIntrinsic(Body& body, const llvm::CallInst& call, Id::ID id) {
  FlowBuilder& b = body.builder;
  if (llvm::is_contained(kOnlyForFloats, id)) refuseDoubles(call, id);
  if (id == Id::fmuladd) return importMultiplyAdd(body, call);
  for (const FloatIntrinsic& row : kFloatIntrinsics)
    if (row.id == id) return importFloat(body, call, row.opcode, row.arity);
  if (call.arg_empty() || !call.getArgOperand(0)->getType()->isFPOrFPVectorTy()) return {};
  const Type type = shapeOf(body, call.getArgOperand(0)->getType()).floatType;
  const auto apply = [&](Generic opcode, std::initializer_list<Operand> sources) {
    return floatOperation(body, opcode, type, sources);
  };
  b.floatFlags = floatFlagsOf(body, call);
  switch (id) {
    case Id::minimumnum: return importMinimumNumber(body, call, Generic::FMin);
    case Id::maximumnum: return importMinimumNumber(body, call, Generic::FMax);
    case Id::fptosi_sat:
    case Id::fptoui_sat: return importSaturatingConversion(body, call, signedIf(id == Id::fptosi_sat));
    case Id::powi: return importIntegerPower(body, call);
    case Id::pow: return importFloatPower(body, call);
    case Id::modf: {
      const Imported fractions = mapElements(body, call, 1, [&](const Operand* x) {
        Type wide = type;
        const Operand tested = widenBf16(body, wide, apply(Generic::FAbs, {x[0]}));
        const Operand isInfinite = b.compare(FloatPredicate::Oeq, wide, tested, floatConstant(wide, INFINITY));
        const Operand rest = apply(Generic::FSub, {x[0], apply(Generic::Trunc, {x[0]})});
        return apply(Generic::CopySign, {b.select(isInfinite, constantLike(rest, 0), rest), x[0]});
      });
      return keepTwo(body, fractions, importFloat(body, call, Generic::Trunc, 1));
    }
    case Id::sincos: {
      const Imported sines = importFloat(body, call, Generic::SinRadians, 1);
      return keepTwo(body, sines, importFloat(body, call, Generic::CosRadians, 1));
    }
    case Id::ldexp: {
      const unsigned bits = shapeOf(body, call.getArgOperand(1)->getType()).bits;
      if (bits < 8 || bits > 64) return {};
      return mapElements(body, call, 2, [&](const Operand* x) {
        Operand exponent = b.extendInPlace(x[1], bits, Extension::Sign);
        if (bits > 32)
          exponent =
              b.binary(Generic::SMax, b.binary(Generic::SMin, exponent, Operand::c64(0x7fff)), Operand::c64(-0x8000));
        return apply(Generic::Ldexp, {x[0], b.low(exponent)});
      });
    }
    case Id::frexp: {
      const unsigned bits = shapeOf(body, call.getType()->getStructElementType(1)).bits;
      OperandList exponents;
      const Imported mantissas = mapElements(body, call, 1, [&](const Operand* x) {
        appendInteger(body, body.integers.resize({32, {apply(Generic::FrexpExponent, {x[0]})}}, bits, Extension::Sign),
                      exponents);
        return apply(Generic::FrexpMantissa, {x[0]});
      });
      return keepTwo(body, mantissas, keep(body, exponents));
    }
    case Id::is_fpclass:
      return mapElements(body, call, 1, [&](const Operand* x) {
        Type wide = type;
        const Operand tested = widenBf16(body, wide, x[0]);
        return b.emit(Generic::FClass, wide, {tested, Operand::c32(uint32_t(immediate(call, 1)))});
      });
    case Id::lrint:
    case Id::llrint:
    case Id::lround:
    case Id::llround: {
      const Generic rounding = id == Id::lrint || id == Id::llrint ? Generic::RoundEven : Generic::RoundAway;
      OperandList parts;
      for (const Operand& part : partsOf(body, call.getArgOperand(0)))
        appendInteger(body,
                      body.integers.fromFloat(apply(rounding, {elementOf(b, part)}), type,
                                              shapeOf(body, call.getType()).bits, Extension::Sign),
                      parts);
      return keep(body, parts);
    }
    default: return {};
  }
}
}  // namespace swell
