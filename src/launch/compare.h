#pragma once

#include <optional>
#include <span>
#include <string>

#include "launch/npy.h"

namespace swell::sim {
/// An element passes if it is within either bound.
struct Tolerance {
  uint64_t ulp = 0;
  double absolute = 0, relative = 0;
};

/// Reads `got` as elements of the type of `want`, and describes the first that is beyond the tolerance, if any is.
/// NaN equals NaN, and -0 equals +0.
std::optional<std::string> describeDifference(std::span<const uint8_t> got, const Array& want,
                                              const Tolerance& tolerance);
}  // namespace swell::sim
