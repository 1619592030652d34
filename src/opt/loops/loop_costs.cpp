// One sweep finds, for each value, the loops whose counters it is computed from, and whether anything else goes into
// it.
#include "opt/loops/loop_costs.h"

#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"

namespace swell {
namespace {
constexpr unsigned kMostDepth = 32, kCostOfExpansion = 8, kCostOfCall = 16;
constexpr uint32_t kLargestFreedArrayBytes = 4096;

struct Dependence {
  uint32_t counters = 0;   ///< a bit for the depth of each loop
  bool isConstant = true;  ///< once those loops are unrolled
  bool pointsIntoArray = false;
};

unsigned workOf(const Inst& inst) {
  switch (familyOf(inst)) {
    case GenericFamily::None: return inst.is(Pseudo::InlineAsm);
    case GenericFamily::IntegerDivision: return inst.source(1).isConstant() ? 2 : kCostOfExpansion;
    case GenericFamily::FloatDivision:
    case GenericFamily::Elementary: return kCostOfExpansion / 2;
    default: break;
  }
  if (inst.is(Generic::Call)) return kCostOfCall;
  const bool isMarker = inst.is(Generic::Intrinsic) &&
                        (intrinsicOf(inst) == Intrinsic::StartLifetime || intrinsicOf(inst) == Intrinsic::LdsVariable);
  return !isMarker && !inst.is(Generic::Jump);
}

class Estimator {
 public:
  Estimator(const Function& function, const LoopNest& nest, const std::vector<std::optional<CountedExit>>& exits)
      : function_(function),
        nest_(nest),
        exits_(exits),
        costs_(exits.size()),
        values_(function.valueCount(), {.isConstant = false}) {}

  std::vector<LoopCost> run() {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      const uint32_t loop = nest_.loopOf(BlockId(at));
      if (loop == LoopNest::kNone) continue;
      const Block& block = function_.blocks[at];
      costs_[loop].instructions += block.insts.size();
      if (nest_.loops()[loop].header == BlockId(at)) noteCounters(block, loop);
      for (const Inst* const inst : block.insts)
        if (!inst->is(Pseudo::Phi)) noteInst(*inst, loop);
    }
    return std::move(costs_);
  }

 private:
  Dependence dependenceOf(const Operand& x) const {
    if (x.kind == Operand::Kind::Frame)
      return {.pointsIntoArray = function_.frame[x.id()].sizeBytes <= kLargestFreedArrayBytes};
    return x.isValue() ? values_[x.id()] : Dependence{};
  }

  /// A counter is a phi that each latch steps by a constant.
  void noteCounters(const Block& header, uint32_t loop) {
    const uint32_t depth = nest_.loops()[loop].depth;
    if (depth >= kMostDepth) return;
    for (const Inst* const phi : phisOf(header)) {
      Dependence counter{.counters = 1U << depth, .isConstant = exits_[loop] && exits_[loop]->passes};
      bool isCounter = true;
      for (unsigned edge = 0; edge < phi->sourceCount; ++edge) {
        const Inst* const step = function_.definitionOf(phi->source(edge));
        if (nest_.contains(loop, header.preds[edge])) {
          isCounter &= step && isArithmetic(*step) && step->sourceCount == 2 && step->source(0) == phi->result() &&
                       step->source(1).isConstant();
        } else {
          include(counter, dependenceOf(phi->source(edge)));
        }
      }
      if (isCounter) values_[phi->result().id()] = counter;
    }
  }

  static void include(Dependence& all, const Dependence& one) {
    all.counters |= one.counters;
    all.isConstant &= one.isConstant;
    all.pointsIntoArray |= one.pointsIntoArray;
  }

  void markCounters(uint32_t counters, uint32_t loop, bool LoopCost::* mark) {
    if (nest_.loops()[loop].depth >= kMostDepth) return;
    for (; loop != LoopNest::kNone; loop = nest_.loops()[loop].parent)
      if (counters >> nest_.loops()[loop].depth & 1) costs_[loop].*mark = true;
  }

  /// Returns whether unrolling would do away with the access.
  bool noteAccess(const Inst& access, uint32_t loop) {
    const Dependence address = dependenceOf(access.source(0));
    if (access.memory.space == AddressSpace::Local) markCounters(address.counters, loop, &LoopCost::indexesLds);
    if (!address.pointsIntoArray) return false;
    markCounters(address.counters, loop, &LoopCost::indexesPrivateArray);
    return address.isConstant;
  }

  void noteInst(const Inst& inst, uint32_t loop) {
    LoopCost& cost = costs_[loop];
    bool vanishes = false;
    if (inst.is(Generic::Load) || inst.is(Generic::Store)) {
      vanishes = noteAccess(inst, loop);
    } else if (inst.is(Generic::ExtractDynamic) || inst.is(Generic::InsertDynamic)) {
      markCounters(dependenceOf(inst.source(1)).counters, loop, &LoopCost::indexesPrivateArray);
      vanishes = dependenceOf(inst.source(1)).isConstant;
    } else if (isArithmetic(inst) || inst.is(Pseudo::Pack) || inst.is(Generic::Branch)) {
      Dependence all;
      for (const Operand& source : inst.sources()) include(all, dependenceOf(source));
      for (const Operand& result : inst.results()) values_[result.id()] = all;
      // A sum with a counter in it tends to end up in the offset of an access.
      vanishes = all.isConstant || (all.counters && (inst.is(Generic::Add) || inst.is(Generic::Shl)));
    }
    cost.work += workOf(inst);
    cost.unrolledWork += vanishes ? 0 : workOf(inst);
    cost.isConvergent |= isConvergent(inst);
  }

  const Function& function_;
  const LoopNest& nest_;
  const std::vector<std::optional<CountedExit>>& exits_;
  std::vector<LoopCost> costs_;
  std::vector<Dependence> values_;
};
}  // namespace

std::vector<LoopCost> estimateLoopCosts(const Function& function, const LoopNest& nest,
                                        const std::vector<std::optional<CountedExit>>& exits) {
  return Estimator(function, nest, exits).run();
}
}  // namespace swell
