#include "object/variable_table.h"

#include <bit>

#include "object/bytes.h"

namespace swell {
namespace {
struct Header {
  uint32_t ldsVariables, frameVariables, frameAlignBytes, frameGapBytes;
};
/// The name follows it.
struct Entry {
  uint32_t offsetBytes, sizeBytes, nameBytes;
};

void appendVariables(std::string& out, const std::vector<PlacedVariable>& variables) {
  for (const PlacedVariable& variable : variables) {
    appendBytes(out, Entry{variable.offsetBytes, variable.sizeBytes, static_cast<uint32_t>(variable.name.size())});
    out += variable.name;
  }
}

std::vector<PlacedVariable> readVariables(ByteReader& reader, uint32_t count) {
  std::vector<PlacedVariable> variables;
  while (variables.size() < count) {
    const auto entry = reader.read<Entry>();
    const bool isInOrder = variables.empty() || variables.back().endBytes() <= entry.offsetBytes;
    if (!isInOrder || uint64_t{entry.offsetBytes} + entry.sizeBytes > INT32_MAX)
      fail("the table of variables has two that overlap");
    variables.push_back({std::string(reader.take(entry.nameBytes)), entry.offsetBytes, entry.sizeBytes});
  }
  return variables;
}
}  // namespace

std::string variableTableSymbol(std::string_view function) { return format("{}.variables", function); }

std::string writeVariableTable(const VariableTable& table) {
  std::string out;
  appendBytes(out, Header{static_cast<uint32_t>(table.lds.size()), static_cast<uint32_t>(table.frame.size()),
                          table.frameAlignBytes, table.frameGapBytes});
  appendVariables(out, table.lds);
  appendVariables(out, table.frame);
  return out;
}

VariableTable readVariableTable(std::string_view bytes) {
  ByteReader reader(bytes, "the table of variables");
  const auto header = reader.read<Header>();
  if (!std::has_single_bit(header.frameAlignBytes)) fail("the table of variables has no valid alignment");
  VariableTable table{.frameAlignBytes = header.frameAlignBytes, .frameGapBytes = header.frameGapBytes};
  table.lds = readVariables(reader, header.ldsVariables);
  table.frame = readVariables(reader, header.frameVariables);
  return table;
}
}  // namespace swell
