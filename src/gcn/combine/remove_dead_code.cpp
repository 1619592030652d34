#include "gcn/combine/remove_dead_code.h"

#include "ir/effects.h"
#include "ir/machine_builder.h"

namespace swell {
namespace {
class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(Function& function) : function_(function), isNeeded_(function.valueCount()) {}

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
      for (const Operand& source : inst->sources()) {
        need(source);
        sccIsRead |= source.isReg(Reg::Scc);
      }
      insts[--kept] = inst;
    }
    insts.erase(insts.begin(), insts.begin() + static_cast<ptrdiff_t>(kept));
  }

  Function& function_;
  std::vector<uint8_t> isNeeded_;
};
}  // namespace

void removeDeadMachineCode(Function& function, const Target& /*target*/) { DeadCodeRemover(function).run(); }
}  // namespace swell
