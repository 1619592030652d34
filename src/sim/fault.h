#pragma once

#include <string>

#include "support/text.h"

namespace swell::sim {
/// What is wrong with the instruction that a wave is at. The executor turns it into an Error that says where that is.
struct Fault {
  static constexpr int kNoLane = -1;
  std::string message;  ///< with the instruction as its subject: "reads v1 before..."
  int lane = kNoLane;
  uint64_t relatedAddress = 0;  ///< of an earlier instruction that has a part in it, if `relation` is set
  std::string relation;         ///< what that one is: "the load"
  bool isTrap = false;
};

[[noreturn]] void throwFault(int lane, fmt::string_view pattern, fmt::format_args args);

template <class... Args>
[[noreturn]] void fault(Pattern<Args...> pattern, const Args&... args) {
  throwFault(Fault::kNoLane, pattern, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void faultInLane(unsigned lane, Pattern<Args...> pattern, const Args&... args) {
  throwFault(static_cast<int>(lane), pattern, fmt::make_format_args(args...));
}

[[noreturn]] inline void refuseInstruction() { fault("is an instruction that the simulator does not run"); }
}  // namespace swell::sim
