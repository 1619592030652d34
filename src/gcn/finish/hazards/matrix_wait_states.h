#pragma once

#include "isa/op_info.h"

namespace swell {
/// The wait states that each use of an MFMA's registers must leave after it, on each design of the matrix unit.
struct MatrixWaitStates {
  MatrixWaitStates(Op op, unsigned passes, const Target& target);

  /// Before `second` adds to exactly the result.
  unsigned beforeAccumulating(Op second) const;
  /// Before `second` adds to registers of which the result is only a part, or which are only a part of it.
  unsigned beforeAccumulatingPartly(Op second) const;
  unsigned longest() const;

  unsigned beforeFactor = 0;  ///< before another MFMA multiplies the result
  unsigned beforeRead = 0;
  unsigned beforeMemoryRead = 0;
  unsigned beforeOverwrite = 0;
  unsigned beforeOverwritingAddend = 0;

 private:
  Op op_;
  unsigned passes_;
  const Target& target_;
};
}  // namespace swell
