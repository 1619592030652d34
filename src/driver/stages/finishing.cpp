#include "driver/pass.h"

namespace swell {
std::span<const Pass> finishingPasses() { return {}; }
}  // namespace swell
