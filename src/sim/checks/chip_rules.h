#pragma once

#include <string_view>

namespace swell::sim {
struct Dispatch;

/// Throws an Error unless each name in the list, which has commas between them, is a rule that can be tolerated.
void checkRuleNames(std::string_view rules);

/// Takes the bugs behind `toleratedRules`, and behind those in $SWELL_TOLERATE, out of the dispatch's chip. Then
/// throws an Error if that chip could not start the kernel correctly.
void applyChipRules(Dispatch& dispatch, std::string_view toleratedRules);
}  // namespace swell::sim
