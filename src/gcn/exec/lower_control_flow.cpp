// Each flow pseudo becomes a few scalar instructions on exec, as docs/control-flow.md shows. First a walk over the uses
// finds the masks that can be *whole*: an SI_IF whose mask only reaches its SI_END_CF, with no kill in between, saves
// all of exec, and the end moves it back. Any other saves just the lanes that wait, and the end adds them.
//
// Swell's own code still has its logical graph here. MIR from llc has none, and its phis are copies already, so there
// the writes of exec are marked as terminators, and restores go to the top of their block, above those copies.
#include "gcn/exec/lower_control_flow.h"

#include <algorithm>

#include "gcn/exec/collapse_restores.h"
#include "ir/block_splitter.h"
#include "ir/effects.h"
#include "ir/machine_builder.h"
#include "ir/module.h"

namespace swell {
namespace {
bool isFlowPseudo(const Inst* inst) {
  switch (inst->pseudo()) {
    case Pseudo::SiIf:
    case Pseudo::SiElse:
    case Pseudo::SiIfBreak:
    case Pseudo::SiLoop:
    case Pseudo::SiEndCf:
    case Pseudo::SiWaterfallLoop: return true;
    default: return false;
  }
}
bool hasFlowPseudo(const Block& block) { return std::any_of(block.insts.begin(), block.insts.end(), isFlowPseudo); }

/// The blocks from which the wave can reach an instruction that kills lanes.
std::vector<bool> findBlocksBeforeKills(const Function& function, std::vector<BlockId> pending) {
  std::vector<bool> reaches(function.blockCount());
  for (const BlockId block : pending) reaches[index(block)] = true;
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    for (const BlockId pred : function[block].preds)
      if (!reaches[index(pred)]) {
        reaches[index(pred)] = true;
        pending.push_back(pred);
      }
  }
  return reaches;
}

/// What is known of a scalar value that may be a mask.
struct MaskFacts {
  const Inst* user = nullptr;
  uint32_t userBlock = 0;
  uint8_t uses = 0, definitions = 0;  ///< up to 2
  /// It is to hold all the lanes that were active at its SiIf, and not only those that wait. That saves an XOR.
  bool isWhole = false;
  ValueId holder = ValueId::None;  ///< where a whole mask is, which for a SiElse's result is its source
};

class Lowering {
 public:
  Lowering(Function& function, const Target& target)
      : function_(function),
        build_(function, target),
        blocks_(function),
        facts_(function.valueCount()),
        terminator_(function.hasLogicalGraph ? 0 : uint32_t{InstFlag::Terminator}) {}

  void run(const std::vector<BlockId>& blocks) {
    findWholeMasks(blocks);
    for (const BlockId block : blocks) lowerBlock(block);
    blocks_.finish();
    if (!function_.hasLogicalGraph && (!function_.module || function_.module->options.removesRedundantEndCf))
      collapseRestores(function_, restores_);
  }

 private:
  /// The one instruction that reads what only `inst` defines, if it is a `kind` in a later block.
  const MaskFacts* soleLaterUse(const Inst& inst, uint32_t block, Pseudo kind) const {
    if (!inst.result().isValue()) return nullptr;
    const MaskFacts& facts = facts_[inst.result().id()];
    if (facts.uses != 1 || facts.definitions != 1) return nullptr;
    return facts.user->is(kind) && facts.userBlock > block ? &facts : nullptr;
  }

  void findWholeMasks(const std::vector<BlockId>& blocks) {
    std::vector<BlockId> killers;
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      for (const Inst* const inst : function_.blocks[at].insts) {
        if (inst->is(Pseudo::DebugValue)) continue;
        if (inst->isPseudo() && hasEffect(*inst, Effect::KillsLanes)) killers.push_back(BlockId(at));
        for (const Operand& result : inst->results())
          if (result.isValue()) facts_[result.id()].definitions = facts_[result.id()].definitions ? 2 : 1;
        for (const Operand& source : inst->sources()) {
          if (!source.isValue()) continue;
          MaskFacts& facts = facts_[source.id()];
          facts.user = inst;
          facts.userBlock = at;
          facts.uses = facts.uses ? 2 : 1;
        }
      }
    }
    const std::vector<bool> isBeforeKill = findBlocksBeforeKills(function_, std::move(killers));
    for (const BlockId block : blocks) {
      const BlockList& succs = function_[block].succs;
      // Restoring the whole mask would revive the lanes that were killed meanwhile.
      if (std::any_of(succs.begin(), succs.end(), [&](BlockId succ) { return isBeforeKill[index(succ)]; })) continue;
      for (const Inst* const inst : function_[block].insts)
        if (inst->is(Pseudo::SiIf)) decideWhole(*inst, index(block));
    }
  }

  void decideWhole(const Inst& branch, uint32_t block) {
    const auto markWhole = [&](const Inst& inst) {
      facts_[inst.result().id()].isWhole = true;
      facts_[inst.result().id()].holder = branch.result().value();
    };
    if (soleLaterUse(branch, block, Pseudo::SiEndCf)) return markWhole(branch);
    // With a logical graph nothing but the SiElse runs between the arms, so the lanes need not meet there.
    const MaskFacts* const toElse = function_.hasLogicalGraph ? soleLaterUse(branch, block, Pseudo::SiElse) : nullptr;
    if (!toElse || !soleLaterUse(*toElse->user, toElse->userBlock, Pseudo::SiEndCf)) return;
    markWhole(branch);
    markWhole(*toElse->user);
  }

  bool isWhole(const Operand& mask) const {
    return mask.isValue() && mask.id() < facts_.size() && facts_[mask.id()].isWhole;
  }

  void lowerBlock(BlockId block) {
    const std::vector<Inst*> insts = blocks_.open(block);
    for (size_t at = 0; at < insts.size(); ++at) {
      Inst* const inst = insts[at];
      if (inst->is(Op::SBranch)) addPendingBranches();
      if (!isFlowPseudo(inst)) {
        blocks_.add(inst);
        continue;
      }
      build_.imitate(*inst);
      switch (inst->pseudo()) {
        case Pseudo::SiIf: lowerIf(*inst); break;
        case Pseudo::SiElse: lowerElse(*inst); break;
        case Pseudo::SiIfBreak: lowerBreak(*inst); break;
        case Pseudo::SiLoop: lowerLoop(*inst); break;
        case Pseudo::SiEndCf: lowerEnd(*inst, insts.size() - at - 1); break;
        default: pendingBranches_.push_back(build_.branch(Op::SCbranchExecnz, branchTarget(*inst))); break;
      }
    }
    addPendingBranches();
    blocks_.close();
  }

  /// A branch waits for the terminators that follow its pseudo, which are copies for phis.
  void addPendingBranches() {
    for (Inst* const branch : pendingBranches_) blocks_.add(branch);
    pendingBranches_.clear();
  }

  void addAtStart(Inst* inst) {
    Block& block = function_[blocks_.current()];
    block.insts.insert(block.insts.begin() + static_cast<ptrdiff_t>(endOfPhis(block)), inst);
  }

  struct Writer {
    const Inst* inst = nullptr;
    bool isKnown = false;  ///< whether the search, which is bounded, found it or saw the whole block
  };

  /// The last instruction so far in this block that writes any of the operands.
  Writer findWriter(std::initializer_list<Operand> operands) const {
    constexpr size_t kWindow = 256;
    const std::vector<Inst*>& insts = function_[blocks_.current()].insts;
    size_t seen = 0;
    for (size_t at = insts.size(); at-- > 0 && seen < kWindow;) {
      seen += !insts[at]->is(Pseudo::DebugValue);
      for (const Operand& result : insts[at]->results())
        for (const Operand& operand : operands)
          if (mayOverlap(operand, result)) return {.inst = insts[at], .isKnown = true};
    }
    return {.isKnown = seen < kWindow};
  }

  void lowerIf(const Inst& inst) {
    const bool keepsAll = isWhole(inst.result());
    const Operand saved = keepsAll ? withoutFlags(inst.result()) : build_.newMask();
    const Operand taken = build_.newMask();
    // The Implicit result keeps vector code, which may hide a use of exec, from moving in between.
    blocks_.add(build_.make(Pseudo::Copy, {saved, build_.exec().withFlags(OperandFlag::Implicit)}, {build_.exec()}));
    blocks_.add(build_.mask(MaskOp::And, taken, {saved, inst.source(0)}));
    if (!keepsAll)
      blocks_.add(withLiveScc(build_.mask(MaskOp::Xor, withoutFlags(inst.result()), {taken, saved}), hasLiveScc(inst)));
    blocks_.add(flagged(build_.mask(MaskOp::Mov, build_.exec(), {taken.withFlags(OperandFlag::Kill)}), terminator_));
    pendingBranches_.push_back(build_.branch(Op::SCbranchExecz, branchTarget(inst)));
  }

  void lowerElse(const Inst& inst) {
    const Operand waiting = withoutKill(inst.source(0));
    if (isWhole(waiting)) {
      blocks_.add(build_.mask(MaskOp::Andn2, build_.exec(), {waiting, build_.exec()}));
      function_[inst.result().value()].definition = nullptr;
    } else {
      // The lanes meet at the top, for the copies that phis leave there.
      const Operand first = build_.newMask(), done = withoutFlags(inst.result());
      Inst* const meet = keepSccForLlc(build_.mask(MaskOp::OrSaveexec, first, {waiting}));
      if (function_.hasLogicalGraph) {
        blocks_.add(meet);
      } else {
        addAtStart(meet);
      }
      blocks_.add(keepSccForLlc(build_.mask(MaskOp::And, done, {build_.exec(), first})));
      blocks_.add(flagged(keepSccForLlc(build_.mask(MaskOp::Xor, build_.exec(), {build_.exec(), done})), terminator_));
    }
    pendingBranches_.push_back(build_.branch(Op::SCbranchExecz, branchTarget(inst)));
  }

  void lowerBreak(const Inst& inst) {
    Operand leaving = inst.source(0);
    const Inst* const writer = findWriter({leaving, Operand::ofReg(Reg::Exec, 2)}).inst;
    // A vector compare gives zero for inactive lanes.
    const bool isMasked = writer && writer->isHardware() && info(writer->op()).isVectorAlu() &&
                          info(writer->op()).has(Trait::Compare) && !writesExec(*writer) && writer->result() == leaving;
    if (!isMasked) {
      const Operand masked = build_.newMask();
      blocks_.add(keepSccForLlc(build_.mask(MaskOp::And, masked, {build_.exec(), leaving})));
      leaving = masked;
    }
    blocks_.add(keepSccForLlc(build_.mask(MaskOp::Or, withoutFlags(inst.result()), {leaving, inst.source(1)})));
  }

  void lowerLoop(const Inst& inst) {
    blocks_.add(flagged(keepSccForLlc(build_.mask(MaskOp::Andn2, build_.exec(), {build_.exec(), inst.source(0)})),
                        terminator_));
    pendingBranches_.push_back(build_.branch(Op::SCbranchExecnz, branchTarget(inst)));
  }

  void lowerEnd(const Inst& inst, size_t instsAfter) {
    const Operand& mask = inst.source(0);
    if (function_.hasLogicalGraph && isWhole(mask)) {
      // Unlike an OR, a move does not read exec, so it makes a restore just before it dead.
      return blocks_.add(
          build_.mask(MaskOp::Mov, build_.exec(), {Operand::ofValue(facts_[mask.id()].holder, mask.dwords)}));
    }
    Inst* const restore = keepSccForLlc(build_.mask(MaskOp::Or, build_.exec(), {build_.exec(), mask}));
    if (function_.hasLogicalGraph) return blocks_.add(restore);
    restores_.push_back({restore, isWhole(mask)});
    const Writer writer = findWriter({mask});
    if (writer.isKnown && (!writer.inst || writer.inst->is(Pseudo::Phi))) return addAtStart(restore);
    // The restore cannot go to the top. It ends the block instead, so that no spill lands before it.
    blocks_.add(flagged(restore, InstFlag::Terminator));
    if (instsAfter) blocks_.fallIntoNewBlock();
  }

  /// llc finds for itself which of these are dead, and its tests expect no flag.
  Inst* keepSccForLlc(Inst* inst) const { return withLiveScc(inst, !function_.hasLogicalGraph); }

  Function& function_;
  MachineBuilder build_;
  BlockSplitter blocks_;
  std::vector<MaskFacts> facts_;
  const uint32_t terminator_;
  std::vector<Inst*> pendingBranches_;
  std::vector<Restore> restores_;
};
}  // namespace

void lowerControlFlow(Function& function, const Target& target) {
  std::vector<BlockId> blocks;
  for (uint32_t at = 0; at < function.blockCount(); ++at)
    if (hasFlowPseudo(function.blocks[at])) blocks.push_back(BlockId(at));
  if (!blocks.empty()) Lowering(function, target).run(blocks);
}
}  // namespace swell
