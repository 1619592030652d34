#pragma once

#include <cstdint>
#include <string_view>

namespace swell {
/// The ALU instructions, and after them the operations that stand for the others until clauses are formed. The first
/// number is ir/inst.h's kFirstR600Op. Each comment gives results <- sources.
enum class R600Op : uint16_t {
  BeforeFirst = 0x6000,
#define ROW(enumerator, ...) enumerator,
#include "isa/r600/alu_rows.inc"
#undef ROW
  Fetch,       ///< a value or Off for each component <- address
  RatWrite,    ///< <- dword index, a value or Off for each channel
  FrameRead,   ///< dword <- index or Off. Reads a channel of the register that it names, plus the index
  FrameWrite,  ///< <- index or Off, dword. Likewise
  Branch,      ///< <- a, b. To the first successor if its PRED_SET instruction holds
};

std::string_view nameOf(R600Op op);

namespace r600 {
enum class AluFormat : uint8_t { Op2, Op3, Lds };
/// Which of a group's five slots can run an instruction.
enum class Unit : uint8_t { Any, Vector, Trans, FourVector };

struct AluInfo {
  enum : uint8_t {
    Float = 1,     ///< its sources take the negation and, in the Op2 format, the absolute value
    Commutes = 2,  ///< in its first two sources
    SetsPredicate = 4,
    NoResult = 8,
    Queues = 16,  ///< pushes what it reads from the LDS on the output queue
  };

  char name[20];
  AluFormat format;
  uint8_t opcode;
  uint8_t sourceCount;
  Unit unit;
  uint8_t traits;

  constexpr bool has(unsigned trait) const { return traits & trait; }
};

constexpr unsigned kFirstAluOp = unsigned(R600Op::BeforeFirst) + 1;
constexpr unsigned kAluOpCount = unsigned(R600Op::Fetch) - kFirstAluOp;
extern const AluInfo kAluTable[kAluOpCount];

constexpr bool isAlu(R600Op op) { return unsigned(op) - kFirstAluOp < kAluOpCount; }
inline const AluInfo& info(R600Op op) { return kAluTable[unsigned(op) - kFirstAluOp]; }

/// Instructions of the control-flow program. Those that run an ALU clause have a shorter opcode field, and are
/// numbered here from kAluClauseBase.
constexpr unsigned kAluClauseBase = 0x100;
enum class FlowOp : uint16_t {
  Nop = 0,
  FetchClause = 1,
  EndLoop = 5,
  LoopStart = 6,
  LoopBreak = 9,
  Jump = 10,
  Push = 11,
  Else = 13,
  Pop = 14,
  WaitAck = 26,
  MemRat = 86,
  MemRatCacheless = 87,
  Alu = kAluClauseBase + 8,
  AluPushBefore = kAluClauseBase + 9,
  AluPopAfter = kAluClauseBase + 10,
  AluPop2After = kAluClauseBase + 11,
  AluBreak = kAluClauseBase + 14,
};
constexpr bool runsAluClause(FlowOp op) { return unsigned(op) >= kAluClauseBase; }
constexpr bool writesRat(FlowOp op) { return op == FlowOp::MemRat || op == FlowOp::MemRatCacheless; }

/// Writes to global memory. The atomics are the forms that llc uses, which also send the old value to the dword of
/// Buffer::OldValues that channel y of their data names.
enum class RatOp : uint8_t {
  StoreRaw = 2,
  MaskedOr = 17,  ///< clears the bits of channel w, then sets those of x
  Exchange = 34,
  CompareExchange = 36,  ///< stores channel x if memory holds w
  Add = 39,
  Sub = 40,
  MinInt = 42,
  MinUint = 43,
  MaxInt = 44,
  MaxUint = 45,
  And = 46,
  Or = 47,
  Xor = 48,
  Inc = 50,
  Dec = 51,
};
constexpr bool isAtomic(RatOp op) { return op >= RatOp::Exchange; }

enum class FetchFormat : uint8_t { Byte = 0x01, Short = 0x05, Dword = 0x0d, Dwordx2 = 0x1d, Dwordx4 = 0x22 };
/// 0 for a number that is no FetchFormat.
unsigned bytesOf(FetchFormat format);

/// The vertex buffers that the driver binds for a kernel. An address counts bytes, but dwords in OldValues.
enum class Buffer : uint8_t { Global = 1, Code = 2, Arguments = 3, OldValues = 160 };

/// These are empty for a number that is no enumerator.
std::string_view nameOf(FlowOp op);
std::string_view nameOf(RatOp op);
}  // namespace r600
}  // namespace swell
