#include "sim/chip_time.h"

#include "support/json_text.h"
#include "support/text.h"

namespace swell::sim {
std::string_view nameOf(Bound bound) {
  constexpr std::string_view kNames[] = {"vector", "matrix",     "scalar", "lds",     "vector_cache",
                                         "level2", "last_cache", "memory", "latency", "launch"};
  return kNames[static_cast<unsigned>(bound)];
}

std::string toJson(const ChipTime& time) {
  std::string out = format(R"({{"card": {}, "microseconds": {:.3f}, "bound": "{}", "workgroups_sampled": {})",
                           jsonString(time.card.data()), time.microseconds, nameOf(time.bound), time.workgroupsSampled);
  append(out, R"(, "operations": {:.0f}, "memory_bytes": {:.0f})", time.operations, time.memoryBytes);
  append(out, R"(, "peak_operations_per_second": {:.0f}, "peak_bytes_per_second": {:.0f}, "busy": {{)",
         time.peakOperationsPerSecond, time.peakBytesPerSecond);
  for (unsigned at = 0; at < kResources; ++at)
    append(out, R"({}"{}": {:.3f})", at ? ", " : "", nameOf(static_cast<Bound>(at)), time.busy[at]);
  return out + "}}";
}
}  // namespace swell::sim
