#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace swell::sim {
constexpr uint32_t kMaxWorkgroupSize = 1024;
constexpr uint32_t kMaxScratchBytes = 256 * 1024;  ///< of each lane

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

/// What a runtime has put in device memory itself. Where an address is 0, the device makes the record.
struct RuntimeRecords {
  uint64_t kernarg = 0;  ///< with the hidden arguments; `Packet::arguments` then counts for nothing
  uint64_t packet = 0;
  uint64_t queue = 0;
  uint64_t dispatchId = 0;
};

/// One request to run a kernel or a shader.
struct Packet {
  std::string kernel;
  uint8_t dimensions = 1;
  std::array<uint32_t, 3> grid = {1, 1, 1};   ///< workgroups
  std::array<uint32_t, 3> block = {1, 1, 1};  ///< work-items in a workgroup
  std::array<uint32_t, 3> remainder = {};     ///< work-items in the last workgroup of a dimension; 0 if it is full
  std::array<uint64_t, 3> offset = {};
  uint64_t dynamicLdsBytes = 0;
  uint32_t stackBytes = 16384;  ///< of each lane, beyond the fixed size, where the stack's size is not known
  /// How many waves run at once where workgroups wait for each other: about what the largest of the chips holds.
  uint32_t maxResidentWaves = 8192;
  /// A kernel's explicit arguments, each at its offset; the device adds the hidden ones. A shader's SGPRs from s0.
  std::vector<uint8_t> arguments;
  RuntimeRecords records;
  bool isShader = false;
  ShaderSetup shader;
  InjectedFaults faults;

  uint64_t workgroupCount() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
  uint64_t workgroupSize() const { return uint64_t{block[0]} * block[1] * block[2]; }
  uint32_t fullWorkgroups(unsigned axis) const { return grid[axis] - (remainder[axis] ? 1 : 0); }
  uint64_t workItems(unsigned axis) const { return uint64_t{fullWorkgroups(axis)} * block[axis] + remainder[axis]; }
  /// "kernel 'blur'".
  std::string describeEntry() const { return (isShader ? "shader '" : "kernel '") + kernel + "'"; }
};
}  // namespace swell::sim
