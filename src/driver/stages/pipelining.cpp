#include "driver/pass.h"

namespace swell {
std::span<const Pass> pipeliningPasses() { return {}; }
}  // namespace swell
