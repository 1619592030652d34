#pragma once

#include <elf.h>

#include <array>
#include <cstdint>

#include "object/r600/object_file.h"

/// The numbers that the reader, the writer and the listing of an R600 object file share.
namespace swell::r600::elf {
constexpr uint16_t kMachineAmdgpu = 224;
constexpr uint32_t kFlagsCypress = 0x09;
constexpr uint32_t kRelocationAbs32 = 6;
constexpr uint32_t kKernelAlignBytes = 256;

/// `.AMDGPU.config` holds pairs of a register's address and its value, three for each kernel.
constexpr uint32_t kProgramResources = 0x288d4, kShaderControl = 0x2880c, kLdsAllocation = 0x288e8;
using ConfigWords = std::array<uint32_t, 6>;

constexpr ConfigWords wordsOf(const KernelConfig& config) {
  return {kProgramResources, config.registers | config.stackEntries << 8, kShaderControl, 0, kLdsAllocation,
          config.ldsDwords};
}
constexpr KernelConfig configOf(const ConfigWords& words) { return {words[1] & 0xff, words[1] >> 8 & 0xff, words[5]}; }
}  // namespace swell::r600::elf
