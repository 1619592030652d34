#include "sim/r600/branch_stack.h"

#include "support/error.h"

namespace swell::r600 {
void BranchStack::grow(const Frame& frame) {
  frames_.push_back(frame);
  loopCount_ += frame.isLoop;
  // An entry has four elements. A loop takes a whole entry and a push one element, and the first push one more.
  const size_t pushes = frames_.size() - loopCount_;
  if (size_t{4} * loopCount_ + pushes + (pushes != 0) > size_t{4} * entries_) {
    fail("the branch stack overflows: {} loops and {} pushes do not fit in the {} entries that .AMDGPU.config declares",
         loopCount_, pushes, entries_);
  }
}

void BranchStack::pop(unsigned count) {
  for (; count; --count) {
    if (frames_.empty() || frames_.back().isLoop) fail("the branch stack has no push to pop");
    active = unbroken(frames_.back().saved);
    frames_.pop_back();
  }
}

void BranchStack::invert() {
  if (frames_.empty() || frames_.back().isLoop) fail("the branch stack has no push for ELSE");
  active = unbroken(frames_.back().saved) & ~active;
}

void BranchStack::enterLoop() {
  grow({active, 0, loop_, true});
  loop_ = uint32_t(frames_.size() - 1);
}

void BranchStack::breakActiveLanes() {
  if (loop_ == kNoLoop) fail("there is no loop to break from");
  frames_[loop_].broken |= active;
  active = 0;
}

bool BranchStack::unwindEmptyLoop() {
  if (unbroken(frames_[loop_].saved)) return false;
  frames_.resize(loop_ + size_t{1});
  return true;
}

bool BranchStack::repeatLoop() {
  if (frames_.empty() || !frames_.back().isLoop) fail("the top of the branch stack is not a loop");
  active = unbroken(frames_.back().saved);
  if (active) return true;
  active = frames_.back().saved;
  loop_ = frames_.back().outerLoop;
  --loopCount_;
  frames_.pop_back();
  return false;
}
}  // namespace swell::r600
