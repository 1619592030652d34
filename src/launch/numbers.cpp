#include "launch/numbers.h"

#include <charconv>
#include <cmath>

#include "sim/float_formats.h"

namespace swell::sim {
namespace {
struct Integer {
  uint64_t magnitude = 0;
  bool isNegative = false;
};

double readReal(const Json& json, std::string_view what) {
  if (json.kind != Json::Kind::Number) json.reject("{} must be a number", what);
  double value = 0;
  if (std::from_chars(json.text.data(), json.text.data() + json.text.size(), value).ec != std::errc{})
    json.reject("{} is beyond the range of a double", json.text);
  return value;
}

Integer readInteger(const Json& json, std::string_view what) {
  std::string_view digits = json.text;
  Integer integer{.isNegative = digits.starts_with('-')};
  digits.remove_prefix(integer.isNegative);
  const bool isHex = json.kind == Json::Kind::String && digits.starts_with("0x");
  if (json.kind != Json::Kind::Number && !isHex) json.reject("{} must be a number", what);
  if (isHex) digits.remove_prefix(2);
  const char* const end = digits.data() + digits.size();
  const auto [next, error] = std::from_chars(digits.data(), end, integer.magnitude, isHex ? 16 : 10);
  if (error == std::errc{} && next == end) return integer;

  // Above 2^53, a double no longer tells which integer was meant.
  const double real = isHex ? NAN : std::fabs(readReal(json, what));
  if (real != std::floor(real) || real > 0x1p53)
    json.reject("{} must be a whole number of at most 64 bits, not {}", what, json.text);
  integer.magnitude = static_cast<uint64_t>(real);
  return integer;
}

uint64_t floatBits(const Json& json, uint64_t bytes) {
  const double value = readReal(json, "a value");
  if (bytes == 8) return std::bit_cast<uint64_t>(value);
  const double overflow = bytes == 4 ? 0x1.ffffffp127 : 65520;
  if (std::isfinite(value) && std::fabs(value) >= overflow) json.reject("{} does not fit in f{}", json.text, 8 * bytes);
  return bytes == 4 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : toHalf(value);
}

uint64_t integerBits(const Json& json, char kind, uint64_t bytes) {
  const Integer integer = readInteger(json, "a value of an integer type");
  const uint64_t all = ~uint64_t{0} >> (64 - 8 * bytes);
  const uint64_t most = kind == 'i' ? all / 2 + integer.isNegative : integer.isNegative ? 0 : all;
  if (integer.magnitude > most) json.reject("{} does not fit in {}{}", json.text, kind, 8 * bytes);
  return integer.isNegative ? -integer.magnitude : integer.magnitude;
}

void appendNumber(const Json& json, Array& array) {
  const uint64_t bits =
      array.kind == 'f' ? floatBits(json, array.itemBytes) : integerBits(json, array.kind, array.itemBytes);
  for (uint64_t index = 0; index < array.itemBytes; ++index)
    array.bytes.push_back(static_cast<uint8_t>(bits >> 8 * index));
}
}  // namespace

uint64_t readWholeNumber(const Json& json, std::string_view what, uint64_t least, uint64_t most) {
  const Integer integer = readInteger(json, what);
  if ((integer.isNegative && integer.magnitude) || integer.magnitude < least || integer.magnitude > most)
    json.reject("{} must be from {} to {}, not {}", what, least, most, json.text);
  return integer.magnitude;
}

double readBound(const Json& json) {
  const double bound = readReal(json, format("'{}'", json.key));
  if (!std::isfinite(bound) || bound < 0) json.reject("'{}' must be finite and not negative", json.key);
  return bound;
}

Array arrayOfType(const Json& name) {
  for (const char kind : {'i', 'u', 'f'})
    for (uint64_t bytes = kind == 'f' ? 2 : 1; bytes <= 8; bytes *= 2)
      if (name.text == format("{}{}", kind, 8 * bytes)) return {.kind = kind, .itemBytes = bytes};
  name.reject("unknown type '{}'; the types are i8, u8, i16, u16, i32, u32, i64, u64, f16, f32 and f64", name.text);
}

void appendNumbers(const Json& json, Array& array) {
  if (json.kind != Json::Kind::List) return appendNumber(json, array);
  if (json.items.empty()) json.reject("the list of values is empty");
  for (const Json& item : json.items) appendNumber(item, array);
}
}  // namespace swell::sim
