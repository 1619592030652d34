#include "sim/timing/issue_cost.h"

#include <string_view>

#include "isa/chip_quirks.h"
#include "isa/immediates.h"

namespace swell::sim {
namespace {
/// The operations on floats that one lane does.
unsigned floatOperationsOf(Op op, const Target& target) {
  const std::string_view name = asmName(op, target);
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (!has("f16") && !has("f32") && !has("f64")) return 0;
  const unsigned elements = has("v_pk_") || has("v_dot2") ? 2 : 1;
  if (has("_fma") || has("_mad") || has("_mac") || has("v_dot2")) return 2 * elements;
  return has("_add") || has("_sub") || has("_mul") ? elements : 0;
}

IssueCost matrixCost(const Step& step, const Target& target) {
  const Timing& timing = *target.timing;
  const MatrixShape& shape = step.shape;
  IssueCost cost{.pipe = Pipe::Matrix, .interval = timing.issueInterval};
  if (step.info->format == Format::Mfma) {
    cost.busy = cost.latency =
        uint16_t(kCyclesPerMatrixPass * matrixPasses(step.inst.op, step.inst.mods.matrix, target));
    const bool blocksVectors = shape.a == Element::F64 || (shape.a == Element::F32 && timing.floatMfmaBlocksVectors);
    const unsigned passesInVectorUnit = step.info->has(Trait::Sparse) ? 2 : 1;
    cost.vectorBusy = blocksVectors ? cost.busy : uint16_t(kCyclesPerMatrixPass * passesInVectorUnit);
  } else {
    cost.busy = timing.wmma4Bit;
    if (bitsOf(shape.a) == 8) cost.busy = timing.wmma8Bit;
    if (bitsOf(shape.a) == 16) cost.busy = timing.wmma16Bit;
    cost.vectorBusy = cost.busy;
    cost.latency = uint16_t(cost.busy + timing[Latency::FullRate].modelled.latency - 1);
  }
  cost.operations = 2U * shape.size * shape.size * shape.depth * shape.blocks;
  cost.peakOperationsPerCycle = cost.operations / cost.busy;
  return cost;
}

bool readsThreeOfOneBank(const Step& step, unsigned banks) {
  SmallVector<uint16_t, 6> vgprs;
  for (const RegisterUse& use : step.reads)
    if (!use.isScalar() && !std::ranges::count(vgprs, use.first)) vgprs.push_back(use.first);
  return std::ranges::any_of(vgprs, [&](uint16_t one) {
    return std::ranges::count_if(vgprs, [&](uint16_t other) { return one % banks == other % banks; }) > 2;
  });
}

IssueCost vectorCost(const Step& step, const Target& target) {
  const Timing& timing = *target.timing;
  Cycles cycles = timing[step.info->latency].modelled;
  if (timing.vgprBanks && cycles.busy == 1 && readsThreeOfOneBank(step, timing.vgprBanks)) ++cycles.busy;
  const unsigned passes = target.waveSize / timing.lanesPerPass;
  IssueCost cost{.pipe = Pipe::Vector,
                 .interval = timing.issueInterval,
                 .busy = uint16_t(cycles.busy * passes),
                 .vectorBusy = uint16_t(cycles.busy * passes),
                 .latency = uint16_t(cycles.latency + cycles.busy * (passes - 1))};
  if (timing.hasTranscendentalUnit && step.info->latency == Latency::Transcendental) {
    cost.pipe = Pipe::Transcendental;
    cost.vectorBusy = uint16_t(timing[Latency::FullRate].modelled.busy * passes);
  }
  const unsigned inOneLane =
      floatOperationsOf(step.inst.op, target) + (step.hasSecond ? floatOperationsOf(step.second.op, target) : 0);
  cost.operations = inOneLane * target.waveSize;
  const bool isDouble = step.info->latency == Latency::Double;
  cost.peakOperationsPerCycle = isDouble ? 2U * target.waveSize / cost.busy : timing.floatOperationsPerCycle;
  cost.peakOperationsPerCycle = std::max(cost.peakOperationsPerCycle, cost.operations / cost.busy);
  return cost;
}

/// Its address and its data go to the LDS a register at a time.
IssueCost ldsCost(const Step& step, const Target& target) {
  unsigned registers = 0;
  for (const RegisterUse& use : step.reads) registers += use.isScalar() ? 0 : use.count;
  const auto cycles = uint16_t(std::max(registers, 1U) * target.timing->issueInterval);
  return {.pipe = Pipe::Lds, .interval = cycles, .busy = cycles};
}

/// Whether the access has to go past the unit's own cache.
bool isCoherent(const Step& step, const Target& target) {
  const unsigned cache = step.inst.mods.cache;
  if (step.info->has(Trait::Atomic)) return true;
  if (target.caches == Caches::ScopeField) return cache >> CachePolicy::ScopeShift != 0;
  return cache & (target.caches == Caches::ScopeBits ? CachePolicy::Sc1 : CachePolicy::Glc);
}

IssueCost vectorMemoryCost(const Step& step, const Target& target) {
  using Kind = MemorySystem::Kind;
  Kind kind = Kind::Store;
  if (step.info->has(Trait::Loads)) kind = isCoherent(step, target) ? Kind::CoherentLoad : Kind::Load;
  const uint16_t interval = target.timing->issueInterval;
  return {.pipe = Pipe::VectorMemory,
          .interval = interval,
          .busy = interval,
          .access = {.kind = kind, .isWide = step.info->memoryBytes > 4, .lanes = target.waveSize}};
}
}  // namespace

IssueCost costOf(const Step& step, const Target& target) {
  const Timing& timing = *target.timing;
  const uint16_t interval = timing.issueInterval;
  if (step.is(Op::SDelayAlu) || step.is(Op::SClause)) return {};
  if (step.info->has(Trait::Wait)) return {.interval = timing.waitInterval};
  switch (step.info->unit) {
    case Unit::Control: return {.interval = interval};
    case Unit::ScalarAlu: {
      const Cycles cycles = timing[step.info->latency].modelled;
      return {.pipe = Pipe::Scalar, .interval = interval, .busy = cycles.busy, .latency = cycles.latency};
    }
    case Unit::ScalarMemory: return {.pipe = Pipe::Scalar, .interval = interval, .busy = interval};
    case Unit::VectorAlu: return vectorCost(step, target);
    case Unit::Matrix: return matrixCost(step, target);
    case Unit::Lds: return ldsCost(step, target);
    case Unit::VectorMemory: return vectorMemoryCost(step, target);
    case Unit::Export: break;
  }
  return {.pipe = Pipe::Lds, .interval = interval, .busy = interval};
}
}  // namespace swell::sim
