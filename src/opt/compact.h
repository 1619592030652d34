#pragma once

#include <cstdint>

namespace swell {
class Function;

/// Renumbers the values in the order of the code and copies the instructions side by side, which frees all that earlier
/// passes have dropped, locations included. Later passes keep tables by value, and so does each copy that is inlined.
/// Needs: generic code with resolved sources. Cost: linear.
void compact(Function& function);

uint64_t instructionCountOf(const Function& function);
}  // namespace swell
