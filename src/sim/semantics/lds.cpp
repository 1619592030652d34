#include <cstring>

#include "sim/semantics/bits.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_access.h"
#include "sim/workgroup.h"

namespace swell::sim {
namespace {
void issue(Wave& wave, const Step& step) { wave.waits.issue(Counter::Lds, Stream::Lds, step, true); }

void placeAll(Wave& wave, const Step& step, LaneAccess& access, uint32_t offset) {
  access.placeActiveInLds(wave.row(step.inst.sources[0].reg), offset);
  access.checkLoadsToLds();
  access.recordLdsPasses();
}

Reg resultOf(const Step& step) { return step.inst.resultCount ? step.inst.results[0].reg : Reg::None; }

void runAccess(Wave& wave, const Step& step) {
  LaneAccess access(wave, step, step.is(Op::DsWrapRtnB32) ? 4 : step.info->memoryBytes);
  placeAll(wave, step, access, static_cast<uint32_t>(step.inst.mods.offset));
  if (step.info->has(Trait::Atomic)) {
    Reg data = step.inst.sources[1].reg, second = step.inst.sources[2].reg;
    if (step.info->atomic == AtomicKind::CompareSwap && wave.target.ldsComparandComesFirst) std::swap(data, second);
    access.update(data, second, resultOf(step));
  } else {
    access.transfer(1);
  }
  issue(wave, step);
}

void runTwoAddresses(Wave& wave, const Step& step) {
  const unsigned bytes = step.info->memoryBytes, stride = step.info->has(Trait::Stride64) ? 64 * bytes : bytes;
  LaneAccess accesses[] = {{wave, step, bytes}, {wave, step, bytes}};
  placeAll(wave, step, accesses[0], static_cast<uint32_t>(step.inst.mods.offset) * stride);
  placeAll(wave, step, accesses[1], step.inst.mods.offset1 * stride);
  for (unsigned index = 0; index < 2; ++index) {
    const Reg data = step.inst.sources[1 + index].reg, result = resultOf(step) + index * bytes / 4;
    if (step.info->has(Trait::Atomic)) {
      accesses[index].update(data, Reg::None, result);
    } else if (step.info->has(Trait::Stores)) {
      accesses[index].store(data);
    } else {
      accesses[index].load(result);
    }
  }
  issue(wave, step);
}

void runAddressedByLane(Wave& wave, const Step& step) {
  LaneAccess access(wave, step, 4);
  const uint32_t base = ldsAddressInM0(wave, step);
  for (const unsigned lane : LanesOf(wave.exec())) access.placeInLds(lane, base + 4 * lane);
  access.checkLoadsToLds();
  access.recordLdsPasses();
  access.transfer(0);
  issue(wave, step);
}

/// Each 16 lanes read a matrix with rows of 16 elements, one row after the other, and each lane gets a column of it.
void runTransposingRead(Wave& wave, const Step& step) {
  if (wave.exec() != wave.allLanes) fault("transposes while some lanes are inactive, which is undefined");
  const unsigned bytes = step.info->memoryBytes;
  unsigned perLane = 16;
  if (step.is(Op::DsReadB64TrB8)) perLane = 8;
  if (step.is(Op::DsReadB64TrB16)) perLane = 4;
  const unsigned bits = 8 * bytes / perLane;
  LaneAccess access(wave, step, bytes);
  placeAll(wave, step, access, static_cast<uint32_t>(step.inst.mods.offset));
  access.announceConverted();
  for (unsigned lane = 0; lane < wave.laneCount; ++lane) {
    if ((access.place(lane) - wave.workgroup.lds.data()) % (bytes == 8 ? 8 : 4))
      faultInLane(lane, "transposes from a misaligned address");
    unsigned __int128 column = 0;
    for (unsigned row = 0; row < perLane; ++row) {
      const unsigned element = 16 * row + lane % 16;
      unsigned __int128 piece = 0;
      std::memcpy(&piece, access.place(lane / 16 * 16 + element / perLane), bytes);
      column |= (piece >> element % perLane * bits & lowBits(bits)) << row * bits;
    }
    for (unsigned dword = 0; dword < bytes / 4; ++dword)
      wave.row(resultOf(step) + dword)[lane] = static_cast<uint32_t>(column >> 32 * dword);
  }
  issue(wave, step);
}

/// ds_append and ds_consume count the active lanes. M0 holds the address, so it is no limit.
void runCounter(Wave& wave, const Step& step) {
  const uint32_t offset = ldsAddressInM0(wave, step);
  std::vector<uint8_t>& lds = wave.workgroup.lds;
  if (offset % 4 || uint64_t{offset} + 4 > lds.size())
    fault("counts at LDS offset {}, misaligned or out of bounds; the workgroup has {} bytes", offset, lds.size());
  uint32_t old = 0;
  std::memcpy(&old, &lds[offset], 4);
  const auto lanes = static_cast<uint32_t>(std::popcount(wave.exec())),
             updated = step.is(Op::DsAppend) ? old + lanes : old - lanes;
  std::memcpy(&lds[offset], &updated, 4);
  for (const unsigned lane : LanesOf(wave.exec())) wave.row(resultOf(step))[lane] = old;
  issue(wave, step);
}

unsigned swizzleSource(unsigned pattern, unsigned lane) {
  const unsigned half = lane & 32, mask = pattern & 31;
  if (pattern >= 0xe000) {  // for a Fourier transform
    const auto reversed = static_cast<unsigned>(reverseBits(lane & 31, 5));
    return half | reversed >> std::popcount(mask) | (lane & mask);
  }
  if (pattern >= 0xc000) {
    const unsigned amount = pattern >> 5 & 31, rotated = pattern & 0x400 ? lane - amount : lane + amount;
    return half | (lane & mask) | (rotated & ~mask & 31);
  }
  if (pattern & 0x8000) return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
  return half | (((lane & mask) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31));
}

unsigned addressedLane(const Wave& wave, const Step& step, unsigned lane) {
  const unsigned reach = wave.target.permutesWithinHalves ? 32 : wave.laneCount;
  const uint32_t address = wave.row(step.inst.sources[0].reg)[lane] + static_cast<uint32_t>(step.inst.mods.offset);
  return (lane & ~(reach - 1)) | (address / 4 & (reach - 1));
}

/// These use the crossbar, but no memory. An inactive lane sends zero.
void runPermute(Wave& wave, const Step& step) {
  const bool isSwizzle = step.is(Op::DsSwizzleB32);
  const uint64_t exec = wave.exec(), readable = step.is(Op::DsBpermuteFiB32) ? wave.allLanes : exec;
  const Row& data = wave.row(step.inst.sources[isSwizzle ? 0 : 1].reg);
  Row received = {};
  for (const unsigned lane : LanesOf(exec)) {
    const unsigned other =
        isSwizzle ? swizzleSource(step.inst.mods.offset & 0xffff, lane) : addressedLane(wave, step, lane);
    if (step.is(Op::DsPermuteB32)) {
      received[other] = data[lane];
    } else if (readable & laneBit(other)) {
      received[lane] = data[other];
    }
  }
  for (const unsigned lane : LanesOf(exec)) wave.row(resultOf(step))[lane] = received[lane];
  issue(wave, step);
}
}  // namespace

Handler prepareLds(Step& step, const Target& target) {
  const OpInfo& row = *step.info;
  if (step.inst.mods.gds || step.is(Op::DsOrderedCount) || step.is(Op::DsAddGsRegRtn) || step.is(Op::DsSubGsRegRtn))
    return [](Wave&, const Step&) { fault("uses the global data share, of which a launch is given none"); };
  if (step.is(Op::DsNop)) return issue;
  if (step.is(Op::DsAppend) || step.is(Op::DsConsume)) return runCounter;
  if (step.is(Op::DsSwizzleB32) || step.is(Op::DsPermuteB32) || step.is(Op::DsBpermuteB32) ||
      step.is(Op::DsBpermuteFiB32))
    return runPermute;
  if (step.is(Op::DsReadAddtidB32) || step.is(Op::DsWriteAddtidB32)) return runAddressedByLane;
  if (row.has(Trait::Transposes)) return runTransposingRead;
  if (!row.accessesMemory()) return nullptr;
  return preparePlainAccess(step, row.has(Trait::TwoAddresses) ? runTwoAddresses : runAccess, target);
}
}  // namespace swell::sim
