#pragma once

#include "opt/calls/call_graph.h"

namespace swell {
struct Target;

/// Decides which calls are inlined.
///
/// A function with one call moves into its caller as it was imported, so a chain of such calls is optimised once, at
/// its top. Any other is optimised first, and then copied if it is small enough. Copies are paid for from an allowance.
class InliningPlan {
 public:
  /// Needs: the module as import leaves it.
  explicit InliningPlan(const Module& module, const Target& target);

  /// The callable functions to optimise before any kernel, each after those that it may copy.
  const std::vector<Function*>& sharedFunctions() const { return shared_; }
  /// For all of those together, and for each kernel: how many instructions may be copied.
  uint64_t sharedAllowance() const { return sharedAllowance_; }
  uint64_t allowanceOfKernel() const { return allowanceOfKernel_; }

  /// Inlines what pays, and takes what it copies off `allowance`. Threads may do so at once, each for its own kernel.
  bool inlineInto(Function& caller, uint64_t& allowance) const;
  /// Measures a function again, once it has been optimised.
  void noteOptimised(const Function& function);
  bool isOptimised(const Function& function) const { return callees_[index(function.symbol)].isOptimised; }

 private:
  struct Callee {
    uint64_t size = 0;
    bool mayBeInlined = false, moves = false, isOptimised = false;
  };

  const CallGraph graph_;
  const bool inlinesAll_;
  std::vector<Callee> callees_;  ///< by symbol
  std::vector<Function*> shared_;
  uint64_t sharedAllowance_ = 0, allowanceOfKernel_ = 0;
};
}  // namespace swell
