#include "gcn/exec/fuse_masks.h"

#include "ir/effects.h"
#include "ir/machine_builder.h"

namespace swell {
namespace {
constexpr size_t kWindow = 8;

bool mentions(const Inst& inst, const Operand& storage) {
  if (inst.is(Pseudo::DebugValue)) return false;
  for (const Operand& operand : inst.operands())
    if (mayOverlap(storage, operand)) return true;
  return false;
}

class Fuser {
 public:
  Fuser(Function& function, const Target& target) : function_(function), build_(function, target) {}

  void fuseIn(Block& block) {
    insts_ = &block.insts;
    bool hasFused = false;
    for (size_t at = 0; at < block.insts.size(); ++at) {
      const Inst* const inst = block.insts[at];
      if (!inst || !inst->isHardware() || !inst->resultCount || inst->result() != build_.exec()) continue;
      build_.imitate(*inst);
      hasFused |= fuseIf(at) || fuseElse(at) || fuseSave(at);
    }
    if (hasFused) std::erase(block.insts, nullptr);
  }

 private:
  /// Steps back to the instruction before, past debug instructions and those that are gone.
  const Inst* stepBack(size_t& at) const {
    while (at-- > 0)
      if ((*insts_)[at] && !(*insts_)[at]->is(Pseudo::DebugValue)) return (*insts_)[at];
    at = 0;
    return nullptr;
  }

  bool savesExec(const Inst* inst) const {
    return inst && (inst->is(Pseudo::Copy) || build_.isMaskOp(*inst, MaskOp::Mov)) &&
           inst->source(0) == build_.exec() && !function_.isVector(inst->result()) && inst->result() != build_.exec();
  }

  /// For `inst` = `op` of `known` and another source, that other source.
  const Operand* otherSource(const Inst* inst, MaskOp op, const Operand& known) const {
    if (!inst || !build_.isMaskOp(*inst, op)) return nullptr;
    if (inst->source(0) == known) return &inst->source(1);
    return inst->source(1) == known ? &inst->source(0) : nullptr;
  }

  bool isLastUse(const Operand& source) {
    if (source.has(OperandFlag::Kill) || !source.isValue()) return source.has(OperandFlag::Kill);
    if (uses_.empty()) {
      uses_.resize(function_.valueCount());
      for (const Block& block : function_.blocks)
        for (const Inst* const inst : block.insts)
          for (const Operand& use :
               inst && !inst->is(Pseudo::DebugValue) ? inst->sources() : std::span<const Operand>())
            if (use.isValue()) ++uses_[use.id()];
    }
    return uses_[source.id()] == 1;
  }

  void erase(size_t at) {
    const Operand& result = (*insts_)[at]->result();
    if (result.isValue() && function_[result.value()].definition == (*insts_)[at])
      function_[result.value()].definition = nullptr;
    (*insts_)[at] = nullptr;
  }

  /// s = exec; t = s & c; [w = t ^ s;] exec = t  ->  s = s_and_saveexec c; [w = exec ^ s]
  bool fuseIf(size_t moveAt) {
    const Inst& move = *(*insts_)[moveAt];
    if (!build_.isMaskOp(move, MaskOp::Mov) || !move.source(0).has(OperandFlag::Kill)) return false;
    const Operand taken = move.source(0);
    size_t xorAt = moveAt;
    const Inst* const previous = stepBack(xorAt);
    const Operand* const xorSource = otherSource(previous, MaskOp::Xor, taken);
    size_t andAt = xorAt;
    const Inst* const narrowing = xorSource ? stepBack(andAt) : previous;
    size_t saveAt = andAt;
    const Inst* const save = narrowing ? stepBack(saveAt) : nullptr;
    if (!savesExec(save)) return false;
    const Operand saved = withoutFlags(save->result());
    const Operand* const condition = otherSource(narrowing, MaskOp::And, saved);
    if (!condition || narrowing->result() != taken || mayOverlap(saved, *condition) || mayOverlap(saved, taken))
      return false;
    if (xorSource && (*xorSource != saved || mayOverlap(taken, previous->result()))) return false;

    Inst* const fused = withLiveScc(build_.mask(MaskOp::AndSaveexec, saved, {*condition}), hasLiveScc(*narrowing));
    erase(andAt);
    (*insts_)[saveAt] = fused;
    if (xorSource)
      (*insts_)[xorAt] =
          withLiveScc(build_.mask(MaskOp::Xor, previous->result(), {build_.exec(), *xorSource}), hasLiveScc(*previous));
    (*insts_)[moveAt] = nullptr;
    return true;
  }

  /// s = s_or_saveexec m; d = exec & s; exec = exec ^ d  ->  d = s_andn2_saveexec m
  bool fuseElse(size_t flipAt) {
    const Inst* const flip = (*insts_)[flipAt];
    const Operand* const done = otherSource(flip, MaskOp::Xor, build_.exec());
    size_t andAt = flipAt;
    const Inst* const narrowing = done ? stepBack(andAt) : nullptr;
    const Operand* const first = otherSource(narrowing, MaskOp::And, build_.exec());
    size_t meetAt = andAt;
    const Inst* const meet = first ? stepBack(meetAt) : nullptr;
    if (!meet || !build_.isMaskOp(*meet, MaskOp::OrSaveexec) || meet->result() != *first ||
        narrowing->result() != *done)
      return false;
    if (*first != *done && !isLastUse(*first)) return false;
    erase(meetAt);
    (*insts_)[andAt] = nullptr;
    (*insts_)[flipAt] =
        withLiveScc(build_.mask(MaskOp::Andn2Saveexec, narrowing->result(), {meet->source(0)}), hasLiveScc(*flip));
    return true;
  }

  /// s = exec; ...; exec = exec & c  ->  ...; s = s_and_saveexec c, and likewise for OR and XOR
  bool fuseSave(size_t changeAt) {
    static constexpr MaskOp kForms[][2] = {
        {MaskOp::And, MaskOp::AndSaveexec}, {MaskOp::Or, MaskOp::OrSaveexec}, {MaskOp::Xor, MaskOp::XorSaveexec}};
    const Inst* const change = (*insts_)[changeAt];
    for (const auto [plain, saving] : kForms) {
      const Operand* const other = otherSource(change, plain, build_.exec());
      if (!other) continue;
      SmallVector<const Inst*, kWindow> between{change};
      size_t at = changeAt;
      const Inst* inst = stepBack(at);
      for (; inst && !savesExec(inst); inst = stepBack(at)) {
        if (between.size() == kWindow || writesExec(*inst) || isCall(*inst) || isTerminator(*inst)) return false;
        between.push_back(inst);
      }
      if (!inst) return false;
      for (const Inst* const passed : between)
        if (mentions(*passed, inst->result())) return false;
      (*insts_)[at] = nullptr;
      (*insts_)[changeAt] =
          withLiveScc(build_.mask(saving, withoutFlags(inst->result()), {*other}), hasLiveScc(*change));
      return true;
    }
    return false;
  }

  Function& function_;
  MachineBuilder build_;
  std::vector<Inst*>* insts_ = nullptr;
  std::vector<uint32_t> uses_;
};
}  // namespace

void fuseMasks(Function& function, const Target& target) {
  Fuser fuser(function, target);
  for (Block& block : function.blocks)
    if (!block.succs.empty()) fuser.fuseIn(block);
}
}  // namespace swell
