#include "driver/stages.h"

#include "ir/function.h"

namespace swell {
namespace {
struct StageText {
  Stage stage;
  std::string_view description;
};
constexpr StageText kStageTexts[] = {
    {Stage::Generic, "generic code"},
    {Stage::Ordered, "generic code after 'order-blocks'"},
    {Stage::Selected, "selected code before 'linearize'"},
    {Stage::Linear, "selected code between 'linearize' and 'regalloc'"},
    {Stage::Allocated, "code after 'regalloc'"},
};

/// Of the earliest among `stages`.
std::string_view describe(Stage stages) {
  for (const auto& [stage, description] : kStageTexts)
    if (meet(stage, stages)) return description;
  SWELL_UNREACHABLE("a set of no stages");
}
}  // namespace

Stage stageOf(const Function& function) {
  if (!function.isSelected) return function.hasOrderedLoops ? Stage::Ordered : Stage::Generic;
  if (function.hasLogicalGraph) return Stage::Linear;
  if (function.mirExtras && !function.hasOrderedLoops) return Stage::Linear | Stage::Allocated;
  // MIR without a single value does not show whether its registers have been allocated.
  if (function.mirExtras && function.values.empty()) return Stage::Selected | Stage::Allocated;
  return function.isSsa ? Stage::Selected : Stage::Allocated;
}

void checkStageBefore(const Pass& pass, const Function& function) {
  if (const Stage stage = stageOf(function); !meet(stage, pass.needs))
    fail("pass '{}' is out of turn: it needs {}, but this is {}", pass.name, describe(pass.needs), describe(stage));
}
}  // namespace swell
