#pragma once

#include <bit>
#include <cstdint>

// Bit operations that the scalar and the vector unit share.
namespace swell::sim {
/// The low `bits`, from 1 to 64, sign-extended.
constexpr int64_t signExtend(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

constexpr uint64_t reverseBits(uint64_t value, unsigned bits) {
  value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(value) >> (64 - bits);
}

/// One step of v_prng_b32, a linear feedback shift register.
constexpr uint32_t nextRandom(uint32_t state) { return state << 1 ^ (state >> 31 ? 197 : 0); }

// These give -1 where there is no such bit.
constexpr uint32_t lowestOne(uint64_t value) {
  return value ? static_cast<uint32_t>(std::countr_zero(value)) : UINT32_MAX;
}
constexpr uint32_t zerosAboveHighestOne(uint64_t value, unsigned bits) {
  return value ? bits - static_cast<uint32_t>(std::bit_width(value)) : UINT32_MAX;
}
constexpr uint32_t bitsEqualToSign(int64_t value, unsigned bits) {
  return zerosAboveHighestOne(static_cast<uint64_t>(value < 0 ? ~value : value), bits);
}

/// `value` is sign-extended to 64 bits if `isSigned`, and so is the field.
constexpr uint64_t extractField(uint64_t value, unsigned offset, unsigned width, bool isSigned) {
  if (!width) return 0;
  const uint64_t shifted = isSigned ? static_cast<uint64_t>(static_cast<int64_t>(value) >> offset) : value >> offset;
  if (width >= 64) return shifted;
  return isSigned ? static_cast<uint64_t>(signExtend(shifted, width)) : shifted & ((uint64_t{1} << width) - 1);
}
}  // namespace swell::sim
