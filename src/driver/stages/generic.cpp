#include "driver/pass.h"

namespace swell {
std::span<const Pass> genericPasses() { return {}; }
}  // namespace swell
