#pragma once

#include <vector>

#include "ir/function.h"
#include "isa/r600/opcodes.h"

namespace swell::r600 {
/// Which buffer each pointer of generic code points into. The kernel's arguments, the module's constants and global
/// memory are three buffers that each start at address 0, and a fetch must name its own.
/// Cost: a pass over the function, repeated only while a loop's phi changes, which each can do three times.
class PointerOrigins {
 public:
  explicit PointerOrigins(const Function& function);

  /// Throws an Error if the choice is only made at run time.
  Buffer bufferOf(const Operand& address) const;
  /// Throws an Error if `data` is a pointer that would lose its buffer in memory.
  void checkStorable(const Operand& data) const;

 private:
  enum Origin : uint8_t { Arguments = 1, Code = 2, Elsewhere = 4, TableOfPointers = 8 };
  /// Whether the origins of all sources have been derived, those that come round a loop too.
  enum class Seen : uint8_t { Some, All };

  uint8_t originOf(const Operand& operand) const { return operand.isValue() ? origins_[operand.id()] : 0; }
  uint8_t derive(const Inst& inst, Seen seen) const;
  uint8_t merge(std::span<const Operand> choices, Seen seen) const;

  const Function& function_;
  std::vector<uint8_t> origins_;  ///< Origin bits, by value
};
}  // namespace swell::r600
