#include "cli/cc/words.h"

#include <algorithm>
#include <cctype>

#include "support/files.h"
#include "support/folders.h"
#include "support/input.h"

namespace swell::cc {
Words splitWords(std::string_view text) {
  Words words;
  bool isInWord = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (!quote && std::isspace(static_cast<unsigned char>(letter))) {
      isInWord = false;
      continue;
    }
    if (!isInWord) words.emplace_back();
    isInWord = true;
    if (letter == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote ? '\0' : letter;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

Words expandResponseFiles(std::span<const std::string> words) {
  // A file may name others, and even itself.
  constexpr unsigned kMostFiles = 1000;
  Words expanded, pending(words.rbegin(), words.rend());
  for (unsigned files = 0; !pending.empty();) {
    std::string word = std::move(pending.back());
    pending.pop_back();
    if (word.starts_with('@') && isRegularFile(word.substr(1)) && ++files <= kMostFiles) {
      const Words held = splitWords(plainText(readFile(word.substr(1))));
      pending.insert(pending.end(), held.rbegin(), held.rend());
    } else {
      expanded.push_back(std::move(word));
    }
  }
  return expanded;
}

bool has(std::span<const std::string> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::string suffixAfter(std::span<const std::string> words, std::string_view prefix) {
  for (size_t at = words.size(); at-- > 0;)
    if (words[at].starts_with(prefix)) return words[at].substr(prefix.size());
  return "";
}

std::string valueOf(std::span<const std::string> words, std::string_view flag) {
  for (size_t at = words.size(); at-- > 1;)
    if (words[at - 1] == flag) return words[at];
  return "";
}
}  // namespace swell::cc
