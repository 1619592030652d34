#pragma once

#include <span>
#include <string_view>

namespace swell {
class MirScope;

/// Reads the lines under a function's `body` key into its blocks. `key` is blamed if there are none.
void readBody(MirScope& scope, std::string_view key, std::span<const std::string_view> lines);
}  // namespace swell
