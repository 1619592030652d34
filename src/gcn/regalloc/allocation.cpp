#include "gcn/regalloc/allocation.h"

#include <algorithm>

#include "ir/calling_convention.h"
#include "ir/effects.h"
#include "isa/op_info.h"
#include "isa/operand_shapes.h"

namespace swell::regalloc {
namespace {
std::vector<uint8_t> valuesWithoutOwnRegister(const Allocation& allocation) {
  std::vector<uint8_t> isLeftOut(allocation.roles.size());
  for (size_t value = 0; value < isLeftOut.size(); ++value)
    isLeftOut[value] = allocation.roles[value].isForPhi || allocation.roles[value].isInMemory;
  return isLeftOut;
}

ByBank<RegisterSet> listCalleeSaved() {
  ByBank<RegisterSet> sets;
  for (const Bank bank : kBanks)
    for (unsigned at = 0; at < RegisterSet::kSize; ++at)
      if (isCalleeSaved(registerOf(bank, at))) sets[bank].add(at);
  return sets;
}
}  // namespace

std::vector<uint32_t> pressureAtPoints(const Allocation& allocation, const Liveness& liveness, Bank bank) {
  return liveness.pressureAtPoints(bank, valuesWithoutOwnRegister(allocation));
}

ByBank<uint32_t> peakPressures(const Allocation& allocation, const Liveness& liveness) {
  const auto [scalar, vector, accumulator] = liveness.peakPressures(valuesWithoutOwnRegister(allocation));
  return {{scalar, vector, accumulator}};
}

RegisterSet calleeSavedRegisters(Bank bank) {
  static const ByBank<RegisterSet> kSets = listCalleeSaved();
  return kSets[bank];
}

Body bodyOf(const Block& block) {
  const std::vector<Inst*>& insts = block.insts;
  Body body{endOfPhis(block), firstTerminator(block)};
  bool isMarked = false;
  for (size_t at = body.end; at-- > body.begin && !isMarked;) {
    isMarked = insts[at]->is(Pseudo::LaneBranch);
    if (isMarked) body.end = at;
    // The closing run also holds the branches, so once the body is reached there is no mark.
    if (!insts[at]->has(InstFlag::ExecSetup) && !insts[at]->is(Pseudo::ParallelCopy)) break;
  }
  while (body.begin < body.end && insts[body.begin]->has(InstFlag::ExecSetup)) ++body.begin;
  while (!isMarked && body.end > body.begin && insts[body.end - 1]->has(InstFlag::ExecSetup)) --body.end;
  return body;
}

size_t firstBranch(const Block& block) {
  size_t at = block.insts.size();
  while (at > 0 && hasEffect(*block.insts[at - 1], Effect::Branch | Effect::EndsFlow)) --at;
  return at;
}

bool hasMatrixOverlapRule(const Inst& inst) {
  if (!inst.isHardware() || info(inst.op()).unit != Unit::Matrix || !inst.resultCount) return false;
  // An MFMA with a small result has read all its sources before it writes.
  return info(inst.op()).format != Format::Mfma || inst.result().dwords > 4;
}

unsigned tiedResultOf(const Inst& inst, const Operand& source) {
  if (inst.is(Pseudo::InlineAsm)) return source.mods;
  return inst.isHardware() && isSwap(info(inst.op())) && &source == &inst.source(0);
}
}  // namespace swell::regalloc
