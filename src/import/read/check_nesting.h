#pragma once

#include <string_view>

namespace swell {
/// Throws an Error where brackets in LLVM IR text nest so deep that its parser would overflow the stack.
void checkNesting(std::string_view text);
}  // namespace swell
