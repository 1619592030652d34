#include "driver/pass.h"

namespace swell {
std::span<const Pass> selectionPasses() { return {}; }
}  // namespace swell
