#pragma once

#include <cstdint>

namespace swell {
/// The hardware instructions of every GCN and RDNA target, one for each row under isa/rows/. An enumerator is the MIR
/// name in UpperCamel, and covers all of the instruction's encodings.
enum class Op : uint16_t {
#define SWELL_OP(enumerator, ...) enumerator,
#include "isa/rows/all.inc"
#undef SWELL_OP
  None,
};
constexpr unsigned kOpCount = static_cast<unsigned>(Op::None);
}  // namespace swell
