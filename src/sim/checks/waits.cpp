#include "sim/checks/waits.h"

#include <algorithm>

#include "isa/immediates.h"
#include "isa/print.h"
#include "sim/fault.h"

namespace swell::sim {
namespace {
/// An export guards what it has yet to read, and a load what it has yet to write.
std::span<const RegisterUse> guardedBy(Counter counter, const Step& step) {
  return counter == Counter::Export ? std::span<const RegisterUse>(step.reads)
                                    : std::span<const RegisterUse>(step.writes);
}

std::string_view nameOf(Counter counter, bool hasSplitCounters) {
  constexpr std::string_view kNames[2][kCounters] = {{"vmcnt", "lgkmcnt", "lgkmcnt", "expcnt", "vmcnt"},
                                                     {"loadcnt", "dscnt", "kmcnt", "expcnt", "samplecnt"}};
  return kNames[hasSplitCounters][static_cast<unsigned>(counter)];
}

/// A later load may overwrite an earlier one's register where their data is sure to arrive in that order.
bool overwritesInOrder(const Step& later, const Step& earlier, Stream stream, bool hasSplitCounters) {
  if (stream == Stream::Lds) return later.info->format == Format::Ds;
  if (later.info->has(Trait::Samples) != earlier.info->has(Trait::Samples)) return false;
  return stream == Stream::VectorMemory && !hasSplitCounters && later.isVectorMemory() &&
         later.info->format != Format::Flat;
}
}  // namespace

WaitRequest waitRequestOf(const Step& step, const Target& target) {
  WaitRequest request;
  auto& [vectorMemory, lds, scalar, exports, samples] = request.counts;
  const uint16_t bits = step.inst.sourceCount ? step.immediate(step.inst.sourceCount - 1U) : 0;
  const auto count = static_cast<uint8_t>(std::min<uint16_t>(bits, WaitRequest::kAny));
  switch (step.inst.op) {
    case Op::SWaitcnt: {
      if (target.hasSplitCounters) return {{0, 0, 0, 0}, 0};
      const WaitCounts counts = unpackWaitCounts(bits, target);
      return {{counts.vm, counts.lgkm, WaitRequest::kAny, counts.exp}};
    }
    case Op::SWaitIdle: return {{0, 0, 0, 0}, 0};
    case Op::SWaitcntVmcnt:
    case Op::SWaitLoadcnt: vectorMemory = count; break;
    case Op::SWaitcntVscnt:
    case Op::SWaitStorecnt: request.stores = count; break;
    case Op::SWaitcntLgkmcnt:
    case Op::SWaitDscnt: lds = count; break;
    case Op::SWaitSamplecnt: samples = count; break;
    case Op::SWaitKmcnt: scalar = count; break;
    case Op::SWaitcntExpcnt:
    case Op::SWaitExpcnt: exports = count; break;
    case Op::SWaitLoadcntDscnt:
    case Op::SWaitStorecntDscnt:
      (step.is(Op::SWaitLoadcntDscnt) ? vectorMemory : request.stores) = CombinedWait::unpack(bits).memory;
      lds = CombinedWait::unpack(bits).ds;
      break;
    default: break;
  }
  return request;
}

Waits::Waits(const Target& target) : hasSplitCounters_(target.hasSplitCounters) {
  const WaitCounts limits = waitCountLimits(target);
  const uint8_t capacities[kCounters] = {limits.vm, limits.lgkm, kMaxKmCount, limits.exp, kMaxSampleCount};
  for (unsigned counter = 0; counter < kCounters; ++counter) queues_[counter].capacity = capacities[counter];
}

void Waits::reset() { wait({{0, 0, 0, 0}, 0}); }

template <int Change>
[[gnu::always_inline]] inline void Waits::mark(std::span<const RegisterUse> uses) {
  for (const RegisterUse use : uses) {
    uint64_t& filter = use.isScalar() ? guarded_.scalars : guarded_.vectors;
    uint16_t* const guardsOfBit = guardsOfFilter_[use.isScalar()];
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t reg = use.first; reg < use.end(); ++reg) {
      guards_[reg] += Change;
      // The bit flips with the first guard, and with the last.
      if ((guardsOfBit[reg % 64] += Change) == (Change > 0)) filter ^= uint64_t{1} << reg % 64;
    }
  }
}

void Waits::issue(Counter counter, Stream stream, const Step& step, bool guards) {
  counter = merged(counter);
  Queue& queue = queues_[static_cast<unsigned>(counter)];
  const uint64_t sequence = stream == Stream::Unordered ? 0 : queue.issued[static_cast<unsigned>(stream)]++;
  if (const std::span<const RegisterUse> uses = guardedBy(counter, step); guards && !uses.empty()) {
    queue.guarded.push_back({&step, sequence, stream});
    mark<1>(uses);
  }
  // The hardware holds a wave back rather than let a counter overflow.
  if (stream != Stream::Unordered && !queue.guarded.empty() && sequence - queue.guarded[0].sequence >= queue.capacity)
    retire(counter, queue.capacity);
}

/// An access is complete if the counter could not be so low with it, and all after it in its stream, still in flight.
void Waits::retire(Counter counter, unsigned count) {
  Queue& queue = queues_[static_cast<unsigned>(counter)];
  auto kept = queue.guarded.begin();
  for (const Access access : queue.guarded) {
    const bool isOrdered = access.stream != Stream::Unordered;
    if (isOrdered ? queue.issued[static_cast<unsigned>(access.stream)] - access.sequence <= count : count > 0) {
      *kept++ = access;
    } else {
      mark<-1>(guardedBy(counter, *access.step));
    }
  }
  queue.guarded.erase(kept, queue.guarded.end());
}

void Waits::noteLoadToLds(const Step& step, uint32_t offset, unsigned bytesPerLane, uint64_t lanes) {
  loadsToLds_.push_back({issuedToMemory(), lanes, step.address, offset, bytesPerLane});
}

void Waits::checkLdsAccess(unsigned lane, uint32_t offset, unsigned bytes) const {
  for (const LoadToLds& load : loadsToLds_) {
    // The hardware holds a wave back rather than let the counter overflow.
    const uint64_t younger = issuedToMemory() - load.sequence - 1;
    if (younger >= queues_[0].capacity || offset + bytes <= load.offset) continue;
    const uint32_t first = (std::max(offset, load.offset) - load.offset) / load.bytesPerLane;
    const uint32_t last = (offset + bytes - 1 - load.offset) / load.bytesPerLane;
    if (first >= 64 || !(load.lanes >> first & ((uint64_t{2} << (last - first)) - 1))) continue;
    throw Fault{
        .message = format("accesses LDS offset {}, into which a load has not been waited for; that needs vmcnt({})",
                          offset, younger),
        .lane = static_cast<int>(lane),
        .relatedAddress = load.address,
        .relation = "the load"};
  }
}

void Waits::checkScratchStoresAreDone() const {
  if (scratchStoreAddress_)
    throw Fault{.message = "gives the VGPRs back, and the scratch memory with them, while a store to that is in flight",
                .relatedAddress = *scratchStoreAddress_,
                .relation = "the store"};
}

void Waits::wait(const WaitRequest& request) {
  if (request.stores == 0) scratchStoreAddress_.reset();
  if (!loadsToLds_.empty()) {
    const unsigned mayStay = std::min(request.counts[0], queues_[0].capacity);
    std::erase_if(loadsToLds_, [&](const LoadToLds& load) { return issuedToMemory() - load.sequence > mayStay; });
  }
  for (unsigned counter = 0; counter < kCounters; ++counter)
    if (request.counts[counter] < queues_[counter].capacity && !queues_[counter].guarded.empty())
      retire(static_cast<Counter>(counter), request.counts[counter]);
}

void Waits::checkUses(const Step& step) const {
  const auto isGuarded = [&](const RegisterUse& use) {
    unsigned guards = 0;
    for (unsigned reg = use.first; reg < use.end(); ++reg) guards |= guards_[reg];
    return guards != 0;
  };
  for (const RegisterUse& use : step.reads)
    if (isGuarded(use)) examine(step, use, false);
  for (const RegisterUse& use : step.writes)
    if (isGuarded(use)) examine(step, use, true);
}

void Waits::examine(const Step& step, const RegisterUse& use, bool isWrite) const {
  for (unsigned index = 0; index < kCounters; ++index) {
    const auto counter = static_cast<Counter>(index);
    const bool isExport = counter == Counter::Export;
    if (isExport && !isWrite) continue;
    for (const Access& access : queues_[index].guarded) {
      const RegisterUse* const guarded = findOverlap(guardedBy(counter, *access.step), use);
      if (!guarded || (isExport && use.isScalar()) ||
          (isWrite && overwritesInOrder(step, *access.step, access.stream, hasSplitCounters_)))
        continue;
      const uint64_t needed = access.stream == Stream::Unordered
                                  ? 0
                                  : queues_[index].issued[static_cast<unsigned>(access.stream)] - access.sequence - 1;
      throw Fault{.message = format("{} {}, whose {} has not been waited for; that needs {}({})",
                                    isWrite ? "overwrites" : "reads",
                                    registerName(static_cast<Reg>(std::max(use.first, guarded->first)), 1),
                                    isExport ? "export" : "load", nameOf(counter, hasSplitCounters_), needed),
                  .relatedAddress = access.step->address,
                  .relation = isExport ? "the export" : "the load"};
    }
  }
}
}  // namespace swell::sim
