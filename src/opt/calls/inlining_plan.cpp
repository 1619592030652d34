#include "opt/calls/inlining_plan.h"

#include <algorithm>

#include "ir/generic_builder.h"
#include "opt/calls/inline_calls.h"
#include "opt/compact.h"
#include "target/target.h"

namespace swell {
namespace {
/// A callee is copied if it has at most so many instructions, or if all its copies together add at most so many.
constexpr uint64_t kMostCopiedAlways = 600, kMostAddedByCopies = 4000;
/// What one function may gain by copies.
constexpr uint64_t kMostGrowth = uint64_t{1} << 18;
/// The allowance of the shared functions, and that of the kernels together: this, plus a multiple of the module's size.
constexpr uint64_t kBaseAllowance = uint64_t{1} << 16, kAllowanceForEachInstruction = 16;
/// What each kernel gets besides its share.
constexpr uint64_t kOwnAllowance = uint64_t{1} << 14;
/// A call would take as many instructions, so such a copy is not counted.
constexpr uint64_t kMostFree = 16;

/// Memory from the stack is given back when its function returns.
bool needsOwnFrame(const Function& function) {
  return std::ranges::any_of(function.blocks, [](const Block& block) {
    return std::ranges::any_of(block.insts, [](const Inst* inst) { return inst->is(Generic::StackAllocate); });
  });
}
}  // namespace

InliningPlan::InliningPlan(const Module& module, const Target& target)
    : graph_(module), inlinesAll_(target.isR600()), callees_(module.symbols.size()) {
  uint64_t size = 0, kernels = 0;
  for (Function* const function : graph_.bottomUp()) {
    const SymbolId symbol = function->symbol;
    Callee& callee = callees_[index(symbol)];
    size += callee.size = instructionCountOf(*function);
    if (function->signature.convention != CallingConvention::Callable) {
      ++kernels;
      continue;
    }
    callee.mayBeInlined = inlinesAll_ || (function->attributes.inlining != Inlining::Never &&
                                          !graph_.closesCycle(symbol) && !needsOwnFrame(*function));
    callee.moves = callee.mayBeInlined && graph_.callCount(symbol) == 1 && !graph_.isNeededItself(symbol);
    if (!callee.moves) shared_.push_back(function);
  }
  sharedAllowance_ = kBaseAllowance + kAllowanceForEachInstruction * size;
  allowanceOfKernel_ = kOwnAllowance + sharedAllowance_ / std::max<uint64_t>(kernels, 1);
}

void InliningPlan::noteOptimised(const Function& function) {
  Callee& callee = callees_[index(function.symbol)];
  callee.isOptimised = true;
  callee.size = instructionCountOf(function);
  const uint64_t addedCopies = graph_.callCount(function.symbol) - !graph_.isNeededItself(function.symbol);
  const bool pays = callee.size <= kMostCopiedAlways || callee.size * addedCopies <= kMostAddedByCopies;
  callee.mayBeInlined &= inlinesAll_ || function.attributes.inlining == Inlining::Always || pays;
}

bool InliningPlan::inlineInto(Function& caller, uint64_t& allowance) const {
  uint64_t left = std::min(allowance, kMostGrowth);
  const bool takesOnlyWhatMust = caller.attributes.isLeftAsWritten && !inlinesAll_;
  return inlineCalls(caller, [&](const Function& function) {
    const Callee& callee = callees_[index(function.symbol)];
    if (!callee.mayBeInlined || &function == &caller) return false;
    if (takesOnlyWhatMust && function.attributes.inlining != Inlining::Always) return false;
    if (inlinesAll_ || callee.moves || (callee.isOptimised && callee.size <= kMostFree)) return true;
    if (callee.size > left) return false;
    left -= callee.size;
    allowance -= callee.size;
    return true;
  });
}
}  // namespace swell
