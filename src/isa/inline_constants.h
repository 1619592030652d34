#pragma once

#include <cstdint>

#include "isa/operand_info.h"

// Constants are as in MachineOperand::constant: the bits at the operand's width, zero-extended. A Mask counts as B64
// here, so pass B32 for one of wave32, as `constantType` does.
namespace swell {
constexpr unsigned kFirstInlineFloatCode = 240, kInlineFloatCount = 9, kLiteralCode = 255;

/// 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi).
inline constexpr uint16_t kInlineF16[] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118};
inline constexpr uint32_t kInlineF32[] = {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
                                          0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983};
inline constexpr uint64_t kInlineF64[] = {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
                                          0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
                                          0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};

constexpr OperandType constantType(OperandType type, unsigned maskDwords) {
  if (type != OperandType::Mask) return type;
  return maskDwords == 1 ? OperandType::B32 : OperandType::B64;
}

constexpr unsigned constantBits(OperandType type) {
  if (is16Bit(type)) return 16;
  return is64Bit(type) || type == OperandType::Mask ? 64 : 32;
}

constexpr bool isInlineCode(unsigned code) {
  return (code >= 128 && code <= 208) || code - kFirstInlineFloatCode < kInlineFloatCount;
}

/// What an operand of `type` reads for a code of which isInlineCode holds.
constexpr uint64_t inlineValue(unsigned code, OperandType type) {
  using enum OperandType;
  const unsigned bits = constantBits(type);
  const uint64_t mask = ~uint64_t{0} >> (64 - bits);
  if (code <= 192) return code - 128;
  if (code <= 208) return (uint64_t{192} - code) & mask;
  const unsigned at = code - kFirstInlineFloatCode;
  if (bits == 64) return kInlineF64[at];
  if (type == F16 || type == V2F16) return kInlineF16[at];
  if (type == Bf16 || type == V2Bf16) return kInlineF32[at] >> 16;
  return kInlineF32[at] & mask;
}

/// The source code that stands for the constant, or kLiteralCode. Bits above the type's width do not count.
constexpr unsigned inlineCode(uint64_t constant, OperandType type) {
  const unsigned spare = 64 - constantBits(type);
  const int64_t integer = static_cast<int64_t>(constant << spare) >> spare;
  if (integer >= -16 && integer <= 64) return static_cast<unsigned>(integer >= 0 ? 128 + integer : 192 - integer);
  if (type == OperandType::B16 || type == OperandType::I16) return kLiteralCode;
  const uint64_t bits = constant << spare >> spare;
  for (unsigned code = kFirstInlineFloatCode; code < kFirstInlineFloatCode + kInlineFloatCount; ++code)
    if (inlineValue(code, type) == bits) return code;
  return kLiteralCode;
}

constexpr bool isInlineConstant(uint64_t constant, OperandType type) {
  return inlineCode(constant, type) != kLiteralCode;
}

/// What an operand of `type` reads for a literal dword.
constexpr uint64_t literalValue(uint32_t literal, OperandType type) {
  if (is16Bit(type)) return literal & 0xffff;
  if (type == OperandType::F64) return uint64_t{literal} << 32;
  if (type == OperandType::I64) return static_cast<uint64_t>(int64_t{static_cast<int32_t>(literal)});
  return literal;
}

/// The dword that stands for a constant of which fitsLiteral holds.
constexpr uint32_t literalDword(uint64_t constant, OperandType type) {
  if (is16Bit(type)) return constant & 0xffff;
  return static_cast<uint32_t>(type == OperandType::F64 ? constant >> 32 : constant);
}

constexpr bool fitsLiteral(uint64_t constant, OperandType type) {
  return constantBits(type) < 64 || literalValue(literalDword(constant, type), type) == constant;
}
}  // namespace swell
