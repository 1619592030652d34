#pragma once

#include <cstdint>
#include <vector>

namespace swell::report {
struct Listing;

/// Registers in use at one instruction. `vector` includes accumulator registers.
struct Pressure {
  uint16_t scalar = 0, vector = 0;
};

/// For each instruction, the registers that it writes or whose value may be read later, whichever side of it has more.
/// Machine code does not say which lanes a write replaces, nor what a call passes: a write counts as replacing the
/// whole register, and an argument that the caller does not read again counts only where it is written.
std::vector<Pressure> measurePressure(const Listing& listing);
}  // namespace swell::report
