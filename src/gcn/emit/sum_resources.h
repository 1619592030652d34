#pragma once

namespace swell {
struct Module;

/// Adds to each function's resources those of what it may call. An indirect call may reach any function whose address
/// is taken. Recursion makes the stack dynamic, and counts each frame once.
/// Cost: linear in the call graph; a count of registers can only grow a bounded number of times.
void sumResources(Module& module);
}  // namespace swell
