#pragma once

#include <cstdint>
#include <span>

namespace swell::regalloc {
class Webs;

/// Gives each of the webs a run of spill slots, reusing those of webs that have ended. Returns how many slots that
/// takes.
uint32_t assignSlots(Webs& webs, std::span<const uint32_t> spilled);
}  // namespace swell::regalloc
