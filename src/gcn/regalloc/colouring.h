#pragma once

#include <vector>

#include "gcn/regalloc/allocation.h"
#include "gcn/regalloc/timeline.h"

namespace swell {
class Liveness;
}  // namespace swell

namespace swell::regalloc {
struct Constraints;
class Webs;

/// What colouring decides beyond the home of each web.
struct Colouring {
  ByBank<Timeline> timelines;
  /// The VGPRs whose lanes hold scalars: the spill slots first, then the spare lanes, then the saved registers.
  std::vector<Reg> laneRegisters;
  uint32_t laneSlots = 0, spareLanes = 0;
  uint32_t scratchSlots = 0;
  RegisterSet savedSgprs;      ///< what a callable function must hand back unchanged
  RegisterSet wholeWaveVgprs;  ///< the lane registers included
  ByBank<uint32_t> homeless;   ///< dwords of the webs that no register was left for, and that got a slot instead
};

/// Gives each web a home: the lowest registers that are free whenever it needs them, wide webs first, or else a slot.
/// Cost: linear in the webs' total length, which the size of the register files bounds.
Colouring colourWebs(const Allocation& allocation, const Liveness& liveness, const Constraints& constraints,
                     Webs& webs);
}  // namespace swell::regalloc
