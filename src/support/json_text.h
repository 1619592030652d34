#pragma once

#include <string>
#include <string_view>

namespace swell {
/// `text` in quotes, as JSON that is also safe inside an HTML script. A byte that is not UTF-8 becomes U+FFFD.
std::string jsonString(std::string_view text);
}  // namespace swell
