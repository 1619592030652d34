#pragma once

namespace swell {
class Function;
struct Target;

/// Lowers Kill, Demote and LiveMask. Each kill is followed by an EarlyTerminate for when no lane of the wave lives on.
/// Needs: SSA machine code.
/// Leaves: the flow graph unchanged, and no restore of exec that revives a lane.
/// Cost: linear.
void lowerKills(Function& function, const Target& target);
}  // namespace swell
