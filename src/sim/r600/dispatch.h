#pragma once

#include <string>
#include <vector>

#include "isa/r600/decode.h"
#include "object/r600/object_file.h"
#include "sim/memory.h"
#include "sim/packet.h"

namespace swell::r600 {
/// A kernel of an object file, decoded and checked.
struct Kernel {
  /// Throws an Error for a name that the file lacks, or for illegal code.
  Kernel(const ObjectFile& object, const std::string& name);

  KernelConfig config;
  Program program;
  std::string text;  ///< Buffer::Code
  bool hasGlobalAtomic = false;
  bool bindsOldValues = false;  ///< only for a kernel that fetches from that buffer, as llc's never do
};

/// What every wave of a launch shares. The packet's arguments are the whole of Buffer::Arguments, which is also
/// constant buffer 0.
struct Dispatch {
  /// Throws an Error for a launch that the chip cannot hold.
  Dispatch(const Kernel& kernel, const sim::Memory& memory, const sim::Packet& packet);

  const Kernel& kernel;
  const sim::Packet& packet;
  mutable sim::MemoryView memory;
  uint64_t ldsBytes = 0;
};
}  // namespace swell::r600
