#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "object/code_object.h"
#include "sim/hostcall.h"
#include "sim/launch.h"
#include "sim/memory.h"

namespace swell::sim {
/// A launch fitted to its kernel: what the runtime and the command processor set up before any wave starts.
struct Dispatch {
  /// Throws an Error if the launch does not fit.
  Dispatch(const CodeObject& object, const Launch& launch);
  Dispatch(const Dispatch&) = delete;

  const CodeObject& object;
  const Launch& launch;
  const LoadedKernel* kernel = nullptr;  ///< null for a shader
  Target target;

  Memory memory{48};
  std::string image;
  uint64_t imageBase = 0;
  uint32_t entryAddress = 0;
  uint32_t shaderEndAddress = 0;  ///< where a shader runs into its epilog; 0 for a kernel

  uint32_t wavesPerWorkgroup = 1;
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;  ///< of each lane
  uint32_t sgprs = 0;         ///< VCC and its kin included
  uint32_t vgprs = 0, agprs = 0;
  uint32_t mode = 0;
  std::vector<uint32_t> userSgprs;

  std::vector<uint8_t> kernarg, packet, queue;
  uint64_t queueAddress = 0;
  Hostcall hostcall;

  uint64_t waveCount() const { return launch.workgroupCount() * wavesPerWorkgroup; }
  /// From kScratchBacking. No wave's is 0, so that code which forgets to add it faults.
  uint32_t scratchOffsetOf(unsigned waveInWorkgroup) const {
    return (waveInWorkgroup + 1) * ((scratchBytes + 15) / 16 * 1024);
  }
  /// The loaded address of a function, for an argument that names one.
  uint64_t addressOf(const std::string& symbol) const;
};

/// Lays out the explicit and hidden arguments in `dispatch.kernarg`, maps the buffers, and adds the LDS of `local`
/// ones.
void writeKernelArguments(Dispatch& dispatch);
/// Fits the launch of a shader, which has no descriptor.
void prepareShader(Dispatch& dispatch);
/// "; did you mean...?", or the names that there are.
std::string suggestEntryPoint(const CodeObject& object, const Launch& launch);
}  // namespace swell::sim
