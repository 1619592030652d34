#pragma once

#include <vector>

#include "ir/function.h"

namespace swell {
/// What a pointer may be used to reach.
struct PointerOrigin {
  AddressSpace space = AddressSpace::Flat;  ///< of a flat pointer, if it is known
  uint8_t object = 0;                       ///< as in MemoryAccess
  bool isReadOnly = false;
};

/// Traces pointers back through phis, selects and the sums that have StepsPointer, to a kernel's argument, a variable
/// or a frame object. It numbers the objects that the arguments have not. The values of one cycle share an answer.
/// Needs: resolved sources, and blocks in reverse postorder. Cost: linear.
class PointerOrigins {
 public:
  explicit PointerOrigins(const Function& function);

  PointerOrigin of(const Operand& pointer) const;
  /// The objects below this one are those of the kernel's arguments.
  unsigned firstVariable() const { return firstVariable_; }
  /// The sources of `inst` that its result may be a pointer into the same object as; empty if it is of another kind.
  static std::span<const Operand> pointersInto(const Inst& inst);

 private:
  enum class State : uint8_t { Unseen, Open, Known };
  struct Entry {
    PointerOrigin origin;
    State state = State::Unseen;
  };

  uint8_t newObject();
  PointerOrigin ofLeaf(const Inst& inst);
  PointerOrigin ofKernelArgument(const Inst& load) const;
  void trace(const Inst& start);

  const Function& function_;
  std::vector<Entry> values_;
  std::vector<uint8_t> objectOfFrame_, objectOfLds_;
  unsigned firstVariable_ = kSharedObject + 1, nextObject_ = 0;
  std::vector<const Inst*> web_;
};
}  // namespace swell
