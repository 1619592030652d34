#pragma once

#include <cstdint>

namespace swell {
class Function;
struct Target;

/// Renumbers the values in the order of the code and copies the instructions side by side, which frees all that earlier
/// passes have dropped, locations included. Later passes keep tables by value, and so does each copy that is inlined.
/// Needs: generic code with resolved sources. Cost: linear.
void compact(Function& function);

/// The same for the values and the instructions of machine code, unless there are few. Selection leaves them scattered
/// among the generic ones, and a large function then misses the cache in every pass. Needs: SSA.
void compactMachineCode(Function& function, const Target& target);

uint64_t instructionCountOf(const Function& function);
}  // namespace swell
