#pragma once

#include <cstdint>
#include <vector>

namespace swell::r600 {
/// A wave's active lanes, and the masks that its branches and loops have saved. Misuse throws an Error.
class BranchStack {
 public:
  BranchStack(uint64_t lanes, uint32_t entries) : active(lanes), entries_(entries) {}

  uint64_t active;

  void push() { grow({active, 0, kNoLoop, false}); }
  void pop(unsigned count);
  /// Activates the lanes of the last push that are not active, and only those.
  void invert();

  void enterLoop();
  /// Turns the active lanes off until the loop ends.
  void breakActiveLanes();
  /// If no lane is left in the loop, drops what was pushed inside it and returns true.
  bool unwindEmptyLoop();
  /// Returns whether any lane goes round again; if none does, leaves the loop.
  bool repeatLoop();

  bool isEmpty() const { return frames_.empty(); }

 private:
  static constexpr uint32_t kNoLoop = 0xffffffff;
  struct Frame {
    uint64_t saved;
    uint64_t broken;     ///< of a loop
    uint32_t outerLoop;  ///< likewise
    bool isLoop;
  };

  void grow(const Frame& frame);
  uint64_t unbroken(uint64_t lanes) const { return loop_ == kNoLoop ? lanes : lanes & ~frames_[loop_].broken; }

  uint32_t entries_;
  std::vector<Frame> frames_;
  uint32_t loop_ = kNoLoop;  ///< the innermost loop's frame
  uint32_t loopCount_ = 0;
};
}  // namespace swell::r600
