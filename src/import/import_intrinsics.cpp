// The intrinsics that every LLVM target has.
#include <llvm/IR/Intrinsics.h>

#include <cmath>

#include "import/body_importer.h"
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
}  // namespace

Imported BodyImporter::importIntrinsic(Call call, const llvm::Function& callee) {
  const Id::ID id = callee.getIntrinsicID();
  std::optional<Imported> result;
  if (callee.isTargetIntrinsic()) {
    result = importTargetIntrinsic(call, id);
  } else {
    result = importFloatIntrinsic(call, id);
    if (!result) result = importIntegerIntrinsic(call, id);
    if (!result) result = importOtherIntrinsic(call, id);
    if (!result) result = importRoundingIntrinsic(call, id);
    if (!result) result = importRearrangement(call, id);
    if (!result) result = importElementCount(call, id);
  }
  if (!result)
    fail("the intrinsic '{}' is {}", callee.getName().str(), id == Id::not_intrinsic ? "unknown" : "not supported");
  return *result;
}

Imported BodyImporter::joined(Imported first, Imported second) {
  OperandList parts;
  for (const Imported& member : {first, second}) parts.append(member.first, member.first + member.count);
  return keep(parts);
}

Imported BodyImporter::importOverflowing(Call call, Generic opcode, bool isSigned) {
  OperandList overflows;
  const Imported results = mapIntegers(call, 2, [&](const AnyInteger* x) {
    AnyInteger result = integers_.binary(opcode, x[0], x[1]);
    overflows.push_back(integers_.overflowed(opcode, isSigned, x[0], x[1], result));
    return result;
  });
  return joined(results, keep(overflows));
}

Imported BodyImporter::importReduction(Call call, Generic opcode) {
  const llvm::Value* const vector = call.getArgOperand(call.arg_size() - 1);
  const Shape shape = shapeOf(vector->getType());
  const Parts parts = partsOf(vector);
  if (shape.floatType != Type::None) {
    b_.floatFlags = floatFlagsOf(call);
    const bool hasStart = call.arg_size() == 2;
    Operand total = hasStart ? scalarOf(call.getArgOperand(0)) : elementOf(b_, parts[0]);
    for (const Operand& part : parts.subspan(!hasStart))
      total = floatOperation(opcode, shape.floatType, {{total, elementOf(b_, part)}});
    return keep(total);
  }
  if (shape.bits == 1 && isBitwise(opcode)) {
    Operand total = parts[0];
    for (const Operand& part : parts.subspan(1)) total = b_.binary(opcode, total, part);
    return keep(total);
  }
  AnyInteger total = integerAt(shape, parts, 0);
  for (unsigned at = 1; at < shape.count; ++at) total = integers_.binary(opcode, total, integerAt(shape, parts, at));
  return keepInteger(total);
}

std::optional<Imported> BodyImporter::importIntegerIntrinsic(Call call, Id::ID id) {
  for (const auto& [theirs, ours] : kIntegerIntrinsics)
    if (theirs == id) return importInteger(call, ours);
  for (const auto& [theirs, ours] : kReductions)
    if (theirs == id) return importReduction(call, ours);
  const auto count = [&](Generic opcode, bool mayBeZero) {
    return mapIntegers(call, 1, [&](const AnyInteger* x) {
      return integers_.resize({32, {integers_.count(opcode, x[0], mayBeZero)}}, x[0].bits);
    });
  };
  switch (id) {
    case Id::abs: return mapIntegers(call, 1, [&](const AnyInteger* x) { return integers_.absolute(x[0]); });
    case Id::ctlz: return count(Generic::LeadingZeros, !immediate(call, 1));
    case Id::cttz: return count(Generic::TrailingZeros, !immediate(call, 1));
    case Id::ctpop: return count(Generic::PopCount, true);
    case Id::bswap:
    case Id::bitreverse:
      return mapIntegers(call, 1, [&](const AnyInteger* x) { return integers_.reverse(x[0], id == Id::bswap); });
    case Id::fshl:
    case Id::fshr:
      return mapIntegers(call, 3,
                         [&](const AnyInteger* x) { return integers_.funnelShift(id == Id::fshl, x[0], x[1], x[2]); });
    case Id::clmul:
      return mapIntegers(call, 2, [&](const AnyInteger* x) {
        const unsigned bits = x[0].bits;
        AnyInteger product = IntegerBuilder::constant(bits, 0);
        for (unsigned at = 0; at < bits; ++at) {
          const Operand isSet = integers_.isNegative(integers_.shift(Generic::Shl, x[1], bits - 1 - at));
          const AnyInteger sum = integers_.binary(Generic::Xor, product, integers_.shift(Generic::Shl, x[0], at));
          product = integers_.select(isSet, sum, product);
        }
        return product;
      });
    case Id::sshl_sat:
    case Id::ushl_sat:
      return mapIntegers(
          call, 2, [&](const AnyInteger* x) { return integers_.saturatingShift(id == Id::sshl_sat, x[0], x[1]); });
    case Id::uadd_with_overflow: return importOverflowing(call, Generic::Add, false);
    case Id::sadd_with_overflow: return importOverflowing(call, Generic::Add, true);
    case Id::usub_with_overflow: return importOverflowing(call, Generic::Sub, false);
    case Id::ssub_with_overflow: return importOverflowing(call, Generic::Sub, true);
    case Id::umul_with_overflow: return importOverflowing(call, Generic::Mul, false);
    case Id::smul_with_overflow: return importOverflowing(call, Generic::Mul, true);
    case Id::scmp:
    case Id::ucmp:
      return mapIntegers(call, 2, [&](const AnyInteger* x) {
        const IntPredicate less = id == Id::scmp ? IntPredicate::Slt : IntPredicate::Ult;
        const Operand above = b_.select(integers_.compare(less, x[1], x[0]), Operand::c32(1), Operand::c32(0));
        const Operand sign = b_.select(integers_.compare(less, x[0], x[1]), Operand::c32(~0U), above);
        return integers_.resize({32, {sign}}, shapeOf(call.getType()).bits, true);
      });
    default: return {};
  }
}

Imported BodyImporter::importMultiplyAdd(Call call) {
  const Shape shape = shapeOf(call.getType());
  const bool hasSlowFma = target_.isR600() || (shape.floatType == Type::F32 && !target_.has(Op::VFmacF32));
  if (!hasSlowFma && !facts_.module.options.neverContracts) return importFloat(call, Generic::Fma, 3);
  b_.floatFlags = floatFlagsOf(call) | InstFlag::AllowContraction;
  return mapElements(call, 3, [&](const Operand* x) {
    return floatOperation(Generic::FAdd, shape.floatType,
                          {{floatOperation(Generic::FMul, shape.floatType, {x, 2}), x[2]}});
  });
}

/// These ignore a signalling NaN too, which the hardware only does once it is quiet.
Imported BodyImporter::importMinimumNumber(Call call, Generic opcode) {
  const Type type = shapeOf(call.getType()).floatType;
  b_.floatFlags = floatFlagsOf(call);
  const bool seesSignals =
      target_.hasIeeeModeBit && function_.attributes.ieeeMode && !(b_.floatFlags & InstFlag::NoNans);
  return mapElements(call, 2, [&](const Operand* x) {
    const auto quiet = [&](unsigned at) {
      return seesSignals ? floatOperation(Generic::FCanonicalize, type, {x + at, 1}) : x[at];
    };
    return floatOperation(opcode, type, {{quiet(0), quiet(1)}});
  });
}

Imported BodyImporter::importSaturatingConversion(Call call, bool isSigned) {
  const unsigned bits = shapeOf(call.getType()).bits;
  const Type written = shapeOf(call.getArgOperand(0)->getType()).floatType;
  const AnyInteger ones = IntegerBuilder::constant(bits, -1), zero = IntegerBuilder::constant(bits, 0);
  const AnyInteger most = isSigned && bits == 1 ? zero : integers_.shift(Generic::LShr, ones, isSigned);
  const AnyInteger least = integers_.binary(Generic::Xor, most, ones);
  const Type type = written == Type::F64 || bits > 127 ? Type::F64 : Type::F32;
  const double limit = std::ldexp(1.0, int(bits - isSigned));
  b_.floatFlags = 0;
  OperandList parts;
  for (const Operand& part : partsOf(call.getArgOperand(0))) {
    const Operand x = written == type ? part : b_.convert(Generic::FConvert, type, written, elementOf(b_, part));
    AnyInteger result = integers_.fromFloat(x, type, bits, isSigned);
    result = integers_.select(b_.compare(FloatPredicate::Olt, type, x, floatConstant(type, isSigned ? -limit : 0)),
                              least, result);
    result = integers_.select(b_.compare(FloatPredicate::Oge, type, x, floatConstant(type, limit)), most, result);
    appendInteger(integers_.select(b_.compare(FloatPredicate::Uno, type, x, x), zero, result), parts);
  }
  return keep(parts);
}

/// llvm.powi by repeated squaring, in a loop unless the exponent is a constant.
Imported BodyImporter::importPower(Call call) {
  const Type type = shapeOf(call.getType()).floatType;
  const Operand exponent = integers_.resize(integerOf(call.getArgOperand(1)), 32, true).limbs[0];
  const Operand one = type == Type::Bf16 ? Operand::c32(0x3f80) : floatConstant(type, 1);
  const auto times = [&](Operand x, Operand y) { return floatOperation(Generic::FMul, type, {{x, y}}); };
  b_.floatFlags = floatFlagsOf(call);
  return mapElements(call, 1, [&](const Operand* x) {
    const Operand magnitude = b_.emit(Generic::Abs, Type::I32, {exponent});
    Operand power = one, square = x[0];
    if (magnitude.isConstant()) {
      for (uint64_t rest = magnitude.bits; rest; rest /= 2, square = times(square, square))
        if (rest & 1) power = power == one ? square : times(power, square);
    } else {
      const BlockId header = b_.beginLoop();
      Inst *const rest = b_.phi(magnitude, magnitude), *const product = b_.phi(one, one),
                  *const factor = b_.phi(square, square);
      const Operand isOdd = b_.compare(IntPredicate::Ne, b_.bitAnd(rest->result(), 1), 0);
      power = product->source(1) = b_.select(isOdd, times(product->result(), factor->result()), product->result());
      factor->source(1) = times(factor->result(), factor->result());
      rest->source(1) = b_.lshr(rest->result(), 1);
      b_.endLoop(header, b_.compare(IntPredicate::Ne, rest->source(1), 0));
    }
    const Operand isNegative = b_.compare(IntPredicate::Slt, exponent, 0);
    return b_.select(isNegative, floatOperation(Generic::FDiv, type, {{one, power}}), power);
  });
}

std::optional<Imported> BodyImporter::importFloatIntrinsic(Call call, Id::ID id) {
  if (id == Id::fmuladd) return importMultiplyAdd(call);
  for (const FloatIntrinsic& row : kFloatIntrinsics)
    if (row.id == id) return importFloat(call, row.opcode, row.arity);
  if (call.arg_empty() || !call.getArgOperand(0)->getType()->isFPOrFPVectorTy()) return {};
  const Type type = shapeOf(call.getArgOperand(0)->getType()).floatType;
  const auto apply = [&](Generic opcode, std::initializer_list<Operand> sources) {
    return floatOperation(opcode, type, sources);
  };
  b_.floatFlags = floatFlagsOf(call);
  switch (id) {
    case Id::minimumnum: return importMinimumNumber(call, Generic::FMin);
    case Id::maximumnum: return importMinimumNumber(call, Generic::FMax);
    case Id::fptosi_sat:
    case Id::fptoui_sat: return importSaturatingConversion(call, id == Id::fptosi_sat);
    case Id::powi: return importPower(call);
    case Id::pow:
      return mapElements(call, 2, [&](const Operand* x) {
        return apply(Generic::AccurateExp2, {apply(Generic::FMul, {x[1], apply(Generic::AccurateLog2, {x[0]})})});
      });
    case Id::modf: {
      const Imported fractions = mapElements(call, 1, [&](const Operand* x) {
        Type wide = type;
        const Operand tested = widenBf16(wide, apply(Generic::FAbs, {x[0]}));
        const Operand isInfinite = b_.compare(FloatPredicate::Oeq, wide, tested, floatConstant(wide, INFINITY));
        const Operand rest = apply(Generic::FSub, {x[0], apply(Generic::Trunc, {x[0]})});
        return apply(Generic::CopySign, {b_.select(isInfinite, constantLike(rest, 0), rest), x[0]});
      });
      return joined(fractions, importFloat(call, Generic::Trunc, 1));
    }
    case Id::sincos: {
      const Imported sines = importFloat(call, Generic::SinRadians, 1);
      return joined(sines, importFloat(call, Generic::CosRadians, 1));
    }
    case Id::ldexp: {
      const unsigned bits = shapeOf(call.getArgOperand(1)->getType()).bits;
      if (bits < 8 || bits > 64) return {};
      return mapElements(call, 2, [&](const Operand* x) {
        Operand exponent = b_.extendInPlace(x[1], bits, true);
        if (bits > 32)
          exponent =
              b_.binary(Generic::SMax, b_.binary(Generic::SMin, exponent, Operand::c64(0x7fff)), Operand::c64(-0x8000));
        return apply(Generic::Ldexp, {x[0], b_.low(exponent)});
      });
    }
    case Id::frexp: {
      const unsigned bits = shapeOf(call.getType()->getStructElementType(1)).bits;
      OperandList exponents;
      const Imported mantissas = mapElements(call, 1, [&](const Operand* x) {
        appendInteger(integers_.resize({32, {apply(Generic::FrexpExponent, {x[0]})}}, bits, true), exponents);
        return apply(Generic::FrexpMantissa, {x[0]});
      });
      return joined(mantissas, keep(exponents));
    }
    case Id::is_fpclass:
      return mapElements(call, 1, [&](const Operand* x) {
        Type wide = type;
        const Operand tested = widenBf16(wide, x[0]);
        return b_.emit(Generic::FClass, wide, {tested, Operand::c32(uint32_t(immediate(call, 1)))});
      });
    case Id::lrint:
    case Id::llrint:
    case Id::lround:
    case Id::llround: {
      const Generic rounding = id == Id::lrint || id == Id::llrint ? Generic::RoundEven : Generic::RoundAway;
      OperandList parts;
      for (const Operand& part : partsOf(call.getArgOperand(0)))
        appendInteger(
            integers_.fromFloat(apply(rounding, {elementOf(b_, part)}), type, shapeOf(call.getType()).bits, true),
            parts);
      return keep(parts);
    }
    default: return {};
  }
}

std::optional<Imported> BodyImporter::importOtherIntrinsic(Call call, Id::ID id) {
  const auto effect = [&](Intrinsic which, std::initializer_list<Operand> sources) {
    b_.appendEffect(Generic::Intrinsic, Type::None, sources)->setVariant(which);
    return Imported{};
  };
  switch (id) {
    case Id::lifetime_start:
    case Id::lifetime_end:
    case Id::assume:
    case Id::experimental_noalias_scope_decl:
    case Id::experimental_convergence_anchor:
    case Id::experimental_convergence_entry:
    case Id::experimental_convergence_loop:
    case Id::dbg_assign:
    case Id::dbg_declare:
    case Id::dbg_label:
    case Id::dbg_value:
    case Id::donothing:
    case Id::fake_use:
    case Id::invariant_end:
    case Id::prefetch:
    case Id::pseudoprobe:
    case Id::sideeffect:
    case Id::var_annotation: return Imported{};
    case Id::invariant_start: return keep(Operand::undef(shapeOf(call.getType()).partDwords()));
    case Id::annotation:
    case Id::arithmetic_fence:
    case Id::expect:
    case Id::expect_with_probability:
    case Id::launder_invariant_group:
    case Id::ptr_annotation:
    case Id::ssa_copy:
    case Id::strip_invariant_group: return keep(partsOf(call.getArgOperand(0)));
    case Id::allow_runtime_check:
    case Id::allow_ubsan_check: return keep(Operand::boolean(true));
    case Id::is_constant: return keep(Operand::boolean(llvm::isa<llvm::ConstantData>(call.getArgOperand(0))));
    case Id::objectsize:
      return keepInteger(IntegerBuilder::constant(shapeOf(call.getType()).bits, immediate(call, 1) ? 0 : -1));
    case Id::ptrmask:
      if (shapeOf(call.getType()).limbs() > 1) return {};
      return mapElements(call, 2, [&](const Operand* x) { return b_.bitAnd(x[0], x[1]); });
    case Id::memcpy:
    case Id::memcpy_inline:
    case Id::memmove:
    case Id::memset:
    case Id::memset_inline: return importBulkOperation(call, id), Imported{};
    case Id::masked_load:
    case Id::masked_gather: return importMaskedAccess(call, true);
    case Id::masked_store:
    case Id::masked_scatter: return importMaskedAccess(call, false);
    case Id::trap:
    case Id::ubsantrap:
      // Before gfx9 the trap handler cannot ask the hardware for its queue.
      if (target_.generation != Generation::Gfx8 || facts_.module.operatingSystem != OperatingSystem::Hsa)
        return effect(Intrinsic::Trap, {});
      return effect(Intrinsic::Trap, {loadHiddenArgument(kQueuePointerOffset, 2)});
    case Id::debugtrap: return effect(Intrinsic::DebugTrap, {});
    case Id::stacksave:
    case Id::stackrestore:
      if (spaceOf((id == Id::stacksave ? &call : call.getArgOperand(0))->getType()) != AddressSpace::Private) return {};
      return passOn(call, id == Id::stacksave ? Intrinsic::StackSave : Intrinsic::StackRestore, call.arg_size());
    case Id::readcyclecounter:
    case Id::readsteadycounter: return importClock(call, id == Id::readsteadycounter);
    case Id::read_register:
    case Id::read_volatile_register: {
      const auto* const node =
          llvm::dyn_cast<llvm::MDNode>(llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(0))->getMetadata());
      const auto names = [&](llvm::StringRef name) {
        return node && node->getNumOperands() && node->getOperand(0).equalsStr(name);
      };
      if (names("exec") || names("exec_lo")) return keepBallot(call, Operand::boolean(true));
      if (!names("exec_hi")) fail("llvm.read_register can only read exec, exec_lo and exec_hi");
      const Operand lanes = b_.intrinsic(Intrinsic::Ballot, Type::None, target_.maskDwords(), {Operand::boolean(true)});
      return keepInteger(
          integers_.resize({32, {lanes.dwords == 2 ? lanes.high() : Operand::c32(0)}}, shapeOf(call.getType()).bits));
    }
    default: return {};
  }
}
}  // namespace swell
