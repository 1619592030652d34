#include "sim/sanitize/recent_stores.h"

namespace swell::sim {
namespace {
constexpr uintptr_t kWidestAlignBytes = 16;

void clearWhatFollows(const RecentStore& field, RecentStore& copy) {
  for (const unsigned lane : LanesOf(field.soundLanes & copy.suspectLanes)) {
    const auto fieldAddress = reinterpret_cast<uintptr_t>(field.places[lane]);
    const auto copyAddress = reinterpret_cast<uintptr_t>(copy.places[lane]);
    if (fieldAddress < copyAddress && fieldAddress / kWidestAlignBytes == copyAddress / kWidestAlignBytes)
      copy.suspectLanes &= ~laneBit(lane);
  }
}
}  // namespace

void RecentStores::clearPadding() {
  RecentStore& latest = stores_[latest_ % stores_.size()];
  for (RecentStore& other : stores_) {
    clearWhatFollows(other, latest);
    clearWhatFollows(latest, other);
  }
}
}  // namespace swell::sim
