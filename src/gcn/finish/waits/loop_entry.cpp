#include "gcn/finish/waits/loop_entry.h"

#include "gcn/finish/waits/counted_events.h"

namespace swell {
LoopEntryWaits::LoopEntryWaits(const Function& function, const Target& target)
    : function_(function), target_(target), loopEnds_(function.blockCount()) {
  uint32_t nextHeader = ~0U;
  for (uint32_t at = function.blockCount(); at-- > 0;) {
    uint32_t end = 0;
    for (const BlockId pred : function.blocks[at].preds)
      if (index(pred) >= at) end = std::max(end, index(pred) + 1);
    if (end == 0) continue;
    if (end <= nextHeader) loopEnds_[at] = end;
    nextHeader = at;
  }
}

LoopEntryWaits::LoopUse LoopEntryWaits::survey(uint32_t header) const {
  LoopUse use;
  RegisterSet unread[kCounterCount];
  unsigned loading = 0, leftInFlight = 0;
  for (uint32_t at = header; at < loopEnds_[header]; ++at) {
    for (const Inst* inst : function_.blocks[at].insts) {
      for (const Operand& operand : inst->operands()) {
        if (!operand.isReg()) continue;
        use.touched.add(operand);
        if (!use.loaded.hasAny(operand)) continue;
        for (RegisterSet& results : unread) results.remove(operand.reg, operand.dwords);
      }
      if (!inst->isHardware()) continue;
      const OpInfo& row = info(inst->op());
      if (row.unit != Unit::VectorMemory && row.unit != Unit::Lds) continue;
      const auto counter = static_cast<unsigned>(mainCounterOf(*inst, target_));
      (inst->resultCount ? loading : leftInFlight) |= 1U << counter;
      if (inst->resultCount == 0) continue;
      use.loaded.add(inst->result());
      unread[counter].add(inst->result());
    }
  }
  for (unsigned counter = 0; counter < kCounterCount; ++counter)
    if (!unread[counter].empty()) leftInFlight |= 1U << counter;
  use.harmlessCounters = loading & ~leftInFlight;
  return use;
}

void LoopEntryWaits::require(BlockId block, const Scoreboard& scoreboard, Wait& wait) {
  for (const BlockId successor : function_[block].succs) {
    const uint32_t header = index(successor);
    if (header <= index(block) || loopEnds_[header] == 0) continue;
    if (header != surveyedHeader_) surveyed_ = survey(header);
    surveyedHeader_ = header;
    const auto harmsLoop = [&](const Claim& claim) {
      if (!surveyed_.touched.hasAny(claim.reg, claim.dwords)) return false;
      if (!claim.isOrdered) return true;
      return !(surveyed_.harmlessCounters >> static_cast<unsigned>(claim.counter) & 1) &&
             !surveyed_.loaded.hasAny(claim.reg, claim.dwords);
    };
    scoreboard.requireReleasedIf(harmsLoop, wait);
  }
}
}  // namespace swell
