#pragma once

namespace swell {
class Function;
struct Target;

/// Deletes the machine instructions whose results nothing needs. What a loop carries round counts as needed: `prepare`
/// has removed such cycles.
/// Needs: SSA and ordered loops. Cost: one sweep backwards.
void removeDeadMachineCode(Function& function, const Target& target);
}  // namespace swell
