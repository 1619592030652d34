#pragma once

#include <optional>
#include <unordered_map>

#include "isa/ordering_mark.h"
#include "sim/sanitize/vector_clock.h"

// Which accesses happen before which, by vector clocks.
//
// A barrier gives every wave of a workgroup what any of them knew. A handover has four steps: a release notes what the
// wave knows; an atomic write leaves that note at its address; an atomic read picks it up; and an acquire makes it
// known. Each step has a reach, and the narrowest decides whether the note gets to another workgroup.
namespace swell::sim {
/// What is known to be over, within one workgroup.
struct Knowledge {
  Moments waves = {};
  VectorClock workgroups;

  void join(const Knowledge& other) {
    raiseTo(waves, other.waves);
    workgroups.join(other.workgroups);
  }
};

/// The notes that atomic writes have left, by the host's address of their dword.
template <class Note>
using Notes = std::unordered_map<uintptr_t, Note>;

/// A barrier also pools the halves of handovers, so that one wave may set a flag after all have fenced.
struct BarrierPool {
  Knowledge known;
  VectorClock released, received;
};

struct WorkgroupOrder {
  uint32_t id = 0;  ///< its number, from 1
  BarrierPool arriving, completed;
  Notes<Knowledge> notes;
};

class WaveOrder {
 public:
  WaveOrder() = default;
  WaveOrder(WorkgroupOrder& workgroup, unsigned index, Notes<VectorClock>& deviceNotes);

  uint32_t workgroupId() const { return workgroup_->id; }
  Moment now() const { return known_.waves[index_]; }
  const Knowledge& known() const { return known_; }

  void release(Reach reach);
  void acquire(Reach reach);
  bool hasReleased() const { return releasedToWorkgroup_ || !releasedToDevice_.empty(); }
  void leaveNote(uintptr_t address, Reach reach);
  bool mayFindNotes() const { return !workgroup_->notes.empty() || !deviceNotes_->empty(); }
  void pickUpNote(uintptr_t address, Reach reach);

  /// Also for a wave that ends, since no barrier completes before it has.
  void arriveAtBarrier();
  void leaveBarrier();

 private:
  void advance();

  WorkgroupOrder* workgroup_ = nullptr;
  Notes<VectorClock>* deviceNotes_ = nullptr;
  unsigned index_ = 0;
  Knowledge known_;
  std::optional<Knowledge> releasedToWorkgroup_;
  Knowledge receivedFromWorkgroup_;
  VectorClock releasedToDevice_, receivedFromDevice_;
};
}  // namespace swell::sim
