#include "ir/generic_constants.h"

#include <algorithm>
#include <cmath>

#include "ir/generic_builder.h"

namespace swell {
namespace {
uint32_t permuted(uint64_t bytes, uint32_t selector) {
  uint32_t result = 0;
  for (unsigned at = 0; at < 32; at += 8) {
    const unsigned pick = selector >> at & 0xff;
    const bool isFilled = pick > 12 || (pick >= 8 && pick < 12 && (bytes >> (16 * (pick - 8) + 15) & 1));
    result |= (pick < 8 ? uint32_t(bytes >> 8 * pick & 0xff) : isFilled ? 0xffU : 0) << at;
  }
  return result;
}
}  // namespace

bool holds(IntPredicate predicate, const Operand& a, const Operand& b) {
  switch (predicate) {
    case IntPredicate::Eq: return a.bits == b.bits;
    case IntPredicate::Ne: return a.bits != b.bits;
    case IntPredicate::Ugt: return a.bits > b.bits;
    case IntPredicate::Uge: return a.bits >= b.bits;
    case IntPredicate::Ult: return a.bits < b.bits;
    case IntPredicate::Ule: return a.bits <= b.bits;
    case IntPredicate::Sgt: return signedValueOf(a) > signedValueOf(b);
    case IntPredicate::Sge: return signedValueOf(a) >= signedValueOf(b);
    case IntPredicate::Slt: return signedValueOf(a) < signedValueOf(b);
    case IntPredicate::Sle: return signedValueOf(a) <= signedValueOf(b);
  }
  return false;
}

std::optional<uint64_t> evaluateInteger(Generic opcode, std::span<const Operand> sources) {
  using enum Generic;
  const Operand& first = sources[0];
  const Operand& second = sources[sources.size() > 1];
  const uint64_t a = first.bits, b = second.bits, c = sources.back().bits;
  const int64_t signedA = signedValueOf(first), signedB = signedValueOf(second);
  const unsigned width = first.dwords == 2 ? 64 : 32, amount = b & (width - 1);
  switch (opcode) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul:
    case MulU24:
    case MulS24:
    case MulWideU: return a * b;
    case MulWideS: return signedA * signedB;
    case MulHighU: return a * b >> 32;
    case MulHighS: return signedA * signedB >> 32;
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case Shl: return a << amount;
    case LShr: return a >> amount;
    case AShr: return signedA >> amount;
    case SMin: return std::min(signedA, signedB);
    case SMax: return std::max(signedA, signedB);
    case UMin: return std::min(a, b);
    case UMax: return std::max(a, b);
    case Abs: return signedA < 0 ? -a : a;
    case ExtractU: return a >> b & lowMask(c);
    case ExtractS: return signExtended(a >> b, c);
    case FunnelRight: return (a << 32 | b) >> (c & 31);
    case Permute: return permuted(a << 32 | b, c);
    case LeadingZeros: return a ? std::countl_zero(a) - (64 - int(width)) : -1;
    case TrailingZeros: return a ? std::countr_zero(a) : -1;
    case PopCount: return std::popcount(a);
    case UDiv: return b ? a / b : 0;
    case URem: return b ? a % b : 0;
    case SDiv: return signedB == -1 ? -a : b ? signedA / signedB : 0;
    case SRem: return signedB == -1 || !b ? 0 : signedA % signedB;
    default: return {};
  }
}

bool isOrdinary(Type type, double value) {
  const double least = type == Type::F16 ? 0x1p-14 : type == Type::F32 ? 0x1p-126 : 0x1p-1022;
  return value == 0 || (std::isfinite(value) && std::fabs(value) >= least);
}
}  // namespace swell
