#include "driver/pass.h"

namespace swell {
std::span<const Pass> standAlonePasses() { return {}; }
}  // namespace swell
