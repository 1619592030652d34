#pragma once

namespace swell {
class Function;
struct Target;

namespace r600 {
/// Replaces generic instructions by R600 ones on single dwords: see r600/operands.h.
/// Needs: ordered blocks, and no calls.
/// Leaves: SSA form and the flow graph unchanged; of the other families only Phi, Input, Jump and Return. An Input
///   names its register. Dead instructions may be left.
/// Cost: linear.
void selectInstructions(Function& function, const Target& target);
}  // namespace r600
}  // namespace swell
