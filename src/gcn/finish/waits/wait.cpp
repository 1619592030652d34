#include "gcn/finish/waits/wait.h"

#include "gcn/finish/insertions.h"
#include "isa/immediates.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
struct SplitWait {
  Op op;
  Counter counter;
  unsigned limit;
};
constexpr SplitWait kSplitWaits[] = {
    {Op::SWaitLoadcnt, Counter::Load, kMaxLoadCount},
    {Op::SWaitStorecnt, Counter::Store, kMaxStoreCount},
    {Op::SWaitSamplecnt, Counter::Sample, kMaxSampleCount},
    {Op::SWaitBvhcnt, Counter::Bvh, kMaxBvhCount},
    {Op::SWaitDscnt, Counter::Lds, kMaxDsCount},
    {Op::SWaitKmcnt, Counter::Scalar, kMaxKmCount},
    {Op::SWaitExpcnt, Counter::Export, kMaxExportCount},
};

void createSplitWait(Function& function, Wait wait, SmallVector<Inst*, 6>& insts) {
  const Counter memory = wait.waitsFor(Counter::Load) ? Counter::Load : Counter::Store;
  if (wait.waitsFor(memory) && wait.waitsFor(Counter::Lds)) {
    const Op both = memory == Counter::Load ? Op::SWaitLoadcntDscnt : Op::SWaitStorecntDscnt;
    insts.push_back(createControl(function, both, CombinedWait{wait[memory], wait[Counter::Lds]}.pack()));
    wait.drop(memory);
    wait.drop(Counter::Lds);
  }
  for (const SplitWait& row : kSplitWaits)
    if (wait.waitsFor(row.counter)) insts.push_back(createControl(function, row.op, wait[row.counter]));
}
}  // namespace

unsigned weakestCount(const Target& target, Counter counter) {
  if (target.hasSplitCounters || counter == Counter::Store)
    return kSplitWaits[static_cast<unsigned>(counter)].limit - 1;
  const WaitCounts limits = waitCountLimits(target);
  return (counter == Counter::Load ? limits.vm : counter == Counter::Lds ? limits.lgkm : limits.exp) - 1U;
}

Wait waitOf(const Inst& inst, const Target& target) {
  Wait wait;
  const auto require = [&](Counter counter, uint64_t count) {
    if (count <= weakestCount(target, counter)) wait.require(counter, static_cast<unsigned>(count));
  };
  if (inst.sourceCount == 0) return wait;
  const auto immediate = static_cast<uint16_t>(inst.source(0).bits);
  switch (inst.op()) {
    case Op::SWaitcnt: {
      const WaitCounts counts = unpackWaitCounts(immediate, target);
      require(Counter::Load, counts.vm);
      require(Counter::Lds, counts.lgkm);
      require(Counter::Export, counts.exp);
      break;
    }
    case Op::SWaitcntVscnt:
      if (inst.source(0).isReg(Reg::Null)) require(Counter::Store, inst.source(1).bits);
      break;
    case Op::SWaitLoadcntDscnt:
    case Op::SWaitStorecntDscnt:
      require(inst.is(Op::SWaitLoadcntDscnt) ? Counter::Load : Counter::Store, CombinedWait::unpack(immediate).memory);
      require(Counter::Lds, CombinedWait::unpack(immediate).ds);
      break;
    default:
      for (const SplitWait& row : kSplitWaits)
        if (inst.is(row.op)) require(row.counter, immediate);
  }
  return wait;
}

SmallVector<Inst*, 6> createWait(Function& function, const Target& target, Wait wait) {
  SmallVector<Inst*, 6> insts;
  if (target.hasSplitCounters) {
    createSplitWait(function, wait, insts);
    return insts;
  }
  const WaitCounts counts{wait[Counter::Load], wait[Counter::Export], wait[Counter::Lds]};
  if (counts != WaitCounts{}) insts.push_back(createControl(function, Op::SWaitcnt, packWaitCounts(counts, target)));
  if (wait.waitsFor(Counter::Store)) {
    const Operand noRegister = Operand::ofReg(Reg::Null).withFlags(OperandFlag::Undef);
    insts.push_back(function.create(Op::SWaitcntVscnt, {}, {noRegister, Operand::c32(wait[Counter::Store])}));
  }
  return insts;
}
}  // namespace swell
