#pragma once

#include <vector>

#include "ir/function.h"

namespace swell {
/// Which bits of each generic value can change what the function does, and how often the value is read.
/// A boolean or a tuple of more than two dwords is wanted whole or not at all, as is what a back edge carries.
/// Cost: one sweep backwards.
class DemandedBits {
 public:
  DemandedBits(const Function& function, const std::vector<BlockId>& reversePostorder);

  /// `value` is a whole value that existed when this was built.
  uint64_t of(const Operand& value) const { return entries_[value.id()].bits; }
  /// By instructions that are themselves wanted. 1 for a value that is newer than this analysis.
  unsigned useCount(const Operand& value) const { return value.id() < entries_.size() ? entries_[value.id()].uses : 1; }
  /// The width from which some reader extends the sign of `value`, or 0.
  unsigned signedReadBits(const Operand& value) const {
    return value.id() < entries_.size() ? entries_[value.id()].signedReadBits : 0;
  }
  /// Notes that the readers of `from` now read `to`.
  void moveUses(const Operand& from, const Operand& to);

  /// The bits of source `at` that the bits `wanted` of the result depend on.
  static uint64_t ofSource(const Inst& inst, unsigned at, uint64_t wanted);

 private:
  struct Entry {
    uint64_t bits = 0;
    uint32_t uses = 0;
    uint8_t signedReadBits = 0;
  };
  void want(const Function& function, const Operand& source, uint64_t bits);

  std::vector<Entry> entries_;
};
}  // namespace swell
