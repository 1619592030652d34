#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/sanitize/vector_clock.h"

namespace swell::sim {
enum class AccessKind : uint8_t { Read, Write, AtomicRead, AtomicWrite };
constexpr unsigned kAccessKinds = 4;

/// Who accessed some bytes, when, and with which instruction. It may stand for a run of lanes.
struct Stamp {
  static constexpr unsigned kSiteBits = 22;

  uint32_t workgroup = 0;  ///< WorkgroupOrder::id; 0 if there was no access
  Moment moment = 0;
  uint32_t lane : 6 = 0;           ///< of the first byte
  uint32_t laneBytesLog2 : 3 = 0;  ///< rounded up
  uint32_t hasRewritten : 1 = 0;   ///< the wave wrote another value there within the same moment
  uint32_t site : kSiteBits = 0;

  /// The stamp of the bytes that lie so much further on.
  Stamp skipping(unsigned bytes) const {
    Stamp later = *this;
    later.lane = lane + (bytes >> laneBytesLog2);
    return later;
  }
};

/// The stamps of one page of memory. A plane has a stamp for each cell, and there are two planes for each kind of
/// access. A cell is as wide as the page's runs of lanes allow, and a plane exists only once it is needed.
class HistoryPage {
 public:
  static constexpr unsigned kBytes = 2048, kPlanes = 2 * kAccessKinds;

  unsigned cellBytesLog2() const { return cellBytesLog2_; }
  /// Splits the cells, if need be, until `bits` is a multiple of their size.
  void alignTo(uintptr_t bits) {
    if (bits & ((1U << cellBytesLog2_) - 1)) [[unlikely]]
      splitCells(bits);
  }

  unsigned presentPlanes() const { return presentPlanes_; }
  Stamp* plane(unsigned index) {
    if (planes_[index].empty()) [[unlikely]]
      addPlane(index);
    return planes_[index].data();
  }

 private:
  void splitCells(uintptr_t bits);
  void addPlane(unsigned index);

  unsigned cellBytesLog2_ = 6, presentPlanes_ = 0;
  std::array<std::vector<Stamp>, kPlanes> planes_;
};

/// The pages that a dispatch has touched, by the host's address, so that two names for the same memory have one.
class AccessHistory {
 public:
  HistoryPage& pageAt(uintptr_t address) {
    const uintptr_t number = address / HistoryPage::kBytes;
    Recent& recent = recent_[number % recent_.size()];
    if (recent.number != number) [[unlikely]]
      recent = {number, &pages_[number]};
    return *recent.page;
  }

 private:
  struct Recent {
    uintptr_t number = 0;
    HistoryPage* page = nullptr;
  };
  std::unordered_map<uintptr_t, HistoryPage> pages_;
  std::array<Recent, 512> recent_;
};
}  // namespace swell::sim
