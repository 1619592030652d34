#include "sim/dispatch.h"

#include <algorithm>
#include <cstring>

#include "sim/address_map.h"
#include "sim/mode.h"
#include "support/error.h"
#include "support/suggest.h"

namespace swell::sim {
namespace {
constexpr uint32_t kMaxScratchBytes = 256 * 1024;
constexpr size_t kMaxUserSgprs = 32;

/// HSA's kernel dispatch packet.
struct DispatchPacket {
  uint16_t header = 2, dimensions = 0, block[3] = {}, reserved0 = 0;
  uint32_t workItems[3] = {}, scratchBytes = 0, ldsBytes = 0;
  uint64_t descriptor = 0, kernarg = 0, reserved1 = 0, completionSignal = 0;
};
static_assert(sizeof(DispatchPacket) == 64);

/// The start of AMD's queue object, where gfx803 finds the apertures.
struct QueueHeader {
  uint32_t unused[16] = {};
  uint32_t ldsApertureHigh = kLdsAperture >> 32, scratchApertureHigh = kScratchAperture >> 32;
  uint32_t rest[46] = {};
};

template <class Record>
uint64_t mapRecord(Memory& memory, std::vector<uint8_t>& storage, const Record& record, std::string name) {
  storage.resize(sizeof record);
  std::memcpy(storage.data(), &record, sizeof record);
  const uint64_t address = memory.reserve(sizeof record);
  memory.mapAt(address, storage, false, std::move(name));
  return address;
}

void loadImage(Dispatch& dispatch) {
  const CodeObject& object = dispatch.object;
  if (object.image.size() >> 30) fail("the code object is larger than 1 GiB");
  dispatch.imageBase = dispatch.memory.reserve(object.image.size());
  dispatch.image = object.relocatedImage(dispatch.imageBase);
  for (const LoadedSegment& segment : object.segments) {
    SWELL_CHECK(segment.address + segment.sizeBytes <= dispatch.image.size());
    const std::span bytes(reinterpret_cast<uint8_t*>(dispatch.image.data()) + segment.address, segment.sizeBytes);
    const char* const name = segment.isExecutable ? "the code"
                             : segment.isWritable ? "the global variables"
                                                  : "the constants";
    dispatch.memory.mapAt(dispatch.imageBase + segment.address, bytes, segment.isWritable, name);
  }
}

void checkShape(const Launch& launch, const LoadedKernel& kernel) {
  if (launch.workgroupSize() > kernel.maxWorkgroupSize)
    fail("the launch has {} work-items in a workgroup, but the kernel is compiled for at most {}",
         launch.workgroupSize(), kernel.maxWorkgroupSize);
  const uint32_t* const required = kernel.requiredWorkgroupSize;
  if (required[0] && !std::ranges::equal(launch.block, kernel.requiredWorkgroupSize))
    fail("the launch has workgroups of {} x {} x {}, but the kernel requires {} x {} x {}", launch.block[0],
         launch.block[1], launch.block[2], required[0], required[1], required[2]);
}

void takeResources(Dispatch& dispatch) {
  const KernelDescriptor& descriptor = dispatch.kernel->descriptor;
  const Target& target = dispatch.target;
  const unsigned allVgprs = descriptor.vgprs(target);
  dispatch.vgprs = std::min(target.hasAgprs ? descriptor.accumulatorOffset() : allVgprs, allVgprs);
  dispatch.agprs = std::min(allVgprs - dispatch.vgprs, 256U);
  dispatch.sgprs = descriptor.sgprs(target);
  const unsigned wavesOnOneSimd = static_cast<unsigned>(dispatch.launch.workgroupSize() - 1) / target.waveSize / 4 + 1;
  if (wavesOnOneSimd * allVgprs > target.vgprsPerSimd)
    fail("a workgroup of {} work-items with {} vector registers each does not fit on a compute unit of {}",
         dispatch.launch.workgroupSize(), allVgprs, target.name);

  const uint64_t scratchBytes =
      uint64_t{descriptor.scratchBytes} + (descriptor.dynamicStack ? dispatch.launch.stackBytes : 0);
  if (scratchBytes > kMaxScratchBytes)
    fail("needs {} bytes of scratch for each lane, but the limit is {}", scratchBytes, kMaxScratchBytes);
  dispatch.scratchBytes = descriptor.enablesScratch ? static_cast<uint32_t>(scratchBytes + 3) / 4 * 4 : 0;

  dispatch.mode = descriptor.roundMode32 | descriptor.roundMode16And64 << 2 | descriptor.denormalMode32 << 4 |
                  descriptor.denormalMode16And64 << 6;
  if (target.hasIeeeModeBit && descriptor.dx10Clamp) dispatch.mode |= Mode::kDx10Clamp;
  if (target.hasIeeeModeBit && descriptor.ieeeMode) dispatch.mode |= Mode::kIeee;
  if (descriptor.f16Overflow) dispatch.mode |= Mode::kSaturatesF16;
}

DispatchPacket makePacket(const Dispatch& dispatch, uint64_t kernargAddress) {
  const Launch& launch = dispatch.launch;
  DispatchPacket packet{.dimensions = launch.dimensions,
                        .scratchBytes = dispatch.scratchBytes,
                        .ldsBytes = dispatch.ldsBytes,
                        .descriptor = dispatch.imageBase + dispatch.kernel->descriptorAddress,
                        .kernarg = kernargAddress};
  for (unsigned axis = 0; axis < 3; ++axis) {
    packet.block[axis] = static_cast<uint16_t>(launch.block[axis]);
    packet.workItems[axis] = launch.grid[axis] * launch.block[axis];
  }
  return packet;
}

void fillUserSgprs(Dispatch& dispatch) {
  const KernelDescriptor& descriptor = dispatch.kernel->descriptor;
  const uint64_t kernargAddress = dispatch.memory.reserve(dispatch.kernarg.size());
  dispatch.memory.mapAt(kernargAddress, dispatch.kernarg, false, "the kernel's arguments");
  const uint64_t packetAddress =
      mapRecord(dispatch.memory, dispatch.packet, makePacket(dispatch, kernargAddress), "the dispatch packet");

  std::vector<uint32_t>& sgprs = dispatch.userSgprs;
  const auto addPair = [&](uint64_t value) { sgprs.insert(sgprs.end(), {uint32_t(value), uint32_t(value >> 32)}); };
  if (descriptor.privateSegmentBuffer) {
    addPair(kScratchBacking | uint64_t{1} << 63);      // swizzled
    addPair(uint64_t{0x00e80fac} << 32 | UINT32_MAX);  // elements of a dword, 64 lanes, the lane added to the index
  }
  if (descriptor.dispatchPointer) addPair(packetAddress);
  if (descriptor.queuePointer) addPair(dispatch.queueAddress);
  if (descriptor.kernargPointer) addPair(kernargAddress);
  if (descriptor.dispatchId) addPair(0);
  if (descriptor.flatScratchInit) addPair(uint64_t{dispatch.scratchBytes} << 32 | kFlatScratchOffset);
  if (descriptor.privateSegmentSize) sgprs.push_back(dispatch.scratchBytes);
  for (size_t dword = 0; dword < descriptor.preloadedDwords; ++dword) {
    const size_t offset = 4 * (descriptor.preloadOffsetDwords + dword);
    if (offset + 4 > dispatch.kernarg.size()) fail("the descriptor preloads bytes beyond the kernel's arguments");
    std::memcpy(&sgprs.emplace_back(), &dispatch.kernarg[offset], 4);
  }
  if (sgprs.size() > std::min<size_t>(descriptor.userSgprs, kMaxUserSgprs))
    fail("the descriptor enables {} user SGPRs, but counts {}", sgprs.size(), unsigned{descriptor.userSgprs});
}

void prepareKernel(Dispatch& dispatch) {
  dispatch.kernel = dispatch.object.findKernel(dispatch.launch.kernel);
  if (!dispatch.kernel)
    fail("the code object has no such kernel{}", suggestEntryPoint(dispatch.object, dispatch.launch));
  const LoadedKernel& kernel = *dispatch.kernel;
  dispatch.target = dispatch.object.targetOf(kernel);
  if (dispatch.target.hasWave32) dispatch.target = withWaveSize(dispatch.target, kernel.descriptor.wave32 ? 32 : 64);
  if (kernel.waveSize != dispatch.target.waveSize)
    fail("the metadata gives waves of {} lanes, but the descriptor {}", kernel.waveSize, dispatch.target.waveSize);
  if (kernel.descriptor.preloadedDwords && !dispatch.target.hasKernargPreload)
    fail("the descriptor preloads arguments, which {} cannot do", dispatch.target.name);
  checkShape(dispatch.launch, kernel);
  takeResources(dispatch);
  dispatch.entryAddress =
      static_cast<uint32_t>(kernel.entryAddress + (kernel.descriptor.preloadedDwords ? kPreloadPrologueBytes : 0));
  dispatch.wavesPerWorkgroup =
      static_cast<uint32_t>(dispatch.launch.workgroupSize() - 1) / dispatch.target.waveSize + 1;
  dispatch.queueAddress = mapRecord(dispatch.memory, dispatch.queue, QueueHeader{}, "the queue");
  writeKernelArguments(dispatch);
  fillUserSgprs(dispatch);
}

void mapHostMemory(Memory& memory, std::span<uint8_t> bytes) {
  if (bytes.empty()) return;
  const auto address = reinterpret_cast<uintptr_t>(bytes.data());
  for (const Region& region : memory.regions())
    if (region.address < address + bytes.size() && address < region.address + region.size)
      fail("the host memory at 0x{:x} overlaps {}", address, region.name);
  memory.mapAt(address, bytes, true, format("the host memory at 0x{:x}", address));
}
}  // namespace

Dispatch::Dispatch(const CodeObject& object, const Launch& launch) : object(object), launch(launch) {
  loadImage(*this);
  if (launch.isShader) {
    prepareShader(*this);
  } else {
    prepareKernel(*this);
  }
  for (const std::span<uint8_t> bytes : launch.hostMemory) mapHostMemory(memory, bytes);
}

uint64_t Dispatch::addressOf(const std::string& symbol) const {
  const ObjectSymbol* const found = object.findSymbol(symbol);
  if (!found || !found->isDefined) fail("the code object does not define '{}'", symbol);
  return imageBase + found->address;
}

std::string suggestEntryPoint(const CodeObject& object, const Launch& launch) {
  constexpr size_t kMostListed = 8;
  if (!launch.isShader && object.findShader(launch.kernel)) return "; it is a shader, so name it with the key 'shader'";
  std::vector<std::string_view> names;
  for (const LoadedKernel& kernel : object.kernels) names.push_back(kernel.name);
  for (const LoadedShader& shader : object.shaders) names.push_back(shader.name);
  std::string text = suggestionFor(launch.kernel, names);
  if (!text.empty()) return text;
  for (size_t index = 0; index < std::min(names.size(), kMostListed); ++index)
    append(text, "{} '{}'", index ? "," : "; it has", names[index]);
  if (names.size() > kMostListed) append(text, " and {} more", names.size() - kMostListed);
  return text;
}
}  // namespace swell::sim
