#pragma once

#include "gcn/select/emitter.h"
#include "ir/generic.h"

namespace swell {
/// The state of selection. Instructions are selected last to first, each into `emitted` in forward order, and one whose
/// results nothing emitted has read is skipped. A generic value keeps its number: the machine code defines it, in the
/// bank that `chooseBanks` gave it, and the definitions of its sources are still generic.
///
/// A boolean operand has 0 dwords. It must go through `mask` to be read, or `maskResult` to be written. A mask's bits
/// for inactive lanes are arbitrary.
class Selector : public Emitter {
 public:
  Selector(Function& function, const Target& target);
  void run();

  BlockId block = BlockId::None;  ///< the one being selected

  /// Whether all active lanes have the same bits, even if they are in VGPRs.
  bool isUniform(const Operand& operand) const {
    return operand.isValue() && operand.id() < facts_.size() ? facts_[operand.id()].isUniform : !isVector(operand);
  }
  /// Whether anything selected so far reads the value.
  bool isNeeded(const Operand& result) const { return facts_[result.id()].isNeeded; }
  bool hasOneUse(const Operand& operand) const { return facts_[operand.id()].uses == 1; }
  /// Whether a flat address in the function can lead to private memory.
  bool hasPrivateMemory() const { return hasPrivateMemory_; }
  bool isInLoop() const { return function[block].loop != BlockId::None; }

  /// The generic instruction that defines all of `operand` and nothing else, if its sources may be read here. One that
  /// works on a pair of elements is left out: no rule for whole registers holds for it.
  const Inst* producer(const Operand& operand) const;
  const Inst* producer(const Operand& operand, Opcode opcode) const {
    const Inst* const inst = producer(operand);
    return inst && inst->is(opcode) ? inst : nullptr;
  }
  const Inst* pairProducer(const Operand& operand, Opcode opcode, Type type) const;
  /// The same as `producer` if it lies in this block and has no other use, so that folding it saves an instruction.
  const Inst* foldable(const Operand& operand, Opcode opcode) const {
    return isLocal(operand) && hasOneUse(operand) ? producer(operand, opcode) : nullptr;
  }
  /// Whether a generic instruction of this block defines it, and so under the same exec mask.
  bool isLocal(const Operand& operand) const {
    return operand.isValue() && operand.id() < facts_.size() && facts_[operand.id()].block == block;
  }
  /// `operand`, or the piece of a Pack that it reads.
  Operand resolve(Operand operand) const;

  Operand maskResult(const Operand& boolean) const { return Operand::ofValue(boolean.value(), target.maskDwords()); }
  Operand mask(const Operand& boolean) const;

  /// The source of `phi` that comes from this block, where the Phi is in its successor number `side`.
  Operand& phiSource(Inst& phi, unsigned side) const {
    return phi.source(predecessorPlaces_[2 * size_t{index(block)} + side]);
  }

 private:
  struct ValueFacts {
    BlockId block = BlockId::None;
    uint8_t uses = 0;  ///< up to 255
    bool isUniform = false;
    bool isNeeded = false;
  };

  const Inst* producerOfAnyType(const Operand& operand) const;
  void gatherFacts();
  void selectBlock();
  void selectOne(const Inst& inst);
  void collectEmitted();

  std::vector<ValueFacts> facts_;
  std::vector<uint32_t> predecessorPlaces_;
  std::vector<Inst*> reversed_;
  bool hasPrivateMemory_ = false;
};
}  // namespace swell
