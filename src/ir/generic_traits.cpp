#include "ir/generic_traits.h"

#include <iterator>

#include "ir/function_info.h"
#include "ir/intrinsics.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
struct Row {
  Generic opcode;
  char name[16];
  uint16_t traits = 0;
};

constexpr unsigned kUpdates = GenericTrait::SideEffects | GenericTrait::Loads | GenericTrait::Stores;

constexpr Row kRows[] = {
    {Generic::Add, "add", GenericTrait::Commutes},
    {Generic::Sub, "sub"},
    {Generic::Mul, "mul", GenericTrait::Commutes},
    {Generic::And, "and", GenericTrait::Commutes},
    {Generic::Or, "or", GenericTrait::Commutes},
    {Generic::Xor, "xor", GenericTrait::Commutes},
    {Generic::Shl, "shl"},
    {Generic::LShr, "lshr"},
    {Generic::AShr, "ashr"},
    {Generic::SMin, "smin", GenericTrait::Commutes},
    {Generic::SMax, "smax", GenericTrait::Commutes},
    {Generic::UMin, "umin", GenericTrait::Commutes},
    {Generic::UMax, "umax", GenericTrait::Commutes},
    {Generic::Abs, "abs"},
    {Generic::UAddSat, "uadd_sat", GenericTrait::Commutes},
    {Generic::USubSat, "usub_sat"},
    {Generic::SAddSat, "sadd_sat", GenericTrait::Commutes},
    {Generic::SSubSat, "ssub_sat"},
    {Generic::MulHighU, "mul_high_u", GenericTrait::Commutes},
    {Generic::MulHighS, "mul_high_s", GenericTrait::Commutes},
    {Generic::MulU24, "mul_u24", GenericTrait::Commutes},
    {Generic::MulS24, "mul_s24", GenericTrait::Commutes},
    {Generic::MulWideU, "mul_wide_u", GenericTrait::Commutes},
    {Generic::MulWideS, "mul_wide_s", GenericTrait::Commutes},
    {Generic::ExtractU, "extract_u"},
    {Generic::ExtractS, "extract_s"},
    {Generic::FunnelRight, "funnel_right"},
    {Generic::Permute, "permute"},
    {Generic::PackHalves, "pack_halves"},
    {Generic::LeadingZeros, "leading_zeros"},
    {Generic::TrailingZeros, "trailing_zeros"},
    {Generic::PopCount, "pop_count"},
    {Generic::BitReverse, "bit_reverse"},
    {Generic::UDiv, "udiv"},
    {Generic::SDiv, "sdiv"},
    {Generic::URem, "urem"},
    {Generic::SRem, "srem"},
    {Generic::FDiv, "fdiv"},
    {Generic::FRem, "frem"},
    {Generic::FSqrt, "fsqrt"},
    {Generic::AccurateExp2, "accurate_exp2"},
    {Generic::Exp, "exp"},
    {Generic::Exp10, "exp10"},
    {Generic::AccurateLog2, "accurate_log2"},
    {Generic::Log, "log"},
    {Generic::Log10, "log10"},
    {Generic::SinRadians, "sin_radians"},
    {Generic::CosRadians, "cos_radians"},
    {Generic::RoundAway, "round_away"},
    {Generic::Minimum, "minimum"},
    {Generic::Maximum, "maximum"},
    {Generic::ICmp, "icmp"},
    {Generic::FCmp, "fcmp"},
    {Generic::FClass, "fclass"},
    {Generic::Select, "select"},
    {Generic::FAdd, "fadd", GenericTrait::Commutes},
    {Generic::FSub, "fsub"},
    {Generic::FMul, "fmul", GenericTrait::Commutes},
    {Generic::Fma, "fma", GenericTrait::Commutes},
    {Generic::FNeg, "fneg"},
    {Generic::FAbs, "fabs"},
    {Generic::FMin, "fmin", GenericTrait::Commutes},
    {Generic::FMax, "fmax", GenericTrait::Commutes},
    {Generic::FCanonicalize, "fcanonicalize"},
    {Generic::CopySign, "copy_sign"},
    {Generic::Floor, "floor"},
    {Generic::Ceil, "ceil"},
    {Generic::Trunc, "trunc"},
    {Generic::RoundEven, "round_even"},
    {Generic::Fract, "fract"},
    {Generic::Ldexp, "ldexp"},
    {Generic::FrexpMantissa, "frexp_mantissa"},
    {Generic::FrexpExponent, "frexp_exponent"},
    {Generic::Rcp, "rcp"},
    {Generic::Rsq, "rsq"},
    {Generic::SqrtApprox, "sqrt_approx"},
    {Generic::Exp2, "exp2"},
    {Generic::Log2, "log2"},
    {Generic::Sin, "sin"},
    {Generic::Cos, "cos"},
    {Generic::DivScale, "div_scale"},
    {Generic::DivFmas, "div_fmas"},
    {Generic::DivFixup, "div_fixup"},
    {Generic::FConvert, "fconvert"},
    {Generic::SIntToFloat, "sint_to_float"},
    {Generic::UIntToFloat, "uint_to_float"},
    {Generic::FloatToSInt, "float_to_sint"},
    {Generic::FloatToUInt, "float_to_uint"},
    {Generic::Load, "load", GenericTrait::Loads},
    {Generic::Store, "store", GenericTrait::SideEffects | GenericTrait::Stores},
    {Generic::Atomic, "atomic", kUpdates | GenericTrait::Divergent},
    {Generic::CmpXchg, "cmp_xchg", kUpdates | GenericTrait::Divergent},
    {Generic::Fence, "fence", kUpdates},
    {Generic::Input, "input", GenericTrait::Placed},
    {Generic::Argument, "argument", GenericTrait::Placed | GenericTrait::Divergent},
    {Generic::SymbolAddress, "symbol_address"},
    {Generic::Aperture, "aperture"},
    {Generic::StackAllocate, "stack_allocate",
     GenericTrait::SideEffects | GenericTrait::Convergent | GenericTrait::Uniform},
    {Generic::ExtractDynamic, "extract_dynamic"},
    {Generic::InsertDynamic, "insert_dynamic"},
    {Generic::Intrinsic, "intrinsic"},
    {Generic::Call, "call", kUpdates | GenericTrait::Convergent | GenericTrait::Divergent},
    {Generic::Jump, "jump", GenericTrait::SideEffects | GenericTrait::Placed},
    {Generic::Branch, "branch", GenericTrait::SideEffects | GenericTrait::Placed},
    {Generic::Return, "return", GenericTrait::SideEffects | GenericTrait::Placed},
    {Generic::Unreachable, "unreachable", GenericTrait::SideEffects | GenericTrait::Placed},
};

constexpr bool rowsFollowTheEnum() {
  for (unsigned at = 0; at < std::size(kRows); ++at)
    if (unsigned(kRows[at].opcode) != kFirstGeneric + at) return false;
  return kRows[std::size(kRows) - 1].opcode == Generic::Unreachable;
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

unsigned traitsOf(Generic opcode) { return kRows[unsigned(opcode) - kFirstGeneric].traits; }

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
    case Generic::Input: {
      const auto input = KernelInput(inst.variant);
      return traits |
             (input >= KernelInput::WorkItemIdX && input <= KernelInput::WorkItemIdZ ? GenericTrait::Divergent : 0U);
    }
    case Generic::Intrinsic: traits = traitsOf(intrinsicOf(inst)); break;
    default: return traits;
  }
  return isOrdered(inst.memory) ? traits | GenericTrait::SideEffects : traits;
}

std::string_view nameOf(Generic opcode) { return kRows[unsigned(opcode) - kFirstGeneric].name; }
std::string_view nameOf(Type type) { return kTypeNames[unsigned(type)]; }

std::string_view variantNameOf(const Inst& inst) {
  switch (inst.generic()) {
    case Generic::ICmp: return kIntPredicateNames[inst.variant];
    case Generic::FCmp: return kFloatPredicateNames[inst.variant];
    case Generic::Atomic: return kAtomicNames[inst.variant];
    case Generic::Input: return kInputNames[inst.variant];
    case Generic::Intrinsic: return nameOf(intrinsicOf(inst));
    case Generic::Load: return inst.variant ? "signed" : "";
    case Generic::Aperture: return AddressSpace(inst.variant) == AddressSpace::Local ? "local" : "private";
    case Generic::FConvert:
    case Generic::SIntToFloat:
    case Generic::UIntToFloat:
    case Generic::FloatToSInt:
    case Generic::FloatToUInt: return nameOf(Type(inst.variant));
    default: return {};
  }
}
}  // namespace swell
