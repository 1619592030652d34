#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace swell::sim {
/// What can bound a launch. The first kResources are parts of the chip, which work keeps busy.
enum class Bound : uint8_t { Vector, Matrix, Scalar, Lds, VectorCache, Level2, LastCache, Memory, Latency, Launch };
constexpr unsigned kResources = 8;
std::string_view nameOf(Bound bound);

/// The modelled time of a launch on a whole card, and where it stands under the card's roofline. It holds no pointers,
/// so that one process can hand it to another.
struct ChipTime {
  std::array<char, 24> card = {};  ///< its name, ended by a zero
  double microseconds = 0;
  double operations = 0;               ///< on floats, and of the matrix unit; a multiply-add is two
  double memoryBytes = 0;              ///< read from and written to the card's memory, beyond all caches
  double peakOperationsPerSecond = 0;  ///< at the type that does most of the operations
  double peakBytesPerSecond = 0;
  std::array<double, kResources> busy = {};  ///< the share of the time, by Bound
  Bound bound = Bound::Launch;
  uint64_t workgroupsSampled = 0;
};

/// An object, as the statistics have it.
std::string toJson(const ChipTime& time);
}  // namespace swell::sim
