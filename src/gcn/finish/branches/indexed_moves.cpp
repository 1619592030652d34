#include "gcn/finish/branches/indexed_moves.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/machine_builder.h"
#include "isa/immediates.h"

namespace swell {
namespace {
bool isIndexedAccess(const Inst* inst) { return inst->is(Pseudo::IndirectRead) || inst->is(Pseudo::IndirectWrite); }

void expand(const Inst& inst, MachineBuilder& build, const Target& target, std::vector<Inst*>& out) {
  const bool writes = inst.is(Pseudo::IndirectWrite);
  const Operand tuple = withoutFlags(writes ? inst.result() : inst.source(0)), position = inst.source(1 + writes);
  const uint32_t first = inst.source(2 + writes).id();
  if (!tuple.isReg() || first >= tuple.dwords)
    fail("an indexed access needs a tuple of hardware registers that holds its first element");
  const bool isScalarTuple = isScalar(tuple.reg), usesMode = target.hasGprIndexMode && !isScalarTuple;
  const Operand base = tuple.part(first), whole = tuple.withFlags(OperandFlag::Implicit);

  build.imitate(inst);
  Op op = Op::VMovB32;
  SmallVector<Operand, 3> sources{writes ? withoutFlags(inst.source(1)) : base};
  if (usesMode) {
    const uint32_t mode = writes ? GprIndexMode::Result : GprIndexMode::Source0;
    out.push_back(build.make(Op::SSetGprIdxOn, {}, {position, Operand::c32(mode)}));
    sources.push_back(implicitRegister(Reg::M0));
  } else {
    if (!position.isReg(Reg::M0)) out.push_back(build.make(Op::SMovB32, {Operand::ofReg(Reg::M0)}, {position}));
    op = isScalarTuple ? (writes ? Op::SMovreldB32 : Op::SMovrelsB32) : writes ? Op::VMovreldB32 : Op::VMovrelsB32;
  }
  sources.push_back(whole);
  const Operand results[] = {writes ? base : inst.result(), whole};
  Inst* const move = build.make(op, {results, writes ? 2U : 1U}, {sources.data(), sources.size()});
  if (!isScalarTuple) move->encoding = Encoding::Short;
  out.push_back(move);
  if (!usesMode) return;
  move->flags |= InstFlag::BundledWithPrevious;
  out.push_back(flagged(build.make(Op::SSetGprIdxOff, {}, {}), InstFlag::BundledWithPrevious));
}

bool touchesVectors(const Function& function, const Inst& inst) {
  const auto operands = inst.operands();
  return std::any_of(operands.begin(), operands.end(),
                     [&](const Operand& operand) { return function.isVector(operand); });
}

bool changesIndex(const Inst& inst, const Operand& position) {
  const auto results = inst.results();
  return isCall(inst) || inst.is(Pseudo::InlineAsm) || writesRegister(inst, Reg::M0) ||
         writesRegister(inst, Reg::Mode) || std::any_of(results.begin(), results.end(), [&](const Operand& result) {
           return mayOverlap(position, result);
         });
}

/// Removes the switch off at `off` and the switch on at `on`.
void join(std::vector<Inst*>& insts, size_t off, size_t on) {
  const bool isBareBundle =
      insts[off]->has(InstFlag::BundledWithPrevious) && !insts[on]->has(InstFlag::BundledWithPrevious);
  for (size_t at = off + 1; isBareBundle && at < on; ++at) insts[at]->flags |= InstFlag::BundledWithPrevious;
  insts[off] = insts[on] = nullptr;
}

void mergeIn(const Function& function, std::vector<Inst*>& insts) {
  constexpr size_t kStillOn = ~size_t{0};
  const Inst* on = nullptr;
  size_t off = kStillOn;
  bool hasJoined = false;
  for (size_t at = 0; at < insts.size(); ++at) {
    const Inst& inst = *insts[at];
    if (inst.is(Op::SSetGprIdxOn)) {
      if (on && off != kStillOn && on->source(0) == inst.source(0) && on->source(1) == inst.source(1)) {
        join(insts, off, at);
        hasJoined = true;
      } else {
        on = &inst;
      }
      off = kStillOn;
    } else if (!on || inst.is(Pseudo::Bundle) || inst.is(Pseudo::DebugValue)) {
      continue;
    } else if (inst.is(Op::SSetGprIdxOff) && off == kStillOn) {
      off = at;
    } else if (changesIndex(inst, on->source(0)) || (off != kStillOn && touchesVectors(function, inst))) {
      on = nullptr;
    }
  }
  if (hasJoined) std::erase(insts, nullptr);
}
}  // namespace

void expandIndexedMoves(Function& function, const Target& target) {
  MachineBuilder build(function, target);
  for (Block& block : function.blocks) {
    if (std::none_of(block.insts.begin(), block.insts.end(), isIndexedAccess)) continue;
    std::vector<Inst*> out;
    for (Inst* const inst : block.insts)
      isIndexedAccess(inst) ? expand(*inst, build, target, out) : out.push_back(inst);
    block.insts = std::move(out);
  }
}

void mergeIndexModes(Function& function, const Target& target) {
  if (!target.hasGprIndexMode) return;
  for (Block& block : function.blocks) mergeIn(function, block.insts);
}
}  // namespace swell
