#pragma once

#include <string_view>

namespace swell::sim {
struct Dispatch;
struct Options;

/// Throws an Error unless each name in the list, which has commas between them, is a rule that can be tolerated.
void checkRuleNames(std::string_view rules);

/// Makes the dispatch's chip the member that the options name, without the bugs that they or $SWELL_TOLERATE tolerate.
/// Then throws an Error if that chip could not start the kernel correctly.
void applyChipRules(Dispatch& dispatch, const Options& options);
}  // namespace swell::sim
