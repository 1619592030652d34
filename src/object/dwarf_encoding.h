#pragma once

#include "object/bytes.h"
#include "object/dwarf_lines.h"

// What DWARF's sections have in common.
namespace swell::dwarf {
constexpr uint16_t kWrittenVersion = 4;

enum Form : uint8_t {
  Address = 0x01,
  Data2 = 0x05,
  Data4 = 0x06,
  Data8 = 0x07,
  String = 0x08,
  Block = 0x09,
  Data1 = 0x0b,
  StringOffset = 0x0e,
  Unsigned = 0x0f,
  Reference4 = 0x13,
  SectionOffset = 0x17,
  Data16 = 0x1e,
  LineStringOffset = 0x1f
};

inline uint64_t readLeb(ByteReader& reader, bool isSigned = false) {
  uint64_t number = 0;
  for (unsigned shift = 0;;) {
    const auto byte = reader.read<uint8_t>();
    if (shift < 64) number |= uint64_t{byte & 0x7fU} << shift, shift += 7;
    if (!(byte & 0x80)) return isSigned && (byte & 0x40) && shift < 64 ? number | ~uint64_t{0} << shift : number;
  }
}

inline void appendLeb(std::string& out, int64_t number, bool isSigned = false) {
  const int64_t limit = isSigned ? 0x40 : 0x80;
  for (; number >= limit || number < -limit; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number & 0x7f);
}

inline std::string withLength(const std::string& content) {
  std::string out;
  appendBytes(out, static_cast<uint32_t>(content.size()));
  return out + content;
}

/// Notes a reference at the end of `unit`, which its length will precede.
inline void refer(DebugSections& out, DebugSections::Id from, const std::string& unit, DebugSections::Id to) {
  out.references.push_back({from, sizeof(uint32_t) + unit.size(), to});
}
}  // namespace swell::dwarf
