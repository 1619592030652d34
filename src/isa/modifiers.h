#pragma once

#include <cstdint>

namespace swell {
/// Which of an instruction's encodings is meant. Formats that have only one use Default.
enum class Encoding : uint8_t {
  Default,  ///< for vector ALU instructions, the 64-bit form (VOP3 or VOP3P) where there is one
  Short,    ///< VOP1, VOP2 or VOPC
  Dpp16,    ///< the short form with DPP
  Dpp8,
  LongDpp16,  ///< the 64-bit form with DPP
  LongDpp8,
  Sdwa,
  DualFirst,  ///< the halves of a VOPD pair, which are two instructions in a row
  DualSecond,
};

/// Bits of one operand's modifiers.
struct OperandMod {
  enum : uint8_t {
    Neg = 1,
    Abs = 2,
    High = 4,          ///< op_sel: the upper 16 bits, of a source or of the result; also a true16 `.h` register
    HighFromHigh = 8,  ///< op_sel_hi: a packed source's upper element comes from its upper half, as is usual
    NegHigh = 16,      ///< neg_hi
    Sext = 32,         ///< SDWA
  };
};

/// Cache policy bits, numbered as in MIR's cpol operand.
struct CachePolicy {
  enum : uint8_t {
    Glc = 1,  ///< sc0 on gfx942
    Slc = 2,  ///< nt on gfx942
    Dlc = 4,
    Sc1 = 16,
    TemporalHintMask = 7,  ///< gfx12
    ScopeShift = 3,        ///< gfx12: CU, SE, device, system
  };
};

enum class SdwaSelect : uint8_t { Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword };

struct DppControl {
  uint32_t control : 9;  ///< dpp_ctrl as the hardware numbers it
  uint32_t rowMask : 4;
  uint32_t bankMask : 4;
  uint32_t boundControl : 1;
};
struct SdwaControl {
  SdwaSelect result, source0, source1;
  uint8_t resultUnused;  ///< 0 pad, 1 sign-extend, 2 preserve
};
struct MatrixControl {
  uint8_t cbsz, abid, blgp;
};
struct ImageControl {
  uint8_t dmask, dim;
  bool unorm : 1, r128 : 1, a16 : 1, d16 : 1, lwe : 1, da : 1;
};
struct ExportControl {
  uint8_t target, enable;
  bool done : 1, validMask : 1, compressed : 1, row : 1;
};

/// The fields of an instruction that are not operands.
struct Modifiers {
  int32_t offset = 0;  ///< of a memory access; offset0 of a two-address DS instruction; the pattern of a swizzle
  union {
    uint32_t control = 0;  ///< all of the below at once; DPP8's selectors
    uint32_t offset1;      ///< of a two-address DS instruction
    uint32_t truthTable;   ///< of v_bitop3: the result for each of the eight values of (a << 2 | b << 1 | c)
    DppControl dpp;
    SdwaControl sdwa;
    MatrixControl matrix;
    ImageControl image;
    ExportControl exp;
  };
  uint8_t cache = 0;
  uint8_t omod = 0;  ///< 1: times 2, 2: times 4, 3: halved
  bool clamp : 1 = false;
  bool offen : 1 = false;  ///< on a scalar access of gfx942: a zero `offset` is encoded beside the register
  bool idxen : 1 = false;
  bool gds : 1 = false;
  bool lds : 1 = false;
  bool tfe : 1 = false;
  bool fetchInactive : 1 = false;
  uint8_t format = 0;  ///< of a typed buffer access

  bool operator==(const Modifiers& other) const {
    return offset == other.offset && control == other.control && cache == other.cache && omod == other.omod &&
           clamp == other.clamp && offen == other.offen && idxen == other.idxen && gds == other.gds &&
           lds == other.lds && tfe == other.tfe && fetchInactive == other.fetchInactive && format == other.format;
  }
};
static_assert(sizeof(Modifiers) == 12);
}  // namespace swell
