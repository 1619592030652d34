#include "sim/sanitize/checks.h"

#include <algorithm>
#include <cctype>

#include "support/error.h"

namespace swell::sim {
namespace {
constexpr std::string_view kNames[] = {"race", "same-value", "uninitialised", "bounds", "barrier", "leak"};

std::string inLowerCase(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lowered;
}
}  // namespace

std::string_view nameOf(Check check) { return kNames[static_cast<unsigned>(check)]; }

Check checkNamed(std::string_view name) {
  if (name == "uninitialized") return Check::Uninitialised;
  const auto* const found = std::ranges::find(kNames, name);
  if (found == std::end(kNames))
    fail("--sanitize has no check '{}'; it has race, same-value, uninitialised, bounds, barrier, leak and all", name);
  return static_cast<Check>(found - kNames);
}

void Checks::add(std::string_view list) {
  do {
    const std::string name = inLowerCase(list.substr(0, list.find(',')));
    list.remove_prefix(std::min(list.size(), name.size() + 1));
    if (name.empty() || name == "all") {
      bits_ |= ((1U << std::size(kNames)) - 1) & ~bitOf(Check::SameValue);
    } else {
      bits_ |= bitOf(checkNamed(name));
    }
  } while (!list.empty());
  if (has(Check::SameValue)) bits_ |= bitOf(Check::Race);
}
}  // namespace swell::sim
