#pragma once

#include <optional>
#include <vector>

#include "analysis/dominators.h"
#include "ir/generic.h"
#include "r600/operands.h"

namespace swell::r600 {
constexpr Operand c32(uint32_t bits) { return Operand::c32(bits); }
/// Booleans are all ones or zero.
constexpr Operand kZero = c32(0), kAllOnes = c32(0xffffffff);

/// Appends ALU instructions to one block after another. It folds constants and identities, reuses what a dominating
/// block has computed, and copies the sources that an instruction cannot take as they are.
class AluBuilder {
 public:
  AluBuilder(Function& built, size_t expectedInstructions);

  Function& function;
  std::vector<Inst*> output;

  void startBlock(BlockId block) { block_ = block; }

  /// An instruction whose only effect is its result.
  Operand emit(R600Op op, Operand a, Operand b = {}, Operand c = {});
  /// Any instruction, as it is. Its results are new values.
  Inst* append(Opcode opcode, unsigned resultCount, std::span<const Operand> sources);
  Inst* append(Opcode opcode, unsigned resultCount, std::initializer_list<Operand> sources) {
    return append(opcode, resultCount, std::span(sources.begin(), sources.size()));
  }
  /// An LDS operation. If it queues a result, that is its value.
  Inst* appendLds(R600Op op, Operand address, Operand a = {}, Operand b = {});

  Operand add(Operand a, Operand b) { return emit(R600Op::AddInt, a, b); }
  Operand sub(Operand a, Operand b) { return emit(R600Op::SubInt, a, b); }
  Operand mul(Operand a, Operand b) { return emit(R600Op::MulloInt, a, b); }
  Operand bitAnd(Operand a, Operand b) { return emit(R600Op::AndInt, a, b); }
  Operand bitOr(Operand a, Operand b) { return emit(R600Op::OrInt, a, b); }
  Operand bitXor(Operand a, Operand b) { return emit(R600Op::XorInt, a, b); }
  Operand bitNot(Operand a) { return emit(R600Op::NotInt, a); }
  Operand shl(Operand a, Operand by) { return emit(R600Op::Lshl, a, by); }
  Operand lshr(Operand a, Operand by) { return emit(R600Op::Lshr, a, by); }
  Operand ashr(Operand a, Operand by) { return emit(R600Op::Ashr, a, by); }
  /// `width` bits from bit `first`, which the hardware takes modulo 32.
  Operand extract(Operand x, Operand first, unsigned width, Extension extension);
  /// By a boolean.
  Operand select(Operand condition, Operand ifTrue, Operand ifFalse);

  /// These two cost nothing until an instruction that takes no modifiers reads them.
  static Operand negated(Operand x);
  static Operand absolute(Operand x);
  Operand withoutModifiers(Operand x) { return x.mods ? emit(R600Op::Mov, x) : x; }
  Operand inRegister(Operand x) { return x.isValue() && !x.mods ? x : share(R600Op::Mov, {&x, 1}); }

  /// The instruction that computes exactly `x`, or null.
  const Inst* definitionOf(const Operand& x) const { return x.mods ? nullptr : function.definitionOf(x); }
  bool isOfThisBlock(const Operand& x) const { return x.isValue() && blockOf_[x.id() - firstValue_] == block_; }

 private:
  Operand newValue();
  void legalise(const AluInfo& row, std::span<Operand> sources);
  Operand share(R600Op op, std::span<const Operand> sources);
  /// What the instruction equals, or Off. In alu_folding.cpp.
  Operand fold(R600Op op, Operand a, Operand b, Operand c);
  Operand foldAddition(Operand a, Operand b);
  Operand foldNot(Operand a);
  Operand foldShift(R600Op op, Operand a, Operand by);

  std::optional<Dominators> dominators_;
  BlockId block_ = BlockId(0);
  uint32_t firstValue_;
  std::vector<BlockId> blockOf_;  ///< of the values from `firstValue_`
  /// Instructions by the hash of what they compute. A crowded place forgets one, so no search is long.
  std::vector<Inst*> computed_;
};
}  // namespace swell::r600
