#include "launch/compare.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "sim/float_formats.h"
#include "support/text.h"

namespace swell::sim {
namespace {
class Element {
 public:
  Element(const uint8_t* data, char kind, unsigned bytes) : kind_(kind), bytes_(bytes) {
    std::memcpy(&bits_, data, bytes);
  }

  double value() const {
    if (kind_ != 'f') return kind_ == 'i' ? static_cast<double>(asSigned()) : static_cast<double>(bits_);
    if (bytes_ == 2) return halfToFloat(static_cast<uint16_t>(bits_));
    return bytes_ == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits_)) : std::bit_cast<double>(bits_);
  }

  /// Neighbouring values have neighbouring ranks.
  uint64_t rank() const {
    constexpr uint64_t kMiddle = uint64_t{1} << 63;
    if (kind_ != 'f') return kind_ == 'i' ? static_cast<uint64_t>(asSigned()) + kMiddle : bits_;
    const uint64_t sign = uint64_t{1} << (8 * bytes_ - 1);
    return bits_ & sign ? kMiddle - (bits_ - sign) : kMiddle + bits_;
  }

  std::string text() const {
    if (kind_ != 'f') return kind_ == 'i' ? format("{}", asSigned()) : format("{}", bits_);
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.*g", static_cast<int>(2 * bytes_ + 1), value());
    return digits;
  }

 private:
  int64_t asSigned() const { return static_cast<int64_t>(bits_ << (64 - 8 * bytes_)) >> (64 - 8 * bytes_); }

  uint64_t bits_ = 0;
  char kind_;
  unsigned bytes_;
};

bool isClose(const Element& got, const Element& want, const Tolerance& tolerance) {
  const double a = got.value(), b = want.value();
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  if (std::max(got.rank(), want.rank()) - std::min(got.rank(), want.rank()) <= tolerance.ulp) return true;
  const double bound = tolerance.absolute + tolerance.relative * std::fabs(b);
  return bound > 0 && std::fabs(a - b) <= bound;
}
}  // namespace

std::optional<std::string> describeDifference(std::span<const uint8_t> got, const Array& want,
                                              const Tolerance& tolerance) {
  if (got.size() != want.bytes.size()) return format("has {} bytes, expected {}", got.size(), want.bytes.size());
  // Complex numbers are compared by parts, and records by bytes.
  const char kind = want.kind == 'c' ? 'f' : want.kind;
  const auto bytes = static_cast<unsigned>(want.kind == 'V'   ? 1
                                           : want.kind == 'c' ? want.itemBytes / 2
                                                              : want.itemBytes);
  size_t differences = 0;
  std::string first;
  for (size_t at = 0; at < got.size(); at += bytes) {
    const Element actual(&got[at], kind, bytes), wanted(&want.bytes[at], kind, bytes);
    if (isClose(actual, wanted, tolerance)) continue;
    if (!differences++) first = format("[{}] is {}, expected {}", at / bytes, actual.text(), wanted.text());
  }
  if (!differences) return std::nullopt;
  return format("{} of {} elements differ; {}", differences, got.size() / bytes, first);
}
}  // namespace swell::sim
