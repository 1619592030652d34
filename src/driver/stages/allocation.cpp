#include "driver/pass.h"
#include "regalloc/allocate_registers.h"
#include "select/special/whole_wave.h"

namespace swell {
std::span<const Pass> allocationPasses() {
  static constexpr Pass kPasses[] = {{"si-wqm", switchWideLanes}, {"regalloc", allocateRegisters}};
  return kPasses;
}
}  // namespace swell
