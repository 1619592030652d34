#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/function.h"

namespace swell {
struct Target;

/// "$sgpr4_sgpr5", "$exec_lo".
std::string mirRegisterName(Reg reg, unsigned dwords);
/// The Register operand for a name without its dollar sign, or Off. A 16-bit half stands for its whole register.
Operand findRegister(std::string_view name);

/// "sub2_sub3".
std::string subregisterName(unsigned first, unsigned dwords);
struct DwordRange {
  unsigned first = 0, dwords = 0;
};
/// The whole dwords that a subregister index touches.
std::optional<DwordRange> findSubregister(std::string_view name);

/// "vreg_64_align2". A lane mask gets a class that leaves exec out, by which the reader knows it again.
std::string className(const Value& value, const Target& target);
/// A value of the size and bank of a register class.
std::optional<Value> findClass(std::string_view name, const Target& target);
}  // namespace swell
