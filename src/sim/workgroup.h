#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/timing/tape.h"
#include "sim/wave.h"

namespace swell::sim {
struct Workgroup {
  explicit Workgroup(Engine& engine);
  Workgroup(const Workgroup&) = delete;

  /// Gives the waves and the LDS the state in which the workgroup with that number starts.
  void start(uint64_t number);
  /// Lets the waves pass the barrier if all that have not ended have arrived.
  void settleBarrier();
  void endWave(Wave& wave);
  unsigned workItems() const { return size[0] * size[1] * size[2]; }

  Engine& engine;
  uint64_t number = 0;  ///< x counts fastest
  std::array<uint32_t, 3> id = {};
  std::array<uint32_t, 3> size = {};  ///< in work-items; less than the packet's block at the edge of the grid
  unsigned startedWaves = 0, liveWaves = 0;
  bool mayHaveLoadsToLds = false;  ///< in flight
  std::vector<Wave> waves;
  std::vector<uint8_t> lds;
  std::vector<Tape> tapes;  ///< one for each wave, if time is modelled
};
}  // namespace swell::sim
