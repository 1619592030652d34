#include "sim/dispatch.h"

#include <algorithm>
#include <cstring>

#include "isa/buffer_descriptor.h"
#include "sim/address_map.h"
#include "sim/mode.h"
#include "support/error.h"

namespace swell::sim {
namespace {
constexpr size_t kMaxUserSgprs = 32;

/// HSA's kernel dispatch packet.
struct DispatchPacket {
  uint16_t header = 2, dimensions = 0, block[3] = {}, reserved0 = 0;
  uint32_t workItems[3] = {}, scratchBytes = 0, ldsBytes = 0;
  uint64_t descriptor = 0, kernarg = 0, reserved1 = 0, completionSignal = 0;
};
static_assert(sizeof(DispatchPacket) == 64);

void checkShape(const Packet& packet, const LoadedKernel& kernel) {
  if (packet.workgroupSize() > kernel.maxWorkgroupSize)
    fail("the launch has {} work-items in a workgroup, but the kernel is compiled for at most {}",
         packet.workgroupSize(), kernel.maxWorkgroupSize);
  const uint32_t* const required = kernel.requiredWorkgroupSize;
  if (required[0] && !std::ranges::equal(packet.block, kernel.requiredWorkgroupSize))
    fail("the launch has workgroups of {} x {} x {}, but the kernel requires {} x {} x {}", packet.block[0],
         packet.block[1], packet.block[2], required[0], required[1], required[2]);
}

void takeResources(Dispatch& dispatch) {
  const KernelDescriptor& descriptor = dispatch.kernel->descriptor;
  const Target& target = dispatch.target;
  const unsigned allVgprs = descriptor.vgprs(target);
  dispatch.vgprs = std::min(target.hasUnifiedVgprs ? descriptor.accumulatorOffset() : allVgprs, allVgprs);
  dispatch.agprs = std::min(target.hasSeparateAgprs() ? allVgprs : allVgprs - dispatch.vgprs, 256U);
  dispatch.sgprs = descriptor.sgprs(target);
  const unsigned wavesOnOneSimd =
      static_cast<unsigned>(dispatch.packet.workgroupSize() - 1) / target.waveSize / target.simdsPerCu + 1;
  if (wavesOnOneSimd * allVgprs > target.vgprsPerSimd)
    fail("a workgroup of {} work-items with {} vector registers each does not fit on a compute unit of {}",
         dispatch.packet.workgroupSize(), allVgprs, target.name);

  const uint64_t scratchBytes =
      uint64_t{descriptor.scratchBytes} + (descriptor.dynamicStack ? dispatch.packet.stackBytes : 0);
  if (scratchBytes > kMaxScratchBytes)
    fail("needs {} bytes of scratch for each lane, but the limit is {}", scratchBytes, kMaxScratchBytes);
  dispatch.scratchBytes = descriptor.enablesScratch ? static_cast<uint32_t>(scratchBytes + 3) / 4 * 4 : 0;

  const uint64_t dynamicLdsBytes = dispatch.packet.dynamicLdsBytes, ldsBytes = descriptor.ldsBytes + dynamicLdsBytes;
  if (std::max(ldsBytes, dynamicLdsBytes) > target.maxLdsBytes)
    fail("needs {} bytes of LDS, {} of them from the launch, but {} has {}", ldsBytes, dynamicLdsBytes, target.name,
         target.maxLdsBytes);
  dispatch.ldsBytes = static_cast<uint32_t>(ldsBytes);

  dispatch.mode = descriptor.roundMode32 | descriptor.roundMode16And64 << 2 | descriptor.denormalMode32 << 4 |
                  descriptor.denormalMode16And64 << 6;
  if (target.hasIeeeModeBit && descriptor.dx10Clamp) dispatch.mode |= Mode::kDx10Clamp;
  if (target.hasIeeeModeBit && descriptor.ieeeMode) dispatch.mode |= Mode::kIeee;
  if (descriptor.f16Overflow) dispatch.mode |= Mode::kSaturatesF16;
}

uint64_t writePacket(Dispatch& dispatch, uint64_t kernargAddress) {
  const Packet& packet = dispatch.packet;
  DispatchPacket fields{.dimensions = packet.dimensions,
                        .scratchBytes = dispatch.scratchBytes,
                        .ldsBytes = dispatch.ldsBytes,
                        .descriptor = dispatch.module.base() + dispatch.kernel->descriptorAddress,
                        .kernarg = kernargAddress};
  for (unsigned axis = 0; axis < 3; ++axis) {
    fields.block[axis] = static_cast<uint16_t>(packet.block[axis]);
    fields.workItems[axis] = static_cast<uint32_t>(packet.workItems(axis));
  }
  const Record& record = dispatch.packetRecord.emplace(dispatch.device.memory(), sizeof fields,
                                                       Record::Access::ReadOnly, "the dispatch packet");
  std::memcpy(record.bytes().data(), &fields, sizeof fields);
  return record.address();
}

void preloadArguments(Dispatch& dispatch, uint64_t kernargAddress) {
  const KernelDescriptor& descriptor = dispatch.kernel->descriptor;
  const size_t bytes = 4 * size_t{descriptor.preloadedDwords}, first = dispatch.userSgprs.size();
  MemoryView memory(dispatch.device.memory());
  const uint8_t* const preloaded = memory.translate(kernargAddress + 4 * descriptor.preloadOffsetDwords, bytes, false);
  if (!preloaded) fail("the descriptor preloads bytes beyond the kernel's arguments");
  dispatch.userSgprs.resize(first + descriptor.preloadedDwords);
  std::memcpy(&dispatch.userSgprs[first], preloaded, bytes);
}

void fillUserSgprs(Dispatch& dispatch, uint64_t kernargAddress) {
  const KernelDescriptor& descriptor = dispatch.kernel->descriptor;
  const RuntimeRecords& records = dispatch.packet.records;
  std::vector<uint32_t>& sgprs = dispatch.userSgprs;
  const auto addPair = [&](uint64_t value) { sgprs.insert(sgprs.end(), {uint32_t(value), uint32_t(value >> 32)}); };
  if (descriptor.privateSegmentBuffer) {
    addPair(kScratchBacking | uint64_t{1} << 63);  // swizzled
    addPair(uint64_t{scratchBufferFlags(dispatch.target)} << 32 | UINT32_MAX);
  }
  if (descriptor.dispatchPointer) addPair(records.packet ? records.packet : writePacket(dispatch, kernargAddress));
  if (descriptor.queuePointer) addPair(dispatch.queueAddress);
  if (descriptor.kernargPointer) addPair(kernargAddress);
  if (descriptor.dispatchId) addPair(records.dispatchId);
  const bool givesSize = dispatch.target.flatScratchSetUp == FlatScratchSetUp::SizeAndOffset;
  if (descriptor.flatScratchInit)
    addPair(givesSize ? uint64_t{dispatch.scratchBytes} << 32 | kFlatScratchOffset : kScratchBacking);
  if (descriptor.privateSegmentSize) sgprs.push_back(dispatch.scratchBytes);
  if (descriptor.preloadedDwords) preloadArguments(dispatch, kernargAddress);
  if (sgprs.size() > std::min<size_t>(descriptor.userSgprs, kMaxUserSgprs))
    fail("the descriptor enables {} user SGPRs, but counts {}", sgprs.size(), unsigned{descriptor.userSgprs});
}

void prepareKernel(Dispatch& dispatch) {
  dispatch.kernel = &dispatch.module.kernelNamed(dispatch.packet.kernel);
  const LoadedKernel& kernel = *dispatch.kernel;
  dispatch.target = dispatch.object.targetOf(kernel);
  if (dispatch.target.hasWave32) dispatch.target = withWaveSize(dispatch.target, kernel.descriptor.wave32 ? 32 : 64);
  if (kernel.waveSize != dispatch.target.waveSize)
    fail("the metadata gives waves of {} lanes, but the descriptor {}", kernel.waveSize, dispatch.target.waveSize);
  if (kernel.descriptor.preloadedDwords && !dispatch.target.hasKernargPreload)
    fail("the descriptor preloads arguments, which {} cannot do", dispatch.target.name);
  // Hardware does not read the metadata, and AMD's runtime goes beyond it for kernels of its own.
  if (!dispatch.packet.records.kernarg) checkShape(dispatch.packet, kernel);
  takeResources(dispatch);
  dispatch.entryAddress =
      static_cast<uint32_t>(kernel.entryAddress + (kernel.descriptor.preloadedDwords ? kPreloadPrologueBytes : 0));
  dispatch.wavesPerWorkgroup =
      static_cast<uint32_t>(dispatch.packet.workgroupSize() - 1) / dispatch.target.waveSize + 1;
  const RuntimeRecords& records = dispatch.packet.records;
  dispatch.queueAddress = records.queue ? records.queue : dispatch.device.queueAddress();
  if (!records.kernarg) writeKernargSegment(dispatch);
  fillUserSgprs(dispatch, records.kernarg ? records.kernarg : dispatch.kernargRecord->address());
}
}  // namespace

Dispatch::Dispatch(Module& module, const Packet& packet)
    : module(module),
      device(module.device()),
      object(module.object()),
      packet(packet),
      startTime(device.now()),
      hostcall(device) {
  if (packet.isShader) {
    prepareShader(*this);
  } else {
    prepareKernel(*this);
  }
}
}  // namespace swell::sim
