#pragma once

#include <vector>

#include "ir/operand.h"

namespace swell {
class Liveness;
}  // namespace swell

namespace swell::regalloc {
struct Allocation;

/// One dword of a value.
struct ValueDword {
  uint32_t value = 0;
  uint32_t dword = 0;
};

/// Two runs of dwords that must, or would like to, lie in the same registers.
struct Affinity {
  enum class Kind : uint8_t {
    Required,      ///< a phi's operands, a Tied source
    MatrixAddend,  ///< the same registers, or else none in common
    Copy,
    Addend,  ///< of a multiply-add, which then has a short form
  };
  ValueDword to, from;
  uint32_t point = 0;
  uint8_t dwords = 1;
  uint8_t loopDepth = 0;
  Kind kind = Kind::Copy;
};

/// A copy between a value and a hardware register.
struct RegisterWish {
  ValueDword of;
  Reg reg = Reg::None;
};

/// A hardware register that the code names, from its write to its last read.
struct RegisterUse {
  Reg reg = Reg::None;
  uint32_t start = 0, end = 0;
};

/// A dword that is undefined, and so never live, but that must keep clear of a result at `point`.
struct Placeholder {
  ValueDword of;
  uint32_t point = 0;
};

/// All that coalescing and colouring need to know of the instructions, gathered in one sweep.
struct Constraints {
  std::vector<uint32_t> definitionOrder;  ///< of values
  std::vector<Affinity> affinities;
  std::vector<Placeholder> placeholders;
  std::vector<RegisterWish> wishes;
  std::vector<RegisterUse> registerUses;
  std::vector<uint32_t> callPoints;
  std::vector<uint32_t> vccWishes;  ///< lane masks with which an instruction has a short form if they are in VCC
};

Constraints gatherConstraints(const Allocation& allocation, const Liveness& liveness);
}  // namespace swell::regalloc
