#include "gcn/select/expand/lower_kills.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/machine_builder.h"

namespace swell {
namespace {
bool isKill(const Inst* inst) { return inst->is(Pseudo::Kill) || inst->is(Pseudo::Demote); }
bool concernsLiveLanes(const Inst* inst) { return isKill(inst) || inst->is(Pseudo::LiveMask); }

template <class Predicate>
bool anyInst(const Function& function, Predicate holds) {
  return std::any_of(function.blocks.begin(), function.blocks.end(),
                     [&](const Block& block) { return std::any_of(block.insts.begin(), block.insts.end(), holds); });
}

/// Keeps the mask of the lanes that live, as a value in SSA form on the linear graph. Where lanes never part, exec
/// itself is that mask.
class KillLowering {
 public:
  KillLowering(Function& function, const Target& target)
      : function_(function),
        build_(function, target),
        liveOut_(function.blockCount()),
        partsLanes_(anyInst(function, [](const Inst* inst) { return !concernsLiveLanes(inst) && writesExec(*inst); })) {
  }

  void run() {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) lowerBlock(BlockId(at));
    for (const auto& [block, phi] : phis_)
      for (unsigned at = 0; at < phi->sourceCount; ++at) phi->source(at) = liveOut_[index(function_[block].preds[at])];
  }

 private:
  void enter(BlockId block) {
    const BlockList& preds = function_[block].preds;
    if (!partsLanes_) return void(live_ = build_.exec());
    live_ = preds.empty() ? Operand::off() : liveOut_[index(preds[0])];
    const auto agrees = [&](BlockId pred) { return pred < block && liveOut_[index(pred)] == live_; };
    if (preds.empty() || std::all_of(preds.begin(), preds.end(), agrees)) return;
    live_ = build_.newMask();
    const std::vector<Operand> unknown(preds.size());
    phis_.push_back({block, out_.emplace_back(function_.create(Pseudo::Phi, {&live_, 1}, unknown))});
  }

  void startFromExec() {
    if (!live_.isOff()) return;
    live_ = build_.newMask();
    out_.push_back(function_.create(Pseudo::Copy, {live_}, {build_.exec()}));
  }

  void lowerBlock(BlockId block) {
    enter(block);
    bool isGathering = true;
    for (Inst* const inst : function_[block].insts) {
      if (!inst->is(Pseudo::Entry) && !inst->is(Pseudo::Phi)) startFromExec();
      build_.imitate(*inst);
      isGathering &= inst->is(Pseudo::Phi) || (inst->has(InstFlag::ExecSetup) && !inst->is(Pseudo::LaneBranch));
      if (isKill(inst)) {
        lowerKill(*inst);
      } else if (inst->is(Pseudo::LiveMask)) {
        out_.push_back(build_.make(Pseudo::Copy, {inst->result()}, {live_}));
      } else {
        out_.push_back(inst);
        // A mask that was saved before a kill still holds its lanes. The pseudos are lowered with that in mind.
        if (isGathering && inst->isHardware() && writesExec(*inst) && !hasLiveScc(*inst))
          out_.push_back(build_.mask(MaskOp::And, build_.exec(), {build_.exec(), live_}));
      }
    }
    startFromExec();
    liveOut_[index(block)] = live_;
    function_[block].insts.swap(out_);
    out_.clear();
  }

  void lowerKill(const Inst& kill) {
    const Operand exec = build_.exec(), survivors = kill.source(0);
    if (!partsLanes_) {
      out_.push_back(withLiveScc(build_.mask(MaskOp::And, exec, {exec, survivors})));
      out_.push_back(build_.make(Pseudo::EarlyTerminate, {}, {implicitRegister(Reg::Scc)}));
      return;
    }
    const Operand dying = build_.newMask(), living = build_.newMask();
    out_.push_back(build_.mask(MaskOp::Andn2, dying, {exec, survivors}));
    out_.push_back(withLiveScc(build_.mask(MaskOp::Andn2, living, {live_, dying})));
    out_.push_back(build_.make(Pseudo::EarlyTerminate, {}, {implicitRegister(Reg::Scc)}));
    out_.push_back(build_.mask(MaskOp::Andn2, exec, {exec, dying}));
    live_ = living;
  }

  struct PendingPhi {
    BlockId block;
    Inst* phi;
  };

  Function& function_;
  MachineBuilder build_;
  std::vector<Operand> liveOut_;
  const bool partsLanes_;
  std::vector<PendingPhi> phis_;
  std::vector<Inst*> out_;
  Operand live_;
};
}  // namespace

void lowerKills(Function& function, const Target& target) {
  if (anyInst(function, concernsLiveLanes)) KillLowering(function, target).run();
}
}  // namespace swell
