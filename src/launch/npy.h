#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace swell::sim {
/// A NumPy array, little-endian and in C order.
struct Array {
  char kind = 'u';  ///< NumPy's letter: 'i', 'u', 'f', 'c', 'b', or 'V' for a record
  uint64_t itemBytes = 1;
  std::string fields;  ///< a record's description, as NumPy writes it
  std::vector<uint64_t> shape;
  std::vector<uint8_t> bytes;
};

/// Reads any version of the format, in either order of bytes and of axes. Throws an Error for anything else.
Array parseNpy(std::string_view file);
std::string toNpy(const Array& array);
}  // namespace swell::sim
