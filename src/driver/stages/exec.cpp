#include "driver/pass.h"

namespace swell {
std::span<const Pass> execPasses() { return {}; }
}  // namespace swell
