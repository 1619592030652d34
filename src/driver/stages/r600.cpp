#include "driver/pass.h"

namespace swell {
std::span<const Pass> r600Passes() { return {}; }
}  // namespace swell
