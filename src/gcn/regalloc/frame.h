#pragma once

#include <cstdint>

#include "gcn/regalloc/allocation.h"
#include "gcn/regalloc/code_builder.h"

namespace swell::regalloc {
/// A lane's private memory at `offsetBytes` from the pointer in `base`, or from the start if that is None.
struct FrameAddress {
  Reg base = Reg::None;
  int32_t offsetBytes = 0;
};

/// Whether code that is added must hand SCC on as it finds it.
enum class Scc : uint8_t { Dead, Live };

/// Which of the stack's registers a function needs. It is known before any register is assigned.
bool needsFramePointer(const Allocation& allocation);
bool needsBasePointer(const Allocation& allocation);

/// A function's private memory: incoming arguments, spill slots, its objects from the smallest up, and then whatever
/// is added while code is written. Spill slots come early to be in reach of an instruction's offset.
class Frame {
 public:
  Frame(const Allocation& allocation, uint32_t spillSlots);

  FrameAddress ofSlot(uint32_t slot) const { return {base_, int32_t(firstSlotBytes_ + 4 * slot)}; }
  FrameAddress ofObject(const Operand& frame) const;
  /// Appends a dword, and returns its number as a spill slot.
  uint32_t addSlot();

  uint32_t sizeBytes() const { return sizeBytes_; }
  uint32_t alignBytes() const { return alignBytes_; }
  /// Whether it holds more than incoming arguments.
  bool hasContent() const { return sizeBytes_ > firstSlotBytes_; }
  /// What the stack's pointers count for each byte of a lane.
  uint32_t pointerScale() const { return target_.hasArchitectedScratch ? 1 : target_.waveSize; }

  /// Puts the address into a scalar register, as a lane's bytes.
  void computeAddress(CodeBuilder& code, Reg to, FrameAddress address, Scc scc) const;

  /// Whether an instruction's offset field reaches the address.
  bool reaches(FrameAddress address) const;
  /// The same address within reach, by a base that it computes in `temporary`.
  FrameAddress bringInReach(CodeBuilder& code, FrameAddress address, Reg temporary, Scc scc) const;

  /// The most dwords that one load or store moves.
  unsigned widestAccess() const { return target_.hasArchitectedScratch ? 4 : 1; }
  /// These need an address within reach.
  void load(CodeBuilder& code, const Operand& to, FrameAddress address) const;
  void store(CodeBuilder& code, const Operand& from, FrameAddress address) const;
  /// Makes a scratch or buffer instruction whose source `at` is a Frame operand access `address`.
  void pointAt(Inst& access, unsigned at, FrameAddress address) const;

 private:
  void addTo(CodeBuilder& code, Reg to, Reg base, unsigned shift, uint32_t addend, Scc scc) const;

  const Function& function_;
  const Target& target_;
  Reg sccKeeper_;
  Reg base_ = Reg::None, argumentBase_ = Reg::None;
  uint32_t firstSlotBytes_ = 0, sizeBytes_ = 0, alignBytes_ = 4;
};
}  // namespace swell::regalloc
