#pragma once

#include <array>
#include <deque>
#include <optional>
#include <unordered_map>

#include "isa/ordering_mark.h"
#include "sim/dispatch.h"
#include "sim/step.h"

// What an instruction means for the order of memory. Code from `compile --sanitize` says so in marks; of other code,
// the cache bits and the instructions around tell most of it.
namespace swell::sim {
class VariableTables;

/// An instruction that accesses memory.
struct Site {
  uint32_t address = 0;
  uint32_t index = 0;     ///< in Sites
  bool isMarked = false;  ///< its function has marks
  bool isAtomic = false;
  bool mayBeAtomic = false;                 ///< a store to global memory, on a chip where an atomic one looks the same
  bool mayPoll = false;                     ///< an atomic of the kinds that wait for a flag or take a lock
  bool acquires = false, releases = false;  ///< as its mark says
  Reach reach = Reach::Device;
};

/// Whether a kernel without marks has the receiving half of a handover. If not, nothing need be kept of its releases.
struct Receivers {
  bool readsAtomically = false;
  bool acquiresForDevice = false;
  bool locksLds = false;
};

class Sites {
 public:
  Sites(const Dispatch& dispatch, VariableTables& tables) : dispatch_(dispatch), tables_(tables) {}

  /// `mark` is the one before the step.
  const Site& of(const Step& step, std::optional<OrderingMark> mark) {
    const Site*& recent = recent_[step.address / 4 % recent_.size()];
    if (!recent || recent->address != step.address) recent = &findOrAdd(step, mark);
    return *recent;
  }
  const Site& operator[](uint32_t index) const { return sites_[index]; }
  const Receivers& receivers();

 private:
  const Site& findOrAdd(const Step& step, std::optional<OrderingMark> mark);
  Site describe(const Step& step, std::optional<OrderingMark> mark) const;
  bool startsSwapLoop(const Step& load) const;

  const Dispatch& dispatch_;
  VariableTables& tables_;
  std::deque<Site> sites_;
  std::unordered_map<uint32_t, const Site*> byAddress_;
  std::array<const Site*, 512> recent_ = {};
  std::optional<Receivers> receivers_;
};

/// Whether the instruction drops, or writes back, what the caches hold for the whole device.
bool invalidatesForDevice(const MachineInst& inst);
bool writesBackForDevice(const MachineInst& inst);
}  // namespace swell::sim
