#include "gcn/emit/list_variables.h"

#include <algorithm>

#include "ir/module.h"
#include "object/variable_table.h"

namespace swell {
namespace {
VariableTable tableOf(const Function& function) {
  VariableTable table{.frameGapBytes = FrameObject::kGapBytes};
  for (const LdsVariable& variable : function.kernel.ldsVariables)
    table.lds.push_back({variable.name, variable.offsetBytes, variable.sizeBytes});
  for (const FrameObject& object : function.frame) {
    if (!object.isGuarded) continue;
    table.frame.push_back({object.name, static_cast<uint32_t>(object.offsetBytes), object.sizeBytes});
    table.frameAlignBytes = std::max(table.frameAlignBytes, object.alignBytes);
  }
  std::ranges::sort(table.lds, {}, &PlacedVariable::offsetBytes);
  std::ranges::sort(table.frame, {}, &PlacedVariable::offsetBytes);
  return table;
}
}  // namespace

void listVariables(Module& module) {
  for (const Function& function : module.functions) {
    std::string bytes = writeVariableTable(tableOf(function));
    module.symbols.push_back({.name = variableTableSymbol(function.name),
                              .kind = Symbol::Kind::Constant,
                              .binding = Symbol::Binding::Local,
                              .sizeBytes = bytes.size(),
                              .bytes = std::move(bytes)});
  }
}
}  // namespace swell
