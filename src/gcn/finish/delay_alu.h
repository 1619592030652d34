#pragma once

namespace swell {
class Function;
struct Target;

/// Tells the hardware, by s_delay_alu, which ALU instructions would stall on a recent result, so that it runs another
/// wave meanwhile. Results never depend on it.
/// Needs: the final instructions. Cost: linear; it looks no further than a block.
void insertAluDelays(Function& function, const Target& target);
}  // namespace swell
