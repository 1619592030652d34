#include "sim/timing/memory_system.h"

#include "sim/timing/tape.h"

namespace swell::sim {
namespace {
double cyclesFor(unsigned bytes, uint32_t gigabytesPerSecond, const Card& card, const Surroundings& surroundings) {
  return gigabytesPerSecond ? bytes * surroundings.busyUnits / card.bytesPerCycle(gigabytesPerSecond) : 0;
}
}  // namespace

MemorySystem::MemorySystem(const MemoryTiming& timing, const Card& card, const Surroundings& surroundings,
                           UnitShape shape, double latencyScale)
    : timing_(timing),
      ldsPassCycles_(shape == UnitShape::Processor ? timing.spreadLdsPassCycles : 1),
      latencyScale_(latencyScale),
      hasLastCache_(card.lastCacheBytes),
      level2ReadCycles_(cyclesFor(timing.lineBytes, card.level2Reads, card, surroundings)),
      level2WriteCycles_(cyclesFor(TapeWord::kLineBytes, card.level2Writes, card, surroundings)),
      lastCacheCycles_(cyclesFor(timing.lineBytes, card.lastCacheBandwidth, card, surroundings)),
      memoryCycles_(cyclesFor(timing.lineBytes, card.memoryBandwidth, card, surroundings)),
      locals_(shape == UnitShape::ComputeUnit ? 1 : 2,
              {.vectorCache = Cache(timing.vectorCache.bytes, timing.lineBytes)}),
      scalarCache_(timing.scalarCache.bytes, timing.lineBytes),
      arrayCache_(timing.arrayCache.bytes * surroundings.arrayCachePart, timing.lineBytes),
      level2_(card.level2Bytes * surroundings.level2Part, timing.lineBytes),
      lastCache_(card.lastCacheBytes * surroundings.lastCachePart, timing.lineBytes) {}

uint32_t MemorySystem::lineOf(uint32_t word) const {
  return TapeWord::valueOf(word) / (timing_.lineBytes / TapeWord::kLineBytes);
}

/// The last cache matters only for lines that have left the second level, so only those enter its tags.
uint64_t& MemorySystem::arrivalInLevel2(uint32_t line) {
  uint64_t& arrival = level2_.arrivalOf(line);
  if (hasLastCache_ && level2_.evicted() != Cache::kNoLine) lastCache_.arrivalOf(level2_.evicted());
  return arrival;
}

uint64_t MemorySystem::readBeyondLevel2(uint64_t time, uint32_t line, const Sharing& sharing) {
  const double toLastCache = hasLastCache_ ? timing_.lastCacheLatency : timing_.memoryLatency;
  double latency = timing_.level2Latency + sharing.level2Misses * (toLastCache - timing_.level2Latency);
  time += lastCacheReads_.occupy(time, lastCacheCycles_ * sharing.lastCacheTraffic);
  if (!lastCache_.holds(line)) {
    time += memory_.occupy(time, memoryCycles_ * sharing.memoryTraffic);
    linesRead_ += sharing.memoryTraffic;
    latency += sharing.lastCacheMisses * (timing_.memoryLatency - toLastCache);
  }
  return time + scaled(latency);
}

uint64_t MemorySystem::readLevel2(uint64_t time, uint32_t line, const Sharing& sharing) {
  time += level2Reads_.occupy(time, level2ReadCycles_);
  uint64_t& arrival = arrivalInLevel2(line);
  if (!arrival) arrival = readBeyondLevel2(time, line, sharing);
  return std::max(arrival, time + scaled(timing_.level2Latency));
}

/// Each line that is written must go back to memory once, even if it was read first. In a steady stream another goes
/// back as it is written, so it waits for its turn at the memory, but not for the latency.
uint64_t MemorySystem::writeLevel2(uint64_t time, uint32_t line, const Sharing& sharing) {
  time += level2Writes_.occupy(time, level2WriteCycles_);
  uint64_t& arrival = arrivalInLevel2(line);
  if (level2_.makeDirty()) {
    linesWritten_ += sharing.memoryTraffic;
    const double turning = kWriteAmongReads * linesRead_ / (linesRead_ + linesWritten_);
    time += memory_.occupy(time, memoryCycles_ * sharing.memoryTraffic * (1 + turning));
  }
  if (!arrival) arrival = time + 1;
  return time + scaled(timing_.storeLatency);
}

uint64_t MemorySystem::readArrayCache(uint64_t time, uint32_t line, const Sharing& sharing) {
  if (!timing_.arrayCache.bytes) return readLevel2(time, line, sharing);
  uint64_t& arrival = arrayCache_.arrivalOf(line);
  if (!arrival) arrival = readLevel2(time, line, sharing);
  return std::max(arrival, time + scaled(timing_.arrayCache.latency));
}

uint64_t MemorySystem::readVectorCache(Local& local, uint64_t time, uint32_t line, const Sharing& sharing) {
  uint64_t& arrival = local.vectorCache.arrivalOf(line);
  if (arrival) return arrival;
  time += local.refills.occupy(time, timing_.lineBytes / timing_.refillBytesPerCycle);
  return arrival = readArrayCache(time, line, sharing);
}

uint64_t MemorySystem::accessLds(unsigned computeUnit, uint64_t time, std::span<const uint32_t> words, unsigned lanes) {
  unsigned passes = 0;
  for (const uint32_t word : words)
    if (TapeWord::kindOf(word) == TapeWord::LdsPasses) passes += TapeWord::valueOf(word);
  // The latency is that of an access without conflicts, which has a pass for each 32 lanes.
  const unsigned fewest = lanes / 32, extra = std::max(passes, fewest) - fewest;
  return time + locals_[computeUnit].lds.occupy(time, (fewest + extra) * ldsPassCycles_) + extra * ldsPassCycles_ +
         timing_.ldsLatency;
}

uint64_t MemorySystem::accessScalar(uint64_t time, std::span<const uint32_t> words, const Sharing& sharing) {
  const uint64_t hit = time + scaled(timing_.scalarCache.latency);
  if (words.empty()) return hit;
  uint64_t& arrival = scalarCache_.arrivalOf(lineOf(words[0]));
  if (!arrival) arrival = readArrayCache(time, lineOf(words[0]), sharing);
  return std::max(arrival, hit);
}

uint64_t MemorySystem::accessVector(unsigned computeUnit, uint64_t time, std::span<const uint32_t> words,
                                    VectorAccess access, const Sharing& sharing) {
  Local& local = locals_[computeUnit];
  const double transfer = static_cast<double>(words.size()) * TapeWord::kLineBytes / timing_.vectorCacheBytesPerCycle;
  const double addressing = access.lanes / (access.isWide ? timing_.wideLanesPerCycle : timing_.lanesPerCycle);
  time += local.addressing.occupy(time, std::max(addressing, transfer));
  uint64_t done = time + scaled(timing_.vectorCache.latency) + static_cast<uint64_t>(transfer);
  uint32_t lastRead = Cache::kNoLine;
  for (const uint32_t word : words) {
    const uint32_t line = lineOf(word);
    if (TapeWord::kindOf(word) != TapeWord::CacheLine || line == lastRead) continue;
    if (access.kind == Kind::Store) {
      done = std::max(done, writeLevel2(time, line, sharing));
      continue;
    }
    lastRead = line;
    const bool isCached = access.kind == Kind::Load;
    done = std::max(done, isCached ? readVectorCache(local, time, line, sharing) : readLevel2(time, line, sharing));
  }
  return done;
}

void MemorySystem::reportBusy(std::array<double, kResources>& cycles) const {
  const auto atLeast = [&](Bound resource, const Channel& channel) {
    double& known = cycles[static_cast<unsigned>(resource)];
    known = std::max(known, channel.busyCycles());
  };
  for (const Local& local : locals_) {
    atLeast(Bound::Lds, local.lds);
    atLeast(Bound::VectorCache, local.addressing);
    atLeast(Bound::VectorCache, local.refills);
  }
  atLeast(Bound::Level2, level2Reads_);
  atLeast(Bound::Level2, level2Writes_);
  atLeast(Bound::LastCache, lastCacheReads_);
  atLeast(Bound::Memory, memory_);
}
}  // namespace swell::sim
