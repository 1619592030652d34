#include "isa/buffer_descriptor.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_access.h"
#include "sim/semantics/texels.h"

namespace swell::sim {
namespace {
constexpr unsigned kVectorAddress = 0, kDescriptor = 1, kScalarOffset = 2, kData = 3;

/// The index and the offset of each lane, read before a load can overwrite them.
class BufferLanes {
 public:
  SWELL_INLINE BufferLanes(const Wave& wave, const Step& step)
      : descriptor(descriptorIn(wave, step.inst.sources[kDescriptor].reg)),
        exec_(wave.exec()),
        laneCount_(wave.laneCount),
        scalarOffset_(static_cast<uint32_t>(wave.scalarValue(step.inst.sources[kScalarOffset]))),
        isIndexed_(step.inst.mods.idxen) {
    const Reg address = step.inst.sources[kVectorAddress].reg;
    indices_ = isIndexed_ ? wave.row(address) : Row{};
    offsets_ = step.inst.mods.offen ? wave.row(address + isIndexed_) : Row{};
    for (uint32_t& offset : offsets_.lanes) offset += static_cast<uint32_t>(step.inst.mods.offset);
    for (unsigned lane = 0; descriptor.addsLane && lane < kMaxLanes; ++lane) indices_[lane] += lane;
  }

  /// Of the active lanes, those whose access the range check lets through.
  SWELL_INLINE uint64_t lanesInRange(unsigned skipped, unsigned bytes) const {
    const auto isInRange = [&](uint32_t index, uint32_t offset) {
      return descriptor.isInRange(index, offset, scalarOffset_, bytes, isIndexed_);
    };
    // What passes with the highest index and offset passes with any lower.
    uint32_t highestIndex = 0, highestOffset = 0;
    for (unsigned lane = 0; lane < laneCount_; ++lane) {
      highestIndex = std::max(highestIndex, indices_[lane]);
      highestOffset = std::max(highestOffset, offsets_[lane] + skipped);
    }
    if (isInRange(highestIndex, highestOffset)) return exec_;
    uint64_t lanes = 0;
    for (const unsigned lane : LanesOf(exec_))
      lanes |= uint64_t{isInRange(indices_[lane], offsets_[lane] + skipped)} << lane;
    return lanes;
  }

  /// Whether each lane's dwords are next to each other, and all in range or all out of it.
  SWELL_INLINE bool isWhole(unsigned bytes) const {
    return !descriptor.swizzledBytes && lanesInRange(0, 4) == lanesInRange(bytes - 4, 4);
  }

  SWELL_INLINE void place(LaneAccess& access, unsigned skipped, unsigned bytes) const {
    const uint64_t inRange = lanesInRange(skipped, bytes);
    uint64_t addresses[kMaxLanes];
    if (descriptor.swizzledBytes) {
      for (unsigned lane = 0; lane < laneCount_; ++lane)
        addresses[lane] = descriptor.addressOf(indices_[lane], offsets_[lane] + skipped, scalarOffset_);
    } else {
      const uint64_t first = descriptor.addressOf(0, 0, scalarOffset_), stride = descriptor.stride;
      for (unsigned lane = 0; lane < laneCount_; ++lane)
        addresses[lane] = first + indices_[lane] * stride + (offsets_[lane] + skipped);
    }
    if (access.tryPlacingInOneBuffer(inRange, addresses)) return;
    for (const unsigned lane : LanesOf(inRange)) access.placeByDescriptor(lane, addresses[lane]);
  }

  const BufferDescriptor descriptor;

 private:
  uint64_t exec_;
  unsigned laneCount_;
  uint32_t scalarOffset_;
  bool isIndexed_;
  Row indices_, offsets_;
};

/// With tfe, a last dword tells whether the page was absent. Every mapped page is present here.
void finish(Wave& wave, const Step& step) {
  const MachineOperand& result = step.inst.results[0];
  if (step.inst.mods.tfe)
    for (const unsigned lane : LanesOf(wave.exec())) wave.row(result.reg + (result.dwords - 1U))[lane] = 0;
  issueVectorMemory(wave, step);
}

void runAccess(Wave& wave, const Step& step) {
  const BufferLanes lanes(wave, step);
  const unsigned bytes = step.info->memoryBytes;
  const unsigned pieceBytes = bytes <= 4 || step.info->has(Trait::Atomic) || lanes.isWhole(bytes) ? bytes : 4;
  for (unsigned skipped = 0; skipped < bytes; skipped += pieceBytes) {
    LaneAccess access(wave, step, pieceBytes);
    lanes.place(access, skipped, pieceBytes);
    if (step.inst.mods.lds) {
      access.loadIntoLds(skipped);
    } else {
      access.transfer(kData, skipped / 4);
    }
  }
  finish(wave, step);
}

ComponentRegisters::Width widthOf(const OpInfo& row) {
  using enum ComponentRegisters::Width;
  if (row.has(Trait::D16High)) return HighHalf;
  return row.has(Trait::D16) ? Half : Whole;
}

void runFormattedAccess(Wave& wave, const Step& step) {
  const BufferLanes lanes(wave, step);
  const bool isTyped = step.info->format == Format::TypedBuffer, isStore = step.info->has(Trait::Stores);
  const BufferFormat format(isTyped ? step.inst.mods.format : lanes.descriptor.formatCode(), wave.target);
  if (lanes.descriptor.swizzledBytes && format.bytes() > lanes.descriptor.swizzledBytes)
    fault("has a format larger than an element of its swizzled buffer");
  LaneAccess access(wave, step, format.bytes());
  lanes.place(access, 0, format.bytes());
  access.announceConverted();

  const unsigned count = (isStore ? step.info->sources[kData] : step.info->results[0]).dwords;
  const ComponentRegisters registers(wave, (isStore ? step.inst.sources[kData] : step.inst.results[0]).reg,
                                     widthOf(*step.info), format);
  const unsigned selectors = isTyped ? kSelectorsInOrder : lanes.descriptor.flags;
  for (const unsigned lane : LanesOf(wave.exec())) {
    uint8_t* const element = access.place(lane);
    if (!isStore) {
      const Texel texel = readTexel(format, element, selectors);
      for (unsigned component = 0; component < count; ++component) registers.set(component, lane, texel[component]);
    } else if (element) {
      Texel texel{};
      for (unsigned component = 0; component < count; ++component) texel[component] = registers.get(component, lane);
      writeTexel(format, element, selectors, texel, (1U << count) - 1, wave.target);
    }
  }
  finish(wave, step);
}
}  // namespace

Handler prepareBuffer(Step& step, const Target& target) {
  if (step.info->has(Trait::CacheControl)) return issueVectorMemory;
  if (step.inst.mods.tfe && (!step.inst.resultCount || step.info->has(Trait::Atomic))) return nullptr;
  if (step.info->has(Trait::Formatted)) return step.inst.mods.lds ? nullptr : runFormattedAccess;
  const unsigned bytes = step.info->memoryBytes;
  if (step.inst.mods.lds && (bytes > target.maxLoadToLdsBytes || bytes == 8)) return nullptr;
  return hostHasWideVectors() ? runWidely<runAccess> : runAccess;
}
}  // namespace swell::sim
