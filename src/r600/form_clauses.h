#pragma once

namespace swell {
class Function;
struct Target;

namespace r600 {
/// Structures the flow, packs groups, assigns registers, predicates short arms, and encodes the kernel.
/// If the registers run out, it tries once more with slower code that needs fewer.
/// Needs: selected code in ordered blocks, without dead instructions.
/// Leaves: the code and its relocations in the kernel's symbol, and its registers and stack entries in its resources.
/// Cost: linear.
void formClauses(Function& function, const Target& target);
}  // namespace r600
}  // namespace swell
