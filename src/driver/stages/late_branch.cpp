#include "driver/pass.h"

namespace swell {
std::span<const Pass> lateBranchPasses() { return {}; }
}  // namespace swell
