#pragma once

#include <memory>

#include "ir/register_budget.h"

namespace swell {
class Function;
struct Target;
}  // namespace swell

namespace swell::regalloc {
struct OriginalCode;

/// Proves an allocation right without trusting any of the allocator's logic. It remembers the SSA code, and later
/// follows every operand of the final code backwards, through moves, spills and phis, to the instruction that must
/// have produced it. It also checks overlaps, alignment, the budget, and what a callable function must preserve.
/// Cost: values times the blocks that they live in, so it is not for the hot path.
class AllocationChecker {
 public:
  /// Call it before allocation.
  AllocationChecker(const Function& function, const Target& target);
  ~AllocationChecker();

  /// Throws an Error that names the block, the place and the value of the first fault.
  void check() const;

 private:
  const Function& function_;
  const Target& target_;
  const RegisterBudget budget_;
  std::unique_ptr<OriginalCode> original_;
};
}  // namespace swell::regalloc
