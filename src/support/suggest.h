#pragma once

#include <span>
#include <string>
#include <string_view>

namespace swell {
/// "; did you mean 'X'?" for the known word that is closest to a mistyped one, or nothing if none is close.
std::string suggestionFor(std::string_view word, std::span<const std::string_view> known);
}  // namespace swell
