#include "gcn/finish/shrink/compares_with_zero.h"

#include <utility>

#include "ir/effects.h"
#include "isa/op_info.h"

namespace swell {
namespace {
Operand* sccResultOf(Inst& inst) {
  for (Operand& result : inst.results())
    if (result.isReg(Reg::Scc)) return &result;
  return nullptr;
}

bool isSelect(const Inst& inst) { return inst.is(Op::SCselectB32) || inst.is(Op::SCselectB64); }

bool comparesWithZero(const Inst& inst, const Operand& tested) {
  if (!inst.isHardware()) return false;
  const OpInfo& row = info(inst.op());
  if (row.format != Format::Sopc || isFloat(row.sources[0].type)) return false;
  if (row.condition != Condition::Equal && row.condition != (Condition::Less | Condition::Greater)) return false;
  return (inst.source(0) == tested && inst.source(1).isConstant(0)) ||
         (inst.source(1) == tested && inst.source(0).isConstant(0));
}

/// Makes those that read the SCC which is set before `from` expect the opposite, if all of them can.
bool invertReaders(Block& block, size_t from) {
  size_t end = from;
  while (end < block.insts.size()) {
    Inst& inst = *block.insts[end++];
    if (readsRegister(inst, Reg::Scc) && !isSelect(inst) && !inst.is(Op::SCbranchScc0) && !inst.is(Op::SCbranchScc1))
      return false;
    if (isSelect(inst) && (inst.source(0).isReg(Reg::Scc) || inst.source(1).isReg(Reg::Scc))) return false;
    if (sccResultOf(inst)) break;
  }
  for (size_t at = from; at < end; ++at) {
    Inst& inst = *block.insts[at];
    if (isSelect(inst)) {
      std::swap(inst.source(0), inst.source(1));
    } else if (inst.is(Op::SCbranchScc0) || inst.is(Op::SCbranchScc1)) {
      inst.opcode = inst.is(Op::SCbranchScc0) ? Op::SCbranchScc1 : Op::SCbranchScc0;
    }
  }
  return true;
}

/// Whether SCC, after `inst`, is set exactly if the first result is not zero.
bool sccTellsResult(const Inst& inst) {
  if (!inst.isHardware()) return false;
  if (isSelect(inst))
    return inst.source(0).isConstant() && !inst.source(0).isConstant(0) && inst.source(1).isConstant(0);
  return info(inst.op()).has(Trait::SccIsNonzero) && !info(inst.op()).has(Trait::WritesExec);
}
}  // namespace

void dropComparesWithZero(Block& block) {
  Operand tested;          // the register that SCC describes, or Off
  Operand* scc = nullptr;  // the result that set it
  size_t kept = 0;
  for (size_t at = 0; at < block.insts.size(); ++at) {
    Inst& inst = *block.insts[at];
    if (scc && tested.isReg() && comparesWithZero(inst, tested) &&
        (info(inst.op()).condition != Condition::Equal || invertReaders(block, at + 1))) {
      scc->flags &= static_cast<uint16_t>(~OperandFlag::Dead);
      continue;
    }
    block.insts[kept++] = &inst;
    if (tested.isReg() && (writesRegister(inst, tested.reg, tested.dwords) || isCall(inst))) tested = {};
    if (Operand* const result = sccResultOf(inst)) {
      scc = result;
      tested = {};
    }
    if (sccTellsResult(inst) && !inst.result().isReg(Reg::Null)) tested = inst.result();
  }
  block.insts.resize(kept);
}
}  // namespace swell
