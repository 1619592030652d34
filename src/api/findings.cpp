#include "api/findings.h"

#include "sim/sanitize/findings_json.h"
#include "sim/sanitize/fresh_memory.h"

namespace swell {
void addFindings(const sim::Findings& findings, std::string_view inputName, Result& result) {
  for (const sim::Finding& finding : findings.all()) result.add(finding.toError(inputName));
  result.parts[SWELL_FINDINGS] = sim::toJson(findings.all());
}
}  // namespace swell

void swell_mark_uninitialised(void* data, size_t size) {
  if (data) swell::sim::markAsFresh({static_cast<uint8_t*>(data), size});
}
