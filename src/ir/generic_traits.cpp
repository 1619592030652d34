#include "ir/generic_traits.h"

#include <iterator>

#include "ir/function_info.h"
#include "ir/intrinsics.h"
#include "ir/pseudo.h"

namespace swell {
using enum GenericFamily;
using enum GenericTrait::Bit;
constexpr unsigned kUpdates = SideEffects | Loads | Stores;

constexpr GenericRow kGenericRows[] = {
    {Generic::Add, "add", Integer, Commutes | CarriesOnlyUp | PairsHalves},
    {Generic::Sub, "sub", Integer, CarriesOnlyUp | PairsHalves},
    {Generic::Mul, "mul", Integer, Commutes | Multiplies | CarriesOnlyUp | PairsHalves},
    {Generic::And, "and", Integer, Commutes | Bitwise | CarriesOnlyUp | PairsHalves},
    {Generic::Or, "or", Integer, Commutes | Bitwise | CarriesOnlyUp | PairsHalves},
    {Generic::Xor, "xor", Integer, Commutes | Bitwise | CarriesOnlyUp | PairsHalves},
    {Generic::Shl, "shl", Integer, Shifts | PairsHalves},
    {Generic::LShr, "lshr", Integer, Shifts | PairsHalves},
    {Generic::AShr, "ashr", Integer, Shifts | PairsHalves},
    {Generic::SMin, "smin", Integer, Commutes | PairsHalves},
    {Generic::SMax, "smax", Integer, Commutes | PairsHalves},
    {Generic::UMin, "umin", Integer, Commutes | PairsHalves},
    {Generic::UMax, "umax", Integer, Commutes | PairsHalves},
    {Generic::Abs, "abs", Integer, PairsHalves},
    {Generic::UAddSat, "uadd_sat", Integer, Commutes | Saturates | PairsHalves},
    {Generic::USubSat, "usub_sat", Integer, Saturates | PairsHalves},
    {Generic::SAddSat, "sadd_sat", Integer, Commutes | Saturates | PairsHalves},
    {Generic::SSubSat, "ssub_sat", Integer, Saturates | PairsHalves},
    {Generic::MulHighU, "mul_high_u", Integer, Commutes},
    {Generic::MulHighS, "mul_high_s", Integer, Commutes},
    {Generic::MulU24, "mul_u24", Integer, Commutes | Multiplies},
    {Generic::MulS24, "mul_s24", Integer, Commutes | Multiplies},
    {Generic::MulWideU, "mul_wide_u", Integer, Commutes | Multiplies},
    {Generic::MulWideS, "mul_wide_s", Integer, Commutes | Multiplies},
    {Generic::ExtractU, "extract_u", Integer},
    {Generic::ExtractS, "extract_s", Integer},
    {Generic::FunnelRight, "funnel_right", Integer},
    {Generic::Permute, "permute", Integer},
    {Generic::PackHalves, "pack_halves", Integer},
    {Generic::LeadingZeros, "leading_zeros", Integer},
    {Generic::TrailingZeros, "trailing_zeros", Integer},
    {Generic::PopCount, "pop_count", Integer},
    {Generic::BitReverse, "bit_reverse", Integer},
    {Generic::Freeze, "freeze", Integer},
    {Generic::UDiv, "udiv", IntegerDivision},
    {Generic::SDiv, "sdiv", IntegerDivision},
    {Generic::URem, "urem", IntegerDivision},
    {Generic::SRem, "srem", IntegerDivision},
    {Generic::FDiv, "fdiv", FloatDivision},
    {Generic::FRem, "frem", FloatDivision},
    {Generic::FSqrt, "fsqrt", Elementary},
    {Generic::AccurateExp2, "accurate_exp2", Elementary},
    {Generic::Exp, "exp", Elementary},
    {Generic::Exp10, "exp10", Elementary},
    {Generic::AccurateLog2, "accurate_log2", Elementary},
    {Generic::Log, "log", Elementary},
    {Generic::Log10, "log10", Elementary},
    {Generic::SinRadians, "sin_radians", Elementary},
    {Generic::CosRadians, "cos_radians", Elementary},
    {Generic::RoundAway, "round_away", Elementary},
    {Generic::Minimum, "minimum", Elementary},
    {Generic::Maximum, "maximum", Elementary},
    {Generic::ICmp, "icmp", Comparison},
    {Generic::FCmp, "fcmp", Comparison},
    {Generic::FClass, "fclass", Comparison},
    {Generic::Select, "select", Select},
    {Generic::FAdd, "fadd", Float, Commutes | PairsHalves | PairsFloats | GivesCanonical},
    {Generic::FSub, "fsub", Float, PairsHalves | PairsFloats | GivesCanonical},
    {Generic::FMul, "fmul", Float, Commutes | PairsHalves | PairsFloats | GivesCanonical},
    {Generic::Fma, "fma", Float, Commutes | PairsHalves | PairsFloats | GivesCanonical},
    {Generic::FNeg, "fneg", Float, PairsHalves},
    {Generic::FAbs, "fabs", Float, PairsHalves},
    {Generic::FMin, "fmin", Float, Commutes | PairsHalves},
    {Generic::FMax, "fmax", Float, Commutes | PairsHalves},
    {Generic::FCanonicalize, "fcanonicalize", Float, GivesCanonical},
    {Generic::CopySign, "copy_sign", Float},
    {Generic::Floor, "floor", Float, GivesCanonical},
    {Generic::Ceil, "ceil", Float, GivesCanonical},
    {Generic::Trunc, "trunc", Float, GivesCanonical},
    {Generic::RoundEven, "round_even", Float, GivesCanonical},
    {Generic::Fract, "fract", Float, GivesCanonical},
    {Generic::Ldexp, "ldexp", Float, GivesCanonical},
    {Generic::FrexpMantissa, "frexp_mantissa", Float},
    {Generic::FrexpExponent, "frexp_exponent", Float},
    {Generic::Rcp, "rcp", Float, GivesCanonical},
    {Generic::Rsq, "rsq", Float, GivesCanonical},
    {Generic::SqrtApprox, "sqrt_approx", Float, GivesCanonical},
    {Generic::Exp2, "exp2", Float, GivesCanonical | LacksDouble},
    {Generic::Log2, "log2", Float, GivesCanonical | LacksDouble},
    {Generic::Sin, "sin", Float, GivesCanonical | LacksDouble},
    {Generic::Cos, "cos", Float, GivesCanonical | LacksDouble},
    {Generic::DivScale, "div_scale", Float},
    {Generic::DivFmas, "div_fmas", Float},
    {Generic::DivFixup, "div_fixup", Float, GivesCanonical},
    {Generic::FConvert, "fconvert", Conversion, GivesCanonical},
    {Generic::SIntToFloat, "sint_to_float", Conversion, GivesCanonical},
    {Generic::UIntToFloat, "uint_to_float", Conversion, GivesCanonical},
    {Generic::FloatToSInt, "float_to_sint", Conversion},
    {Generic::FloatToUInt, "float_to_uint", Conversion},
    {Generic::Load, "load", Memory, Loads},
    {Generic::Store, "store", Memory, SideEffects | Stores},
    {Generic::Atomic, "atomic", Memory, kUpdates | Divergent},
    {Generic::CmpXchg, "cmp_xchg", Memory, kUpdates | Divergent},
    {Generic::Fence, "fence", Memory, kUpdates},
    {Generic::Input, "input", Special, Placed},
    {Generic::Argument, "argument", Special, Placed | Divergent},
    {Generic::SymbolAddress, "symbol_address", Special},
    {Generic::Aperture, "aperture", Special},
    {Generic::StackAllocate, "stack_allocate", Special, SideEffects | Convergent | Uniform},
    {Generic::ExtractDynamic, "extract_dynamic", Special},
    {Generic::InsertDynamic, "insert_dynamic", Special},
    {Generic::Intrinsic, "intrinsic", Special},
    {Generic::Call, "call", Special, kUpdates | Convergent | Divergent},
    {Generic::Jump, "jump", Terminator, SideEffects | Placed},
    {Generic::Branch, "branch", Terminator, SideEffects | Placed},
    {Generic::Return, "return", Terminator, SideEffects | Placed},
    {Generic::Unreachable, "unreachable", Terminator, SideEffects | Placed},
};

namespace {
constexpr bool rowsFollowTheEnum() {
  for (unsigned at = 0; at < std::size(kGenericRows); ++at)
    if (unsigned(kGenericRows[at].opcode) != kFirstGeneric + at) return false;
  return kGenericRows[std::size(kGenericRows) - 1].opcode == Generic::Unreachable;
}
static_assert(rowsFollowTheEnum());

constexpr char kTypeNames[][7] = {"",     "i1",  "i8",  "i16",   "i32",   "i64",    "f16",
                                  "bf16", "f32", "f64", "v2i16", "v2f16", "v2bf16", "v2f32"};
constexpr char kIntPredicateNames[][4] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
constexpr char kFloatPredicateNames[][6] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                            "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
constexpr char kAtomicNames[][5] = {"xchg", "add",  "sub", "and", "or",   "xor",  "smax", "smin",
                                    "umax", "umin", "inc", "dec", "fadd", "fmax", "fmin"};
constexpr char kInputNames[][23] = {
    "private-segment-buffer", "dispatch-pointer", "queue-pointer",  "kernarg-pointer",      "dispatch-id",
    "flat-scratch-init",      "workgroup-id-x",   "workgroup-id-y", "workgroup-id-z",       "scratch-wave-offset",
    "workitem-id-x",          "workitem-id-y",    "workitem-id-z",  "implicit-arg-pointer", "lds-kernel-id"};

bool isOrdered(const MemoryAccess& memory) { return memory.isVolatile || memory.ordering > Ordering::Unordered; }

unsigned traitsOfInlineAsm(const Inst& inst) {
  unsigned traits = GenericTrait::Convergent | GenericTrait::Divergent;
  if (inst.variant & InlineAsmFlag::SideEffects) traits |= GenericTrait::SideEffects;
  if (inst.variant & InlineAsmFlag::ClobbersMemory) traits |= kUpdates;
  return traits;
}
}  // namespace

unsigned traitsOf(const Inst& inst) {
  if (!inst.isGeneric()) {
    if (inst.is(Pseudo::Phi)) return GenericTrait::Placed;
    return inst.is(Pseudo::InlineAsm) ? traitsOfInlineAsm(inst) : 0;
  }
  unsigned traits = traitsOf(inst.generic());
  switch (inst.generic()) {
    case Generic::Load:
      // Each lane has private memory of its own, and a flat address may point into it.
      if (inst.memory.space == AddressSpace::Private || inst.memory.space == AddressSpace::Flat)
        traits |= GenericTrait::Divergent;
      break;
    case Generic::Input: return isWorkItemId(inputOf(inst)) ? traits | GenericTrait::Divergent : traits;
    case Generic::Intrinsic: traits = traitsOf(intrinsicOf(inst)); break;
    default: return traits;
  }
  return isOrdered(inst.memory) ? traits | GenericTrait::SideEffects : traits;
}

std::string_view nameOf(Generic opcode) { return rowOf(opcode).name; }
std::string_view nameOf(Type type) { return kTypeNames[unsigned(type)]; }

std::string_view variantNameOf(const Inst& inst) {
  switch (inst.generic()) {
    case Generic::ICmp: return kIntPredicateNames[inst.variant];
    case Generic::FCmp: return kFloatPredicateNames[inst.variant];
    case Generic::Atomic: return kAtomicNames[inst.variant];
    case Generic::Input: return kInputNames[inst.variant];
    case Generic::Intrinsic: return nameOf(intrinsicOf(inst));
    case Generic::Load: return inst.variant ? "signed" : "";
    case Generic::Aperture:
      if (apertureSpaceOf(inst) == AddressSpace::Local) return "local";
      return apertureSpaceOf(inst) == AddressSpace::Private ? "private" : "";
    case Generic::FConvert:
    case Generic::SIntToFloat:
    case Generic::UIntToFloat:
    case Generic::FloatToSInt:
    case Generic::FloatToUInt: return nameOf(sourceTypeOf(inst));
    default: return {};
  }
}
}  // namespace swell
