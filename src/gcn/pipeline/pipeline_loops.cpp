// For each innermost loop that loads from global memory:
//
//   1. draftLoopBody makes it one run of instructions, in which small conditionals have become masks.
//   2. DependenceGraph links them, within an iteration and across iterations.
//   3. ModuloScheduler gives a schedule in two stages, then in three and four. Each is kept while it saves a fifth of
//      the time, that pays for its copies, and its registers cost no wave.
//   4. An expander fills a LoopFrame with the prologs, the kernel and the epilogs.
//
//   loop: x = load a[i]              x0 = load a[0]; if it was the last, x1 = x0 and go to the epilog
//         sum += x          ->       kernel: x1 = load a[i + 1]; sum += x0; x0 = x1
//         i += 1                     epilog: sum += x1
//
// All loops are planned before any is expanded, so that one liveness serves them all.
#include "gcn/pipeline/pipeline_loops.h"

#include <algorithm>

#include "analysis/liveness.h"
#include "gcn/pipeline/loop_frame.h"
#include "ir/edit_blocks.h"
#include "ir/module.h"
#include "ir/register_budget.h"
#include "isa/op_info.h"

namespace swell {
namespace {
/// What a load is taken to need, between a hit in the second-level cache and a miss.
constexpr uint32_t kMemoryCycles = 500;
constexpr uint32_t kMostStages = 4;
/// Each instruction in the kernel's copies, the prologs and the epilogs must save this much of every iteration.
constexpr size_t kCyclesForAddedInstruction = 3;
/// About what the instruction cache holds.
constexpr size_t kMostAddedToFunction = 4096;
constexpr size_t kMostForcedInstructions = 4000, kMostInstructions = 2 * kMemoryCycles / kCyclesForAddedInstruction;

class Pipeliner {
 public:
  Pipeliner(Function& function, const Target& target)
      : function_(function), target_(target), options_(function.module->options) {}

  void run() {
    const uint32_t count = function_.blockCount();
    std::vector<Plan> plans;
    for (uint32_t at = 0; at < count; ++at) {
      if (function_.blocks[at].loop != BlockId(at)) continue;
      Plan plan;
      const std::string verdict = planLoop(BlockId(at), plan);
      if (options_.passRemarks == "pipeliner")
        function_.remarks.push_back(format("{} {}", describe(BlockId(at)), verdict));
      if (!plan.schedule.stages) continue;
      addedToFunction_ += addedInstructions(plan.schedule);
      plans.push_back(std::move(plan));
    }
    if (plans.empty()) return;
    std::vector<BlockId> order;
    uint32_t next = 0;
    for (Plan& plan : plans) {
      while (next < index(plan.body.header)) order.push_back(BlockId(next++));
      values_.number(function_, plan.body);
      const auto expand = options_.pipelinerPeels ? expandByPeeling : expandByGenerating;
      const std::vector<BlockId> blocks = expand(function_, plan.body, values_, plan.schedule);
      order.insert(order.end(), blocks.begin(), blocks.end());
      next = index(plan.body.latch) + 1;
    }
    while (next < count) order.push_back(BlockId(next++));
    reorderBlocks(function_, order);
  }

 private:
  struct Plan {
    LoopBody body;
    ModuloSchedule schedule;
  };

  std::string describe(BlockId header) const {
    const uint32_t location = function_[function_[header].loopEnd].insts.back()->location;
    const std::string name = format("the loop at bb.{}", index(header));
    return location ? format("{} (line {})", name, function_.locations[location].line) : name;
  }

  /// What rules a loop out at a glance, before anything is computed for it.
  std::string_view glanceAt(BlockId header) const {
    if (function_[header].hints.neverPipeline) return "its metadata says so";
    const bool isForced = options_.pipelinerForcedStages || function_[header].hints.initiationInterval;
    if (!isForced && addedToFunction_ > kMostAddedToFunction) return "the function has grown enough";
    size_t instructions = 0;
    bool loads = false;
    for (uint32_t at = index(header); at <= index(function_[header].loopEnd); ++at) {
      const Block& block = function_.blocks[at];
      if (block.loop != header) return "it has an inner loop";
      instructions += block.insts.size();
      if (instructions > (isForced ? kMostForcedInstructions : kMostInstructions)) return "it is too long to copy";
      for (const Inst* const inst : block.insts)
        loads |= inst->isHardware() && inst->resultCount && info(inst->op()).unit == Unit::VectorMemory;
    }
    return loads ? "" : "it loads nothing from global memory";
  }

  Pressure peakOf(uint32_t firstBlock, uint32_t endBlock) const {
    Pressure peak;
    for (uint32_t at = firstBlock; at < endBlock; ++at) peak = higherOf(peak, pressures_[at].peak);
    return peak;
  }

  /// The registers that a loop may add without fewer waves fitting than do now; or up to the hard limit, if it asks for
  /// an interval.
  RegisterBudget spareRegisters(BlockId header) {
    if (pressures_.empty()) {
      budget_ = registerBudget(function_, target_);
      pressures_ = Liveness(function_).blockPressures();
      const Pressure peak = peakOf(0, function_.blockCount());
      waves_ = wavesForRegisters(target_, peak.scalar, peak.vector);
    }
    RegisterBudget spare = budget_;
    if (!function_[header].hints.initiationInterval) {
      const RegisterBudget same = budgetForWaves(target_, std::max(waves_, 1U));
      spare = {std::min(spare.sgprs, same.sgprs), std::min(spare.vgprs, same.vgprs)};
    }
    const Pressure taken = peakOf(index(header), index(function_[header].loopEnd) + 1);
    spare.sgprs -= std::min(spare.sgprs, taken.scalar);
    spare.vgprs -= std::min(spare.vgprs, taken.vector);
    return spare;
  }

  static size_t addedInstructions(const ModuloSchedule& schedule) {
    return schedule.slots.size() * (schedule.copies - 1 + schedule.stages - 1);
  }

  /// The deepest schedule that the code's size and the registers allow, and that is worth its last stage.
  std::string_view choose(const ModuloScheduler& scheduler, BlockId header, ModuloSchedule& best) {
    const uint32_t wanted = function_[header].hints.initiationInterval;
    std::string_view reason = "no interval that was tried has a schedule";
    uint32_t cycles = scheduler.serialCycles();
    size_t addedSoFar = 0;
    for (uint32_t stages = 2; stages <= kMostStages; ++stages) {
      const bool hasMetWish = wanted && best.stages && cycles <= wanted;
      if (hasMetWish) break;
      std::optional<ModuloSchedule> schedule = scheduler.schedule(stages, wanted, LoadLead::Latency);
      if (!schedule) continue;
      const RegisterBudget spare = spareRegisters(header);
      if (!wanted && 5 * schedule->intervalCycles > 4 * cycles) return "its loads take little of its time";
      const size_t added = addedInstructions(*schedule) - std::min(addedInstructions(*schedule), addedSoFar);
      if (!wanted && added * kCyclesForAddedInstruction > cycles - schedule->intervalCycles)
        return "it would grow by more than it saves";
      if (schedule->addedVgprs > spare.vgprs || schedule->addedSgprs > spare.sgprs) return "it would cost occupancy";
      cycles = schedule->intervalCycles;
      addedSoFar += added;
      best = std::move(*schedule);
    }
    return reason;
  }

  std::string planLoop(BlockId header, Plan& plan) {
    const auto left = [](std::string_view reason) { return format("is left as it is: {}", reason); };
    if (const std::string_view reason = glanceAt(header); !reason.empty()) return left(reason);
    if (escapes_.empty()) escapes_ = findEscapingValues(function_);
    if (const std::string_view reason = draftLoopBody(function_, target_, header, escapes_, plan.body); !reason.empty())
      return left(reason);
    values_.number(function_, plan.body);
    const DependenceGraph graph(function_, target_, plan.body, values_);
    const ModuloScheduler scheduler(graph, kMemoryCycles);
    if (!scheduler.obstacle().empty()) return left(scheduler.obstacle());

    std::string_view reason = "no interval that was tried has a schedule";
    if (options_.pipelinerForcedStages) {
      plan.schedule =
          scheduler.schedule(options_.pipelinerForcedStages, 0, LoadLead::AllStages).value_or(ModuloSchedule{});
    } else {
      reason = choose(scheduler, header, plan.schedule);
    }
    const ModuloSchedule& chosen = plan.schedule;
    if (!chosen.stages) return left(reason);
    return format(
        "is pipelined: interval {} cycles instead of {} (resource bound {}, recurrence bound {}), {} stages, "
        "{} copies of the kernel, {} more VGPRs and {} more SGPRs",
        chosen.intervalCycles, scheduler.serialCycles(), scheduler.resourceBound(), scheduler.recurrenceBound(),
        chosen.stages, chosen.copies, chosen.addedVgprs, chosen.addedSgprs);
  }

  Function& function_;
  const Target& target_;
  const Options& options_;
  BodyValues values_;
  std::vector<bool> escapes_;
  std::vector<BlockPressure> pressures_;
  RegisterBudget budget_;
  unsigned waves_ = 0;
  size_t addedToFunction_ = 0;
};
}  // namespace

void pipelineLoops(Function& function, const Target& target) {
  if (function.module->options.enablesPipeliner) Pipeliner(function, target).run();
}
}  // namespace swell
