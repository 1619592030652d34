#include "isa/buffer_descriptor.h"
#include "sim/semantics/buffer_formats.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_access.h"

namespace swell::sim {
namespace {
constexpr unsigned kVectorAddress = 0, kDescriptor = 1, kScalarOffset = 2, kData = 3;

/// The index and the offset of each lane, read before a load can overwrite them.
class BufferLanes {
 public:
  BufferLanes(const Wave& wave, const Step& step)
      : descriptor(descriptorIn(wave, step.inst.sources[kDescriptor].reg)),
        exec_(wave.exec()),
        scalarOffset_(static_cast<uint32_t>(wave.scalarValue(step.inst.sources[kScalarOffset]))),
        isIndexed_(step.inst.mods.idxen) {
    const Reg address = step.inst.sources[kVectorAddress].reg;
    for (const unsigned lane : LanesOf(exec_)) {
      indices_[lane] = (isIndexed_ ? wave.row(address)[lane] : 0) + (descriptor.addsLane ? lane : 0);
      offsets_[lane] = (step.inst.mods.offen ? wave.row(address + isIndexed_)[lane] : 0) +
                       static_cast<uint32_t>(step.inst.mods.offset);
    }
  }

  bool isInRange(unsigned lane, unsigned skipped, unsigned bytes) const {
    return descriptor.isInRange(indices_[lane], offsets_[lane] + skipped, scalarOffset_, bytes, isIndexed_);
  }

  /// Whether each lane's dwords are next to each other, and all in range or all out of it.
  bool isWhole(unsigned bytes) const {
    if (descriptor.swizzledBytes) return false;
    for (const unsigned lane : LanesOf(exec_))
      if (isInRange(lane, 0, 4) != isInRange(lane, bytes - 4, 4)) return false;
    return true;
  }

  void place(LaneAccess& access, unsigned skipped, unsigned bytes) const {
    uint64_t inRange = 0, addresses[kMaxLanes];
    for (const unsigned lane : LanesOf(exec_)) {
      inRange |= uint64_t{isInRange(lane, skipped, bytes)} << lane;
      addresses[lane] = descriptor.addressOf(indices_[lane], offsets_[lane] + skipped, scalarOffset_);
    }
    if (access.tryPlacingInOneBuffer(inRange, addresses)) return;
    for (const unsigned lane : LanesOf(inRange)) access.placeByDescriptor(lane, addresses[lane]);
  }

  const BufferDescriptor descriptor;

 private:
  uint64_t exec_;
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

/// Where the components of a formatted access lie in the registers.
class Components {
 public:
  Components(Wave& wave, const Step& step, Reg first, bool isInteger)
      : wave_(wave),
        first_(first),
        isNarrow_(step.info->has(Trait::D16)),
        isPacked_(isNarrow_ && wave.target.packsD16),
        isInteger_(isInteger),
        skipped_(step.info->has(Trait::D16High)) {}

  uint32_t get(unsigned component, unsigned lane) const {
    const uint32_t bits = dword(component, lane) >> shift(component);
    if (!isNarrow_) return bits;
    return isInteger_ ? bits & 0xffff : std::bit_cast<uint32_t>(halfToFloat(static_cast<uint16_t>(bits)));
  }

  void set(unsigned component, unsigned lane, uint32_t value) const {
    if (isNarrow_) value = isInteger_ ? value & 0xffff : toHalf(std::bit_cast<float>(value));
    const uint32_t kept = isPacked_ ? ~(0xffffU << shift(component)) : 0;
    dword(component, lane) = (dword(component, lane) & kept) | value << shift(component);
  }

 private:
  uint32_t& dword(unsigned component, unsigned lane) const {
    return wave_.row(first_ + (isPacked_ ? component / 2 : component))[lane];
  }
  unsigned shift(unsigned component) const { return isPacked_ ? 16 * ((component + skipped_) & 1) : 0; }

  Wave& wave_;
  Reg first_;
  bool isNarrow_, isPacked_, isInteger_, skipped_;
};

/// A selector is 0 or 1 for those constants, and from 4 for a component. A component that memory lacks is 0, but the
/// fourth is 1.
uint32_t loadComponent(const BufferFormat& format, const uint8_t* element, unsigned selector) {
  const uint32_t one = format.isInteger() ? 1 : std::bit_cast<uint32_t>(1.0F);
  if (selector < 4) return selector == 1 ? one : 0;
  if (selector - 4 >= format.components()) return selector == 7 ? one : 0;
  return element ? format.read(element, selector - 4) : 0;
}

void runFormattedAccess(Wave& wave, const Step& step) {
  constexpr uint32_t kInOrder = 07654;
  const BufferLanes lanes(wave, step);
  const uint32_t flags = lanes.descriptor.flags;
  const bool isTyped = step.info->format == Format::TypedBuffer, isStore = step.info->has(Trait::Stores);
  const BufferFormat format(isTyped ? step.inst.mods.format : lanes.descriptor.formatCode(), wave.target);
  if (lanes.descriptor.swizzledBytes && format.bytes() > lanes.descriptor.swizzledBytes)
    fault("has a format larger than an element of its swizzled buffer");
  LaneAccess access(wave, step, format.bytes());
  lanes.place(access, 0, format.bytes());

  const unsigned count = (isStore ? step.info->sources[kData] : step.info->results[0]).dwords;
  const Components registers(wave, step, (isStore ? step.inst.sources[kData] : step.inst.results[0]).reg,
                             format.isInteger());
  for (const unsigned lane : LanesOf(wave.exec())) {
    uint8_t* const element = access.place(lane);
    for (unsigned component = 0; component < count; ++component) {
      if (!isStore) {
        registers.set(component, lane,
                      loadComponent(format, element, (isTyped ? kInOrder : flags) >> 3 * component & 7));
      } else if (element && component < format.components()) {
        format.write(element, component, registers.get(component, lane));
      }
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
  return step.inst.mods.lds && (bytes > target.maxLoadToLdsBytes || bytes == 8) ? nullptr : runAccess;
}
}  // namespace swell::sim
