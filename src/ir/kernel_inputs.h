#pragma once

#include "ir/function_info.h"
#include "target/target.h"

namespace swell {
constexpr unsigned inputDwords(KernelInput input) {
  if (input == KernelInput::PrivateSegmentBuffer) return 4;
  return input <= KernelInput::FlatScratchInit || input == KernelInput::ImplicitArgPointer ? 2 : 1;
}

/// The SGPRs that the enabled inputs before `input` take up. Preloaded arguments follow the last user input.
constexpr unsigned sgprsBefore(const KernelInfo& kernel, KernelInput input, const Target& target) {
  unsigned count = input > KernelInput::FlatScratchInit ? kernel.preloadedDwords : 0;
  for (unsigned earlier = 0; earlier < static_cast<unsigned>(input); ++earlier) {
    const auto other = static_cast<KernelInput>(earlier);
    if (kernel.enabledInputs & bit(other) && !(isWorkgroupId(other) && target.hasArchitectedWorkgroupIds))
      count += inputDwords(other);
  }
  return count;
}

/// Where a kernel finds an enabled scalar input, up to ScratchWaveOffset.
constexpr Reg scalarInputRegister(const KernelInfo& kernel, KernelInput input, const Target& target) {
  return sgpr(sgprsBefore(kernel, input, target));
}
}  // namespace swell
