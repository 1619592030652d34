#include "gcn/finish/free_sgprs.h"

#include <bit>

#include "ir/calling_convention.h"
#include "ir/register_budget.h"

namespace swell {
namespace {
template <class Visit>
void forEachSgpr(std::span<const Operand> operands, Visit visit) {
  for (const Operand& operand : operands) {
    if (!operand.isReg() || operand.reg > Reg::VccHi) continue;
    for (unsigned reg = number(operand.reg); reg < number(operand.reg) + operand.dwords; ++reg)
      visit(uint64_t{1} << reg / 2, reg % 2 == 1);
  }
}
}  // namespace

FreeSgprs::FreeSgprs(const Function& function, const Target& target) {
  // Below this, a function that others call may hold inputs that it only hands on.
  constexpr unsigned kFirstAfterInputs = 16;
  const bool isCalled = function.signature.convention == CallingConvention::Callable;
  for (unsigned reg = 0, end = registerBudget(function, target).sgprs; reg + 1 < end; reg += 2) {
    const bool mayBeHandedOn = isCalled && reg < kFirstAfterInputs;
    const bool belongsToCaller = isCalled && (isCalleeSaved(sgpr(reg)) || isCalleeSaved(sgpr(reg + 1)));
    const bool isFrameRegister = sgpr(reg) >= kReturnAddress && sgpr(reg) <= kBasePointer;
    if (!mayBeHandedOn && !belongsToCaller && !isFrameRegister) allowed_ |= Pairs{1} << reg / 2;
  }
  allowed_ |= Pairs{1} << number(Reg::Vcc) / 2;

  unused_ = allowed_;
  for (const Block& block : function.blocks)
    for (const Inst* inst : block.insts) forEachSgpr(inst->operands(), [&](Pairs pair, bool) { unused_ &= ~pair; });
  if (unused_ == 0) findLiveRegisters(function);
}

void FreeSgprs::findLiveRegisters(const Function& function) {
  liveIn_.resize(function.blockCount());
  std::vector<Halves> written(function.blockCount());
  std::vector<BlockId> due;
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    Halves &live = liveIn_[at], &writes = written[at];
    for (const Inst* inst : function.blocks[at].insts) {
      forEachSgpr(inst->sources(), [&](Pairs pair, bool isHigh) {
        (isHigh ? live.high : live.low) |= pair & ~(isHigh ? writes.high : writes.low);
      });
      forEachSgpr(inst->results(), [&](Pairs pair, bool isHigh) { (isHigh ? writes.high : writes.low) |= pair; });
    }
    due.push_back(BlockId(at));
  }
  while (!due.empty()) {
    const BlockId block = due.back();
    due.pop_back();
    for (const BlockId pred : function[block].preds) {
      Halves& live = liveIn_[index(pred)];
      const Pairs low = liveIn_[index(block)].low & ~written[index(pred)].low & ~live.low;
      const Pairs high = liveIn_[index(block)].high & ~written[index(pred)].high & ~live.high;
      live.low |= low;
      live.high |= high;
      if (low | high) due.push_back(pred);
    }
  }
}

FreePair FreeSgprs::onEntryTo(BlockId block) const {
  const Pairs free = unused_ ? unused_ : allowed_ & ~(liveIn_[index(block)].low | liveIn_[index(block)].high);
  if (free == 0) fail("a branch of more than 128 KiB needs two SGPRs, but all are in use at its target");
  return {Reg(2 * std::countr_zero(free)), unused_ == 0};
}
}  // namespace swell
