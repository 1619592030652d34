#pragma once

#include <cstdint>

namespace swell {
struct Target;

/// How an instruction reads an operand's bits. For a wide tuple it is the type of an element.
enum class OperandType : uint8_t {
  None,
  B16,
  I16,
  F16,
  Bf16,
  V2I16,
  V2F16,
  V2Bf16,
  B32,
  I32,
  F32,
  V2B32,  ///< a constant is one element, which op_sel_hi can choose for both
  V2F32,
  B64,  ///< a literal is zero-extended
  I64,  ///< a literal is sign-extended
  F64,  ///< a literal is the upper half
  Mask,
  // Fields of the instruction's word. Each holds its bits zero-extended.
  Imm16,
  SignedImm16,
  Label,
  Hwreg,
  Message,
};

constexpr bool is16Bit(OperandType type) { return type >= OperandType::B16 && type <= OperandType::Bf16; }
constexpr bool isPacked16(OperandType type) { return type >= OperandType::V2I16 && type <= OperandType::V2Bf16; }
constexpr bool is64Bit(OperandType type) { return type >= OperandType::B64 && type <= OperandType::F64; }
constexpr bool isField(OperandType type) { return type >= OperandType::Imm16; }
constexpr bool isFloat(OperandType type) {
  using enum OperandType;
  return type == F16 || type == Bf16 || type == V2F16 || type == V2Bf16 || type == F32 || type == V2F32 || type == F64;
}

/// What may stand in an operand's place in the roomiest encoding. Beyond this, the second source of a short form is a
/// VGPR, a 64-bit form takes a literal only with Target::hasLongLiterals, an AGPR needs Target::hasAgprs, and on gfx11
/// and later a 16-bit operand of a short form is one of v0 to v127.
struct Accepts {
  enum : uint8_t {
    Sgpr = 1,
    Vgpr = 2,
    Agpr = 4,
    Inline = 8,
    Literal = 16,
    Off = 32,
    FloatMods = 64,  ///< neg and abs; neg and neg_hi on a packed instruction
    Tied = 128,      ///< the old value of the result, which takes no room in the encoding
  };
};

/// Why an operand's size is not simply OperandInfo::dwords.
enum class Sizing : uint8_t {
  Fixed,
  Mask,               ///< a bit for each lane
  Halves,             ///< `dwords` counts 16-bit components, which only gfx803 leaves unpacked
  MatrixInput,        ///< of WMMA: `dwords` is for gfx12 in wave32
  MatrixAccumulator,  ///< likewise
  Variable,           ///< follows from other operands or modifiers: an address, image data. `dwords` is the usual size
};

struct OperandInfo {
  OperandType type = OperandType::None;
  uint8_t dwords = 0;
  uint8_t accepts = 0;
  Sizing sizing = Sizing::Fixed;

  constexpr bool takes(unsigned kind) const { return accepts & kind; }
};
}  // namespace swell
