#include "import/read/check_nesting.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace swell {
namespace {
constexpr unsigned kMaxBracketDepth = 256;

enum class Mark : uint8_t { None, Opens, Closes, Quote, LineComment, Slash };
constexpr std::array<Mark, 256> kMarks = [] {
  std::array<Mark, 256> marks{};
  marks['('] = marks['['] = marks['{'] = marks['<'] = Mark::Opens;
  marks[')'] = marks[']'] = marks['}'] = marks['>'] = Mark::Closes;
  marks['"'] = Mark::Quote;
  marks[';'] = Mark::LineComment;
  marks['/'] = Mark::Slash;
  return marks;
}();

Mark markOf(char letter) { return kMarks[static_cast<unsigned char>(letter)]; }
}  // namespace

void checkNesting(std::string_view text) {
  const auto skipPast = [&](std::string_view end) {
    const size_t found = text.find(end);
    text.remove_prefix(found == text.npos ? text.size() : found + end.size());
  };
  for (unsigned depth = 0;;) {
    text.remove_prefix(std::ranges::find_if(text, [](char letter) { return markOf(letter) != Mark::None; }) -
                       text.begin());
    if (text.empty()) return;
    const Mark mark = markOf(text[0]);
    text.remove_prefix(1);
    if (mark == Mark::Opens && ++depth > kMaxBracketDepth) fail("brackets nest more than {} deep", kMaxBracketDepth);
    if (mark == Mark::Closes && depth > 0) --depth;
    if (mark == Mark::Quote) skipPast("\"");
    if (mark == Mark::LineComment) skipPast("\n");
    if (mark == Mark::Slash && text.starts_with('*')) {
      text.remove_prefix(1);
      skipPast("*/");
    }
  }
}
}  // namespace swell
