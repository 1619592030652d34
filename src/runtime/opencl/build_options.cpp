#include "runtime/opencl/build_options.h"

#include <algorithm>
#include <cctype>

namespace swell::opencl {
namespace {
using Words = std::initializer_list<std::string_view>;

/// These allow something and demand nothing, so the linker may leave them unused.
constexpr Words kMathOptions = {"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",
                                "-cl-finite-math-only", "-cl-fast-relaxed-math"};
constexpr Words kOtherClangOptions = {"-cl-single-precision-constant",
                                      "-cl-fp32-correctly-rounded-divide-sqrt",
                                      "-cl-mad-enable",
                                      kArgumentInfoOption,
                                      "-cl-uniform-work-group-size",
                                      "-w"};
/// Lines are always recorded, and the rest are hints.
constexpr Words kNeedlessOptions = {"-g", "-cl-strict-aliasing", "-cl-no-subgroup-ifp"};
/// Programs in use were written for compilers that only warn of these. Clang has since made them errors.
constexpr Words kFormerWarnings = {"incompatible-pointer-types", "int-conversion"};
constexpr Words kLevels = {"-O0", "-O1", "-O2", "-O3"};
constexpr Words kFixedLanguages = {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CLC++", "CLC++1.0"};
constexpr Words kLanguagesWithFeatures = {"CL3.0", "CLC++2021"};

bool isAmong(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

/// -Wl, and its like hand words to other tools.
bool isWarningOption(std::string_view word) { return word.starts_with("-W") && word.find(',') == word.npos; }

/// False if there is no such option.
bool addOption(const std::string& word, CompileOptions& options) {
  constexpr std::string_view kStandard = "-cl-std=";
  if (word.starts_with(kStandard)) {
    const std::string language = word.substr(kStandard.size());
    options.hasOptionalFeatures = isAmong(language, kLanguagesWithFeatures);
    options.flags.push_back("--clang-flag=" + word);
    return options.hasOptionalFeatures || isAmong(language, kFixedLanguages);
  }
  if (isAmong(word, kMathOptions) || isAmong(word, kOtherClangOptions) || isWarningOption(word))
    options.flags.push_back("--clang-flag=" + word);
  else if (word == "-cl-opt-disable")
    options.flags.emplace_back("-O0");
  else if (isAmong(word, kLevels))
    options.flags.push_back(word);
  else
    return isAmong(word, kNeedlessOptions);
  return true;
}
}  // namespace

std::vector<std::string> splitWords(std::string_view text) {
  std::vector<std::string> words;
  bool isInWord = false;
  char openQuote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (!openQuote && std::isspace(static_cast<unsigned char>(letter))) {
      isInWord = false;
      continue;
    }
    const bool beginsWord = !std::exchange(isInWord, true);
    if (beginsWord) words.emplace_back();
    if (text.substr(at).starts_with("\\\""))
      words.back() += text[++at];
    else if (letter == openQuote)
      openQuote = 0;
    else if (!openQuote && (letter == '"' || (letter == '\'' && beginsWord)))
      openQuote = letter;
    else
      words.back() += letter;
  }
  return words;
}

CompileOptions readCompileOptions(std::string_view text) {
  CompileOptions options;
  const std::vector<std::string> words = splitWords(text);
  if (std::ranges::find(words, "-Werror") == words.end())
    for (const std::string_view warning : kFormerWarnings)
      options.flags.push_back("--clang-flag=-Wno-error=" + std::string(warning));
  for (size_t at = 0; at < words.size(); ++at) {
    std::string word = words[at];
    if (isAmong(word.substr(0, 2), {"-D", "-U", "-I"})) {
      if (word.size() == 2 && at + 1 < words.size()) word += words[++at];
      if (word.size() == 2) return {.complaint = "error: the option " + word + " needs a value\n"};
      options.flags.push_back("--clang-flag=" + word);
    } else if (!addOption(word, options)) {
      return {.complaint = "error: '" + word + "' is no option of OpenCL's compiler\n"};
    }
  }
  return options;
}

LinkOptions readLinkOptions(std::string_view text) {
  LinkOptions options;
  bool enablesLinkOptions = false;
  for (const std::string& word : splitWords(text)) {
    if (word == "-create-library")
      options.makesLibrary = true;
    else if (word == "-enable-link-options")
      enablesLinkOptions = true;
    else
      require(isAmong(word, kMathOptions) || isAmong(word, kNeedlessOptions) || word == kArgumentInfoOption,
              CL_INVALID_LINKER_OPTIONS);
  }
  require(options.makesLibrary || !enablesLinkOptions, CL_INVALID_LINKER_OPTIONS);
  return options;
}
}  // namespace swell::opencl
