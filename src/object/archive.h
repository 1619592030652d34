// Static libraries, as `ar` writes them.
#pragma once

#include <string_view>
#include <vector>

namespace swell {
bool isArchive(std::string_view bytes);
/// Without the tables of symbols and of names. Throws an Error for a damaged archive.
std::vector<std::string_view> membersOfArchive(std::string_view bytes);
}  // namespace swell
