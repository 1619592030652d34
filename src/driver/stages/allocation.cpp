#include "driver/pass.h"

namespace swell {
std::span<const Pass> allocationPasses() { return {}; }
}  // namespace swell
