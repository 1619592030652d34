#include "sim/sanitize/ordering.h"

#include "support/error.h"

namespace swell::sim {
WaveOrder::WaveOrder(WorkgroupOrder& workgroup, unsigned index, Notes<VectorClock>& deviceNotes)
    : workgroup_(&workgroup), deviceNotes_(&deviceNotes), index_(index) {
  known_.waves[index] = kMostWaves + index;
}

void WaveOrder::advance() {
  if (now() > UINT32_MAX - kMostWaves)
    fail("the sanitizer follows a wave through {} barriers and releases at most", UINT32_MAX / kMostWaves);
  known_.waves[index_] += kMostWaves;
}

void WaveOrder::release(Reach reach) {
  if (reach == Reach::Wave) return;
  releasedToWorkgroup_ = known_;
  if (reach == Reach::Device) {
    releasedToDevice_.join(known_.workgroups);
    releasedToDevice_.raise(workgroup_->id, known_.waves);
  }
  advance();
}

void WaveOrder::acquire(Reach reach) {
  if (reach == Reach::Wave) return;
  known_.join(receivedFromWorkgroup_);
  if (const Moments* const own = receivedFromDevice_.find(workgroup_->id)) raiseTo(known_.waves, *own);
  if (reach == Reach::Device) known_.workgroups.join(receivedFromDevice_);
}

void WaveOrder::leaveNote(uintptr_t address, Reach reach) {
  if (reach != Reach::Wave && releasedToWorkgroup_) workgroup_->notes[address / 4].join(*releasedToWorkgroup_);
  if (reach == Reach::Device && !releasedToDevice_.empty()) (*deviceNotes_)[address / 4].join(releasedToDevice_);
}

void WaveOrder::pickUpNote(uintptr_t address, Reach reach) {
  if (reach == Reach::Wave) return;
  if (const auto note = workgroup_->notes.find(address / 4); note != workgroup_->notes.end())
    receivedFromWorkgroup_.join(note->second);
  if (reach != Reach::Device) return;
  if (const auto note = deviceNotes_->find(address / 4); note != deviceNotes_->end())
    receivedFromDevice_.join(note->second);
}

void WaveOrder::arriveAtBarrier() {
  BarrierPool& pool = workgroup_->arriving;
  pool.known.join(known_);
  pool.released.join(releasedToDevice_);
  pool.received.join(receivedFromDevice_);
  releasedToWorkgroup_.reset();  // the barrier says it all
  advance();
}

void WaveOrder::leaveBarrier() {
  const BarrierPool& pool = workgroup_->completed;
  known_.join(pool.known);
  releasedToDevice_.join(pool.released);
  receivedFromDevice_.join(pool.received);
}
}  // namespace swell::sim
