#pragma once

#include "ir/inst.h"

// Computations that run in lanes that exec has turned off.
namespace swell {
class Function;
struct Target;

/// The `variant` of a hardware instruction with InstFlag::WholeWave: the lanes that run it.
enum class LaneScope : uint16_t {
  Quads = 1,  ///< each group of four that has an active lane; so does whatever computes its sources
  Wave,       ///< all; so does whatever computes its sources
  WaveAlone,  ///< all, with sources that only count in the active lanes
};

inline void widenLanes(Inst& inst, LaneScope scope) {
  inst.flags |= InstFlag::WholeWave;
  inst.setVariant(scope);
}

/// Widens what computes the sources of each wide instruction, back to the arguments and to what has side effects.
/// Needs: machine code in SSA form, before any is shared or folded. Cost: linear.
void spreadWideLanes(Function& function, const Target& target);

/// Turns the lanes on before each run of wide instructions, and off again after it.
/// Needs: the order that the allocator will see. Cost: linear.
void switchWideLanes(Function& function, const Target& target);
}  // namespace swell
