#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "object/variable_table.h"
#include "sim/sanitize/access.h"

namespace swell::sim {
class MemoryView;

/// The tables that `compile --sanitize` has left in a code object, read as they are needed.
class VariableTables {
 public:
  explicit VariableTables(const Module& module) : module_(module) {}
  /// Null for code that was compiled otherwise.
  const VariableTable* ofFunctionAt(uint32_t address);

 private:
  const Module& module_;
  std::unordered_map<const ObjectSymbol*, std::optional<VariableTable>> tables_;
};

/// The variables of one stretch of LDS or private memory. What lies between them is a gap, which no access may touch.
struct GuardedZone {
  std::span<const PlacedVariable> variables;
  uint32_t baseBytes = 0;  ///< from which their offsets count
  uint32_t firstByte = 0, endByte = 0;

  bool holds(uint32_t offset) const { return offset >= firstByte && offset < endByte; }
  /// Needs a variable.
  const PlacedVariable& nearestTo(uint32_t offset) const;
};

/// The frames of the functions that a wave is in.
class CallStack {
 public:
  void start(const Wave& wave, VariableTables& tables);
  /// After a call, a return or another jump. Returns the zone of a frame that has just begun, or null.
  const GuardedZone* follow(const Wave& wave, VariableTables& tables);
  const GuardedZone* zoneAt(uint32_t offset) const;

 private:
  struct Frame {
    uint64_t returnAddress;
    uint32_t stackPointerBytes;
    GuardedZone zone;
  };
  std::vector<Frame> frames_;
};

/// A byte of memory, in the user's terms.
struct Spot {
  std::string variable;  ///< "the LDS variable 'tile'", or just "LDS"
  int64_t offsetBytes = 0;
};

/// Knows where the variables of a dispatch lie.
class Variables {
 public:
  Variables(const Dispatch& dispatch, const MemoryView& memory, VariableTables& tables);

  /// Private memory is that of the wave with this stack.
  void enter(const CallStack& stack) { stack_ = &stack; }
  /// Null where the variables are not known.
  const GuardedZone* zoneAt(Space space, uint32_t offset) const;
  Spot spotOf(const Access& access, unsigned lane, unsigned skippedBytes = 0) const;
  /// Whether a byte of global memory belongs to the device library's `malloc`.
  bool isInHeap(const uint8_t* place) const;

 private:
  bool isPassedAsArgument(const Region& region) const;
  Spot spotInGlobalMemory(const uint8_t* place) const;

  const Dispatch& dispatch_;
  const MemoryView& memory_;
  GuardedZone lds_;
  const CallStack* stack_ = nullptr;
};
}  // namespace swell::sim
