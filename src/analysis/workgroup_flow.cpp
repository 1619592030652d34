// A value *varies* if two work-items of a workgroup may differ in it. That is wider than divergence: what
// `readfirstlane` gives is the same within a wave only. A branch on such a value opens a *span* of blocks, which ends
// at the first block that all its paths must reach. Phis vary up to and in that block. No barrier may lie in a span,
// and no span may hold the way back to a header before it.
#include "analysis/workgroup_flow.h"

#include <algorithm>

#include "analysis/memory_order.h"
#include "ir/generic_builder.h"

namespace swell {
namespace {
class VaryingValues {
 public:
  explicit VaryingValues(const Function& function) : function_(function), varies_(function.valueCount()) {}

  /// False if the waves may part round a barrier.
  bool sweep(uint32_t endBlock) {
    hasNewPhi_ = false;
    uint32_t spanStart = 0, spanEnd = 0;
    for (uint32_t at = 0; at < endBlock; ++at) {
      const Block& block = function_.blocks[at];
      const bool isInSpan = at < spanEnd, joinsSpan = spanEnd && at <= spanEnd;
      for (const Inst* const inst : block.insts) {
        if (isInSpan && inst->is(Generic::Intrinsic) && intrinsicOf(*inst) == Intrinsic::Barrier) return false;
        if ((joinsSpan && inst->is(Pseudo::Phi)) || isSource(*inst) || readsVarying(*inst)) mark(*inst);
      }
      const Inst& last = *block.insts.back();
      if (!isInSpan && !(last.is(Generic::Branch) && readsVarying(last))) continue;
      if (!isInSpan) spanStart = at;
      for (const BlockId next : block.succs) {
        if (index(next) <= spanStart) return false;
        spanEnd = std::max(spanEnd, index(next));
      }
      // An inner loop that work-items leave at different times gives them different values.
      if (isInSpan && block.loopDepth > function_.blocks[spanStart].loopDepth)
        for (const Inst* const inst : block.insts) mark(*inst);
    }
    return spanEnd <= endBlock;
  }
  bool isSettled() const { return !hasNewPhi_; }

 private:
  static bool isSource(const Inst& inst) {
    constexpr unsigned kOfItsWave = GenericTrait::Divergent | GenericTrait::Uniform | GenericTrait::Convergent;
    if (isArithmetic(inst) || inst.resultCount == 0) return false;
    const unsigned traits = traitsOf(inst);
    return traits & kOfItsWave ||
           (traits & GenericTrait::Loads && !readsConstantMemory(inst) && !inst.memory.isUnclobbered);
  }
  bool readsVarying(const Inst& inst) const {
    return std::ranges::any_of(inst.sources(), [&](const Operand& x) { return x.isValue() && varies_[x.id()]; });
  }
  void mark(const Inst& inst) {
    for (const Operand& result : inst.results()) {
      if (!result.isValue() || varies_[result.id()]) continue;
      varies_[result.id()] = true;
      hasNewPhi_ |= inst.is(Pseudo::Phi);
    }
  }

  const Function& function_;
  std::vector<uint8_t> varies_;
  bool hasNewPhi_ = true;
};
}  // namespace

bool wavesMeetAtSameBarriers(const Function& function, uint32_t endBlock) {
  constexpr unsigned kMostSweeps = 6;
  VaryingValues values(function);
  for (unsigned sweep = 0; sweep < kMostSweeps; ++sweep) {
    if (!values.sweep(endBlock)) return false;
    // The first sweep has not seen what comes round a loop.
    if (sweep && values.isSettled()) return true;
  }
  return false;
}
}  // namespace swell
