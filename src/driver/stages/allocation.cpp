#include "driver/pass.h"
#include "regalloc/allocate_registers.h"

namespace swell {
std::span<const Pass> allocationPasses() {
  static constexpr Pass kPasses[] = {{"regalloc", allocateRegisters}};
  return kPasses;
}
}  // namespace swell
