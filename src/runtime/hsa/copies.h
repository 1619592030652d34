#pragma once

#include <functional>

#include "runtime/hsa/runtime.h"

namespace swell::hsa {
/// Has the copy engine do `work` once every dependency is 0, and then complete the signal, unless that is null.
void copyAfter(uint32_t dependencyCount, const hsa_signal_t* dependencies, hsa_signal_t completion,
               std::function<void()> work);
}  // namespace swell::hsa
