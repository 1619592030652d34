#pragma once

#include <bit>
#include <cstdint>

// The floating-point formats that the host lacks.
namespace swell::sim {
/// Numbered as in the MODE register.
enum class Rounding : uint8_t { NearestEven, Up, Down, TowardZero };

inline float halfToFloat(uint16_t bits) {
  const uint32_t sign = uint32_t{bits & 0x8000U} << 16, shifted = uint32_t{bits & 0x7fffU} << 13;
  const uint32_t exponent = bits & 0x7c00;
  // A subnormal is the difference of two normal floats, which spares the host its slow path for them.
  const float subnormal = std::bit_cast<float>(shifted + (113U << 23)) - 0x1p-14F;
  const uint32_t normal = exponent == 0x7c00 ? shifted | 0x7f800000 : shifted + (112U << 23);
  return std::bit_cast<float>(sign | (exponent ? normal : std::bit_cast<uint32_t>(subnormal) & 0x7fffffff));
}
uint16_t toHalf(double value, Rounding rounding = Rounding::NearestEven);

/// toHalf without a branch, for loops over lanes. The host must be rounding to nearest.
inline uint16_t toNearestHalf(double value) {
  const uint64_t bits = std::bit_cast<uint64_t>(value), leastExponent = 1023 - 14;
  const double magnitude = std::bit_cast<double>(bits << 1 >> 1), bounded = magnitude < 65536 ? magnitude : 65536;
  // Adding a power of two whose last digit weighs as much as the half's leaves the half's digits at the bottom.
  const uint64_t exponent = std::bit_cast<uint64_t>(bounded > 0x1p-14 ? bounded : 0x1p-14) >> 52;
  const uint64_t anchor = (exponent + 42) << 52;
  const uint64_t digits = std::bit_cast<uint64_t>(bounded + std::bit_cast<double>(anchor)) - anchor;
  const uint64_t payload = value != value ? 0x200 | (bits >> 42 & 0x3ff) : 0;
  return static_cast<uint16_t>((bits >> 48 & 0x8000) | (((exponent - leastExponent) << 10) + digits) | payload);
}

inline float bf16ToFloat(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }
uint16_t toBf16(double value, Rounding rounding = Rounding::NearestEven);

/// The formats of fewer than eight bits: E2M3, E3M2 and E2M1. They have no infinity and no NaN, so they saturate.
enum class TinyFloat : uint8_t { Fp6, Bf6, Fp4 };
float tinyFloatToFloat(unsigned bits, TinyFloat format);
uint8_t toTinyFloat(double value, TinyFloat format, Rounding rounding);

/// gfx942's formats have no infinity and no negative zero, and a bias one higher than the OCP formats of gfx12.
enum class ByteFloat : uint8_t { Fp8Gfx942, Bf8Gfx942, Fp8Ocp, Bf8Ocp };
float byteFloatToFloat(uint8_t bits, ByteFloat format);
/// With `saturates`, a finite value beyond the range becomes the largest one, not NaN or infinity.
uint8_t toByteFloat(double value, ByteFloat format, Rounding rounding, bool saturates);
}  // namespace swell::sim
