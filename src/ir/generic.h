#pragma once

#include "ir/function_info.h"
#include "ir/inst.h"

namespace swell {
/// Instructions before selection; Phi, Copy, Pack and InlineAsm of ir/pseudo.h go with them.
///
/// Vectors are already split, down to pairs of 16-bit elements where the target has packed instructions, and other
/// integers are widened to I32 or I64. Inst::type is the type of the operation. A source may be a constant, Undef, a
/// Frame address or part of a value. Truncating or taking an element is thus no instruction, and zero-extending a
/// dword is Pack(x, 0). Sources carry no modifiers. Each comment gives results <- sources. docs/generic-ir.md says what
/// each gives for every input.
enum class Generic : uint16_t {
  // I32, I64 and V2I16; the logic also I1. A shift's amount is one dword, taken modulo the width.
  Add = kFirstGeneric,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,
  SMin,
  SMax,
  UMin,
  UMax,
  // I32, and V2I16 for the saturating ones.
  Abs,
  UAddSat,
  USubSat,
  SAddSat,
  SSubSat,
  MulHighU,
  MulHighS,
  MulU24,  ///< a Mul whose top eight bits are Undef unless its sources fit 24 bits
  MulS24,
  MulWideU,  ///< 64-bit product <- dword, dword
  MulWideS,
  ExtractU,     ///< <- dword, constant first bit, constant width; zero-extended
  ExtractS,     ///< likewise, sign-extended
  FunnelRight,  ///< low dword of (high:low) >> (amount & 31) <- high, low, amount
  Permute,      ///< <- high, low, selector, as v_perm_b32
  PackHalves,   ///< the low halves side by side <- low, high
  // I32 or I64 to one dword. The searches give -1 for 0.
  LeadingZeros,
  TrailingZeros,
  PopCount,
  BitReverse,  ///< I32
  Freeze,      ///< I32: the dword, or if that is poison or Undef, any one value for all its readers
  // Legalisation expands these.
  UDiv,
  SDiv,
  URem,
  SRem,
  FDiv,  ///< `variant` is the error allowed, in halves of an ulp
  FRem,
  FSqrt,  ///< likewise
  AccurateExp2,
  Exp,
  Exp10,
  AccurateLog2,
  Log,
  Log10,
  SinRadians,
  CosRadians,
  RoundAway,
  Minimum,  ///< a NaN if either is one
  Maximum,

  ICmp,    ///< boolean <- a, b. `variant` is an IntPredicate
  FCmp,    ///< boolean <- a, b. `variant` is a FloatPredicate
  FClass,  ///< boolean <- x, mask as in v_cmp_class
  Select,  ///< <- boolean, if true, if false. I1, I32 or I64

  // F16, F32 and F64; the arithmetic also V2F16 and V2F32 where the target has it.
  FAdd,
  FSub,
  FMul,
  Fma,
  FNeg,
  FAbs,
  FMin,  ///< the hardware's: with IEEE mode on, a signalling NaN gives a quiet one
  FMax,
  FCanonicalize,
  CopySign,  ///< <- magnitude, sign of the same type
  Floor,
  Ceil,
  Trunc,
  RoundEven,
  Fract,
  Ldexp,
  FrexpMantissa,
  FrexpExponent,  ///< to an I32
  // The hardware's approximations, with its treatment of denormals. Sin and Cos take turns.
  Rcp,
  Rsq,
  SqrtApprox,
  Exp2,
  Log2,
  Sin,
  Cos,
  DivScale,  ///< value, boolean <- the one of the two to scale, denominator, numerator
  DivFmas,   ///< <- a, b, c, boolean
  DivFixup,  ///< <- quotient, denominator, numerator

  // To Inst::type from the Type in `variant`, where one instruction does it: F16 and F64 to and from F32, and I32 to
  // and from F32 and F64. Legalisation expands the other pairs.
  FConvert,
  SIntToFloat,
  UIntToFloat,
  FloatToSInt,
  FloatToUInt,

  // Inst::memory describes the access, and `mods.offset`, any int32, is added to the address. An address is two dwords
  // or, for LDS and private memory, one. Type I8 or I16 is a narrow access; else the value's dwords give the size: 1 to
  // 4, or up to 16 for a load, which selection splits as it must. Legalisation has dealt with misalignment.
  Load,     ///< value <- address. A narrow one zero-extends, or sign-extends if `variant` is 1
  Store,    ///< <- address, value
  Atomic,   ///< old value <- address, value. `variant` is an AtomicOp that the target has for this space and type
  CmpXchg,  ///< old value <- address, expected, new
  Fence,

  Input,           ///< value <-. `variant` is a KernelInput. Only in the entry block
  Argument,        ///< value <-. `variant` indexes Function::parameters. Not for kernels, which load theirs
  SymbolAddress,   ///< address <- Symbol. LDS variables are constants instead
  Aperture,        ///< high dword of flat addresses <-. `variant` is AddressSpace::Local or Private
  StackAllocate,   ///< private address <- bytes, constant alignment
  ExtractDynamic,  ///< dword <- tuple, index, constant offset
  InsertDynamic,   ///< tuple <- tuple, index, constant offset, dword
  Intrinsic,       ///< `variant` is an Intrinsic: see ir/intrinsics.h
  Call,            ///< results <- callee (Symbol or address), arguments. `mods.control` indexes Function::signatures

  // The last instruction of each block. Targets are the block's successors, in their order.
  Jump,
  Branch,  ///< <- boolean. To the first successor if true. The two differ
  Return,  ///< <- values
  Unreachable,
};

enum class IntPredicate : uint8_t { Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle };
/// As in LLVM: bit 0 holds for equal, 1 for greater, 2 for less, 3 for unordered.
enum class FloatPredicate : uint8_t {
  False,
  Oeq,
  Ogt,
  Oge,
  Olt,
  Ole,
  One,
  Ord,
  Uno,
  Ueq,
  Ugt,
  Uge,
  Ult,
  Ule,
  Une,
  True
};
enum class AtomicOp : uint8_t { Xchg, Add, Sub, And, Or, Xor, SMax, SMin, UMax, UMin, Inc, Dec, FAdd, FMax, FMin };
/// What fills the bits above a narrow number.
enum class Extension : uint8_t { Zero, Sign };

constexpr bool isEquality(IntPredicate predicate) {
  return predicate == IntPredicate::Eq || predicate == IntPredicate::Ne;
}
constexpr bool comparesSigned(IntPredicate predicate) {
  using enum IntPredicate;
  return predicate == Sgt || predicate == Sge || predicate == Slt || predicate == Sle;
}
/// The same relation between unsigned numbers.
constexpr IntPredicate withoutSign(IntPredicate predicate) {
  using enum IntPredicate;
  constexpr IntPredicate kUnsigned[] = {Eq, Ne, Ugt, Uge, Ult, Ule, Ugt, Uge, Ult, Ule};
  return kUnsigned[unsigned(predicate)];
}
constexpr FloatPredicate opposite(FloatPredicate predicate) {
  return FloatPredicate(unsigned(predicate) ^ unsigned(FloatPredicate::True));
}
constexpr bool isFloat(AtomicOp op) { return op == AtomicOp::FAdd || op == AtomicOp::FMax || op == AtomicOp::FMin; }

// What `variant` and `mods.control` mean, by opcode.
inline IntPredicate intPredicateOf(const Inst& icmp) {
  return SWELL_ASSERT(icmp.is(Generic::ICmp)), IntPredicate(icmp.variant);
}
inline FloatPredicate floatPredicateOf(const Inst& fcmp) { return FloatPredicate(fcmp.variant); }
inline AtomicOp atomicOpOf(const Inst& atomic) { return AtomicOp(atomic.variant); }
inline Type sourceTypeOf(const Inst& conversion) { return Type(conversion.variant); }
inline bool isSignedLoad(const Inst& access) {
  return access.is(Generic::Load) && Extension(access.variant) == Extension::Sign;
}
inline KernelInput inputOf(const Inst& input) {
  return SWELL_ASSERT(input.is(Generic::Input)), KernelInput(input.variant);
}
inline AddressSpace apertureSpaceOf(const Inst& aperture) { return AddressSpace(aperture.variant); }
/// The error that an FDiv or an FSqrt may have.
inline unsigned halfUlpsAllowedBy(const Inst& inst) { return inst.variant; }
/// Which of the function's parameters an Argument is.
inline unsigned parameterOf(const Inst& argument) {
  return SWELL_ASSERT(argument.is(Generic::Argument)), argument.variant;
}
/// A call's entry of Function::signatures.
inline uint32_t signatureOf(const Inst& call) { return call.mods.control; }
inline void setSignature(Inst& call, size_t entry) { call.mods.control = uint32_t(entry); }
}  // namespace swell
