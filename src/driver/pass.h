#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace swell {
class Function;
struct Target;

/// How far a function has come. These are bits, since a few passes serve at more than one stage.
enum class Stage : uint8_t {
  Generic = 1,     ///< generic instructions, in any flow graph
  Ordered = 2,     ///< the same, with the shape that `orderBlocks` gives
  Selected = 4,    ///< machine instructions on values, in the graph that a lane follows
  Linear = 8,      ///< with the wave's graph and its masks as well
  Allocated = 16,  ///< hardware registers
};
constexpr Stage operator|(Stage one, Stage other) { return Stage(uint8_t(one) | uint8_t(other)); }
constexpr bool meet(Stage one, Stage other) { return uint8_t(one) & uint8_t(other); }
constexpr Stage kAnyGeneric = Stage::Generic | Stage::Ordered;

struct Pass {
  enum class When : bool { Always, Optimising };

  std::string_view name;  ///< llc's, where it has a pass for the same job
  void (*run)(Function&, const Target&);
  Stage needs;
  When when = When::Always;
  Stage leaves = needs;
};

/// What every target starts with.
std::span<const Pass> genericPasses();
/// What follows them for GCN and its successors.
std::span<const Pass> gcnPasses();
/// What follows them for the R600 family.
std::span<const Pass> r600Passes();
/// The optimiser's, for `swell opt` to run one at a time.
std::span<const Pass> optimiserPasses();
/// Those that only `swell opt` runs.
std::span<const Pass> standAlonePasses();
}  // namespace swell
