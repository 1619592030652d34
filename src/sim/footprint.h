#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "sim/memory.h"
#include "sim/wave.h"

// Both records are kept by the page, so that they grow with what a launch touches, not with what the device holds.
namespace swell::sim {
/// Thrown where a workgroup does something whose effect depends on the order of the workgroups.
struct OrderMatters {};

constexpr uint64_t kPageDwords = 8192;

/// A bit for each dword of a page.
struct PageMarks {
  uint64_t read[kPageDwords / 64] = {}, written[kPageDwords / 64] = {};
  bool isSaved = false;
};

class Footprint;

/// What the pages held before any thread wrote to them.
class UndoLog {
 public:
  void save(const Region& region, uint64_t page);
  /// Puts back the dwords that `writes` has as written. The host may have changed their neighbours meanwhile.
  void restore(const Footprint& writes) const;

 private:
  struct Copy {
    const Region* region;
    uint64_t page;
    std::vector<uint8_t> bytes;
  };
  std::mutex mutex_;
  std::set<std::pair<const Region*, uint64_t>> saved_;
  std::vector<Copy> copies_;  ///< the earliest first
};

/// The dwords of global memory that one thread's workgroups have read and written.
class Footprint {
 public:
  explicit Footprint(UndoLog& undoLog) : undoLog_(undoLog) {}

  /// Comes before the access.
  void mark(const Region& region, uint64_t offset, unsigned bytes, bool isWrite) {
    const uint64_t last = (offset + bytes - 1) / 4;
    for (uint64_t dword = offset / 4; dword <= last; dword = (dword | 63) + 1) {
      if (&region != region_ || dword / kPageDwords != page_) turnTo(region, dword / kPageDwords);
      if (isWrite && !marks_->isSaved) savePage();
      const uint64_t bits = UINT64_MAX >> (63 - std::min<uint64_t>(last - dword, 63)) << dword % 64;
      (isWrite ? marks_->written : marks_->read)[dword % kPageDwords / 64] |= bits;
    }
  }
  /// The same for each of `lanes`, at `offsetOf(lane)`. Most touch what their neighbour does, or the next bytes, and
  /// each such run is marked at once.
  template <class Offset>
  void markLanes(const Region& region, uint64_t lanes, Offset offsetOf, unsigned bytes, bool isWrite) {
    uint64_t start = offsetOf(*LanesOf(lanes)), end = start;
    for (const unsigned lane : LanesOf(lanes)) {
      const uint64_t offset = offsetOf(lane);
      if (offset - start > end - start) {
        mark(region, start, static_cast<unsigned>(end - start), isWrite);
        start = end = offset;
      }
      end = std::max(end, offset + bytes);
    }
    mark(region, start, static_cast<unsigned>(end - start), isWrite);
  }
  /// Adds the other's marks. Returns false if either wrote a dword that the other touched.
  bool mergeDisjoint(const Footprint& other);
  /// Whether two of the regions are views of the same bytes, which the marks would not show.
  bool hasAliases() const;
  const PageMarks& marksOf(const Region& region, uint64_t page) const { return *regions_.at(&region)[page]; }

 private:
  void turnTo(const Region& region, uint64_t page);
  void savePage();

  UndoLog& undoLog_;
  std::unordered_map<const Region*, std::vector<std::unique_ptr<PageMarks>>> regions_;
  // The page of the latest mark.
  const Region* region_ = nullptr;
  uint64_t page_ = 0;
  PageMarks* marks_ = nullptr;
};
}  // namespace swell::sim
