#pragma once

#include <algorithm>
#include <vector>

#include "gcn/regalloc/register_set.h"

namespace swell::regalloc {
/// Which registers of one file are taken at each point of a function. It stands in for an interference graph.
/// Whole chunks of points are summarised, so that a long range costs a sixteenth of its length.
class Timeline {
 public:
  void reset(uint32_t pointCount) {
    points_.assign(pointCount, {});
    chunks_.assign(pointCount / kChunk + 1, {});
    everTaken_ = {};
  }
  bool isSetUp() const { return !points_.empty(); }

  /// Those taken anywhere from `start` up to, but not including, `end`.
  RegisterSet taken(uint32_t start, uint32_t end) const {
    RegisterSet set;
    split(
        start, end, [&](uint32_t chunk) { set |= chunks_[chunk].somewhere; },
        [&](uint32_t chunk, uint32_t from, uint32_t to) {
          set |= chunks_[chunk].throughout;
          for (uint32_t point = from; point < to; ++point) set |= points_[point];
        });
    return set;
  }

  void take(unsigned reg, uint32_t start, uint32_t end) {
    const unsigned word = reg / 64;
    const uint64_t bit = uint64_t{1} << reg % 64;
    everTaken_.words[word] |= bit;
    split(
        start, end,
        [&](uint32_t chunk) {
          chunks_[chunk].somewhere.words[word] |= bit;
          chunks_[chunk].throughout.words[word] |= bit;
        },
        [&](uint32_t chunk, uint32_t from, uint32_t to) {
          chunks_[chunk].somewhere.words[word] |= bit;
          for (uint32_t point = from; point < to; ++point) points_[point].words[word] |= bit;
        });
  }

  /// Keeps whatever is live across `point` out of `set`, without counting those registers as used.
  void clobber(const RegisterSet& set, uint32_t point) {
    points_[point] |= set;
    chunks_[point / kChunk].somewhere |= set;
  }

  const RegisterSet& everTaken() const { return everTaken_; }

 private:
  static constexpr uint32_t kChunk = 16;
  struct Chunk {
    RegisterSet somewhere, throughout;
  };

  template <class Whole, class Part>
  static void split(uint32_t start, uint32_t end, Whole&& whole, Part&& part) {
    for (uint32_t chunk = start / kChunk; start < end; ++chunk) {
      const uint32_t stop = std::min(end, (chunk + 1) * kChunk);
      if (stop - start == kChunk) {
        whole(chunk);
      } else {
        part(chunk, start, stop);
      }
      start = stop;
    }
  }

  std::vector<RegisterSet> points_;
  std::vector<Chunk> chunks_;
  RegisterSet everTaken_;
};
}  // namespace swell::regalloc
