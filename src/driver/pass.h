#pragma once

#include <span>
#include <string_view>

namespace swell {
class Function;
struct Target;

struct Pass {
  enum class When : bool { Always, Optimising };

  std::string_view name;  ///< llc's, where it has a pass for the same job
  void (*run)(Function&, const Target&);
  When when = When::Always;
};

// The stages of compilation, in order.
std::span<const Pass> genericPasses();
std::span<const Pass> selectionPasses();
std::span<const Pass> expansionPasses();
std::span<const Pass> schedulingPasses();
std::span<const Pass> execPasses();
std::span<const Pass> allocationPasses();
std::span<const Pass> lateBranchPasses();
std::span<const Pass> predicationPasses();
std::span<const Pass> finishingPasses();

/// What follows the generic passes for the R600 family.
std::span<const Pass> r600Passes();
/// Those that only `swell opt` runs.
std::span<const Pass> standAlonePasses();
}  // namespace swell
