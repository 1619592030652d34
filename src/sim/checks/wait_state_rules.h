#pragma once

#include "sim/step.h"

// The wait states of gfx803 and gfx942, from the tables in chapters 4.5 and 7.5 of AMD's CDNA3 manual.
namespace swell::sim {
struct WaitStateNeed {
  unsigned count = 0;
  const char* cause = "";
};

constexpr unsigned kMostWaitStates = 20;
inline unsigned mostWaitStatesAfter(const Step& step) { return step.info->unit == Unit::Matrix ? kMostWaitStates : 5; }

/// The strongest of the rules that apply to `second` running some time after `first`.
WaitStateNeed waitStatesBetween(const Step& first, const Step& second, const Target& target);
}  // namespace swell::sim
