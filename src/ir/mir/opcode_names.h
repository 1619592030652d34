#pragma once

#include <string_view>
#include <vector>

#include "ir/inst.h"

namespace swell {
/// An opcode of MIR taken apart: V_ADD_F32_e64_dpp is Op::VAddF32 with the suffixes e64 and dpp.
struct OpcodeName {
  Opcode opcode;  ///< Pseudo::Opaque if Swell does not know it
  std::vector<std::string_view> suffixes;

  bool has(std::string_view suffix) const;
  Encoding encoding() const;
};
OpcodeName splitOpcodeName(std::string_view name);

/// The Effect bits of an opcode that only passes through, as far as its name tells. They err on the safe side.
uint16_t effectsOfOpaque(std::string_view name);
}  // namespace swell
