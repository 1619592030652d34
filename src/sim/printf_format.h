#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace swell::sim {
/// The packed arguments of a printf. Without `sizes`, each takes 8 bytes, and a string a multiple of that.
class PrintfArguments {
 public:
  explicit PrintfArguments(std::string_view bytes, std::span<const uint32_t> sizes = {})
      : bytes_(bytes), sizes_(sizes) {}

  /// These give nothing once the arguments have run out.
  std::string_view takeBytes() { return take(8); }
  std::string_view takeString();

 private:
  std::string_view take(size_t usualSize);

  std::string_view bytes_;
  std::span<const uint32_t> sizes_;
};

/// C's conversions, with OpenCL's vectors. One that is invalid, or has no argument, stays as it is written.
std::string formatLikePrintf(std::string_view pattern, PrintfArguments& arguments);
}  // namespace swell::sim
