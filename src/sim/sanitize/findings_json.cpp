#include "sim/sanitize/findings_json.h"

#include "support/json_text.h"

namespace swell::sim {
namespace {
std::string toJson(const std::array<uint32_t, 3>& coordinates) {
  return format("[{}, {}, {}]", coordinates[0], coordinates[1], coordinates[2]);
}

std::string toJson(const Event& event) {
  std::string positions;
  for (const SourcePosition& position : event.positions)
    append(positions, R"({}{{"file": {}, "line": {}, "column": {}}})", positions.empty() ? "" : ", ",
           jsonString(position.file), position.line, position.column);
  return format(R"({{"action": {}, "workgroup": {}, "work_item": {}, "address": {}, "instruction": {}, )"
                R"("positions": [{}]}})",
                jsonString(event.action), toJson(event.workgroup), toJson(event.workItem), event.address,
                jsonString(event.instruction), positions);
}
}  // namespace

std::string toJson(const Finding& finding) {
  std::string events;
  for (const Event& event : finding.events) append(events, "{}{}", events.empty() ? "" : ", ", toJson(event));
  return format(R"({{"check": "{}", "kernel": {}, "variable": {}, "message": {}, "remedy": {}, "count": {}, )"
                R"("events": [{}]}})",
                nameOf(finding.check), jsonString(finding.kernel), jsonString(finding.variable),
                jsonString(finding.message), jsonString(finding.remedy), finding.count, events);
}

std::string toJson(std::span<const Finding> findings) {
  std::string out = "[";
  for (const Finding& finding : findings) append(out, "{}\n  {}", out.size() > 1 ? "," : "", toJson(finding));
  return out + (findings.empty() ? "]\n" : "\n]\n");
}
}  // namespace swell::sim
