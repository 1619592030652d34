#include "support/suggest.h"

#include <algorithm>
#include <vector>

#include "support/text.h"

namespace swell {
namespace {
size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  for (size_t at = 0; at < row.size(); ++at) row[at] = at;
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t best = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter != b[at - 1])});
      diagonal = row[at];
      row[at] = best;
    }
  }
  return row.back();
}
}  // namespace

std::string suggestionFor(std::string_view word, std::span<const std::string_view> known) {
  std::string_view closest;
  size_t least = std::max<size_t>(2, word.size() / 3) + 1;
  for (const std::string_view candidate : known) {
    if (const size_t distance = editDistance(word, candidate); distance < least) {
      least = distance;
      closest = candidate;
    }
  }
  return closest.empty() ? "" : format("; did you mean '{}'?", closest);
}
}  // namespace swell
