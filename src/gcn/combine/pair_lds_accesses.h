#pragma once

namespace swell {
class Function;
struct Target;

/// Merges two LDS reads, or two writes, from one base into ds_read2 or ds_write2, moving the base where the offsets
/// are out of reach. A read moves up to its partner and a write down, never past an access that may overlap.
/// Needs: SSA machine code. Leaves: copies and equal additions, for `numberMachineValues`.
/// Cost: linear; a partner is sought among a fixed number of accesses.
void pairLdsAccesses(Function& function, const Target& target);
}  // namespace swell
