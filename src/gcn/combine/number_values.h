#pragma once

namespace swell {
class Function;
struct Target;

/// Shares what selection made many times over. Reads go through copies and Packs; equal instructions become one; the
/// moves and address arithmetic that a loop does not change leave it; SCC and M0 are not set to what they hold.
/// Needs: selected code before `linearize`. Leaves: dead instructions, for `removeDeadMachineCode`.
/// Cost: one sweep with a hash table.
void numberMachineValues(Function& function, const Target& target);
}  // namespace swell
