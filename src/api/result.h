#pragma once

#include <array>
#include <deque>
#include <string>

#include "support/error.h"
#include "swell/swell.h"

struct swell_result {
  std::array<std::string, SWELL_FINDINGS + 1> parts;
  std::deque<swell::Error> errors;  ///< the diagnostics point into these
  std::vector<swell_diagnostic> diagnostics;
  bool hasFailed = false;

  void add(swell::Error error, uint32_t severity = SWELL_ERROR);
};
#include "support/input.h"

namespace swell {
using Result = swell_result;

Result* guardedCall(void (*work)(void*, Result&), void* context);

/// Calls `work(result)` on a new result, and turns what it throws into a diagnostic.
template <class Work>
Result* collectResult(Work work) {
  return guardedCall([](void* context, Result& result) { (*static_cast<Work*>(context))(result); }, &work);
}
}  // namespace swell
