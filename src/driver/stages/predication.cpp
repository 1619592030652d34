#include "pipeline/predication.h"

#include "driver/pass.h"

namespace swell {
std::span<const Pass> predicationPasses() {
  static constexpr Pass kPasses[] = {{"expand-predication", expandPredication, Pass::When::Optimising}};
  return kPasses;
}
}  // namespace swell
