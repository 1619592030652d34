#include "import/read/text_outline.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "import/read/read_module.h"
#include "support/error.h"

namespace swell {
namespace {
constexpr unsigned kMaxBracketDepth = 256;
/// A part takes some milliseconds, and what it needs fits the cache.
constexpr size_t kLeastPartBytes = size_t{48} << 10, kPartBytesForSharedByte = 8;
constexpr size_t kNowhere = std::string_view::npos;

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

/// Calls `visit(position)` for each bracket that opens or closes the outermost level.
template <class Visit>
void forEachOuterBracket(std::string_view text, Visit visit) {
  const auto markOf = [](char letter) { return kMarks[static_cast<unsigned char>(letter)]; };
  unsigned depth = 0;
  for (size_t at = 0; at != kNowhere; at += at != kNowhere) {
    at = std::find_if(text.begin() + at, text.end(), [&](char x) { return markOf(x) != Mark::None; }) - text.begin();
    if (at == text.size()) return;
    switch (markOf(text[at])) {
      case Mark::Opens:
        if (depth == 0) visit(at);
        if (++depth > kMaxBracketDepth) fail("brackets nest more than {} deep", kMaxBracketDepth);
        break;
      case Mark::Closes:
        if (depth && --depth == 0) visit(at);
        break;
      case Mark::Quote: at = text.find('"', at + 1); break;
      case Mark::LineComment: at = text.find_first_of("\n\r", at); break;
      default:
        if (!text.substr(at).starts_with("/*")) break;
        at = text.find("*/", at + 2);
        at += at != kNowhere;
    }
  }
}

struct Definition {
  size_t start, end;
  std::string_view name;
};

/// The kernel's name in the text from `define` to the parameters. Empty for a name that has other spellings.
std::string_view kernelNameIn(std::string_view head) {
  const size_t sign = head.find('@');
  if (sign == kNowhere || head.find(" amdgpu_kernel ") > sign || head.find('"') != kNowhere) return {};
  const std::string_view name = head.substr(sign + 1);
  const auto isPlain = [](unsigned char x) { return std::isalnum(x) || x == '_' || x == '.' || x == '$'; };
  const bool isNumber = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0]));
  return !isNumber && std::all_of(name.begin(), name.end(), isPlain) ? name : std::string_view();
}

/// Those that are laid out as LLVM prints them. Empty if one of them is no kernel.
std::vector<Definition> findKernels(std::string_view text) {
  std::vector<Definition> kernels;
  size_t lastBracket = 0;
  bool isInDefinition = false, hasOthers = false;
  forEachOuterBracket(text, [&](size_t at) {
    const std::string_view before = text.substr(lastBracket, at - lastBracket);
    lastBracket = at;
    if (isInDefinition) {
      isInDefinition = text[at] != '}' || !before.ends_with('\n');
      kernels.back().end = at + 1;
    } else if (const size_t line = before.rfind('\n'); line != kNowhere && text[at] == '(') {
      const std::string_view head = before.substr(line + 1);
      if (!head.starts_with("define ")) return;
      kernels.push_back({at - head.size(), at, kernelNameIn(head)});
      hasOthers |= kernels.back().name.empty();
      isInDefinition = true;
    }
  });
  if (hasOthers || isInDefinition) kernels.clear();
  return kernels;
}

bool hasNamesakes(std::vector<Definition> kernels) {
  std::ranges::sort(kernels, {}, &Definition::name);
  return std::ranges::adjacent_find(kernels, {}, &Definition::name) != kernels.end();
}

bool holdsOnlyComments(std::string_view text) {
  for (size_t at = text.find_first_not_of(" \t\r\n"); at != kNowhere; at = text.find_first_not_of(" \t\r\n", at)) {
    if (text[at] != ';') return false;
    at = text.find_first_of("\n\r", at);
  }
  return true;
}
}  // namespace

void checkNesting(std::string_view text) {
  forEachOuterBracket(text, [](size_t) {});
}

TextParts cutIntoParts(std::string_view text) {
  // Debug information numbers its files across the whole module.
  if (text.size() < 2 * kLeastPartBytes || isBitcode(text) || text.find("!DI") != kNowhere) return {};
  // So does printf its formats.
  if (text.find("@printf(") != kNowhere) return {};
  const std::vector<Definition> kernels = findKernels(text);
  if (kernels.size() < 2 || hasNamesakes(kernels)) return {};

  TextParts cut;
  size_t done = 0;
  for (const Definition& kernel : kernels) {
    const std::string_view between = text.substr(done, kernel.start - done);
    if (!holdsOnlyComments(between)) cut.shared += between;
    done = kernel.end;
  }
  (cut.shared += text.substr(done)) += '\n';

  const size_t wantedBytes = std::max(kLeastPartBytes, kPartBytesForSharedByte * cut.shared.size());
  size_t bytes = wantedBytes;
  for (size_t at = 0; at < kernels.size(); ++at) {
    if (bytes >= wantedBytes) {
      cut.parts.push_back({{}, at});
      bytes = 0;
    }
    cut.parts.back().kernels.push_back(text.substr(kernels[at].start, kernels[at].end - kernels[at].start));
    bytes += cut.parts.back().kernels.back().size();
  }
  return cut.parts.size() < 2 ? TextParts{} : cut;
}

std::string TextParts::moduleOf(size_t part) const {
  std::string text = shared;
  for (const std::string_view kernel : parts[part].kernels) (text += kernel) += '\n';
  return text;
}
}  // namespace swell
