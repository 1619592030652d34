#pragma once

#include "ir/inst.h"

namespace swell {
class Function;
struct Target;

/// Bits of Inst::variant that `markDivergence` sets.
struct DivergenceMark {
  enum : uint16_t {
    PartsLanes = 1,  ///< on a Branch: it works on exec, though its condition may be uniform
    LoopLeaks = 2,   ///< on a preheader's Jump: lanes leave the loop at different times
  };
};

inline bool partsLanes(const Inst& branch) { return branch.variant & DivergenceMark::PartsLanes; }
inline bool entersLeakingLoop(const Inst& jump) { return jump.variant & DivergenceMark::LoopLeaks; }

/// Finds which values are the same in all active lanes. Those get Bank::Scalar, booleans too, and the others Vector.
/// A uniform value stays so within its loop, but what reads it after a loop that leaks is divergent.
/// Needs: `orderBlocks`. Leaves: the code as it was, but for the marks above.
/// Cost: one sweep, then a worklist over what still looks uniform.
void markDivergence(Function& function, const Target& target);

/// Makes what is read after a leaking loop a copy that each lane keeps for itself: no scalar and no boolean crosses
/// such a loop's end any more. Needs: `markDivergence`. Cost: linear.
void keepLeakedValues(Function& function, const Target& target);
}  // namespace swell
