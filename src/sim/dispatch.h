#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/hostcall.h"
#include "sim/module.h"
#include "sim/packet.h"

namespace swell::sim {
/// A packet fitted to its kernel: what the runtime and the command processor set up before any wave starts.
struct Dispatch {
  /// Throws an Error if the packet does not fit.
  Dispatch(Module& module, const Packet& packet);
  Dispatch(const Dispatch&) = delete;

  Module& module;
  Device& device;
  const CodeObject& object;
  const Packet& packet;
  const LoadedKernel* kernel = nullptr;  ///< null for a shader
  Target target;
  const uint64_t startTime;  ///< on the device's clock

  uint32_t entryAddress = 0;
  uint32_t shaderEndAddress = 0;  ///< where a shader runs into its epilog; 0 for a kernel

  uint32_t wavesPerWorkgroup = 1;  ///< of a full one
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;  ///< of each lane
  uint32_t sgprs = 0;         ///< VCC and its kin included
  uint32_t vgprs = 0, agprs = 0;
  uint32_t mode = 0;
  std::vector<uint32_t> userSgprs;

  std::optional<Record> kernargRecord, packetRecord;  ///< unless the runtime has its own
  uint64_t queueAddress = 0;
  Hostcall hostcall;

  /// As if every workgroup were full.
  uint64_t waveCount() const { return packet.workgroupCount() * wavesPerWorkgroup; }
  /// From kScratchBacking. No wave's is 0, so that code which forgets to add it faults.
  uint32_t scratchOffsetOf(unsigned waveInWorkgroup) const {
    return (waveInWorkgroup + 1) * ((scratchBytes + 15) / 16 * 1024);
  }
};

/// The size of a kernel's block of arguments, as a runtime allocates it. Throws an Error if that is absurd.
size_t kernargSegmentBytes(const LoadedKernel& kernel);
/// Makes `dispatch.kernargRecord` of the packet's arguments and the hidden ones.
void writeKernargSegment(Dispatch& dispatch);
/// Fits the packet of a shader, which has no descriptor.
void prepareShader(Dispatch& dispatch);
}  // namespace swell::sim
