#pragma once

#include <algorithm>
#include <cstdint>

#include "target/target.h"

// The 16-bit immediates that pack several fields.
namespace swell {
/// The operand of s_waitcnt. A count at or above its limit waits for nothing.
struct WaitCounts {
  static constexpr uint8_t kNoWait = 0xff;
  uint8_t vm = kNoWait, exp = kNoWait, lgkm = kNoWait;
  constexpr bool operator==(const WaitCounts&) const = default;
};

constexpr WaitCounts waitCountLimits(const Target& target) {
  if (target.generation == Generation::Gfx8) return {15, 7, 15};
  return target.generation == Generation::Gfx9 ? WaitCounts{63, 7, 15} : WaitCounts{63, 7, 63};
}

constexpr uint16_t packWaitCounts(WaitCounts counts, const Target& target) {
  const WaitCounts limits = waitCountLimits(target);
  const unsigned vm = std::min(counts.vm, limits.vm), exp = std::min(counts.exp, limits.exp);
  const unsigned lgkm = std::min(counts.lgkm, limits.lgkm);
  if (target.generation >= Generation::Gfx11) return uint16_t(vm << 10 | lgkm << 4 | exp);
  return uint16_t((vm >> 4) << 14 | lgkm << 8 | exp << 4 | (vm & 15));
}

/// A counter that is not waited for comes back as its limit.
constexpr WaitCounts unpackWaitCounts(uint16_t bits, const Target& target) {
  if (target.generation >= Generation::Gfx11) return {uint8_t(bits >> 10), uint8_t(bits & 7), uint8_t(bits >> 4 & 63)};
  const WaitCounts limits = waitCountLimits(target);
  const unsigned vm = (bits >> 14) << 4 | (bits & 15);
  return {uint8_t(vm & limits.vm), uint8_t(bits >> 4 & 7), uint8_t(bits >> 8 & limits.lgkm)};
}

/// The limits of gfx12's counters, and of gfx11's count of stores.
constexpr unsigned kMaxLoadCount = 63, kMaxStoreCount = 63, kMaxSampleCount = 63, kMaxBvhCount = 7, kMaxExportCount = 7,
                   kMaxDsCount = 63, kMaxKmCount = 31;

/// The operand of s_wait_loadcnt_dscnt and s_wait_storecnt_dscnt.
struct CombinedWait {
  uint8_t memory = 63, ds = 63;
  constexpr uint16_t pack() const { return uint16_t((memory & 63) << 8 | (ds & 63)); }
  static constexpr CombinedWait unpack(uint16_t bits) { return {uint8_t(bits >> 8 & 63), uint8_t(bits & 63)}; }
};

/// The operand of s_waitcnt_depctr, which is s_wait_alu on gfx12. The defaults wait for nothing.
struct DependencyWait {
  uint8_t vaVdst = 15, vaSdst = 7, vaSsrc = 1, holdCount = 1, vmVsrc = 7, vaVcc = 1, saSdst = 1;
  constexpr uint16_t pack() const {
    return uint16_t(vaVdst << 12 | vaSdst << 9 | vaSsrc << 8 | holdCount << 7 | vmVsrc << 2 | vaVcc << 1 | saSdst);
  }
  static constexpr DependencyWait unpack(uint16_t bits) {
    return {uint8_t(bits >> 12),    uint8_t(bits >> 9 & 7), uint8_t(bits >> 8 & 1), uint8_t(bits >> 7 & 1),
            uint8_t(bits >> 2 & 7), uint8_t(bits >> 1 & 1), uint8_t(bits & 1)};
  }
};

/// The operand of s_delay_alu. `second` is for the instruction `skip` after the next.
struct AluDelay {
  enum : uint8_t { None = 0, Valu1 = 1, Trans1 = 5, FmaAccumulator = 8, SaluCycle1 = 9 };  ///< Valu1 + 3 is VALU_DEP_4
  uint8_t first = None, skip = 0, second = None;
  constexpr uint16_t pack() const { return uint16_t(first | skip << 4 | second << 7); }
  static constexpr AluDelay unpack(uint16_t bits) {
    return {uint8_t(bits & 15), uint8_t(bits >> 4 & 7), uint8_t(bits >> 7 & 15)};
  }
};

/// The operand of s_getreg and s_setreg: `size` bits from bit `offset` of a hardware register.
struct HwregField {
  enum : uint8_t {
    Mode = 1,
    Status = 2,
    TrapStatus = 3,
    HwId = 4,
    GprAlloc = 5,
    LdsAlloc = 6,
    MemoryBases = 15,
    FlatScratchLow = 20,
    FlatScratchHigh = 21
  };
  uint8_t id = Mode, offset = 0, size = 32;
  constexpr uint16_t pack() const { return uint16_t(id | offset << 6 | (size - 1) << 11); }
  static constexpr HwregField unpack(uint16_t bits) {
    return {uint8_t(bits & 63), uint8_t(bits >> 6 & 31), uint8_t((bits >> 11) + 1)};
  }
};
constexpr HwregField kMemoryViolationField{HwregField::TrapStatus, 8, 1};
constexpr HwregField kRoundModeField{HwregField::Mode, 0, 4};
/// Two bits for f32, then two for f64 and f16: 0 flushes and 3 keeps denormals.
constexpr HwregField kDenormalModeField{HwregField::Mode, 4, 4};

/// Operands of s_sendmsg and s_sendmsg_rtn.
struct Message {
  enum : uint16_t { Interrupt = 1, DeallocateVgprs = 3, GetDoorbell = 128, GetRealTime = 131 };
};

/// Values of ExportControl::target. There is no Null from gfx11 on.
struct ExportTarget {
  enum : uint8_t { Colour0 = 0, Depth = 8, Null = 9, Position0 = 12, Primitive = 20, Parameter0 = 32 };
};

/// Values of DppControl::control. A quad permutation is 0 to 255, and a shift, rotation, lane or mask is added.
struct Dpp {
  enum : uint16_t {
    RowShiftLeft = 0x100,
    RowShiftRight = 0x110,
    RowRotateRight = 0x120,
    WaveShiftLeft1 = 0x130,
    WaveRotateLeft1 = 0x134,
    WaveShiftRight1 = 0x138,
    WaveRotateRight1 = 0x13c,
    RowMirror = 0x140,
    RowHalfMirror = 0x141,
    RowBroadcast15 = 0x142,
    RowBroadcast31 = 0x143,
    RowShare = 0x150,  ///< row_newbcast on gfx942
    RowXorMask = 0x160,
  };
};

/// Bits of the operand of s_set_gpr_idx_on: which operands are indexed.
struct GprIndexMode {
  enum : uint8_t { Source0 = 1, Source1 = 2, Source2 = 4, Result = 8 };
};
}  // namespace swell
