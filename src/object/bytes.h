#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "support/error.h"

// Reading and writing little-endian binary data.
namespace swell {
static_assert(std::endian::native == std::endian::little, "structures are copied to and from files as they are");

constexpr uint64_t roundUp(uint64_t amount, uint64_t unit) { return (amount + unit - 1) / unit * unit; }

template <class T>
void appendBytes(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
void storeBytes(std::string& out, uint64_t offset, const T& value) {
  SWELL_CHECK(offset <= out.size() && sizeof value <= out.size() - offset);
  std::memcpy(out.data() + offset, &value, sizeof value);
}

/// A cursor that throws an Error naming `what` instead of reading beyond its bytes.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, const char* what) : rest_(bytes), what_(what) {}

  bool atEnd() const { return rest_.empty(); }
  size_t left() const { return rest_.size(); }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) fail("{} is truncated", what_);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  ByteReader& skip(uint64_t count) { return take(count), *this; }

  template <class T>
  T read() {
    T value;
    std::memcpy(static_cast<void*>(&value), take(sizeof value).data(), sizeof value);
    return value;
  }
  /// Up to a zero byte, which it passes.
  std::string_view readString() {
    const std::string_view text = take(rest_.find('\0'));
    return skip(1), text;
  }

 private:
  std::string_view rest_;
  const char* what_;
};
}  // namespace swell
