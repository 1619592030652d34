#pragma once

#include "ir/generic_builder.h"
#include "target/target.h"

namespace swell {
/// What is certain of a dword or of two.
struct KnownBits {
  uint64_t zeros = 0, ones = 0;
  uint8_t width = 32;
  uint8_t signBits = 1;  ///< how many bits from the top are the same, whether or not they are known

  static KnownBits exactly(uint64_t value, unsigned width);
  static KnownBits upTo(uint64_t most, unsigned width);

  uint64_t most() const { return ~zeros & lowMask(width); }
  uint64_t least() const { return ones; }
  bool isConstant() const { return most() == ones; }
  bool isNonNegative() const { return zeros >> (width - 1) & 1; }
  bool isNegative() const { return ones >> (width - 1) & 1; }
  /// The bits that it takes as an unsigned number, and as a signed one.
  unsigned unsignedBits() const { return std::bit_width(most()); }
  unsigned signedBits() const { return width + 1U - signBits; }
  unsigned trailingZeros() const { return std::countr_one(zeros); }
};

/// Works out, on demand, the known bits of generic values. It remembers each answer, and looks only a few
/// instructions deep for a new one, so a pass that asks in the order of the code learns most.
class KnownBitsAnalysis {
 public:
  KnownBitsAnalysis(const Function& function, const Target& target) : function_(function), target_(target) {}

  /// `operand` has one dword or two.
  KnownBits of(const Operand& operand);
  /// For a value whose definition has lost a flag.
  void forget(const Operand& value);

 private:
  KnownBits ofDefinition(const Inst& inst);
  KnownBits ofInteger(const Inst& inst);
  KnownBits ofShift(const Inst& inst);
  KnownBits ofPhi(const Inst& phi);
  KnownBits ofInput(KernelInput input, unsigned width) const;
  KnownBits ofIntrinsic(const Inst& inst);

  const Function& function_;
  const Target& target_;
  std::vector<uint32_t> slots_;  ///< for each value, 1 + its place in `answers_`, or 0
  std::vector<KnownBits> answers_;
  unsigned depth_ = 0;
};
}  // namespace swell
