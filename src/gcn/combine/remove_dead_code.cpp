#include "gcn/combine/remove_dead_code.h"

#include "ir/effects.h"
#include "ir/machine_builder.h"

namespace swell {
namespace {
class DeadCodeRemover {
 public:
  DeadCodeRemover(Function& function, const Target& target)
      : function_(function), target_(target), isNeeded_(function.valueCount()) {}

  void run() {
    for (Block& block : function_.blocks) markLoopCarried(block);
    for (uint32_t at = function_.blockCount(); at-- > 0;) sweep(function_.blocks[at]);
  }

 private:
  void markLoopCarried(const Block& block) {
    for (const Inst* const phi : block.insts) {
      if (!phi->is(Pseudo::Phi) || block.loopEnd == BlockId::None) break;
      need(phi->source(1));
    }
  }

  void need(const Operand& source) {
    if (source.isValue()) isNeeded_[source.id()] = true;
  }

  bool stays(const Inst& inst) const {
    for (const Operand& result : inst.results())
      if (result.isValue() && isNeeded_[result.id()]) return true;
    return inst.is(Pseudo::Entry) || inst.has(InstFlag::Pinned | InstFlag::ExecSetup) || isMeta(inst) ||
           !isRemovable(inst);
  }

  /// The scalar unit waits for each SGPR that the vector unit writes, read or not.
  void discardUnreadFlag(Inst& inst) const {
    const bool hasFlag =
        inst.is(Op::VMadU64U32) || inst.is(Op::VMadI64I32) || inst.is(Op::VDivScaleF32) || inst.is(Op::VDivScaleF64);
    if (hasFlag && target_.hasNullRegister && inst.result(1).isValue() && !isNeeded_[inst.result(1).id()])
      inst.result(1) = Operand::ofReg(Reg::Null, target_.maskDwords()).withFlags(OperandFlag::Dead);
  }

  void sweep(Block& block) {
    std::vector<Inst*>& insts = block.insts;
    size_t kept = insts.size();
    bool sccIsRead = false;
    for (size_t at = insts.size(); at-- > 0;) {
      Inst* const inst = insts[at];
      if (hasLiveScc(*inst)) {
        withLiveScc(inst, sccIsRead);
        sccIsRead = false;
      }
      if (!stays(*inst)) continue;
      // Until the graph is linear, passes want every result in a value.
      if (inst->resultCount > 1 && function_.hasLogicalGraph) discardUnreadFlag(*inst);
      for (const Operand& source : inst->sources()) {
        need(source);
        sccIsRead |= source.isReg(Reg::Scc);
      }
      insts[--kept] = inst;
    }
    insts.erase(insts.begin(), insts.begin() + static_cast<ptrdiff_t>(kept));
  }

  Function& function_;
  const Target& target_;
  std::vector<uint8_t> isNeeded_;
};
}  // namespace

void removeDeadMachineCode(Function& function, const Target& target) { DeadCodeRemover(function, target).run(); }
}  // namespace swell
