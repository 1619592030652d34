#pragma once

#include <string>

#include "driver/stopwatch.h"
#include "ir/function.h"

namespace swell {
class InliningPlan;
struct Target;

/// Runs the optimiser's passes on one function, verifying, printing and timing each as the module's options ask.
class FunctionOptimiser {
 public:
  FunctionOptimiser(Function& function, const Target& target, std::string& log, Stopwatch& stopwatch)
      : function_(function), target_(target), log_(log), stopwatch_(stopwatch) {}

  /// The passes after which the function may still be copied into its callers.
  void prepare(const InliningPlan& plan, uint64_t& allowance);
  /// The rest, for a function that stays.
  void finish();

 private:
  template <class Pass>
  auto run(std::string_view name, Pass pass);
  bool propagate();
  void settle();

  Function& function_;
  const Target& target_;
  std::string& log_;
  Stopwatch& stopwatch_;
};
}  // namespace swell
