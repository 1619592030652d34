#include "sim/sanitize/access_history.h"

#include <bit>

namespace swell::sim {
void HistoryPage::splitCells(uintptr_t bits) {
  const auto finer = static_cast<unsigned>(std::countr_zero(bits));
  for (std::vector<Stamp>& plane : planes_) {
    std::vector<Stamp> split(plane.size() << (cellBytesLog2_ - finer));
    for (unsigned cell = 0; cell < split.size(); ++cell) {
      const unsigned offset = cell << finer;
      split[cell] = plane[offset >> cellBytesLog2_].skipping(offset % (1U << cellBytesLog2_));
    }
    plane = std::move(split);
  }
  cellBytesLog2_ = finer;
}

void HistoryPage::addPlane(unsigned index) {
  planes_[index].resize(kBytes >> cellBytesLog2_);
  presentPlanes_ |= 1U << index;
}
}  // namespace swell::sim
