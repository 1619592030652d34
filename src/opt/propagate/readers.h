#pragma once

#include <vector>

#include "ir/function.h"

namespace swell {
/// How often each value is read, and whether anything depends on the upper half of a 64-bit one.
/// Needs: resolved sources, and blocks in reverse postorder. Cost: one sweep backwards.
class Readers {
 public:
  explicit Readers(const Function& function);

  /// 0, 1, or 2 for more. A newer value counts as read once.
  unsigned countOf(const Operand& value) const { return value.id() < values_.size() ? values_[value.id()].count : 1; }
  /// Whether it is arithmetic whose result nothing needs. Such readers are not counted.
  bool isDead(const Inst& inst) const;
  /// Whether it is a phi or a 64-bit operation that the same on the lower halves of its sources could stand in for.
  bool needsOnlyLowHalves(const Inst& inst) const;

 private:
  struct Entry {
    uint8_t count = 0;
    bool isHighRead = false;
  };
  std::vector<Entry> values_;
};
}  // namespace swell
