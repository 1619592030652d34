#include "gcn/finish/waits/in_flight.h"

#include <algorithm>

namespace swell {
bool InFlight::absorb(const InFlight& other) {
  bool grew = (other.busyCounters & ~busyCounters) || (other.hasScratchStore && !hasScratchStore);
  busyCounters |= other.busyCounters;
  hasScratchStore |= other.hasScratchStore;
  uint32_t at = 0;
  for (const Claim& claim : other.claims) {
    while (at < claims.size() && claims[at].key() < claim.key()) ++at;
    if (at == claims.size() || claims[at].key() != claim.key()) {
      claims.insertAt(at, claim);
      grew = true;
    } else if (claim.younger < claims[at].younger) {
      claims[at].younger = claim.younger;
      grew = true;
    }
  }
  return grew;
}

Scoreboard::Scoreboard(const Target& target) {
  for (unsigned counter = 0; counter < kCounterCount; ++counter)
    weakest_[counter] = weakestCount(target, counterOn(target, Counter(counter)));
}

void Scoreboard::enter(const InFlight& state) {
  if (!entries_.empty()) claimed_.clear();
  entries_.clear();
  busyCounters_ = state.busyCounters;
  hasScratchStore = state.hasScratchStore;
  for (const Claim& claim : state.claims) {
    entries_.push_back({claim, issued_[static_cast<unsigned>(claim.counter)] - claim.younger});
    claimed_.add(claim.reg, claim.dwords);
  }
}

void Scoreboard::leave(InFlight& state) {
  state.busyCounters = busyCounters_;
  state.hasScratchStore = hasScratchStore;
  state.claims.clear();
  for (const Entry& entry : entries_) {
    state.claims.push_back(entry.claim);
    state.claims.back().younger = static_cast<uint8_t>(countFor(entry));
  }
  std::sort(state.claims.begin(), state.claims.end(),
            [](const Claim& left, const Claim& right) { return left.key() < right.key(); });
}

void Scoreboard::requireReleased(Reg reg, unsigned dwords, unsigned ignored, Wait& wait) const {
  requireReleasedIf([&](const Claim& claim) { return claim.overlaps(reg, dwords) && !(ignored >> claim.kind & 1); },
                    wait);
}

void Scoreboard::dropIdleCounters(Wait& wait) const {
  for (unsigned counter = 0; counter < kCounterCount; ++counter)
    if (!isBusy(Counter(counter))) wait.drop(Counter(counter));
}

void Scoreboard::complete(const Wait& wait) {
  for (unsigned counter = 0; counter < kCounterCount; ++counter)
    if (wait[Counter(counter)] == 0) busyCounters_ &= static_cast<uint8_t>(~(1U << counter));
  if (wait[Counter::Store] == 0) hasScratchStore = false;
  if (entries_.empty()) return;
  std::erase_if(entries_, [&](const Entry& entry) { return wait[entry.claim.counter] <= countFor(entry); });
  claimed_.clear();
  for (const Entry& entry : entries_) claimed_.add(entry.claim.reg, entry.claim.dwords);
}

void Scoreboard::issue(Counter counter, Returning returning) {
  busyCounters_ |= static_cast<uint8_t>(1U << static_cast<unsigned>(counter));
  issued_[static_cast<unsigned>(counter)] += returning == Returning::InOrder;
}

void Scoreboard::claim(Claim claim) {
  if (isClaimed(claim.reg, claim.dwords))
    std::erase_if(entries_, [&](const Entry& entry) { return entry.claim.key() == claim.key(); });
  entries_.push_back({claim, issued_[static_cast<unsigned>(claim.counter)]});
  claimed_.add(claim.reg, claim.dwords);
}
}  // namespace swell
