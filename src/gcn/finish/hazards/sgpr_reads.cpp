#include "gcn/finish/flow_forwards.h"
#include "gcn/finish/hazards/dependency_waits.h"
#include "gcn/finish/hazards/resolve_hazards.h"
#include "gcn/finish/register_set.h"
#include "isa/op_info.h"

namespace swell {
namespace {
struct SgprState {
  uint64_t pairsReadByValu = 0;  ///< only a write to one of these is a hazard, and nothing takes a pair off the list
  SgprSet writtenBySalu, writtenByValu;
  bool valuWroteVcc = false;

  bool absorb(const SgprState& other) {
    bool grew = (other.pairsReadByValu & ~pairsReadByValu) || (other.valuWroteVcc && !valuWroteVcc);
    pairsReadByValu |= other.pairsReadByValu;
    valuWroteVcc |= other.valuWroteVcc;
    grew |= writtenBySalu.absorb(other.writtenBySalu);
    grew |= writtenByValu.absorb(other.writtenByValu);
    return grew;
  }

  void complete(DependencyWait wait) {
    if (wait.saSdst == 0) writtenBySalu.clear();
    if (wait.vaSdst == 0) writtenByValu.clear();
    if (wait.vaVcc == 0) valuWroteVcc = false;
  }
};
constexpr DependencyWait kAllSgprWrites{.vaSdst = 0, .vaVcc = 0, .saSdst = 0};

bool isTracked(const Operand& operand) { return operand.isReg() && number(operand.reg) < number(Reg::M0); }
bool isVcc(const Operand& operand) { return operand.overlaps(Reg::Vcc, 2); }
uint64_t pairsOf(const Operand& operand) {
  const unsigned first = number(operand.reg) / 2, last = (number(operand.reg) + operand.dwords - 1) / 2;
  return ((uint64_t{2} << (last - first)) - 1) << first;
}

void noteRead(const Operand& source, bool byValu, SgprState& state, DependencyWait& wait) {
  // llc's pass, the witness for this one, takes each trap temporary for s0.
  if (number(source.reg) >= number(Reg::Ttmp0)) noteRead(Operand::ofReg(sgpr(0), source.dwords), byValu, state, wait);
  if (byValu) state.pairsReadByValu |= pairsOf(source);
  if (!(state.pairsReadByValu & pairsOf(source))) return;
  if (state.writtenBySalu.hasAny(source)) wait.saSdst = 0;
  if (byValu) {
    if (state.writtenByValu.hasAny(source)) wait.vaSdst = 0;
    if (state.valuWroteVcc && isVcc(source)) wait.vaVcc = 0;
  } else {
    // The hardware holds a scalar reader back until the vector unit's writes are done.
    state.complete(isVcc(source) ? DependencyWait{.vaVcc = 0} : DependencyWait{.vaSdst = 0});
  }
}

void noteWrite(const Operand& result, bool byValu, SgprState& state) {
  if (!(state.pairsReadByValu & pairsOf(result))) return;
  if (isVcc(result)) {
    state.valuWroteVcc = byValu;
    byValu ? state.writtenBySalu.remove(Reg::Vcc, 2) : state.writtenBySalu.add(Reg::Vcc, 2);
  } else {
    (byValu ? state.writtenByValu : state.writtenBySalu).add(result);
  }
}

/// Steps over instructions that issue together, and returns the wait that must precede them.
DependencyWait stepAlu(std::span<Inst* const> group, const OpInfo& row, SgprState& state) {
  const bool byValu = row.isVectorAlu(), leavesFunction = row.has(Trait::Call) || group[0]->is(Op::SSetpcB64);
  DependencyWait wait;
  if (leavesFunction) {
    if (!state.writtenBySalu.empty()) wait.saSdst = 0;
    if (!state.writtenByValu.empty()) wait.vaSdst = 0;
    if (state.valuWroteVcc) wait.vaVcc = 0;
  }
  for (const Inst* inst : group)
    for (const Operand& source : inst->sources())
      if (isTracked(source) && !(leavesFunction && source.has(OperandFlag::Implicit)))
        noteRead(source, byValu, state, wait);

  state.complete(wait);
  if (leavesFunction) state.pairsReadByValu = ~uint64_t{0};
  for (const Operand& result : group[0]->results())
    if (isTracked(result) && !(leavesFunction && result.has(OperandFlag::Implicit))) noteWrite(result, byValu, state);
  return wait;
}
}  // namespace

void resolveSgprHazards(Function& function, const Target& target) {
  if (!target.hasSgprReadHazard) return;
  const CallingConvention convention = function.signature.convention;
  SgprState onEntry;
  if (convention == CallingConvention::Callable || convention == CallingConvention::Chain ||
      convention == CallingConvention::ChainPreserve)
    onEntry.pairsReadByValu = ~uint64_t{0};

  Insertions insertions;
  flowForwards(function, onEntry, [&](BlockId id, SgprState& state) {
    Block& block = function[id];
    for (size_t at = 0; at < block.insts.size(); at += issueGroupAt(block, at).size()) {
      const Inst& inst = *block.insts[at];
      if (!inst.isHardware()) continue;
      const OpInfo& row = info(inst.op());
      if (inst.is(Op::SWaitcntDepctr)) {
        state.complete(dependencyWaitOf(inst));
      } else if (row.unit == Unit::ScalarMemory || (row.unit == Unit::VectorMemory && !row.isFlatFamily())) {
        state.complete(kAllSgprWrites);
      } else if (row.isVectorAlu() || row.isScalarAlu() || row.unit == Unit::Control) {
        const DependencyWait wait = stepAlu(issueGroupAt(block, at), row, state);
        if (wait.pack() != DependencyWait{}.pack()) addDependencyWait(function, block, at, wait, insertions);
      }
    }
    insertions.applyTo(block);
  });
}
}  // namespace swell
