#include "gcn/emit/source_scopes.h"

#include <algorithm>

namespace swell {
namespace {
constexpr uint32_t kMostDepth = 64;
}  // namespace

ScopeFinder::ScopeFinder(const Function& function, std::vector<SourceScope>& scopes)
    : function_(function),
      scopes_(scopes),
      hasInlinedCalls_(std::ranges::any_of(function.locations, &SourceLocation::inlinedAt)) {}

uint32_t ScopeFinder::scopeOf(uint32_t location) {
  if (!hasInlinedCalls_) return 0;
  const std::vector<SourceLocation>& locations = function_.locations;
  const auto keyOf = [&](uint32_t at) { return std::pair(locations[at].inlinedAt, locations[at].routine); };
  std::vector<uint32_t> missing;
  for (; location && !known_.contains(keyOf(location)); location = locations[location].inlinedAt)
    missing.push_back(location);
  uint32_t scope = location ? known_.at(keyOf(location)) : 0;
  for (; !missing.empty(); missing.pop_back()) {
    const SourceLocation &place = locations[missing.back()], &call = locations[place.inlinedAt];
    const uint32_t parent = scope && depths_[scope - 1] == kMostDepth ? scopes_[scope - 1].parent : scope;
    scopes_.push_back({function_.module->sourceRoutines[place.routine], parent, call.file, call.line, call.column});
    depths_.push_back(parent ? depths_[parent - 1] + 1 : 0);
    scope = known_[keyOf(missing.back())] = uint32_t(scopes_.size());
  }
  return scope;
}
}  // namespace swell
