#pragma once

#include <cstdint>
#include <span>

#include "isa/machine_inst.h"
#include "isa/op_info.h"
#include "sim/counters.h"
#include "sim/semantics/matrix_shape.h"
#include "support/small_vector.h"

namespace swell::sim {
struct LaneOperation;
struct Step;
struct Wave;

using Handler = void (*)(Wave&, const Step&);

/// Registers in a row that an instruction reads or writes.
struct RegisterUse {
  enum Halves : uint8_t { Low = 1, High = 2, Both = 3 };
  static constexpr uint8_t kImplicit = 0xff;
  uint16_t first = 0;
  uint8_t count = 0;
  uint8_t halves = Both;
  uint8_t operand = kImplicit;  ///< its place among the sources or the results
  bool isMask = false;          ///< a lane mask or a carry

  Reg reg() const { return static_cast<Reg>(first); }
  unsigned end() const { return first + count; }
  bool isScalar() const { return swell::isScalar(reg()); }
  bool overlaps(const RegisterUse& other) const {
    return first < other.end() && other.first < end() && (halves & other.halves);
  }
  bool covers(Reg reg) const { return number(reg) - first < count; }
};

/// A superset of some registers: the n-th of each file stands for all whose number is n modulo 64.
struct RegisterFilter {
  uint64_t scalars = 0, vectors = 0;

  void add(const RegisterUse& use) {
    for (unsigned reg = use.first; reg < use.end(); ++reg)
      (use.isScalar() ? scalars : vectors) |= uint64_t{1} << reg % 64;
  }
  bool mayOverlap(const RegisterFilter& other) const { return (scalars & other.scalars) | (vectors & other.vectors); }
};

/// Which of the hazards of forwarding can concern an instruction, on its chip.
enum class ForwardingRole : uint8_t {
  None,
  OrdinaryValu,  ///< only that of reading a transcendental result
  Any,
};

/// What is known in advance of a lane operation that plain_operations.cpp runs.
struct PlainForm {
  enum class Source : uint8_t { Rows, Scalar, WideScalar, Mask, Signed };
  Source sources[3] = {};
  uint8_t resultRows = 0;
  uint8_t condition = 0;
  bool writesExec = false;
  Reg mask = Reg::None;            ///< that takes the flags
  uint32_t sourceOffsets[3] = {};  ///< in bytes from the wave's first VGPR
  uint32_t resultOffset = 0;
};

/// Takes what is written to the null register.
constexpr Reg kDiscarded = static_cast<Reg>(192);

/// An instruction, decoded once and made ready to run many times.
struct Step {
  Handler run = nullptr;
  Handler runInGeneral = nullptr;  ///< where `run` handles only the plain case
  const OpInfo* info = nullptr;
  uint32_t address = 0;  ///< in the code object
  uint8_t sizeBytes = 0;
  bool isCounted = true;  ///< in Statistics::instructions
  bool readsZeroFlags = false;
  bool hasSecond = false;
  bool hasEffect = true;   ///< beyond taking time
  bool needsCare = false;  ///< it reads the clock or a derived register, is indexed, or changes how the wave runs
  ForwardingRole forwarding = ForwardingRole::Any;
  uint16_t vgprsNeeded = 0;
  uint32_t relevantMode = 0;  ///< the bits of MODE that bear on a lane operation
  uint64_t executions = 0, activeLanes = 0, jumps = 0;
  Step* successor = nullptr;  ///< the step that ran after it last time, and mostly will again
  uint64_t signature = 0;     ///< its part in that of a run of instructions, for the check of hazards
  uint64_t safeRun = 0;       ///< the latest run that ended in it and had no hazard
  RegisterFilter touched;
  WaitRequest waitRequest;
  MatrixShape shape;
  const LaneOperation* operations[2] = {};
  PlainForm forms[2];
  SmallVector<RegisterUse, 6> reads;
  SmallVector<RegisterUse, 3> writes;
  /// Special registers with a fixed value have become constants, and signed fields are extended to 64 bits.
  MachineInst inst;
  /// The other half of a VOPD pair, or the upper element of a packed instruction.
  MachineInst second;

  bool is(Op op) const { return inst.op == op; }
  bool hasDpp() const { return inst.encoding >= Encoding::Dpp16 && inst.encoding <= Encoding::LongDpp8; }
  bool isValu() const { return info->isVectorAlu(); }
  bool isVectorMemory() const { return info->unit == Unit::VectorMemory; }
  uint16_t immediate(unsigned source = 0) const { return static_cast<uint16_t>(inst.sources[source].constant); }
};

/// The first of `uses` that overlaps `registers`, or null.
inline const RegisterUse* findOverlap(std::span<const RegisterUse> uses, const RegisterUse& registers) {
  for (const RegisterUse& use : uses)
    if (use.overlaps(registers)) return &use;
  return nullptr;
}

/// Builds the step of one instruction, or of the halves of a VOPD pair.
Step makeStep(std::span<const MachineInst> decoded, uint32_t address, const Target& target);
}  // namespace swell::sim
