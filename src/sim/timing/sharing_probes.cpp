// Only one unit is modelled, but in a matrix product most lines come to the shared caches for many units at once. To
// count them, the first workgroup is compared with those at distances 1, 2, 4, ... along each axis. Each of these that
// uses a line too is taken to double its users, as it does where one bit of a workgroup's index leaves the address
// unchanged. Counting only the distances within the workgroups that run together, or that have the same second-level
// cache, gives the users there.
//
// That misses an index taken modulo 24, say. So the users are also at least the lines that all workgroups ask for,
// over the lines of the array. An array is a run of lines that instructions reach, and its instructions get one answer.
#include "sim/timing/sharing_probes.h"

#include <algorithm>

namespace swell::sim {
namespace {
/// The units that have one array cache.
constexpr double kUnitsInArray = 4;
/// Later workgroups come back to an array if it has this many times the users that run together.
constexpr double kReuseFactor = 1.5;
}  // namespace

/// The workgroups that use a line: all of the launch, or those that run together; on the card, or on one second level.
struct SharingProbes::Users {
  double all = 1, together = 1, allOnLevel2 = 1, togetherOnLevel2 = 1;

  template <class Combine>
  void combine(const Users& other, Combine how) {
    for (double Users::* field : {&Users::all, &Users::together, &Users::allOnLevel2, &Users::togetherOnLevel2})
      this->*field = how(this->*field, other.*field);
  }
};

struct SharingProbes::Array {
  Span span;
  std::vector<uint32_t> instructions;
  double lines = 0;  ///< that the first workgroup uses
  Users users;

  bool isReused() const { return users.all > kReuseFactor * users.together; }
};

SharingProbes::SharingProbes(const Grid& grid) : grid_(grid), workgroups_{0} {
  uint64_t stride = 1;
  for (const uint32_t extent : grid) {
    for (uint64_t distance = 1; distance < extent; distance *= 2) workgroups_.push_back(distance * stride);
    stride *= extent;
  }
  if (workgroups_.back() != stride - 1) workgroups_.push_back(stride - 1);
}

void SharingProbes::add(uint64_t workgroup, std::span<const Tape> tapes) {
  std::vector<uint32_t>& lines = lines_[workgroup];
  for (const Tape& tape : tapes) {
    uint32_t address = 0;
    Span* span = nullptr;
    for (const uint32_t word : tape) {
      const uint32_t value = TapeWord::valueOf(word);
      if (TapeWord::kindOf(word) == TapeWord::Instruction) {
        address = 4 * value;
        span = nullptr;
      } else if (TapeWord::kindOf(word) == TapeWord::CacheLine) {
        if (!span) span = &spans_[address];
        *span = {std::min(span->first, value), std::max(span->last, value)};
        lines.push_back(value);
      }
    }
  }
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  lines.shrink_to_fit();
}

/// By rising lines.
std::vector<SharingProbes::Array> SharingProbes::findArrays() const {
  std::vector<std::pair<uint32_t, Span>> spans(spans_.begin(), spans_.end());
  std::ranges::sort(spans, {}, [](const auto& entry) { return entry.second.first; });
  std::vector<Array> arrays;
  for (const auto& [address, span] : spans) {
    if (arrays.empty() || span.first > arrays.back().span.last) arrays.push_back({.span = span});
    arrays.back().span.last = std::max(arrays.back().span.last, span.last);
    arrays.back().instructions.push_back(address);
  }
  return arrays;
}

/// For each line of the first workgroup.
std::vector<SharingProbes::Users> SharingProbes::countUsers(const Card& card, double concurrent) const {
  const std::vector<uint32_t>& first = lines_.at(0);
  std::vector<Users> users(first.size());
  uint64_t stride = 1;
  for (const uint32_t extent : grid_) {
    const double extentTogether = std::min<double>(extent, concurrent / static_cast<double>(stride));
    for (uint64_t distance = 1; distance < extent; distance *= 2) {
      const auto factorWithin = [&](double limit) {
        return std::clamp(limit / static_cast<double>(distance), 1.0, 2.0);
      };
      Users factors{.all = factorWithin(extent), .together = factorWithin(extentTogether)};
      if (distance * stride % card.level2Count == 0) {
        factors.allOnLevel2 = factors.all;
        factors.togetherOnLevel2 = factors.together;
      }
      const std::vector<uint32_t>& other = lines_.at(distance * stride);
      auto next = other.begin();
      for (size_t at = 0; at < first.size(); ++at) {
        while (next != other.end() && *next < first[at]) ++next;
        if (next != other.end() && *next == first[at]) users[at].combine(factors, std::multiplies());
      }
    }
    stride *= extent;
  }
  return users;
}

Surroundings SharingProbes::surroundings(const Card& card, unsigned workgroupsOnUnit) const {
  const double workgroups = static_cast<double>(grid_[0]) * grid_[1] * grid_[2];
  const double busyUnits = std::min<double>(workgroups, card.units);
  const double concurrent = std::min(workgroups, busyUnits * workgroupsOnUnit);
  const double level2s = std::min<double>(card.level2Count, workgroups);
  const std::vector<uint32_t>& lines = lines_.at(0);
  const std::vector<Users> users = countUsers(card, concurrent);

  std::vector<Array> arrays = findArrays();
  double reusedBytes = 0, reusedBytesOnLevel2 = 0, distinctOnCard = 0, distinctOnLevel2 = 0;
  size_t at = 0;
  for (Array& array : arrays) {
    Users parts{0, 0, 0, 0};
    for (; at < lines.size() && lines[at] <= array.span.last; ++at, ++array.lines)
      parts.combine(users[at], [](double sum, double count) { return sum + 1 / count; });
    if (!array.lines) continue;
    const double covered = array.lines / (array.span.last - array.span.first + 1.0);
    array.users = {workgroups * covered, concurrent * covered, workgroups / level2s * covered,
                   concurrent / level2s * covered};
    array.users.combine(parts, [&](double least, double part) { return std::max(least, array.lines / part); });
    distinctOnCard += array.lines / array.users.together;
    distinctOnLevel2 += array.lines / array.users.togetherOnLevel2;
    if (!array.isReused()) continue;
    const double bytesAskedFor = workgroups * array.lines * TapeWord::kLineBytes;
    reusedBytes += bytesAskedFor / array.users.all;
    reusedBytesOnLevel2 += bytesAskedFor / level2s / array.users.allOnLevel2;
  }

  Surroundings result{.busyUnits = static_cast<unsigned>(busyUnits),
                      .arrayCachePart = 1 / std::clamp(busyUnits * kUnitsInArray / card.units, 1.0, kUnitsInArray)};
  if (!lines.empty()) {
    const auto lineCount = static_cast<double>(lines.size());
    result.level2Part = std::min(1.0, lineCount / distinctOnLevel2 * level2s / busyUnits);
    result.lastCachePart = std::min(1.0, lineCount / distinctOnCard / busyUnits);
  }
  for (const Array& array : arrays) {
    const Users& count = array.users;
    const bool staysInLevel2 = array.isReused() && reusedBytesOnLevel2 <= card.level2Bytes;
    const bool staysOnCard = staysInLevel2 || (array.isReused() && reusedBytes <= card.lastCacheBytes);
    Sharing sharing{.lastCacheTraffic = 1 / (staysInLevel2 ? count.allOnLevel2 : count.togetherOnLevel2),
                    .memoryTraffic = 1 / (staysOnCard ? count.all : count.together)};
    if (staysInLevel2) sharing.level2Misses = count.togetherOnLevel2 / count.allOnLevel2;
    if (staysOnCard) sharing.lastCacheMisses = std::min(sharing.level2Misses, count.together / count.all);
    for (const uint32_t address : array.instructions) result.sharing.emplace(address, sharing);
  }
  return result;
}
}  // namespace swell::sim
