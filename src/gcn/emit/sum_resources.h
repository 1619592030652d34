#pragma once

namespace swell {
struct Module;
struct Target;

/// Adds to each function's resources those of what it may call. An indirect call may reach any function whose address
/// is taken. Recursion makes the stack dynamic, and counts each frame once. In a relocatable object, it may also
/// reach any function of another, and so gets all the registers that a function may use by default.
/// Cost: linear in the call graph; a count of registers can only grow a bounded number of times.
void sumResources(Module& module, const Target& target);
}  // namespace swell
