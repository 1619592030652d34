#include "object/line_table.h"

#include <algorithm>

#include "support/text.h"

namespace swell {
const LineRow* LineTable::find(uint64_t address) const {
  const auto after =
      std::partition_point(rows.begin(), rows.end(), [&](const LineRow& row) { return row.address <= address; });
  return after != rows.begin() && after[-1].line ? &after[-1] : nullptr;
}

std::string LineTable::describe(uint64_t address) const {
  const LineRow* row = find(address);
  if (!row) return {};
  return format(fmt::runtime(row->column ? "{}:{}:{}" : "{}:{}"), files[row->file], row->line, row->column);
}

void appendLineTable(LineTable& whole, const LineTable& part, uint64_t shift) {
  for (LineRow row : part.rows) {
    row.address += shift;
    row.file += uint32_t(whole.files.size());
    whole.rows.push_back(row);
  }
  whole.files.insert(whole.files.end(), part.files.begin(), part.files.end());
}
}  // namespace swell
