#include "object/archive.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "object/bytes.h"

namespace swell {
namespace {
constexpr std::string_view kMagic = "!<arch>\n";

struct MemberHeader {
  char name[16], dateOwnerAndMode[32], size[10], end[2];
};
}  // namespace

bool isArchive(std::string_view bytes) { return bytes.starts_with(kMagic); }

std::vector<std::string_view> membersOfArchive(std::string_view bytes) {
  std::vector<std::string_view> members;
  for (ByteReader reader = ByteReader(bytes, "the archive").skip(kMagic.size()); !reader.atEnd();) {
    const auto header = reader.read<MemberHeader>();
    uint64_t size = 0;
    if (std::from_chars(header.size, std::end(header.size), size).ec != std::errc{}) fail("the archive is damaged");
    const std::string_view member = reader.take(size);
    reader.skip(std::min<size_t>(size % 2, reader.left()));
    // A slash and a number stand for a long name.
    const bool isTable = header.name[0] == '/' && !std::isdigit(static_cast<unsigned char>(header.name[1]));
    if (!isTable) members.push_back(member);
  }
  return members;
}
}  // namespace swell
