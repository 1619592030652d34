#include "r600/known_constants.h"

namespace swell::r600 {
bool KnownConstants::note(const Candidate& move) {
  const Place place = resultPlaceOf(move.inst);
  const Source& source = move.inst.sources[0];
  const Literal& constant = move.literals[0];
  if (move.inst.op != R600Op::Mov || !source.isConstant() || source.isCached() || constant.symbol != SymbolId::None) {
    known_.remove(place);
    return true;
  }
  const bool changes = !known_.has(place) || bits_[unsigned(place)] != constant.bits;
  known_.add(place);
  isEmpty_ = false;
  bits_[unsigned(place)] = constant.bits;
  return changes;
}

void KnownConstants::forgetWrittenBy(const Schedule& schedule, BlockId block) {
  if (isEmpty_) return;
  for (const Run& run : schedule.runsOf(block)) {
    for (uint32_t at = run.first; at < run.first + run.count; ++at) {
      run.kind == Run::Kind::Groups ? forgetWrittenBy(schedule.groups[at].group)
                                    : forgetWrittenBy(schedule.fetches[at]);
    }
  }
}

/// A relative write stays inside the private frame, which no edge moves to.
void KnownConstants::forgetWrittenBy(const Group& group) {
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if (const Place place = resultPlaceOf(group.slots[slot]); group.uses(slot) && place != Place::None)
      known_.remove(place);
  }
}

void KnownConstants::forgetWrittenBy(const FetchInst& fetch) {
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    if (fetch.components[channel] != FetchInst::kMasked) known_.remove(placeAt(fetch.resultRegister, channel));
  }
}
}  // namespace swell::r600
