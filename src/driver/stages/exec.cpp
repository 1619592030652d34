#include "driver/pass.h"
#include "exec/fuse_masks.h"
#include "exec/lower_control_flow.h"

namespace swell {
std::span<const Pass> execPasses() {
  static constexpr Pass kPasses[] = {
      {"si-lower-control-flow", lowerControlFlow},
      {"si-optimize-exec-masking", fuseMasks},
  };
  return kPasses;
}
}  // namespace swell
