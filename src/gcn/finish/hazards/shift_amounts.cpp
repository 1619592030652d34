// The amount goes to the lower half of the result, which is about to be overwritten. A shift in place has no such
// room, so it trades registers with a pair that it does not use, and trades them back:
//
//   v_lshlrev_b64 v[0:1], v7, v[0:1]     ->     v_swap_b32    v3, v7
//                                               v_lshlrev_b64 v[0:1], v3, v[0:1]
//                                               v_swap_b32    v3, v7
#include "gcn/finish/hazards/shift_amounts.h"

#include "gcn/finish/insertions.h"
#include "gcn/finish/register_set.h"
#include "ir/function.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr unsigned kVgprBlock = 8;

bool shiftsByEndOfBlock(const Inst& inst) {
  if (!inst.is(Op::VLshlrevB64) && !inst.is(Op::VLshrrevB64) && !inst.is(Op::VAshrrevI64)) return false;
  const Operand& amount = inst.source(0);
  return amount.isReg() && isVgpr(amount.reg) && number(amount.reg) % kVgprBlock == kVgprBlock - 1;
}

RegisterSet registersOf(const Function& function) {
  RegisterSet used;
  for (const Block& block : function.blocks)
    for (const Inst* inst : block.insts)
      for (const Operand& operand : inst->operands()) used.add(operand);
  return used;
}

Inst* createShort(Function& function, Op op, std::initializer_list<Operand> results,
                  std::initializer_list<Operand> sources) {
  Inst* const inst = function.create(op, results, sources);
  inst->encoding = Encoding::Short;
  return inst;
}

/// The first swap of two reads a register that may hold nothing.
Inst* createSwap(Function& function, Reg spare, Reg own, unsigned flagsOfSpare) {
  const Operand a = Operand::ofReg(spare), b = Operand::ofReg(own);
  return createShort(function, Op::VSwapB32, {a, b}, {b, a.withFlags(flagsOfSpare)});
}

void moveAmount(Function& function, Inst& shift, size_t position, Insertions& insertions) {
  const Reg amount = shift.source(0).reg, result = shift.result().reg;
  if (!shift.source(1).isReg(result)) {
    insertions.addBefore(position, createShort(function, Op::VMovB32, {Operand::ofReg(result)}, {shift.source(0)}));
    shift.source(0) = Operand::ofReg(result);
    return;
  }
  const Reg spare = vgpr(result == vgpr(0) ? 2 : 0);
  const bool shiftsByItself = result + 1 == amount;
  for (const size_t at : {position, position + 1}) {
    const unsigned flags = at == position ? OperandFlag::Undef : 0;
    if (shiftsByItself) insertions.addBefore(at, createSwap(function, spare, result, flags));
    insertions.addBefore(at, createSwap(function, spare + 1, amount, flags));
  }
  shift.source(0) = Operand::ofReg(spare + 1);
  if (shiftsByItself) shift.result() = shift.source(1) = Operand::ofReg(spare, 2);
}
}  // namespace

void moveShiftAmounts(Function& function, const Target& target) {
  if (!target.hasShiftAmountBug) return;
  RegisterSet used;
  Insertions insertions;
  for (Block& block : function.blocks) {
    for (size_t at = 0; at < block.insts.size(); ++at) {
      Inst& inst = *block.insts[at];
      if (!shiftsByEndOfBlock(inst)) continue;
      if (used.empty()) used = registersOf(function);
      const Reg next = inst.source(0).reg + 1;
      if (!isVgpr(next) || !used.hasAny(next, 1)) moveAmount(function, inst, at, insertions);
    }
    insertions.applyTo(block);
  }
}
}  // namespace swell
