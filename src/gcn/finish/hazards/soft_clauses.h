#pragma once

namespace swell {
class Function;

/// After a page fault the hardware replays a whole run of scalar, or of vector, memory instructions. Breaks a run with
/// an s_nop where it would overwrite one of its own inputs, or store after it has loaded.
void breakUnreplayableClauses(Function& function);
}  // namespace swell
