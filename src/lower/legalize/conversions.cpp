// The conversions that take more than one instruction. Each rounds once.
#include "isa/op_info.h"
#include "lower/legalize/expansions.h"

namespace swell {
namespace {
using enum Generic;

/// A double as a float whose last bit is set if it is inexact, which a second rounding to fewer bits cannot tell from
/// the original.
Operand roundToOdd(Expander& b, Operand x) {
  const FloatBuilder f{b, Type::F64};
  const Operand nearest = b.convert(FConvert, Type::F32, Type::F64, x), back = f.abs(f.from(Type::F32, nearest)),
                magnitude = f.abs(x);
  const Operand overshoots = b.compare(FloatPredicate::Ogt, Type::F64, back, magnitude);
  const Operand truncated = b.sub(nearest, b.select(overshoots, Operand::c32(1), Operand::c32(0)));
  return b.bitOr(truncated, b.select(b.compare(FloatPredicate::One, Type::F64, back, magnitude), Operand::c32(1),
                                     Operand::c32(0)));
}

Operand roundToBf16(Expander& b, Operand x, bool mayBeNan) {
  if (hasOp(b.target, Op::VCvtPkBf16F32))
    return b.intrinsic(Intrinsic::VectorAlu, Type::I32, 1,
                       {x, Operand::c32(0), Operand::c32(unsigned(Op::VCvtPkBf16F32))});
  const Operand isOdd = b.emit(ExtractU, Type::I32, {x, Operand::c32(16), Operand::c32(1)});
  const Operand rounded = b.add(b.add(x, isOdd), 0x7fff);
  if (!mayBeNan) return b.lshr(rounded, 16);
  const Operand isNan = b.compare(FloatPredicate::Uno, Type::F32, x, x);
  return b.lshr(b.select(isNan, b.bitOr(x, Operand::c32(0x400000)), rounded), 16);
}

Operand convertFloat(Expander& b, Type to, Type from, Operand x, uint32_t flags = 0) {
  if (from == to) return x;
  if (from == Type::Bf16) return convertFloat(b, to, Type::F32, b.shl(x, 16), flags);
  if (from == Type::F32)
    return to == Type::Bf16 ? roundToBf16(b, x, !(flags & InstFlag::NoNans)) : b.convert(FConvert, to, from, x);
  const bool roundsTwice = from == Type::F64 && to != Type::F32 && !(flags & InstFlag::Approximate);
  return convertFloat(b, to, Type::F32, roundsTwice ? roundToOdd(b, x) : b.convert(FConvert, Type::F32, from, x),
                      flags);
}

/// Converts the top 32 bits, the last of which says whether any below is set, and scales the result.
Operand magnitudeToFloat(Expander& b, Type to, Operand x) {
  const Operand shift = b.binary(UMin, b.emit(LeadingZeros, Type::I32, {b.high(x)}), Operand::c32(32));
  const Operand normal = b.binary(Shl, x, shift);
  const Operand top = b.bitOr(b.high(normal), b.binary(UMin, b.low(normal), Operand::c32(1)));
  return b.emit(Ldexp, to, {b.convert(UIntToFloat, to, Type::I32, top), b.sub(Operand::c32(32), shift)});
}

Operand integerToFloat(Expander& b, Generic opcode, Type to, Operand x) {
  const bool isSigned = opcode == SIntToFloat;
  const KnownBits known = b.known.of(x);
  const unsigned bits = isSigned ? known.signedBits() : known.unsignedBits();
  // What a float would round is too large for a half in any case, but not for a bfloat.
  const Type first = to == Type::F64 || (to == Type::Bf16 && bits > 24) ? Type::F64 : Type::F32;
  if (bits <= 32) return convertFloat(b, to, first, b.convert(opcode, first, Type::I32, b.low(x)), InstFlag::NoNans);
  if (to == Type::F64) {
    const Operand upper = b.convert(opcode, to, Type::I32, b.high(x)),
                  lower = b.convert(UIntToFloat, to, Type::I32, b.low(x));
    return b.emit(Fma, to, {upper, floatConstant(to, 0x1p32), lower});
  }
  const Operand sign = isSigned ? b.ashr(b.high(x), 31) : Operand::c32(0), signs = b.pack(sign, sign);
  const Operand magnitude = magnitudeToFloat(b, first, b.sub(b.bitXor(x, signs), signs));
  const Operand signedTop = b.bitOr(b.part(magnitude, magnitude.dwords - 1U), b.bitAnd(sign, 0x80000000));
  return convertFloat(b, to, first, first == Type::F64 ? b.pack(b.low(magnitude), signedTop) : signedTop,
                      InstFlag::NoNans);
}

Operand floatToInteger(Expander& b, Generic opcode, Type to, Type from, Operand x) {
  const bool isSigned = opcode == FloatToSInt;
  const FloatBuilder f{b, from == Type::F64 ? from : Type::F32};
  x = convertFloat(b, f.type, from, x);
  if (to == Type::I32 || from == Type::F16) {
    const Operand dword = b.convert(opcode, Type::I32, f.type, x);
    return to == Type::I32 ? dword : b.widen(dword, signedIf(isSigned));
  }
  // The lower half of a negative number has more bits than a float holds.
  const bool takesMagnitude = isSigned && f.type == Type::F32;
  const Operand truncated = f.apply(Trunc, x), whole = takesMagnitude ? f.abs(truncated) : truncated;
  const Operand upper = f.apply(Floor, f.mul(whole, 0x1p-32));
  const Operand lower = b.convert(FloatToUInt, Type::I32, f.type, f.fma(upper, f.number(-0x1p32), whole));
  const Operand result = b.pack(lower, b.convert(takesMagnitude ? FloatToUInt : opcode, Type::I32, f.type, upper));
  if (!takesMagnitude) return result;
  const Operand sign = b.ashr(x, 31), signs = b.pack(sign, sign);
  return b.sub(b.bitXor(result, signs), signs);
}

bool isLegal(Type to, Type from) {
  const auto pairs = [&](Type a, Type b) { return (to == a && from == b) || (to == b && from == a); };
  return pairs(Type::F32, Type::I32) || pairs(Type::F32, Type::F16) || pairs(Type::F32, Type::F64) ||
         pairs(Type::F64, Type::I32);
}
}  // namespace

Operand expandConversion(Expander& b, const Inst& inst) {
  const Type to = inst.type, from = sourceTypeOf(inst);
  if (isLegal(to, from)) return {};
  if (inst.is(FConvert)) return convertFloat(b, to, from, inst.source(0), inst.flags);
  if (inst.is(SIntToFloat) || inst.is(UIntToFloat)) return integerToFloat(b, inst.generic(), to, inst.source(0));
  return floatToInteger(b, inst.generic(), to, from, inst.source(0));
}
}  // namespace swell
