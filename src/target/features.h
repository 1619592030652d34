#pragma once

#include <string_view>
#include <vector>

namespace swell {
/// The items of a list such as "+xnack,-foo" that name no feature of LLVM's for any AMD GPU. findTarget ignores them.
std::vector<std::string_view> unknownFeatures(std::string_view features);

/// Takes the text before the first `separator` off the front of `list`, and the separator with it.
std::string_view takeUpTo(std::string_view& list, char separator);
}  // namespace swell
