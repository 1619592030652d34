#include "sim/timing/memory_system.h"

#include "sim/memory.h"
#include "sim/timing/tape.h"

namespace swell::sim {
uint64_t& Cache::arrivalOf(uint32_t line) {
  firstWayOfSet_.resize(sets_);
  // Hardware hashes addresses too, so that a stride of a power of two does not fall into one set.
  uint32_t& first = firstWayOfSet_[(line + scramble(line / sets_)) % sets_];
  if (!first) {
    first = static_cast<uint32_t>(ways_.size() + 1);
    ways_.resize(ways_.size() + kCacheWays);
  }
  Way* const set = &ways_[first - 1];
  unsigned way = 0;
  while (way + 1 < kCacheWays && set[way].line != line) ++way;
  const Way used = set[way].line == line ? set[way] : Way{line};
  for (; way; --way) set[way] = set[way - 1];
  return (set[0] = used).arrival;
}

MemorySystem::MemorySystem(const MemoryTiming& timing, double latencyScale)
    : timing_(timing),
      latencyScale_(latencyScale),
      scalarCache_(timing.scalarCache.bytes, timing.lineBytes),
      vectorCache_(timing.vectorCache.bytes, timing.lineBytes),
      level2_(timing.level2.bytes, timing.lineBytes) {}

uint32_t MemorySystem::lineOf(uint32_t word) const {
  return TapeWord::valueOf(word) / (timing_.lineBytes / TapeWord::kLineBytes);
}

uint64_t MemorySystem::readLevel2(uint64_t time, uint32_t line) {
  time += level2Reads_.occupy(time, timing_.lineBytes / timing_.level2ReadBytesPerCycle);
  uint64_t& arrival = level2_.arrivalOf(line);
  if (!arrival)
    arrival =
        time + memory_.occupy(time, timing_.lineBytes / timing_.memoryBytesPerCycle) + scaled(timing_.memoryLatency);
  return std::max(arrival, time + scaled(timing_.level2.latency));
}

/// A new line is written back some time, which takes bandwidth, but nothing waits for it.
uint64_t MemorySystem::writeLevel2(uint64_t time, uint32_t line) {
  time += level2Writes_.occupy(time, TapeWord::kLineBytes / timing_.level2WriteBytesPerCycle);
  uint64_t& arrival = level2_.arrivalOf(line);
  if (!arrival) {
    memory_.occupy(time, timing_.lineBytes / timing_.memoryBytesPerCycle);
    arrival = time + 1;
  }
  return time + scaled(timing_.level2.latency);
}

uint64_t MemorySystem::readThrough(Cache& cache, uint32_t latency, uint64_t time, uint32_t line) {
  uint64_t& arrival = cache.arrivalOf(line);
  if (!arrival) arrival = readLevel2(time, line);
  return std::max(arrival, time + scaled(latency));
}

uint64_t MemorySystem::accessLds(uint64_t time, std::span<const uint32_t> words, unsigned lanes) {
  unsigned passes = 0;
  for (const uint32_t word : words)
    if (TapeWord::kindOf(word) == TapeWord::LdsPasses) passes += TapeWord::valueOf(word);
  // The latency is that of an access without conflicts, which has a pass for each 32 lanes.
  const unsigned fewest = lanes / 32, extra = std::max(passes, fewest) - fewest;
  return time + lds_.occupy(time, (fewest + extra) / timing_.ldsPassesPerCycle) + extra + timing_.ldsLatency;
}

uint64_t MemorySystem::accessScalar(uint64_t time, std::span<const uint32_t> words) {
  if (words.empty()) return time + scaled(timing_.scalarCache.latency);
  return readThrough(scalarCache_, timing_.scalarCache.latency, time, lineOf(words[0]));
}

uint64_t MemorySystem::accessVector(uint64_t time, std::span<const uint32_t> words, unsigned lanes, Kind kind) {
  const double transfer = static_cast<double>(words.size()) * TapeWord::kLineBytes / timing_.vectorCacheBytesPerCycle;
  time += addressing_.occupy(time, std::max(lanes / timing_.lanesAddressedPerCycle, transfer));
  uint64_t done = time + scaled(timing_.vectorCache.latency) + static_cast<uint64_t>(transfer);
  for (const uint32_t word : words) {
    if (TapeWord::kindOf(word) != TapeWord::CacheLine) continue;
    const uint32_t line = lineOf(word);
    done = std::max(done, kind == Kind::Load ? readThrough(vectorCache_, timing_.vectorCache.latency, time, line)
                          : kind == Kind::CoherentLoad ? readLevel2(time, line)
                                                       : writeLevel2(time, line));
  }
  return done;
}
}  // namespace swell::sim
