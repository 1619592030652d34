#include "sim/address_map.h"
#include "sim/engine.h"
#include "sim/semantics/bits.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_access.h"
#include "sim/semantics/lane_rows.h"

// Flat, global and scratch instructions.
namespace swell::sim {
namespace {
constexpr unsigned kVectorAddress = 0, kScalarAddress = 1, kData = 2;

void findAddresses(const Wave& wave, const MachineOperand& vector, uint64_t base, uint64_t* addresses) {
  const Row* const rows = &wave.row(vector.reg);
  runVectorised([=, isPair = vector.dwords > 1, count = wave.laneCount] {
    for (size_t first = 0; first < count; first += kMaxLanes / 2)
#pragma clang loop vectorize(assume_safety)
      for (size_t lane = first; lane < first + kMaxLanes / 2; ++lane)
        addresses[lane] = base + (rows[0][lane] | (isPair ? uint64_t{rows[1][lane]} << 32 : 0));
  });
}

/// Whether all active lanes have one value, as they do for the address of a private variable.
bool isCommon(const Wave& wave, const MachineOperand& vector) {
  return runVectorised([rows = &wave.row(vector.reg), dwords = vector.dwords, exec = wave.exec()] {
    for (unsigned dword = 0; dword < dwords; ++dword) {
      Row differs;
      const uint32_t ofFirst = rows[dword][*LanesOf(exec)];
      for (unsigned lane = 0; lane < kMaxLanes; ++lane) differs[lane] = rows[dword][lane] == ofFirst ? 0 : UINT32_MAX;
      if (gatherBits(differs, kMaxLanes) & exec) return false;
    }
    return true;
  });
}

void placeGlobal(Wave& wave, const Step& step, LaneAccess& access, int64_t offset) {
  const MachineOperand& vector = step.inst.sources[kVectorAddress];
  const uint64_t base = wave.scalarValue(step.inst.sources[kScalarAddress]) + static_cast<uint64_t>(offset);
  if (!Wave::isVector(vector)) {
    for (const unsigned lane : LanesOf(wave.exec())) access.placeInGlobal(lane, base + 4 * lane);
    return;
  }
  uint64_t addresses[kMaxLanes];
  findAddresses(wave, vector, base, addresses);
  if (access.tryPlacingInOneBuffer(wave.exec(), addresses)) return;
  for (const unsigned lane : LanesOf(wave.exec())) access.placeInGlobal(lane, addresses[lane]);
}

void placeScratch(Wave& wave, const Step& step, LaneAccess& access, int64_t offset) {
  const auto part = [&](unsigned source, unsigned lane) {
    const uint64_t value = wave.laneValue(step.inst.sources[source], lane);
    return wave.target.hasSignedScratchAddresses ? static_cast<uint64_t>(signExtend(value, 32)) : value;
  };
  const uint64_t common = part(kScalarAddress, 0) + static_cast<uint64_t>(offset);
  if (!Wave::isVector(step.inst.sources[kVectorAddress])) return access.placeActiveInScratch(common);
  const bool mayLoseCarry =
      wave.target.hasScratchSwizzleBug && step.inst.sources[kScalarAddress].kind == MachineOperand::Kind::Register;
  for (const unsigned lane : LanesOf(wave.exec())) {
    const uint64_t own = part(kVectorAddress, lane);
    if (mayLoseCarry && own % 4 + common % 4 >= 4)
      faultInLane(lane, "carries out of the two lowest bits of its address, which {} gets wrong", wave.target.name);
    if (lane == *LanesOf(wave.exec()) && isCommon(wave, step.inst.sources[kVectorAddress]))
      return access.placeActiveInScratch(own + common);
    access.placeInScratch(lane, own + common);
  }
}

void place(Wave& wave, const Step& step, LaneAccess& access, int64_t offset) {
  (step.info->format == Format::Global ? placeGlobal : placeScratch)(wave, step, access, offset);
}

void runSegmentAccess(Wave& wave, const Step& step) {
  LaneAccess access(wave, step, step.info->memoryBytes);
  place(wave, step, access, step.inst.mods.offset);
  if (step.info->has(Trait::LoadsToLds)) {
    access.loadIntoLds(0);
  } else if (step.info->has(Trait::CrossLane)) {
    if (wave.laneCount != 32) fault("transposes in a wave of 64 lanes, for which AMD documents no layout");
    access.loadTransposed(step.inst.results[0].reg);
  } else {
    access.transfer(kData);
  }
  issueVectorMemory(wave, step);
}

/// M0 has a bit for each of the 32 registers that takes part.
void runBlockAccess(Wave& wave, const Step& step) {
  std::vector<LaneAccess> dwords;
  for (const unsigned dword : LanesOf(wave.scalar(Reg::M0)))
    place(wave, step, dwords.emplace_back(wave, step, 4), step.inst.mods.offset + 4 * int64_t{dword});
  size_t next = 0;
  for (const unsigned dword : LanesOf(wave.scalar(Reg::M0))) dwords[next++].transfer(kData, dword);
  issueVectorMemory(wave, step);
}

void checkFlatScratchSetUp(const Wave& wave, unsigned lane, uint32_t offset) {
  const uint32_t own = wave.engine.dispatch.scratchOffsetOf(wave.index);
  const uint32_t low = wave.scalar(Reg::FlatScratch), high = wave.scalar(Reg::FlatScratchHi);
  const bool isSetUp = wave.target.flatScratchSetUp == FlatScratchSetUp::SizeAndOffset
                           ? high == (kFlatScratchOffset + own) >> 8 && offset < low
                           : (uint64_t{high} << 32 | low) == kScratchBacking + own;
  if (!isSetUp) faultInLane(lane, "accesses scratch offset {}, out of the bounds that flat_scratch is set to", offset);
}

/// A flat access counts on two counters, but only the unit that serves it delivers its result. Before gfx10, the other
/// counter may fall early.
void issueFlat(Wave& wave, const Step& step, const LaneAccess& access) {
  const bool isInOrder = wave.target.flatCountsInOrder;
  const bool memory = access.touchesMemory(), lds = access.touchesLds();
  if (countsAsLoad(step, wave.target))
    wave.waits.issue(Counter::VectorMemory, isInOrder || !lds ? Stream::VectorMemory : Stream::Unordered, step, memory);
  wave.waits.issue(Counter::Lds, isInOrder || (lds && !memory) ? Stream::Lds : Stream::Unordered, step, lds);
}

/// The aperture is chosen before the offset is added.
void placeFlat(Wave& wave, const Step& step, LaneAccess& access) {
  const auto offset = static_cast<uint64_t>(int64_t{step.inst.mods.offset});
  const uint64_t exec = wave.exec();
  uint64_t addresses[kMaxLanes];
  findAddresses(wave, step.inst.sources[kVectorAddress], offset, addresses);
  if (!exec || access.tryPlacingInOneBuffer(exec, addresses)) return;
  for (const unsigned lane : LanesOf(exec)) {
    const uint64_t address = addresses[lane], base = address - offset;
    if (base >> 32 == kLdsAperture >> 32) {
      access.placeInLds(lane, static_cast<uint32_t>(address));
    } else if (base >> 32 == kScratchAperture >> 32) {
      if (!wave.target.hasArchitectedScratch) checkFlatScratchSetUp(wave, lane, static_cast<uint32_t>(address));
      if (lane == *LanesOf(exec) && isCommon(wave, step.inst.sources[kVectorAddress]))
        return access.placeActiveInScratch(static_cast<uint32_t>(address));
      access.placeInScratch(lane, static_cast<uint32_t>(address));
    } else {
      access.placeInGlobal(lane, address);
    }
  }
}

void runFlatAccess(Wave& wave, const Step& step) {
  LaneAccess access(wave, step, step.info->memoryBytes);
  placeFlat(wave, step, access);
  access.checkLoadsToLds();
  access.recordLdsPasses();
  access.transfer(kData);
  issueFlat(wave, step, access);
}
}  // namespace

Handler prepareFlat(Step& step, const Target& target) {
  const OpInfo& row = *step.info;
  if (row.has(Trait::CacheControl)) return issueVectorMemory;
  if (row.format == Format::Flat) return runFlatAccess;
  if (row.memoryBytes > 16) return runBlockAccess;
  return row.format == Format::Global ? preparePlainAccess(step, runSegmentAccess, target) : runSegmentAccess;
}
}  // namespace swell::sim
