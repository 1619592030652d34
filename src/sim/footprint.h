#pragma once

#include <cstdint>
#include <vector>

#include "sim/memory.h"

namespace swell::sim {
/// Thrown where a workgroup does something whose effect depends on the order of the workgroups.
struct OrderMatters {};

/// The dwords of global memory that one thread's workgroups have read and written.
class Footprint {
 public:
  explicit Footprint(const Memory& memory);

  void mark(const Region& region, uint64_t offset, unsigned bytes, bool isWrite) {
    Marks& marks = marks_[static_cast<size_t>(&region - regions_)];
    uint64_t* const bits = (isWrite ? marks.written : marks.read).data();
    for (uint64_t dword = offset / 4; dword <= (offset + bytes - 1) / 4; ++dword)
      bits[dword / 64] |= uint64_t{1} << dword % 64;
  }
  /// Adds the other's marks. Returns false if either wrote a dword that the other touched.
  bool mergeDisjoint(const Footprint& other);

 private:
  struct Marks {
    std::vector<uint64_t> read, written;
  };
  const Region* regions_;
  std::vector<Marks> marks_;
};
}  // namespace swell::sim
