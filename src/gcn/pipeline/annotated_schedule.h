#pragma once

namespace swell {
class Function;
struct Target;

/// Expands each one-block loop whose instructions, in the kernel's order, carry their stage as in LLVM's tests:
/// `post-instr-symbol <mcsymbol Stage-1_Cycle-0>`. -pipeliner-experimental-cg picks the peeling expander.
/// Needs: SSA MIR; the loop's test in stage 0, and a branch on SCC. Throws an Error otherwise.
void expandAnnotatedSchedule(Function& function, const Target& target);
}  // namespace swell
