#pragma once

namespace swell {
struct Module;

namespace r600 {
/// Makes sure that every call of a kernel can be inlined, since the R600 family has no calling convention.
/// Recursion, indirect and external calls, and too large a result throw an Error.
/// Cost: linear in the module as it is.
void checkCalls(const Module& module);
}  // namespace r600
}  // namespace swell
