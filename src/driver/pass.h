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

/// What every target starts with.
std::span<const Pass> genericPasses();
/// What follows them for GCN and its successors.
std::span<const Pass> gcnPasses();
/// What follows them for the R600 family.
std::span<const Pass> r600Passes();
/// Those that only `swell opt` runs.
std::span<const Pass> standAlonePasses();
}  // namespace swell
