#pragma once

namespace swell {
struct Module;

namespace r600 {
/// Copies every callee into its caller, since the R600 family has no calling convention.
/// Needs: the module as import leaves it.
/// Leaves: kernels without calls, their blocks in reverse postorder. The other functions need no compiling.
/// Cost: linear in what the kernels grow to. Recursion and indirect or external calls throw an Error.
void inlineCalls(Module& module);
}  // namespace r600
}  // namespace swell
