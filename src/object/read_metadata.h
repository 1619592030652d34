#pragma once

#include "object/code_object.h"

namespace swell {
/// Fills in the kernels, the shaders and the wave size from the object's metadata, symbols and image.
void readMetadata(CodeObject& object, bool isForHsa);

/// Registers that amdpal metadata lists, by their numbers, and where they say that a stage runs in wave32.
struct PalRegister {
  enum : uint32_t {
    PixelResources1 = 0x2c0a,
    DispatchInitiator = 0x2e00,
    ComputeResources1 = 0x2e12,
    PixelInputControl = 0xa1b6,
    Wave32Bit = 0x8000,
  };
};
}  // namespace swell
