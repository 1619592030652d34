// The text of LLVM 23 and of ROCm's clang, put into words that LLVM 22's parser knows. Every line keeps its number.
#pragma once

#include <string>
#include <string_view>

namespace swell {
/// Respells float literals, byte types and `denormal_fpenv`, and drops newer hints and the places of variables.
std::string respellNewerText(std::string_view text);

/// Drops each `name: value` from the nodes of debug information.
std::string withoutDebugField(std::string_view text, std::string_view name);
}  // namespace swell
