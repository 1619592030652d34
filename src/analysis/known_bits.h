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
///
/// A fact holds unless the value is poison. So it may rest on a flag, and then it ends when that flag is dropped.
class KnownBitsAnalysis {
 public:
  /// With flags ignored, a fact holds of the bits in the register, poison or not.
  enum class Flags : bool { Trusted, Ignored };

  KnownBitsAnalysis(const Function& function, const Target& target, Flags flags = Flags::Trusted)
      : function_(function), target_(target), flags_(flags) {}

  /// `operand` has one dword or two.
  KnownBits of(const Operand& operand);
  /// For a value whose sources have changed, and that nothing has been derived from yet.
  void forget(const Operand& value) {
    if (value.id() < slots_.size()) slots_[value.id()] = 0;
  }
  /// Takes poison flags off an instruction, and ends every fact that may rest on them.
  void dropFlags(Inst& inst, uint32_t flags);

 private:
  /// `epoch` is 0 for a fact that rests on no flag, and else what `epoch_` was when it was found.
  struct Answer {
    KnownBits bits;
    uint32_t epoch = 0;
  };

  const Answer* answerFor(const Operand& value, const Inst& definition);
  bool trusts(const Inst& inst, uint32_t flag);
  KnownBits ofDefinition(const Inst& inst);
  KnownBits ofInteger(const Inst& inst);
  KnownBits ofShift(const Inst& inst);
  KnownBits ofPhi(const Inst& phi);
  KnownBits ofInput(KernelInput input, unsigned width) const;
  KnownBits ofIntrinsic(const Inst& inst);

  const Function& function_;
  const Target& target_;
  Flags flags_;
  std::vector<uint32_t> slots_;  ///< for each value, 1 + its place in `answers_`, or 0
  std::vector<Answer> answers_;
  std::vector<bool> isTrusted_;  ///< for each value: some fact rests on a flag of its definition
  uint32_t epoch_ = 1;
  bool restsOnFlags_ = false;  ///< of the fact that is being worked out
  unsigned depth_ = 0;
};
}  // namespace swell
