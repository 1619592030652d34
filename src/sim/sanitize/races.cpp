// Memory is cut into cells, and each cell has stamps that say who accessed it, and when (access_history.h). An access
// is taken as runs of lanes whose bytes lie end to end. For each cell that a run covers:
//
//   1. The stamps of conflicting kinds are compared with what the wave knows to be over (ordering.h).
//   2. If all are over, the access leaves its own stamp, and that is all. One stamp may then stand for several lanes.
//   3. Otherwise, or if the wave writes the cell twice within one moment, lanes and values matter. The page's cells are
//      split until each lies within one lane, and `judge` decides whether the two accesses race.
#include "sim/sanitize/races.h"

#include "sim/sanitize/variables.h"

namespace swell::sim {
namespace {
using enum AccessKind;

bool isAtomic(AccessKind kind) { return kind == AtomicRead || kind == AtomicWrite; }
constexpr unsigned firstPlaneOf(AccessKind kind) { return 2 * static_cast<unsigned>(kind); }
constexpr unsigned planesOf(AccessKind kind) { return 3U << firstPlaneOf(kind); }

/// Two atomics conflict only if they are in different workgroups, and one reaches no further than its own.
unsigned conflictingPlanes(AccessKind kind, Space space) {
  const unsigned writes = planesOf(Write) | planesOf(AtomicWrite);
  const unsigned planes = kind == Write || kind == AtomicWrite ? ~0U : writes;
  const bool skipsAtomics = isAtomic(kind) && space == Space::Lds;
  return skipsAtomics ? planes & ~(planesOf(AtomicRead) | planesOf(AtomicWrite)) : planes;
}

bool keepsValue(const Access& access, unsigned lane, unsigned skippedBytes, unsigned bytes) {
  if (!access.data) return false;
  for (unsigned at = skippedBytes; at < skippedBytes + bytes; ++at)
    if (access.places[lane][at] != access.dataByte(lane, at)) return false;
  return true;
}

std::string_view verbOf(AccessKind kind) {
  constexpr std::string_view kVerbs[] = {"reads", "writes", "atomically reads", "atomically writes"};
  return kVerbs[static_cast<unsigned>(kind)];
}

Actor actorOf(Stamp stamp) { return {stamp.workgroup - 1U, stamp.moment % kMostWaves, stamp.lane}; }
}  // namespace

/// One access on its way through the cells that it touches.
class Races::Visit {
 public:
  Visit(Races& races, const Access& access, AccessKind kind, const WaveOrder& order)
      : races_(races),
        access_(access),
        kind_(kind),
        known_(order.known()),
        isInLds_(access.space == Space::Lds),
        conflicting_(conflictingPlanes(kind, access.space)),
        stamp_{.workgroup = order.workgroupId(),
               .moment = order.now(),
               .laneBytesLog2 = static_cast<uint32_t>(std::bit_width(access.bytes - 1)),
               .site = access.site.index} {}

  [[gnu::always_inline]] void visitLanes() {
    OpenPage open;
    access_.forEachRun(kind_ == Write ? access_.lanes : access_.leadingLanes(),
                       [&](LaneRun run) __attribute__((always_inline)) { visitRun(open, run); });
  }

 private:
  /// Neighbouring lanes mostly stay on one page, so it is looked up once for them all.
  struct OpenPage {
    uintptr_t number = 0;
    HistoryPage* page = nullptr;
    unsigned cellBytes = 1, cellBytesLog2 = 0, conflictingPlanes = 0;
    const Stamp* planes[HistoryPage::kPlanes];  ///< the conflicting ones
    Stamp* ownPlane = nullptr;

    unsigned cellAt(uintptr_t address) const { return address % HistoryPage::kBytes >> cellBytesLog2; }
  };

  /// A cell may hold several lanes of the run. If it needs a closer look, the page's cells are split to fit one lane.
  [[gnu::always_inline]] void visitRun(OpenPage& open, LaneRun run) {
    const auto first = reinterpret_cast<uintptr_t>(access_.places[run.firstLane]);
    Stamp ofFirst = stamp_;
    ofFirst.lane = run.firstLane;
    for (unsigned done = 0; done < run.bytes; done += open.cellBytes) {
      const uintptr_t address = first + done;
      if (address / HistoryPage::kBytes != open.number || (first | run.bytes) & (open.cellBytes - 1)) [[unlikely]]
        openPage(open, address, first | run.bytes);
      const Stamp stamp = ofFirst.skipping(done);
      if (tryRecording(open, open.cellAt(address), stamp)) [[likely]]
        continue;
      if (open.cellBytes > access_.bytes) openPage(open, address, first | access_.bytes);
      judgeAndRecord(open, open.cellAt(address), stamp, done % (1U << stamp.laneBytesLog2));
    }
  }

  [[gnu::always_inline]] void openPage(OpenPage& open, uintptr_t address, uintptr_t alignment) const {
    HistoryPage& page = races_.history_.pageAt(address);
    page.alignTo(alignment);
    open.number = address / HistoryPage::kBytes;
    open.page = &page;
    open.cellBytesLog2 = page.cellBytesLog2();
    open.cellBytes = 1U << open.cellBytesLog2;
    open.conflictingPlanes = page.presentPlanes() & conflicting_;
    for (const unsigned plane : LanesOf(open.conflictingPlanes)) open.planes[plane] = page.plane(plane);
    open.ownPlane = page.plane(firstPlaneOf(kind_));
  }

  /// A workgroup inherits the LDS of an earlier one, with its stamps.
  [[gnu::always_inline]] bool isOver(const Stamp& stamp) const {
    const unsigned wave = stamp.moment % kMostWaves;
    if (stamp.workgroup == stamp_.workgroup) return stamp.moment <= known_.waves[wave];
    if (isInLds_ || !stamp.workgroup) return true;
    const Moments* const moments = known_.workgroups.empty() ? nullptr : known_.workgroups.find(stamp.workgroup);
    return moments && stamp.moment <= (*moments)[wave];
  }

  /// Null if the cell has two stamps already that are worth as much.
  [[gnu::always_inline]] Stamp* slotIn(const OpenPage& open, unsigned cell) const {
    Stamp& first = open.ownPlane[cell];
    if (isOver(first)) return &first;
    Stamp& second = open.page->plane(firstPlaneOf(kind_) + 1)[cell];
    const bool addsWorkgroup = second.workgroup == first.workgroup && stamp_.workgroup != first.workgroup;
    return addsWorkgroup || isOver(second) ? &second : nullptr;
  }

  [[gnu::always_inline]] bool rewrites(const Stamp& slot) const {
    return kind_ == Write && slot.moment == stamp_.moment && slot.workgroup == stamp_.workgroup;
  }

  /// The usual case, in which the values do not matter: all that conflicts is over, and nothing is written twice.
  [[gnu::always_inline]] bool tryRecording(const OpenPage& open, unsigned cell, Stamp stamp) const {
    for (const unsigned plane : LanesOf(open.conflictingPlanes))
      if (!isOver(open.planes[plane][cell])) return false;
    Stamp* const slot = slotIn(open, cell);
    if (slot && rewrites(*slot)) return false;
    if (slot) *slot = stamp;
    return true;
  }

  /// For a cell within one lane's bytes. A lane is reported once.
  [[gnu::noinline]] void judgeAndRecord(const OpenPage& open, unsigned cell, Stamp stamp, unsigned skippedBytes) {
    for (const unsigned plane : LanesOf(open.conflictingPlanes)) {
      const Stamp& earlier = open.planes[plane][cell];
      if (isOver(earlier) || racedLanes_ & laneBit(stamp.lane)) continue;
      if (races_.judge({access_, kind_, AccessKind(plane / 2), stamp, earlier, skippedBytes, open.cellBytes}))
        racedLanes_ |= laneBit(stamp.lane);
    }
    Stamp* const slot = slotIn(open, cell);
    if (!slot) return;
    if (rewrites(*slot))
      stamp.hasRewritten = slot->hasRewritten || (!isOfEarlierLane(*slot, stamp) &&
                                                  !keepsValue(access_, stamp.lane, skippedBytes, open.cellBytes));
    *slot = stamp;
  }

  /// Whether this same access has left the stamp, and memory does not have its value yet.
  bool isOfEarlierLane(const Stamp& earlier, const Stamp& stamp) const {
    return earlier.site == stamp.site && earlier.lane < stamp.lane && access_.lanes & laneBit(earlier.lane) &&
           access_.places[earlier.lane] == access_.places[stamp.lane];
  }

  Races& races_;
  const Access& access_;
  const AccessKind kind_;
  const Knowledge& known_;
  const bool isInLds_;
  const unsigned conflicting_;
  const Stamp stamp_;
  uint64_t racedLanes_ = 0;
};

void Races::check(const Access& access, AccessKind kind, const WaveOrder& order) {
  // Most accesses are plain reads, and their own copy of the loop is much shorter.
  if (kind == Read) return Visit(*this, access, Read, order).visitLanes();
  Visit(*this, access, kind, order).visitLanes();
}

bool Races::isExcused(const Conflict& conflict) const {
  const Site &site = conflict.access.site, &earlier = sites_[conflict.earlier.site];
  if (isAtomic(conflict.kind) && isAtomic(conflict.earlierKind))
    return conflict.stamp.workgroup == conflict.earlier.workgroup ||
           (site.reach == Reach::Device && earlier.reach == Reach::Device);

  // What may be an atomic store is taken for one, where it meets an atomic that could be waiting for it.
  const bool isInLds = conflict.access.space == Space::Lds;
  const auto setsFlag = [&](const Site& store, AccessKind kind) {
    return kind == Write && (isInLds ? !store.isMarked : store.mayBeAtomic);
  };
  const auto polls = [](const Site& atomic, AccessKind kind) {
    return kind == AtomicRead || (kind == AtomicWrite && atomic.mayPoll);
  };
  return (setsFlag(site, conflict.kind) && polls(earlier, conflict.earlierKind)) ||
         (setsFlag(earlier, conflict.earlierKind) && polls(site, conflict.kind));
}

/// Reports the conflict if it is a race, and returns whether it was.
bool Races::judge(const Conflict& conflict) {
  if (isExcused(conflict)) return false;
  const bool writesSameValue = conflict.kind == Write && conflict.earlierKind == Write &&
                               !conflict.earlier.hasRewritten &&
                               keepsValue(conflict.access, conflict.stamp.lane, conflict.skippedBytes, conflict.bytes);
  const Check check = writesSameValue ? Check::SameValue : Check::Race;
  if (!checks_.has(check)) return false;
  // The device library's malloc hands its slabs and blocks from wave to wave without an acquire.
  if (conflict.access.space == Space::Global && variables_.isInHeap(conflict.access.places[conflict.stamp.lane]))
    return false;
  reporter_.report(check, conflict.access.site.address, sites_[conflict.earlier.site].address, 1,
                   [&] { return describe(conflict, check); });
  return true;
}

Finding Races::describe(const Conflict& conflict, Check check) const {
  const Spot spot = variables_.spotOf(conflict.access, conflict.stamp.lane, conflict.skippedBytes);
  const bool crossesWorkgroups = conflict.stamp.workgroup != conflict.earlier.workgroup;
  const auto eventOf = [&](Stamp stamp, AccessKind kind) {
    return reporter_.eventOf(actorOf(stamp), sites_[stamp.site].address,
                             format("{} offset {}", verbOf(kind), spot.offsetBytes));
  };
  Finding finding{.variable = spot.variable,
                  .message = format("race on {}, between two {}{}", spot.variable,
                                    crossesWorkgroups ? "workgroups" : "waves of a workgroup",
                                    check == Check::SameValue ? " that write the same value" : ""),
                  .events = {eventOf(conflict.stamp, conflict.kind), eventOf(conflict.earlier, conflict.earlierKind)}};
  if (isAtomic(conflict.kind) && isAtomic(conflict.earlierKind)) {
    finding.remedy = "give both atomics the scope of the device";
  } else if (check == Check::SameValue) {
    finding.remedy = "let only one work-item write";
  } else if (crossesWorkgroups) {
    finding.remedy = "make both accesses atomic, or hand the data over with a release and an acquire at device scope";
  } else {
    finding.remedy = "put a barrier between the two accesses, or make both atomic";
  }
  return finding;
}
}  // namespace swell::sim
