#pragma once

#include <string>
#include <vector>

#include "isa/r600/decode.h"
#include "object/r600/object_file.h"
#include "sim/launch.h"
#include "sim/memory.h"

namespace swell::r600 {
/// What the driver sets up for a launch, and every wave of it shares.
struct Dispatch {
  /// Decodes and checks the kernel, and binds the arguments. Throws an Error for illegal code or a launch that the
  /// chip cannot hold.
  Dispatch(const ObjectFile& object, const sim::Launch& launch);

  const sim::Launch& launch;
  KernelConfig config;
  Program program;
  std::string text;       ///< Buffer::Code
  std::string arguments;  ///< Buffer::Arguments, which is also constant buffer 0
  sim::Memory memory{32};
  uint64_t ldsBytes = 0;
  bool bindsOldValues = false;  ///< only for a kernel that fetches from that buffer, as llc's never do

 private:
  void bindArguments();
  uint32_t addressOf(const sim::Argument& argument, size_t position, bool startsPool);
  void appendArgument(std::span<const uint8_t> bytes, size_t alignBytes);
  void appendDword(uint32_t dword);
};
}  // namespace swell::r600
