#include "sim/footprint.h"

#include "sim/device.h"

namespace swell::sim {
Footprint::Footprint(const Memory& memory) : regions_(memory.regions().data()) {
  for (const Region& region : memory.regions()) {
    const std::vector<uint64_t> clear(region.size / 256 + 1);
    marks_.push_back({clear, clear});
  }
}

bool Footprint::mergeDisjoint(const Footprint& other) {
  uint64_t shared = 0;
  for (size_t region = 0; region < marks_.size(); ++region) {
    Marks& mine = marks_[region];
    const Marks& theirs = other.marks_[region];
    for (size_t at = 0; at < mine.read.size(); ++at) {
      shared |= (mine.written[at] & (theirs.read[at] | theirs.written[at])) | (mine.read[at] & theirs.written[at]);
      mine.read[at] |= theirs.read[at];
      mine.written[at] |= theirs.written[at];
    }
  }
  return !shared;
}

void Device::requireOrder() const {
  if (footprint) throw OrderMatters{};
}
}  // namespace swell::sim
