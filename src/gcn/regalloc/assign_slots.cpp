#include "gcn/regalloc/assign_slots.h"

#include <algorithm>

#include "gcn/regalloc/webs.h"

namespace swell::regalloc {
namespace {
/// Slots have no upper limit, so a scan in order of the starts takes the place of a Timeline.
class SlotPool {
 public:
  void releaseUpTo(uint32_t point) {
    while (!busy_.empty() && ~busy_.front() >> 32 <= point) {
      const auto slot = uint32_t(~busy_.front());
      free_[slot / 64] |= uint64_t{1} << slot % 64;
      std::pop_heap(busy_.begin(), busy_.end());
      busy_.pop_back();
    }
  }

  /// The first run of free slots. The slots past the end are all free.
  uint32_t findRun(unsigned width) const {
    for (size_t word = 0; word < free_.size(); ++word) {
      if (!free_[word]) continue;
      const RegisterSet window{{free_[word], word + 1 < free_.size() ? free_[word + 1] : ~uint64_t{0}}};
      if (const unsigned at = window.runsOf(width).lowest(); at < 64) return uint32_t(64 * word + at);
    }
    return uint32_t(64 * free_.size());
  }

  void take(uint32_t slot, uint32_t until) {
    free_.resize(std::max<size_t>(free_.size(), slot / 64 + 1), ~uint64_t{0});
    free_[slot / 64] &= ~(uint64_t{1} << slot % 64);
    busy_.push_back(~(uint64_t{until} << 32 | slot));
    std::push_heap(busy_.begin(), busy_.end());
  }

 private:
  std::vector<uint64_t> free_;
  std::vector<uint64_t> busy_;  ///< a heap of ends and slots, inverted so that the earliest is on top
};
}  // namespace

uint32_t assignSlots(Webs& webs, std::span<const uint32_t> spilled) {
  std::vector<uint64_t> byStart;
  for (const uint32_t id : spilled) {
    uint32_t start = UINT32_MAX;
    for (unsigned column = 0; column < webs[id].width; ++column)
      if (const auto segments = webs.segments(webs[id], column); !segments.empty())
        start = std::min(start, segments.front().start);
    if (start != UINT32_MAX) byStart.push_back(uint64_t{start} << 32 | id);
  }
  std::sort(byStart.begin(), byStart.end());

  SlotPool pool;
  uint32_t count = 0;
  for (const uint64_t entry : byStart) {
    Web& web = webs[uint32_t(entry)];
    pool.releaseUpTo(uint32_t(entry >> 32));
    web.home = {Home::Kind::Slot, pool.findRun(web.width)};
    web.role.isInMemory = true;
    count = std::max(count, web.home.at + web.width);
    for (unsigned column = 0; column < web.width; ++column)
      if (const auto segments = webs.segments(web, column); !segments.empty())
        pool.take(web.home.at + column, segments.back().end);
  }
  return count;
}
}  // namespace swell::regalloc
