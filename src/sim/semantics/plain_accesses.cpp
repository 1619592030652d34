#include <algorithm>

#include "sim/engine.h"
#include "sim/footprint.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_access.h"
#include "sim/semantics/lane_moves.h"
#include "sim/semantics/lane_rows.h"
#include "sim/semantics/narrow_moves.h"
#include "sim/workgroup.h"

// Most accesses load or store within one buffer or the LDS, while neither the sanitizer nor the timing
// model looks on. The lanes' addresses then differ only in their low dword, so it is enough to check the least and the
// highest, and the data moves straight between the registers and the memory. Each handler here first makes sure of all
// that, changing nothing, and otherwise leaves the access to the general one, which also words the fault.
namespace swell::sim {
namespace {
/// What the active lanes of a row hold.
struct Spread {
  uint32_t least, highest, anyBits;
};

template <unsigned LaneCount>
SWELL_INLINE Spread spreadOf(const Row& row, uint64_t exec) {
  const LaneGroup ofFirst = LaneGroup{} + row[*LanesOf(exec)];
  LaneGroup least = ofFirst, highest = ofFirst, anyBits = {};
  for (unsigned first = 0; first < LaneCount; first += kLaneGroup) {
    LaneGroup values = groupAt(row, first);
    if (exec != lowBits(LaneCount)) values = (kBitOfEachLane & uint32_t(exec >> first)) != 0 ? values : ofFirst;
    least = __builtin_elementwise_min(least, values);
    highest = __builtin_elementwise_max(highest, values);
    anyBits |= values;
  }
  return {__builtin_reduce_min(least), __builtin_reduce_max(highest), __builtin_reduce_or(anyBits)};
}

bool isWatched(const Wave& wave) { return wave.tape || wave.engine.sanitizer; }

/// Each lane's place is `origin` plus its offset. The origin itself may lie outside the memory.
SWELL_INLINE void transfer(Wave& wave, const Step& step, uintptr_t origin, const Row& offsets, Reg data) {
  const auto placeOf = [origin, &offsets](size_t lane) {
    return std::bit_cast<uint8_t*>(origin + offsets.lanes[lane]);
  };
  const OpInfo& info = *step.info;
  const unsigned bytes = info.memoryBytes;
  if (bytes >= 4) {
    if (info.has(Trait::Stores)) return storeDwords(bytes / 4, wave.exec(), placeOf, &wave.row(data));
    return loadDwords(bytes / 4, wave.exec(), placeOf, &wave.row(data));
  }
  if (info.has(Trait::Stores)) return storeNarrow(info, bytes, wave.exec(), placeOf, wave.row(data));
  Row values = readNarrow(info, bytes, wave.exec(), placeOf);
  receiveNarrow(wave, info, values, wave.row(data));
}

template <unsigned LaneCount>
SWELL_INLINE bool tryGlobalAccess(Wave& wave, const Step& step) {
  const uint64_t exec = wave.exec();
  if (!exec || isWatched(wave)) return false;
  const MachineInst& inst = step.inst;
  const Row* const address = &wave.row(inst.sources[0].reg);
  uint64_t base = wave.scalarValue(inst.sources[1]) + static_cast<uint64_t>(int64_t{inst.mods.offset});
  if (inst.sources[0].dwords > 1) {
    const Spread high = spreadOf<LaneCount>(address[1], exec);
    if (high.least != high.highest) return false;
    base += uint64_t{high.least} << 32;
  }
  const Spread low = spreadOf<LaneCount>(address[0], exec);
  const unsigned bytes = step.info->memoryBytes;
  const bool isWrite = step.info->has(Trait::Stores);
  Engine& engine = wave.engine;
  const Region* const region = engine.memory.findAllowing(base + low.least, bytes, isWrite);
  if (!region || !region->holds(base + low.highest, bytes)) return false;

  engine.hasChangedMemory |= isWrite;
  engine.hasPolled |= !isWrite && inst.mods.cache;
  const uint64_t start = base - region->address;
  if (engine.footprint)
    engine.footprint->markLanes(*region, exec, [=](unsigned lane) { return start + address[0][lane]; }, bytes, isWrite);
  const Reg data = isWrite ? inst.sources[2].reg : inst.results[0].reg;
  transfer(wave, step, std::bit_cast<uintptr_t>(region->data) + start, address[0], data);
  issueVectorMemory(wave, step);
  return true;
}

template <unsigned LaneCount>
SWELL_INLINE bool tryLdsAccess(Wave& wave, const Step& step) {
  const uint64_t exec = wave.exec();
  if (!exec || isWatched(wave) || wave.workgroup.mayHaveLoadsToLds) return false;
  const MachineInst& inst = step.inst;
  const OpInfo& row = *step.info;
  const unsigned bytes = row.memoryBytes, parts = row.has(Trait::TwoAddresses) ? 2 : 1;
  const unsigned stride = parts == 1 ? 1 : row.has(Trait::Stride64) ? 64 * bytes : bytes;
  const uint32_t added[] = {static_cast<uint32_t>(inst.mods.offset) * stride,
                            parts > 1 ? inst.mods.offset1 * stride : 0};
  const Row offsets = wave.row(inst.sources[0].reg);  // which the first part may overwrite
  const Spread spread = spreadOf<LaneCount>(offsets, exec);
  std::vector<uint8_t>& lds = wave.workgroup.lds;
  const uint64_t end = uint64_t{spread.highest} + std::max(added[0], added[1]) + bytes;
  if (end > lds.size() || (wave.target.ldsNeedsM0 && end > wave.scalar(Reg::M0))) return false;
  if (!wave.target.hasUnalignedLds && (spread.anyBits | added[0] | added[1]) & (std::bit_ceil(bytes) - 1)) return false;

  for (unsigned part = 0; part < parts; ++part) {
    const Reg data = row.has(Trait::Stores) ? inst.sources[1 + part].reg : inst.results[0].reg + part * bytes / 4;
    transfer(wave, step, std::bit_cast<uintptr_t>(lds.data()) + added[part], offsets, data);
  }
  wave.waits.issue(Counter::Lds, Stream::Lds, step, true);
  return true;
}

template <unsigned LaneCount>
SWELL_WIDE_VECTORS void runGlobalAccess(Wave& wave, const Step& step) {
  if (!tryGlobalAccess<LaneCount>(wave, step)) step.runInGeneral(wave, step);
}

template <unsigned LaneCount>
SWELL_WIDE_VECTORS void runLdsAccess(Wave& wave, const Step& step) {
  if (!tryLdsAccess<LaneCount>(wave, step)) step.runInGeneral(wave, step);
}
}  // namespace

Handler preparePlainAccess(Step& step, Handler general, const Target& target) {
  const OpInfo& row = *step.info;
  const bool onlyMoves = row.memoryBytes && row.has(Trait::Loads) != row.has(Trait::Stores) &&
                         !row.has(Trait::Atomic | Trait::LoadsToLds | Trait::CrossLane);
  if (!hostHasWideVectors() || !onlyMoves || !Wave::isVector(step.inst.sources[0])) return general;
  step.runInGeneral = general;
  if (row.format == Format::Ds) return target.waveSize == 32 ? runLdsAccess<32> : runLdsAccess<64>;
  return target.waveSize == 32 ? runGlobalAccess<32> : runGlobalAccess<64>;
}
}  // namespace swell::sim
