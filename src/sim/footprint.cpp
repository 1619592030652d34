#include "sim/footprint.h"

#include <algorithm>

namespace swell::sim {
void UndoLog::save(const Region& region, uint64_t page) {
  const std::lock_guard lock(mutex_);
  if (!saved_.emplace(&region, page).second) return;
  const uint64_t first = 4 * kPageDwords * page, end = std::min(first + 4 * kPageDwords, region.size);
  copies_.push_back({&region, page, {region.data + first, region.data + end}});
}

void UndoLog::restore(const Footprint& writes) const {
  // Where regions are aliases, the earliest copy is the true one, so it goes last.
  for (size_t index = copies_.size(); index-- > 0;) {
    const Copy& copy = copies_[index];
    const uint64_t* const written = writes.marksOf(*copy.region, copy.page).written;
    uint8_t* const page = copy.region->data + 4 * kPageDwords * copy.page;
    for (size_t byte = 0; byte < copy.bytes.size(); ++byte)
      if (const size_t dword = byte / 4; written[dword / 64] >> dword % 64 & 1) page[byte] = copy.bytes[byte];
  }
}

void Footprint::turnTo(const Region& region, uint64_t page) {
  std::vector<std::unique_ptr<PageMarks>>& pages = regions_[&region];
  if (page >= pages.size()) pages.resize(page + 1);
  if (!pages[page]) pages[page] = std::make_unique<PageMarks>();
  region_ = &region;
  page_ = page;
  marks_ = pages[page].get();
}

void Footprint::savePage() {
  undoLog_.save(*region_, page_);
  marks_->isSaved = true;
}

bool Footprint::mergeDisjoint(const Footprint& other) {
  uint64_t shared = 0;
  for (const auto& [region, pages] : other.regions_) {
    for (uint64_t page = 0; page < pages.size(); ++page) {
      if (!pages[page]) continue;
      turnTo(*region, page);
      PageMarks& mine = *marks_;
      const PageMarks& theirs = *pages[page];
      for (size_t at = 0; at < std::size(mine.read); ++at) {
        shared |= (mine.written[at] & (theirs.read[at] | theirs.written[at])) | (mine.read[at] & theirs.written[at]);
        mine.read[at] |= theirs.read[at];
        mine.written[at] |= theirs.written[at];
      }
    }
  }
  return !shared;
}

bool Footprint::hasAliases() const {
  std::vector<std::pair<uintptr_t, uint64_t>> spans;
  for (const auto& entry : regions_)
    spans.emplace_back(reinterpret_cast<uintptr_t>(entry.first->data), entry.first->size);
  std::ranges::sort(spans);
  return std::ranges::adjacent_find(spans, [](auto a, auto b) { return a.first + a.second > b.first; }) != spans.end();
}
}  // namespace swell::sim
