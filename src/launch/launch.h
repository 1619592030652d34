#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/packet.h"

namespace swell::sim {
/// One explicit argument. The caller owns `bytes`, and a buffer's change in place.
struct Argument {
  enum class Kind : uint8_t {
    Null,
    Value,
    Buffer,
    Local,             ///< an OpenCL `local` pointer
    BufferDescriptor,  ///< for a shader: a raw buffer descriptor of `bytes`
    Function,          ///< the address of `symbol`
  };
  Kind kind = Kind::Null;
  std::span<uint8_t> bytes;
  uint32_t elementBytes = 1;  ///< of a value, for code that has no metadata to lay its arguments out
  uint32_t localBytes = 0;
  std::string symbol;
  uint64_t offsetBytes = 0;  ///< of a kernel's pointer into its buffer; arguments with the same `bytes` share one
};

/// A dispatch that starts from fresh memory, as a launch file describes one.
struct Launch {
  Packet packet;                    ///< without the arguments
  std::vector<Argument> arguments;  ///< a shader's fill the SGPRs from s0
  /// Memory that the device sees at its host address, so that buffers can hold pointers to it.
  std::vector<std::span<uint8_t>> hostMemory;
};
}  // namespace swell::sim
