#include "sim/sanitize/undefined_uses.h"

namespace swell::sim {
namespace {
std::string_view describe(Use use) {
  constexpr std::string_view kUses[] = {"decides a branch", "forms an address", "is stored to global memory",
                                        "takes part in an atomic", "steers the wave"};
  return kUses[static_cast<unsigned>(use)];
}

int64_t positionOf(const Access& access, unsigned lane) {
  return access.space == Space::Global ? reinterpret_cast<intptr_t>(access.places[lane]) : access.offset(lane);
}
}  // namespace

Origin UndefinedUses::noteRead(const Access& access, uint64_t lanes, unsigned skippedBytes) {
  const auto [entry, isNew] = numbers_.try_emplace(access.site.address, static_cast<uint32_t>(reads_.size() + 1));
  if (isNew) reads_.emplace_back();
  Read& read = reads_[entry->second - 1];
  const unsigned first = *LanesOf(lanes);
  read.address = access.site.address;
  read.actor = actorOf(access.wave, first);
  read.lanes = lanes;
  read.spot = variables_.spotOf(access, first, skippedBytes);
  for (const unsigned lane : LanesOf(lanes))
    read.distances[lane] = positionOf(access, lane) - positionOf(access, first);
  return {.read = entry->second};
}

void UndefinedUses::report(const Wave& wave, uint32_t address, uint64_t lanes, Use use, Origin origin) {
  if (!lanes) return;
  SWELL_CHECK(origin.read);
  const Read& read = reads_[origin.read - 1];
  reporter_.report(Check::Uninitialised, address, read.address, static_cast<unsigned>(std::popcount(lanes)), [&] {
    const Actor user = actorOf(wave, *LanesOf(lanes));
    Actor reader = read.actor;
    if (read.lanes & laneBit(user.lane)) reader.lane = user.lane;
    const int64_t offset = read.spot.offsetBytes + read.distances[reader.lane];
    return Finding{.variable = read.spot.variable,
                   .message = format("uninitialised value from {} {}", read.spot.variable, describe(use)),
                   .remedy = "write that memory before it is read, or leave out the work-items that have no data",
                   .events = {reporter_.eventOf(user, address, "uses it"),
                              reporter_.eventOf(reader, read.address, format("read it from offset {}", offset))}};
  });
}
}  // namespace swell::sim
