#pragma once

#include <cstdint>

namespace swell::hsa {
/// What is left of the GPU's pools.
uint64_t availableDeviceBytes();
}  // namespace swell::hsa
