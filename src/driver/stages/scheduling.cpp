#include "driver/pass.h"

namespace swell {
std::span<const Pass> schedulingPasses() { return {}; }
}  // namespace swell
