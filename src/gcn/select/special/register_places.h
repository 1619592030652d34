#pragma once

#include <span>
#include <vector>

#include "gcn/select/emitter.h"
#include "ir/calling_convention.h"

// Values that cross a function's boundary in fixed registers.
namespace swell {
/// Registers in turn from s0, and from v0 or, between chained functions, v8. Throws an Error if they run out.
ArgumentLayout layOutShaderValues(std::span<const Parameter> parameters, CallingConvention convention,
                                  const Target& target);

/// Gathers the Fixed results of an Entry or a Call, and what must follow it to give values their bits.
class Arrivals {
 public:
  explicit Arrivals(Emitter& emitter) : emitter_(emitter) {}

  /// A new value that arrives from `reg` up.
  Operand add(Reg reg, unsigned dwords);
  /// `result` arrives in one register for each dword.
  void receive(Operand result, std::span<const ArgumentPlace> places);
  /// `result` arrives from `reg` up.
  void receive(Operand result, Reg reg);
  Inst* emit(Pseudo opcode, Operands sources);

 private:
  struct Gathered {
    Operand result;
    std::vector<Operand> pieces;
  };

  Emitter& emitter_;
  std::vector<Operand> results_;
  std::vector<Gathered> gathered_;
};

/// Appends `value` to `sources` as Fixed operands, one place for each dword. Those on the stack are left out.
void handOver(Emitter& emitter, Operand value, std::span<const ArgumentPlace> places, std::vector<Operand>& sources);
void handOver(Emitter& emitter, Operand value, Reg reg, std::vector<Operand>& sources);
}  // namespace swell
