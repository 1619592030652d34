#include "object/line_table.h"

#include <algorithm>

#include "support/text.h"

namespace swell {
const LineRow* LineTable::find(uint64_t address) const {
  const auto after =
      std::partition_point(rows.begin(), rows.end(), [&](const LineRow& row) { return row.address <= address; });
  return after != rows.begin() && after[-1].line ? &after[-1] : nullptr;
}

std::string LineTable::positionOf(const LineRow& row) const {
  return row.column ? format("{}:{}:{}", files[row.file], row.line, row.column)
                    : format("{}:{}", files[row.file], row.line);
}

std::string LineTable::describe(uint64_t address) const {
  const LineRow* const row = find(address);
  if (!row) return {};
  std::string text = positionOf(*row);
  for (uint32_t at = row->scope; at && scopes[at - 1].parent; at = scopes[at - 1].parent) {
    const SourceScope& call = scopes[at - 1];
    // Clang wraps each OpenCL kernel in a stub of the same name.
    const SourceScope& caller = scopes[call.parent - 1];
    if (!caller.parent && caller.name == call.name) break;
    append(text, ", in '{}' called at {}", call.name, positionOf({0, call.file, call.line, call.column}));
  }
  return text;
}

uint32_t appendScopes(LineTable& table, const std::vector<SourceScope>& scopes, uint32_t firstFile) {
  const auto first = uint32_t(table.scopes.size());
  for (SourceScope scope : scopes) {
    if (scope.parent) scope.parent += first;
    scope.file += firstFile;
    table.scopes.push_back(std::move(scope));
  }
  return first;
}

void appendLineTable(LineTable& whole, const LineTable& part, uint64_t shift) {
  const uint32_t firstScope = appendScopes(whole, part.scopes, uint32_t(whole.files.size()));
  for (LineRow row : part.rows) {
    if (row.scope) row.scope += firstScope;
    row.address += shift;
    row.file += uint32_t(whole.files.size());
    whole.rows.push_back(row);
  }
  whole.files.insert(whole.files.end(), part.files.begin(), part.files.end());
}
}  // namespace swell
