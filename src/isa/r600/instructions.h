#pragma once

#include <cstdint>

#include "isa/r600/opcodes.h"

namespace swell::r600 {
constexpr unsigned kRegisters = 128, kChannels = 4;
constexpr unsigned kSlots = 5, kTransSlot = 4;
constexpr unsigned kMaxLiterals = 4;
constexpr unsigned kMaxAluClauseWords = 128, kMaxFetchesInClause = 16;
/// Code is addressed in words of this size. An ALU instruction or a pair of literals takes one, and a fetch two.
constexpr unsigned kWordBytes = 8;
/// The constants, of four dwords each, in a line of the constant cache.
constexpr unsigned kConstantsInLine = 16;
constexpr unsigned kMaxLdsBytes = 32768;
/// Buffer::OldValues has a dword for each lane of each wave that the chip can hold.
constexpr unsigned kLanes = 64, kWavesInEngine = 256, kEngines = 2;

/// What the driver puts before the explicit arguments: workgroup counts, global sizes and workgroup sizes.
constexpr unsigned kFirstArgumentByte = 36;
/// The registers whose channels x, y and z hold the ids at the start.
constexpr unsigned kWorkItemIdRegister = 0, kWorkgroupIdRegister = 1;

/// What an ALU source reads. The numbers below Cache0 are registers.
struct Select {
  enum : uint16_t {
    Cache0 = 128,  ///< the 32 constants of the clause's first window
    Cache1 = 160,
    CacheEnd = 192,
    LdsQueuePop = 221,
    WaveId = 231,  ///< within its shader engine
    EngineId = 233,
    Zero = 248,
    One = 249,
    OneInt = 250,
    MinusOneInt = 251,
    Half = 252,
    Literal = 253,
    PreviousVector = 254,
    PreviousScalar = 255,
  };
};

struct Source {
  uint16_t select = 0;
  uint8_t channel = 0;
  bool negates : 1 = false;
  bool isAbsolute : 1 = false;
  bool isRelative : 1 = false;  ///< AR.x is added to the register's number

  bool isRegister() const { return select < Select::Cache0; }
  bool isCached() const { return select >= Select::Cache0 && select < Select::CacheEnd; }
  bool isId() const { return select == Select::WaveId || select == Select::EngineId; }
  bool isConstant() const { return isCached() || isId() || (select >= Select::Zero && select <= Select::Literal); }
  bool isForwarded() const { return select == Select::PreviousVector || select == Select::PreviousScalar; }
};

enum class Predication : uint8_t { Off = 0, IfClear = 2, IfSet = 3 };

struct AluInst {
  R600Op op = R600Op::Nop;
  Source sources[3];
  uint8_t resultRegister = 0, resultChannel = 0;
  uint8_t bankSwizzle = 0;
  Predication predication = Predication::Off;
  uint8_t outputScale : 2 = 0;  ///< 1: times 2, 2: times 4, 3: halved
  bool writes : 1 = false;
  bool isResultRelative : 1 = false;
  bool clamps : 1 = false;
  bool updatesExec : 1 = false;
  bool updatesPredicate : 1 = false;
};

/// The cycle in which each source is read from the registers, for each bank swizzle.
constexpr unsigned kVectorSwizzles = 6, kTransSwizzles = 4;
constexpr uint8_t kVectorReadCycles[kVectorSwizzles][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                                           {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
constexpr uint8_t kTransReadCycles[kTransSwizzles][3] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

/// Instructions that issue together, and all read before any of them writes.
struct Group {
  AluInst slots[kSlots];  ///< x, y, z, w and t
  uint8_t usedSlots = 0;  ///< a bit for each
  uint8_t literalCount = 0;
  uint32_t literals[kMaxLiterals] = {};

  bool uses(unsigned slot) const { return usedSlots >> slot & 1; }
  unsigned instructionCount() const { return uses(0) + uses(1) + uses(2) + uses(3) + uses(4); }
  unsigned words() const { return instructionCount() + (literalCount + 1) / 2; }
};

struct FetchInst {
  /// Beside a component's number, what a channel of the result can receive.
  static constexpr uint8_t kZero = 4, kOne = 5, kMasked = 7;

  FetchFormat format = FetchFormat::Dword;
  Buffer buffer = Buffer::Global;
  uint8_t addressRegister = 0, addressChannel = 0;
  uint8_t resultRegister = 0;
  uint8_t components[kChannels] = {kMasked, kMasked, kMasked, kMasked};
  uint16_t offsetBytes = 0;
};

/// Lines of a constant buffer that an ALU clause locks in the cache.
struct CacheWindow {
  uint8_t lines = 0;  ///< 0, 1 or 2
  uint8_t buffer = 0;
  uint8_t firstLine = 0;
};

struct RatAccess {
  RatOp op = RatOp::StoreRaw;
  uint8_t dataRegister = 0;
  uint8_t indexRegister = 0;  ///< its channel x counts dwords
  uint8_t channelMask = 0;
  bool isAcknowledged = false;  ///< WAIT_ACK waits for it
};

/// An instruction of the control-flow program.
struct FlowInst {
  FlowOp op = FlowOp::Nop;
  uint32_t address = 0;  ///< of its clause or its target, in words from the kernel's start
  uint8_t count = 0;     ///< the words of an ALU clause, or the instructions of a fetch clause
  uint8_t popCount = 0;
  bool endsProgram = false;
  CacheWindow windows[2];
  RatAccess rat;
};
}  // namespace swell::r600
