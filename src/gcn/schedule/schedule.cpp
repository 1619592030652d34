#include "gcn/schedule/schedule.h"

#include <algorithm>
#include <optional>

#include "gcn/schedule/group_accesses.h"
#include "gcn/schedule/hide_latency.h"
#include "gcn/schedule/interleave_reductions.h"
#include "gcn/schedule/lower_pressure.h"
#include "gcn/schedule/release_early.h"
#include "gcn/schedule/rematerialise.h"
#include "ir/module.h"
#include "ir/register_budget.h"
#include "target/occupancy.h"

namespace swell {
namespace {
/// Fewer registers than these gain nothing.
constexpr Pressure kNegligible{.scalar = 48, .vector = 16};
constexpr size_t kSmallestBlock = 4;

/// Tuples leave gaps that the allocator cannot always fill.
unsigned withoutGaps(unsigned registers) { return registers - 2 - registers / 32; }

enum class Relief : uint8_t { AvoidsSpills, GainsWave };

/// A loop's stalls count many times, so its arithmetic may take more registers to fill them.
PressureLimits inLoop(PressureLimits limits) {
  constexpr unsigned kForInterleaving = 6;
  limits.forArithmetic.vector = std::min(limits.forArithmetic.vector + kForInterleaving, limits.forLoads.vector);
  return limits;
}

class Scheduler {
 public:
  Scheduler(Function& function, const Target& target)
      : function_(function), target_(target), budget_(registerBudget(function, target)) {}

  void run() {
    analyse();
    const Pressure inSource = highestPeak();
    lowerPressure();
    if (highestPeak().vector > withoutGaps(budget_.vgprs)) {
      relieve(withoutGaps(budget_.vgprs), Relief::AvoidsSpills);
    } else if (const std::optional<unsigned> step = nearStep(highestPeak().vector)) {
      relieve(*step, Relief::GainsWave);
    }
    const Pressure needed = highestPeak();
    const PressureLimits limits = chooseLimits(needed);
    if (function_.module->options.passRemarks == "machine-scheduler") {
      function_.remarks.push_back(format(
          "{} vector and {} scalar dwords are live at once, down from {} and {}; loads may raise "
          "that to {} vector dwords, for {} waves",
          needed.vector, needed.scalar, inSource.vector, inSource.scalar, limits.forLoads.vector, function_.occupancy));
    }
    LatencyHider hider;
    AccessGrouper grouper;
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      Block& block = function_.blocks[at];
      if (block.insts.size() < kSmallestBlock) continue;
      graph_->build(BlockId(at));
      interleaveReductions(at, limits);
      std::span<const uint32_t> order = hider.order(*graph_, entries_[at], block.loopDepth ? inLoop(limits) : limits);
      if (target_.timing->handovers.memoryAwaitsAllVgprs)
        order = grouper.order(*graph_, order, entries_[at].vector, limits.forLoads.vector);
      graph_->apply(order, block);
    }
  }

 private:
  void analyse() {
    liveness_.emplace(function_);
    graph_.emplace(function_, target_, *liveness_);
    entries_.clear();
    peaks_.clear();
    vectorsAtEdges_.clear();
    for (const BlockPressure& block : liveness_->blockPressures()) {
      entries_.push_back(block.entry);
      vectorsAtEdges_.push_back(std::max(block.entry.vector, block.exit.vector));
      peaks_.push_back(block.peak);
    }
  }

  /// Scalars matter only once they spill, and then far less than vector registers do.
  uint64_t costOf(const Pressure& pressure) const {
    constexpr unsigned kScalarsWorthOneVector = 4;
    return uint64_t{pressure.vector} * kScalarsWorthOneVector + std::max(pressure.scalar, budget_.sgprs);
  }

  /// No order changes what is live at a block's edges, and a few registers are nothing where hundreds spill.
  bool isWorthReordering(uint32_t block) const {
    const Pressure& peak = peaks_[block];
    const uint32_t excess = peak.vector - std::min(peak.vector, budget_.vectorRegisters());
    return function_.blocks[block].insts.size() >= kSmallestBlock &&
           (peak.scalar > budget_.sgprs || peak.vector > vectorsAtEdges_[block] + excess / 32);
  }

  /// Takes the blocks from the most crowded down, until those left need no more than one that is done.
  void lowerPressure() {
    std::vector<uint32_t> crowded;
    Pressure reached;
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      reached = higherOf(reached, entries_[block]);
      const Pressure& peak = peaks_[block];
      if (peak.vector > kNegligible.vector || peak.scalar > budget_.sgprs) crowded.push_back(block);
    }
    std::sort(crowded.begin(), crowded.end(), [&](uint32_t one, uint32_t other) {
      return std::pair(peaks_[other].vector, one) < std::pair(peaks_[one].vector, other);
    });
    for (const uint32_t block : crowded) {
      const uint32_t enough = std::min(reached.vector, budget_.vectorRegisters());
      if (peaks_[block].vector > enough || peaks_[block].scalar > budget_.sgprs) lowerPressureOf(block, enough);
      reached = higherOf(reached, peaks_[block]);
    }
  }

  Pressure highestPeak() const {
    Pressure highest;
    for (const Pressure& peak : peaks_) highest = higherOf(highest, peak);
    return highest;
  }

  void lowerPressureOf(uint32_t block, uint32_t enoughVectors) {
    using Fallback = PressureLowerer::Fallback;
    if (!isWorthReordering(block)) return;
    graph_->build(BlockId(block));
    best_.clear();
    for (const Fallback fallback : {Fallback::LeastGrowth, Fallback::SourceOrder, Fallback::DepthFirst}) {
      const std::vector<uint32_t>& order = lowerer_.order(*graph_, fallback);
      const Pressure peak = lowerer_.peakOf(*graph_, order, entries_[block]);
      if (costOf(peak) >= costOf(peaks_[block])) continue;
      peaks_[block] = peak;
      best_ = order;
      if (peak.vector <= enoughVectors && peak.scalar <= budget_.sgprs) break;
    }
    if (best_.empty()) return;
    graph_->apply(best_, function_.blocks[block]);
    hasReordered_ = true;
  }

  /// Where few waves fit and a little less would make room for one more: the most that may then be live.
  std::optional<unsigned> nearStep(unsigned needed) const {
    constexpr unsigned kFewWaves = 3;
    const unsigned waves = wavesWith(needed + needed / 32);
    if (waves > kFewWaves) return std::nullopt;
    const unsigned step = withoutGaps(budgetForWaves(target_, waves + 1).vectorRegisters());
    return wavesWith(step) > waves && step < needed && needed - step <= needed / 8 ? std::optional(step) : std::nullopt;
  }

  /// What is worth its time only when the VGPRs are about to run out, or to cost a wave.
  void relieve(unsigned limit, Relief relief) {
    std::vector<uint32_t> excess(function_.blockCount());
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      if (peaks_[block].vector > limit && isWorthReordering(block)) releaseEarly(block);
      excess[block] = peaks_[block].vector - std::min(peaks_[block].vector, limit);
    }
    if (hasReordered_) liveness_.emplace(function_);
    // Loads need a few registers to start early in.
    const unsigned spare = relief == Relief::AvoidsSpills ? 32 : 12;
    if (rematerialise(function_, *liveness_, excess, spare)) analyse();
  }

  void releaseEarly(uint32_t at) {
    Block& block = function_.blocks[at];
    const std::vector<Inst*> before = block.insts;
    graph_->build(BlockId(at));
    graph_->apply(orderToReleaseEarly(*graph_), block);
    // What rose and freed nothing sinks again.
    graph_->build(BlockId(at));
    const std::vector<uint32_t>& order = lowerer_.order(*graph_, PressureLowerer::Fallback::SourceOrder);
    const Pressure peak = lowerer_.peakOf(*graph_, order, entries_[at]);
    if (costOf(peak) < costOf(peaks_[at])) {
      peaks_[at] = peak;
      graph_->apply(order, block);
      hasReordered_ = true;
    } else {
      block.insts = before;
    }
  }

  /// Needs the block's graph, and leaves it up to date.
  void interleaveReductions(uint32_t block, const PressureLimits& limits) {
    const std::vector<uint32_t> order = orderToInterleaveReductions(*graph_);
    if (order.empty()) return;
    const Pressure peak = lowerer_.peakOf(*graph_, order, entries_[block]);
    if (peak.vector > inLoop(limits).forArithmetic.vector || peak.scalar > limits.forLoads.scalar) return;
    graph_->apply(order, function_.blocks[block]);
    graph_->build(BlockId(block));
  }

  unsigned wavesWith(unsigned vectorRegisters) const {
    unsigned waves = wavesForRegisters(target_, 0, vectorRegisters);
    if (function_.isKernel())
      waves = std::min(waves, wavesForLds(target_, function_.kernel.ldsBytes, function_.attributes.maxWorkgroupSize));
    if (function_.attributes.maxWavesPerSimd) waves = std::min(waves, function_.attributes.maxWavesPerSimd);
    return std::max(waves, requiredWaves(function_, target_));
  }

  bool loopLoadsMuch() const {
    constexpr ptrdiff_t kManyLoads = 16;
    const auto isLoad = [](const Inst* inst) {
      return inst->isHardware() && inst->resultCount && info(inst->op()).unit == Unit::VectorMemory;
    };
    return std::ranges::any_of(function_.blocks, [&](const Block& block) {
      return block.loopDepth && std::ranges::count_if(block.insts, isLoad) > kManyLoads;
    });
  }

  /// Loads may take the registers that cost no wave, but only so many: those beyond buy less and less.
  PressureLimits chooseLimits(const Pressure& needed) {
    const bool streams = loopLoadsMuch();
    const unsigned wished = needed.vector + std::clamp(needed.vector, streams ? 48U : 32U, 96U);
    // Where many waves fit, the last few hide less latency than their registers do for the others' loads.
    const unsigned mostWaves = wavesWith(needed.vector + needed.vector / 32);
    const unsigned fewestWaves = mostWaves - mostWaves / 4;
    function_.occupancy =
        std::max(fewestWaves, wavesWith(needed.vector + std::max(needed.vector / 2, streams ? 48U : 16U)));
    const RegisterBudget room = budgetForWaves(target_, function_.occupancy);
    unsigned vectors = withoutGaps(std::min(room.vectorRegisters(), budget_.vectorRegisters()));
    // Gaps that take the allocator past a step cost a wave, and loads gain little from their last few registers.
    if (room.vectorRegisters() < budget_.vectorRegisters() && vectors > needed.vector)
      vectors -= (vectors - needed.vector) / 6;
    const unsigned scalars = withoutGaps(std::min(room.sgprs, budget_.sgprs)) - 8;

    // Where values spill anyway, a few more of them pay for loads that start early.
    const unsigned overflow = needed.vector - std::min(needed.vector, budget_.vectorRegisters());
    const unsigned kept = overflow ? vectors - std::min({8 + overflow / 2, 32U, vectors / 4}) : needed.vector;

    return {
        .forLoads = {scalars, std::min(vectors, wished)},
        .forArithmetic = {std::min(scalars, std::max(needed.scalar, kNegligible.scalar)), std::min(vectors, kept + 2)},
        .vectorsKept = kept};
  }

  Function& function_;
  const Target& target_;
  const RegisterBudget budget_;
  std::optional<Liveness> liveness_;
  std::optional<BlockGraph> graph_;
  PressureLowerer lowerer_;
  std::vector<Pressure> entries_, peaks_;
  std::vector<uint32_t> best_, vectorsAtEdges_;
  bool hasReordered_ = false;
};
}  // namespace

void scheduleInstructions(Function& function, const Target& target) { Scheduler(function, target).run(); }
}  // namespace swell
