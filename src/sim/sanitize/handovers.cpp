#include "sim/sanitize/handovers.h"

#include "sim/sanitize/variables.h"

namespace swell::sim {
namespace {
/// The global wave sync unit carries notes as an atomic would, at an address that no memory has.
constexpr uintptr_t kGwsAddress = 0;
constexpr unsigned kWidestFlagBytes = 8;

bool waitsForAllStores(const Step& step, const Target& target) {
  const WaitRequest& request = step.waitRequest;
  return (target.hasStoreCounter ? request.stores : request.counts[unsigned(Counter::VectorMemory)]) == 0;
}

Reach reachOf(const Access& access) {
  return access.space == Space::Lds ? std::min(access.site.reach, Reach::Workgroup) : access.site.reach;
}
}  // namespace

void Handovers::follow(const Wave& wave, const Step& step) {
  const OpInfo& row = *step.info;
  // By now, the waves that this one waited for have left their notes.
  if (std::exchange(hasUsedGws_, false)) order_.pickUpNote(kGwsAddress, Reach::Device);
  if (row.has(Trait::Wait)) {
    hasStoresInFlight_ &= !waitsForAllStores(step, wave.target);
  } else if (step.is(OrderingMark::kOp)) {
    if (const std::optional<OrderingMark> mark = OrderingMark::unpack(step.immediate())) followMark(*mark);
  } else if (row.has(Trait::CacheControl)) {
    followCacheControl(step);
  } else if (row.has(Trait::Gws)) {
    if (!tables_.ofFunctionAt(step.address)) releaseAsHardwareDoes(wave.target);
    order_.leaveNote(kGwsAddress, Reach::Device);
    hasUsedGws_ = true;
  }
}

void Handovers::followMark(OrderingMark mark) {
  if (!mark.isFence) return void(mark_ = mark);
  if (mark.acquires) order_.acquire(mark.reach);
  if (mark.releases) order_.release(mark.reach);
}

void Handovers::followCacheControl(const Step& step) {
  const bool acquires = invalidatesForDevice(step.inst), releases = writesBackForDevice(step.inst);
  if (!(acquires || releases) || tables_.ofFunctionAt(step.address)) return;
  if (acquires) order_.acquire(Reach::Device);
  if (releases) order_.release(Reach::Device);
}

void Handovers::releaseAsHardwareDoes(const Target& target) {
  const Receivers& receivers = sites_.receivers();
  if (receivers.acquiresForDevice && target.caches != Caches::ScopeBits && !hasStoresInFlight_) {
    order_.release(Reach::Device);
  } else if (receivers.readsAtomically) {
    order_.release(Reach::Workgroup);
  }
}

bool Handovers::mayHandOver(const Access& access) {
  const Site& site = access.site;
  if (site.isAtomic) return true;
  if (site.isMarked || access.bytes > kWidestFlagBytes) return false;
  if (access.space == Space::Lds) return sites_.receivers().locksLds;
  return site.mayBeAtomic && sites_.receivers().readsAtomically;
}

void Handovers::beforeWrite(const Access& access, const Step& step) {
  if (mayHandOver(access)) {
    if (!access.site.isMarked) releaseAsHardwareDoes(access.wave.target);
    if (access.site.releases) order_.release(access.site.reach);
    for (const unsigned lane : LanesOf(order_.hasReleased() ? access.lanes : 0))
      order_.leaveNote(reinterpret_cast<uintptr_t>(access.places[lane]), reachOf(access));
  }
  hasStoresInFlight_ |= access.space == Space::Global && !step.inst.resultCount;
}

void Handovers::afterAtomicRead(const Access& access) {
  for (const unsigned lane : LanesOf(order_.mayFindNotes() ? access.lanes : 0))
    order_.pickUpNote(reinterpret_cast<uintptr_t>(access.places[lane]), reachOf(access));
  if (access.site.acquires) order_.acquire(access.site.reach);
  if (!access.site.isMarked) order_.acquire(Reach::Workgroup);
}
}  // namespace swell::sim
