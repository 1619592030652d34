#include "driver/pass.h"

namespace swell {
std::span<const Pass> expansionPasses() { return {}; }
}  // namespace swell
