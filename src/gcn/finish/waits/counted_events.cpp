#include "gcn/finish/waits/counted_events.h"

namespace swell {
namespace {
/// A flat access that may go to either raises the counters of both memory and LDS, and keeps no order on either.
bool mayReachLds(const Inst& inst, const OpInfo& row) {
  return row.format == Format::Flat &&
         (inst.memory.space == AddressSpace::Flat || inst.memory.space == AddressSpace::Local);
}

bool loadsToLds(const Inst& inst, const OpInfo& row) { return row.has(Trait::LoadsToLds) || inst.mods.lds; }

void claimResults(const Inst& inst, Counter counter, Returning returning, Claim::Kind kind, Scoreboard& scoreboard) {
  for (const Operand& result : inst.results())
    if (result.isReg() && !result.isReg(Reg::Null) && (!result.has(OperandFlag::Implicit) || result.isReg(Reg::Scc)))
      scoreboard.claim({result.reg, result.dwords, counter, kind, returning == Returning::InOrder});
}

/// Exports and GDS read their data, and exec, only when they are granted.
void noteLateRead(const Inst& inst, const Target& target, Scoreboard& scoreboard) {
  scoreboard.issue(Counter::Export, Returning::AnyTime);
  scoreboard.claim({Reg::Exec, uint8_t(target.maskDwords()), Counter::Export, Claim::Read, false});
  for (const Operand& source : inst.sources())
    if (source.isReg() && !isScalar(source.reg))
      scoreboard.claim({source.reg, source.dwords, Counter::Export, Claim::Read, false});
}

void noteScalarAccess(const Inst& inst, const OpInfo& row, const Target& target, Scoreboard& scoreboard) {
  const Counter counter = counterOn(target, Counter::Scalar);
  scoreboard.issue(counter, Returning::AnyTime);
  claimResults(inst, counter, Returning::AnyTime, Claim::Write, scoreboard);
  // A vector store takes another path, on which it could overtake the load.
  if (row.has(Trait::Loads) && inst.memory.isUnclobbered && !inst.memory.isInvariant)
    scoreboard.claim({kMemoryBeingScalarLoaded, 1, counter, Claim::Read, false});
}

void noteCacheControl(const Inst& inst, const Target& target, Scoreboard& scoreboard) {
  if (inst.is(Op::BufferWbl2) || inst.is(Op::GlobalWb) || inst.is(Op::GlobalWbinv))
    scoreboard.issue(counterOn(target, Counter::Store), Returning::AnyTime);
  if (inst.is(Op::GlobalInv)) scoreboard.issue(Counter::Load, Returning::AnyTime);
}

void noteVectorAccess(const Inst& inst, const OpInfo& row, const Target& target, Scoreboard& scoreboard) {
  if (row.has(Trait::CacheControl)) return noteCacheControl(inst, target, scoreboard);
  const Counter counter = mainCounterOf(inst, target);
  const bool isOrdered = !mayReachLds(inst, row);
  const Returning returning = isOrdered ? Returning::InOrder : Returning::AnyTime;
  scoreboard.issue(counter, returning);
  claimResults(inst, counter, returning, writesInOrder(inst, target) ? Claim::OrderedWrite : Claim::Write, scoreboard);
  if (!isOrdered) {
    scoreboard.issue(Counter::Lds, Returning::AnyTime);
    claimResults(inst, Counter::Lds, Returning::AnyTime, Claim::Write, scoreboard);
  }
  if (loadsToLds(inst, row)) scoreboard.claim({kLdsBeingLoaded, 1, counter, Claim::Write, true});
  if (counter == Counter::Store && (row.format == Format::Scratch || !isOrdered)) scoreboard.hasScratchStore = true;
}

bool sendsMessage(const Inst& inst) {
  switch (inst.op()) {
    case Op::SSendmsg:
    case Op::SSendmsghalt:
    case Op::SSendmsgRtnB32:
    case Op::SSendmsgRtnB64:
    case Op::SGetBarrierState:
    case Op::SBarrierSignalIsfirst: return true;
    default: return false;
  }
}
}  // namespace

bool writesInOrder(const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  return row.unit == Unit::VectorMemory && !target.hasSplitCounters && row.format != Format::Image &&
         row.format != Format::Flat;
}

Counter mainCounterOf(const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  if (row.unit == Unit::Lds) return Counter::Lds;
  if (row.has(Trait::Samples | Trait::Gathers)) return counterOn(target, Counter::Sample);
  const bool returnsData = inst.resultCount > 0 && !inst.result().has(OperandFlag::Implicit);
  return returnsData || loadsToLds(inst, row) ? Counter::Load : counterOn(target, Counter::Store);
}

void noteIssue(const Inst& inst, const Target& target, Scoreboard& scoreboard) {
  const OpInfo& row = info(inst.op());
  switch (row.unit) {
    case Unit::ScalarMemory: return noteScalarAccess(inst, row, target, scoreboard);
    case Unit::VectorMemory: return noteVectorAccess(inst, row, target, scoreboard);
    case Unit::Export: return noteLateRead(inst, target, scoreboard);
    case Unit::Lds: {
      const bool isGlobal = inst.mods.gds || row.has(Trait::Gws);
      const Returning returning = isGlobal ? Returning::AnyTime : Returning::InOrder;
      scoreboard.issue(Counter::Lds, returning);
      claimResults(inst, Counter::Lds, returning, Claim::Write, scoreboard);
      if (isGlobal) noteLateRead(inst, target, scoreboard);
      return;
    }
    default:
      if (sendsMessage(inst)) noteScalarAccess(inst, row, target, scoreboard);
  }
}
}  // namespace swell
