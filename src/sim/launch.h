#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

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

/// Where a shader's exports to one target go: four dwords for each work-item.
struct ExportBuffer {
  uint8_t target = 0;  ///< as the hardware numbers it
  std::span<uint8_t> bytes;
};

/// What a kernel's descriptor would say, for a shader, which has none. Work-items count through the whole launch.
struct ShaderSetup {
  bool isPixelShader = false;  ///< it owes a final export where the hardware demands one
  uint8_t waveSize = 0;        ///< 0 for the chip's default
  uint64_t exec = ~uint64_t{0};
  uint32_t dynamicVgprBlock = 0;          ///< VGPRs in a block of s_alloc_vgpr; 0 if they are not dynamic
  std::vector<std::span<uint8_t>> vgprs;  ///< from v0: a dword for each work-item, or one for all
  std::vector<ExportBuffer> exports;
  std::span<uint8_t> survivors;   ///< a byte for each work-item: 1 if its exec bit is set at the final export
  std::span<uint8_t> finalSgprs;  ///< receives s0 and up as the last wave leaves them
  std::span<uint8_t> finalVgprs;  ///< receives v0 and up: for each register, a dword for each work-item
};

/// Failures that the hardware may report at any time, so that the code's recovery paths run.
struct InjectedFaults {
  uint32_t gwsViolations = 0;      ///< the first N GWS operations raise a memory violation
  uint32_t allocVgprFailures = 0;  ///< the first N s_alloc_vgpr fail
};

struct Launch {
  std::string kernel;
  uint8_t dimensions = 1;
  std::array<uint32_t, 3> grid = {1, 1, 1};   ///< workgroups
  std::array<uint32_t, 3> block = {1, 1, 1};  ///< work-items in a workgroup
  std::array<uint64_t, 3> offset = {};
  uint32_t dynamicLdsBytes = 0;
  uint32_t stackBytes = 16384;      ///< of each lane, beyond the fixed size, where the stack's size is not known
  std::vector<Argument> arguments;  ///< a shader's fill the SGPRs from s0
  /// Memory that the device sees at its host address, so that buffers can hold pointers to it.
  std::vector<std::span<uint8_t>> hostMemory;
  bool isShader = false;
  ShaderSetup shader;
  InjectedFaults faults;

  uint64_t workgroupCount() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
  uint64_t workgroupSize() const { return uint64_t{block[0]} * block[1] * block[2]; }
};
}  // namespace swell::sim
