#include "launch/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "support/error.h"

namespace swell::sim {
namespace {
constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxAxes = 64;

/// The text of a key's value in the header, which is a Python dictionary.
std::string_view headerValue(std::string_view header, std::string_view key) {
  int depth = 0;
  char quote = 0;
  size_t start = std::string_view::npos;
  for (size_t at = 0; at < header.size(); ++at) {
    const char letter = header[at];
    if (quote) {
      if (letter == quote) quote = 0;
    } else if (start != std::string_view::npos && depth == 1 && (letter == ',' || letter == '}')) {
      const std::string_view value = header.substr(start, at - start);
      const size_t first = value.find_first_not_of(": ");
      if (first == std::string_view::npos) break;
      return value.substr(first, value.find_last_not_of(' ') + 1 - first);
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
      if (depth == 1 && header.substr(at + 1).starts_with(std::string(key) + quote)) start = at + key.size() + 2;
    } else {
      depth += (letter == '{' || letter == '[' || letter == '(') - (letter == '}' || letter == ']' || letter == ')');
    }
  }
  fail("the .npy header has no '{}'", key);
}

std::vector<uint64_t> parseShape(std::string_view text) {
  std::vector<uint64_t> shape;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    if (std::string_view("(), L").find(*at) != std::string_view::npos) {
      ++at;
      continue;
    }
    const auto [next, error] = std::from_chars(at, end, shape.emplace_back());
    if (error != std::errc{} || shape.size() > kMaxAxes) fail("the .npy header's shape {} is invalid", text);
    at = next;
  }
  return shape;
}

/// Returns whether the type is big-endian.
bool parseType(std::string_view text, Array& array) {
  if (text.starts_with('[')) {
    if (text.find("'>") != text.npos || text.find("'|O") != text.npos)
      fail("a record with big-endian or object fields cannot go to a kernel");
    array.kind = 'V';
    array.fields = text;
    return false;
  }
  const bool isKnown = text.size() >= 5 && std::string_view("iufcbV").find(text[2]) != text.npos &&
                       std::from_chars(&text[3], &text.back(), array.itemBytes).ptr == &text.back();
  const uint64_t partBytes = isKnown && text[2] == 'c' ? array.itemBytes / 2 : array.itemBytes;
  const bool hasUsualSize = partBytes == 2 || partBytes == 4 || partBytes == 8;
  if (!isKnown || !array.itemBytes || (text[2] == 'c' && array.itemBytes % 2) ||
      !(hasUsualSize || text[2] == 'V' || (partBytes == 1 && text[2] != 'f' && text[2] != 'c')))
    fail("the element type {} cannot go to a kernel; use an integer, float, complex, bool or record type", text);
  array.kind = text[2];
  return text[1] == '>' && array.kind != 'V';
}

void toRowMajor(Array& array) {
  std::vector<uint8_t> rowMajor(array.bytes.size());
  const uint64_t count = array.bytes.size() / array.itemBytes;
  for (uint64_t from = 0; from < count; ++from) {
    uint64_t to = 0, rest = from;
    for (const uint64_t extent : array.shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&rowMajor[to * array.itemBytes], &array.bytes[from * array.itemBytes], array.itemBytes);
  }
  array.bytes.swap(rowMajor);
}
}  // namespace

Array parseNpy(std::string_view file) {
  if (file.starts_with("PK")) fail("this is a .npz archive; save one array with numpy.save");
  if (!file.starts_with(kMagic) || file.size() < 12) fail("this is not a .npy file");
  if (file[6] < 1 || file[6] > 3) fail("version {} of the .npy format is not known", unsigned{uint8_t(file[6])});
  const size_t lengthBytes = file[6] == 1 ? 2 : 4;
  uint32_t headerBytes = 0;
  std::memcpy(&headerBytes, &file[8], lengthBytes);
  file.remove_prefix(8 + lengthBytes);
  if (headerBytes > file.size()) fail("the .npy file ends inside its header");
  const std::string_view header = file.substr(0, headerBytes), data = file.substr(headerBytes);

  Array array;
  const bool isBigEndian = parseType(headerValue(header, "descr"), array);
  array.shape = parseShape(headerValue(header, "shape"));
  uint64_t count = 1, wantedBytes = 0;
  bool overflows = false;
  for (const uint64_t extent : array.shape) overflows |= __builtin_mul_overflow(count, extent, &count);
  if (!array.fields.empty() && count) array.itemBytes = std::max<uint64_t>(data.size() / count, 1);
  if (overflows || __builtin_mul_overflow(count, array.itemBytes, &wantedBytes)) fail("the .npy shape is too large");
  if (wantedBytes != data.size())
    fail("the .npy file has {} bytes of data, but its type and shape need {}", data.size(), wantedBytes);

  array.bytes.assign(data.begin(), data.end());
  const size_t partBytes = array.kind == 'c' ? array.itemBytes / 2 : array.itemBytes;
  if (isBigEndian)
    for (size_t at = 0; at < data.size(); at += partBytes) std::reverse(&array.bytes[at], &array.bytes[at] + partBytes);
  if (headerValue(header, "fortran_order") == "True") toRowMajor(array);
  return array;
}

std::string toNpy(const Array& array) {
  const char order = array.itemBytes == 1 || array.kind == 'V' ? '|' : '<';
  std::string header = "{'descr': ";
  header += array.fields.empty() ? format("'{}{}{}'", order, array.kind, array.itemBytes) : array.fields;
  header += ", 'fortran_order': False, 'shape': (";
  for (const uint64_t extent : array.shape) append(header, "{}, ", extent);
  header += "), }";
  const size_t lengthBytes = header.size() < 60000 ? 2 : 4;
  header.append(63 - (8 + lengthBytes + header.size()) % 64, ' ') += '\n';

  std::string file(kMagic);
  file += {static_cast<char>(lengthBytes / 2), '\0'};
  for (size_t index = 0; index < lengthBytes; ++index) file += static_cast<char>(header.size() >> 8 * index);
  return (file += header).append(array.bytes.begin(), array.bytes.end());
}
}  // namespace swell::sim
