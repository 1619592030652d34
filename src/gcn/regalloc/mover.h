#pragma once

#include <span>
#include <vector>

#include "gcn/regalloc/colouring.h"
#include "gcn/regalloc/frame.h"

namespace swell::regalloc {
/// Where a dword is, or what it is.
struct Place {
  enum class Kind : uint8_t { Register, Lane, Scratch, Constant, FrameAddress };
  Kind kind = Kind::Register;
  Reg base = Reg::None;  ///< of a FrameAddress
  uint32_t at = 0;       ///< a Reg's number, a slot, the constant or the address's offset

  static Place of(Reg reg) { return {.at = number(reg)}; }
  Reg reg() const { return static_cast<Reg>(at); }
  bool isRegister(Bank bank) const { return kind == Kind::Register && bankOf(reg()) == bank; }
  bool isStorage() const { return kind <= Kind::Scratch; }
  Place operator+(unsigned dwords) const { return {kind, base, at + dwords}; }
  bool operator==(const Place&) const = default;
};

struct Move {
  Place to, from;
};

/// Turns moves of dwords between any two places into instructions, as few as it can. It never changes a live SCC.
class Mover {
 public:
  Mover(const Allocation& allocation, const Colouring& colouring, Frame& frame, CodeBuilder& code)
      : allocation_(allocation), colouring_(colouring), frame_(frame), code_(code) {}

  /// Starts on the instruction at `point`. `rest` holds what follows the code to come, as far as the block's end.
  void standAt(uint32_t point, std::span<Inst* const> rest) {
    point_ = point;
    rest_ = rest;
    hasBusy_ = false;
  }

  /// Goes on to the code after the instruction, with the same registers free.
  void skipTo(std::span<Inst* const> rest) { rest_ = rest; }

  /// Carries the moves out as if all at once. It uses up the list.
  void moveAtOnce(std::vector<Move>& moves);

  /// The same for the lanes that are off.
  void moveInactiveLanes(std::vector<Move>& moves);

  /// The registers that hold nothing before or after the instruction, and that have not been claimed.
  RegisterSet freeRegisters(Bank bank);
  void claim(Reg first, unsigned dwords);
  /// A slot that no value has.
  Place spareSlot(Bank bank, unsigned which);

  /// `address`, or the same within reach of an instruction's offset.
  FrameAddress reach(FrameAddress address);

 private:
  uint32_t& readersOf(const Place& place);
  bool isReady(const Move& move) { return !readersOf(move.to); }
  unsigned runLength(std::span<const Move> moves);
  void moveReady(std::vector<Move>& moves);
  void breakCycle(std::vector<Move>& moves);

  void move(const Place& to, const Place& from, unsigned dwords = 1);
  bool movePair(const Move& low, const Move& high);
  Operand scalarSource(const Place& from);
  Operand literalSource(const Place& from);
  void moveToScalar(Reg to, const Place& from);
  void moveToVector(Reg to, const Place& from);
  void moveToAccumulator(Reg to, const Place& from);
  void moveThroughVgpr(const Place& to, const Place& from);

  Reg scalarTemporary();
  bool isSccLive() const;

  const Allocation& allocation_;
  const Colouring& colouring_;
  Frame& frame_;
  CodeBuilder& code_;
  uint32_t point_ = 0;
  std::span<Inst* const> rest_;
  bool hasBusy_ = false;
  ByBank<RegisterSet> busy_;
  std::vector<uint32_t> readers_[3];  ///< by Place::Kind, the waiting moves that read each place
  std::vector<uint32_t> spareScratch_;
};
}  // namespace swell::regalloc
