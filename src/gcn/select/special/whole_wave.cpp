#include "gcn/select/special/whole_wave.h"

#include <algorithm>

#include "gcn/select/emitter.h"
#include "ir/effects.h"

namespace swell {
namespace {
bool isWide(const Inst* inst) { return inst->has(InstFlag::WholeWave); }
LaneScope scopeOf(const Inst& inst) { return static_cast<LaneScope>(inst.variant); }

/// Whether what it does depends on which lanes are on.
bool worksOnLanes(const Function& function, const Inst& inst) {
  return dependsOnExec(function, inst) || readsRegister(inst, Reg::Exec) ||
         (inst.resultCount && function.isVector(inst.result()));
}

bool mayWiden(const Inst& inst) {
  if (inst.isHardware()) return !hasEffect(inst, Effect::SideEffects | Effect::Stores);
  return inst.is(Pseudo::Phi) || inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack) || inst.is(Pseudo::ImplicitDef);
}

class LaneSwitcher : Emitter {
 public:
  using Emitter::Emitter;

  void rewrite(Block& block) {
    isSccLive_ = false;
    for (Inst* const inst : block.insts) {
      location = inst->location;
      if (isWide(inst) && !inst->is(Pseudo::Phi)) {
        widen(scopeOf(*inst) == LaneScope::Quads);
      } else if (!inst->isHardware() || inst->has(InstFlag::ExecSetup) || worksOnLanes(function, *inst) ||
                 hasEffect(*inst, Effect::Terminator | Effect::SideEffects) || writesExec(*inst)) {
        narrow();
      }
      emitted.push_back(inst);
      for (const Operand& result : inst->results())
        if (result.isReg(Reg::Scc)) isSccLive_ = !result.has(OperandFlag::Dead);
    }
    narrow();
    block.insts.swap(emitted);
    emitted.clear();
  }

 private:
  Op move() const { return forMask(Op::SMovB32, Op::SMovB64); }

  void widen(bool toQuads) {
    if (saved_.isValue() && toQuads == isInQuads_) return;
    if (!saved_.isValue()) saved_ = salu(move(), {exec()});
    isInQuads_ = toQuads;
    if (!toQuads) {
      emit(move(), {exec()}, {constantMask(true)});
      return;
    }
    const Operand scc = isSccLive_ ? salu(Op::SCselectB32, {Operand::c32(1), Operand::c32(0)}) : Operand::off();
    emit(forMask(Op::SWqmB32, Op::SWqmB64), {exec()}, {saved_});
    if (isSccLive_) keepScc(emit(Op::SCmpLgU32, {}, {scc, Operand::c32(0)}));
  }

  void narrow() {
    if (saved_.isValue()) emit(move(), {exec()}, {saved_})->flags |= InstFlag::WholeWave;
    saved_ = Operand::off();
  }

  Operand saved_;  ///< the block's own lanes, while more are on
  bool isInQuads_ = false, isSccLive_ = false;
};
}  // namespace

void spreadWideLanes(Function& function, const Target& /*target*/) {
  std::vector<std::pair<const Inst*, LaneScope>> pending;
  for (const Block& block : function.blocks)
    for (const Inst* const inst : block.insts)
      if (isWide(inst) && scopeOf(*inst) != LaneScope::WaveAlone) pending.emplace_back(inst, scopeOf(*inst));
  if (pending.empty()) return;

  std::vector<LaneScope> reached(function.valueCount());
  while (!pending.empty()) {
    const auto [user, scope] = pending.back();
    pending.pop_back();
    for (const Operand& source : user->sources()) {
      Inst* const producer = function.definitionOf(source);
      if (!producer || reached[source.id()] >= scope || !mayWiden(*producer)) continue;
      reached[source.id()] = scope;
      if (isWide(producer) && scopeOf(*producer) >= scope) continue;
      if (worksOnLanes(function, *producer)) widenLanes(*producer, scope);
      pending.emplace_back(producer, scope);
    }
  }
}

void switchWideLanes(Function& function, const Target& target) {
  LaneSwitcher switcher(function, target);
  for (Block& block : function.blocks)
    if (std::any_of(block.insts.begin(), block.insts.end(), isWide)) switcher.rewrite(block);
}
}  // namespace swell
