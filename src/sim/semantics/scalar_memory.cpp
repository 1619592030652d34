#include <algorithm>
#include <cstring>

#include "isa/buffer_descriptor.h"
#include "sim/atomic_update.h"
#include "sim/engine.h"
#include "sim/footprint.h"
#include "sim/sanitize/sanitizer.h"
#include "sim/semantics/bits.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_access.h"

namespace swell::sim {
namespace {
constexpr unsigned kBase = 0, kOffset = 1, kData = 2, kMostDwords = 16;

struct Extent {
  uint64_t address;
  unsigned bytes;  ///< that the range check lets through
};

Extent extentOf(const Wave& wave, const Step& step) {
  const MachineOperand& base = step.inst.sources[kBase];
  const uint64_t offset =
      wave.scalarValue(step.inst.sources[kOffset]) + static_cast<uint64_t>(int64_t{step.inst.mods.offset});
  const unsigned bytes = step.info->memoryBytes, unit = std::min(bytes, 4U);
  if (base.dwords == 2) return {wave.scalarValue(base) + offset, bytes};
  const BufferDescriptor descriptor = descriptorIn(wave, base.reg);
  const uint64_t size = descriptor.scalarBytes();
  return {descriptor.base + offset,
          offset < size ? static_cast<unsigned>(std::min<uint64_t>(size - offset, bytes)) / unit * unit : 0};
}

/// Compilers widen a load to a naturally aligned size, which is safe because that cannot cross a page. This gives how
/// many of the bytes exist.
unsigned bytesBeforeEnd(MemoryView& memory, Extent extent) {
  const Region* const region = memory.find(extent.address);
  if (!region || extent.address % std::bit_ceil(extent.bytes)) return extent.bytes;
  return static_cast<unsigned>(std::min<uint64_t>(extent.bytes, region->address + region->size - extent.address));
}

uint8_t* locate(Wave& wave, uint64_t address, unsigned bytes, bool isWrite) {
  MemoryView& memory = wave.engine.memory;
  const Region* const region = memory.findAllowing(address, bytes, isWrite);
  if (!region) fault("{}", memory.refuse(address, bytes, isWrite));
  if (Footprint* const footprint = wave.engine.footprint)
    footprint->mark(*region, address - region->address, bytes, isWrite);
  if (wave.tape) wave.tape->push_back(TapeWord::line(address + memory.modelledShiftOf(*region)));
  return region->data + (address - region->address);
}

/// As `locate`, and tells the sanitizer.
uint8_t* reach(Wave& wave, const Step& step, uint64_t address, unsigned bytes) {
  const MachineInst& inst = step.inst;
  uint8_t* const place = locate(wave, address, bytes, step.info->has(Trait::Stores));
  Sanitizer* const sanitizer = wave.engine.sanitizer;
  if (!sanitizer) return place;
  const PlacedLanes placed{.lanes = 1, .inLds = 0, .bytes = bytes, .places = &place};
  const Reg result = inst.resultCount ? inst.results[0].reg : Reg::None;
  if (step.info->has(Trait::Atomic)) {
    sanitizer->update(placed, inst.sources[kData].reg, Reg::None, result);
  } else if (step.info->has(Trait::Loads)) {
    sanitizer->load(placed, result);
  } else {
    sanitizer->store(placed, inst.sources[kData].reg);
  }
  return place;
}

void load(Wave& wave, const Step& step, Extent extent) {
  uint32_t dwords[kMostDwords] = {};
  if (extent.bytes) {
    const unsigned existing = bytesBeforeEnd(wave.engine.memory, extent);
    std::memcpy(dwords, reach(wave, step, extent.address, existing), existing);
    if (existing < extent.bytes)
      fillWithGarbage({reinterpret_cast<uint8_t*>(dwords) + existing, extent.bytes - existing}, extent.address);
  }
  if (step.info->has(Trait::SignExtends))
    dwords[0] = static_cast<uint32_t>(signExtend(dwords[0], 8U * step.info->memoryBytes));
  std::copy_n(dwords, step.inst.results[0].dwords, &wave.scalar(step.inst.results[0].reg));
  wave.engine.hasPolled |= step.inst.mods.cache != 0;
}

void update(Wave& wave, const Step& step, Extent extent) {
  const unsigned bytes = step.info->memoryBytes;
  const uint32_t* const data = &wave.scalar(step.inst.sources[kData].reg);
  uint64_t old = 0, value = 0, comparand = 0;
  std::memcpy(&value, data, bytes);
  std::memcpy(&comparand, data + bytes / 4, bytes);
  wave.engine.requireOrder();
  if (extent.bytes == bytes) {
    uint8_t* const place = reach(wave, step, extent.address, bytes);
    const auto apply = [&](uint64_t held) { return applyAtomic(step.inst.op, held, value, comparand, wave.mode); };
    const Update update = updateAtomically(place, bytes, apply);
    old = update.old;
    wave.engine.hasChangedMemory |= update.hasChanged;
  }
  wave.engine.hasPolled = true;
  if (step.inst.resultCount) wave.setScalars(step.inst.results[0].reg, bytes / 4, old);
}

void access(Wave& wave, const Step& step) {
  const Extent extent = extentOf(wave, step);
  if (extent.bytes && extent.address % std::min(extent.bytes, 4U))
    fault("accesses 0x{:x}, which is misaligned; the hardware would ignore the low bits", extent.address);
  if (step.info->has(Trait::Atomic)) return update(wave, step, extent);
  if (step.info->has(Trait::Loads)) return load(wave, step, extent);
  if (extent.bytes)
    std::memcpy(reach(wave, step, extent.address, extent.bytes), &wave.scalar(step.inst.sources[kData].reg),
                extent.bytes);
  wave.engine.hasChangedMemory = true;
}
}  // namespace

void runScalarMemory(Wave& wave, const Step& step) {
  if (step.is(Op::SMemtime) || step.is(Op::SMemrealtime)) {
    wave.setScalars(step.inst.results[0].reg, 2, wave.engine.readClock(wave));
  } else if (!step.info->has(Trait::CacheControl)) {
    access(wave, step);
  }
  wave.waits.issue(Counter::Scalar, Stream::Unordered, step, true);
}
}  // namespace swell::sim
