#pragma once

#include <span>

namespace swell {
class Function;
struct Inst;

/// A lowered SiEndCf.
struct Restore {
  Inst* inst = nullptr;
  bool isWhole = false;  ///< its mask holds all the lanes of its `if`, and so those of any `if` inside
};

/// The part of `lowerControlFlow` that drops each restore from which the wave reaches a whole one with nothing in
/// between that depends on exec. A block that is left with no more than a jump is removed.
void collapseRestores(Function& function, std::span<const Restore> restores);
}  // namespace swell
