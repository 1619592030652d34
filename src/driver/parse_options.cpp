#include "driver/parse_options.h"

#include <charconv>

#include "support/error.h"
#include "support/suggest.h"

namespace swell {
namespace {
/// The flag being read, and where its value goes.
struct Parsed {
  std::string_view flag, value;
  CompilerCommandLine& line;
  Options& options;

  [[noreturn]] void refuse(std::string_view wanted) const { fail("-{} takes {}, not '{}'", flag, wanted, value); }

  unsigned number(unsigned least, unsigned most) const {
    unsigned result = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), result);
    if (error != std::errc{} || end != value.data() + value.size() || result < least || result > most)
      refuse(format("a number from {} to {}", least, most));
    return result;
  }

  bool truth() const {
    if (value == "false" || value == "0") return false;
    if (!value.empty() && value != "true" && value != "1") refuse("true or false");
    return true;
  }
};

void setFileType(const Parsed& parsed) {
  if (parsed.value != "obj" && parsed.value != "asm") parsed.refuse("obj or asm");
  parsed.options.fileType = parsed.value == "asm" ? FileType::Assembly : FileType::Object;
}

void setContraction(const Parsed& parsed) {
  if (parsed.value != "fast" && parsed.value != "on" && parsed.value != "off") parsed.refuse("fast, on or off");
  parsed.options.contractsFreely = parsed.value == "fast";
  parsed.options.neverContracts = parsed.value == "off";
}

void addFeatures(const Parsed& parsed) {
  std::string& features = parsed.options.features;
  append(features, features.empty() ? "{}" : ",{}", parsed.value);
}

void addPasses(const Parsed& parsed) {
  for (std::string_view rest = parsed.value; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(','));
    parsed.options.runPasses.emplace_back(name);
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  }
}

struct Flag {
  std::string_view name;
  std::string_view valueName;  ///< empty for a switch
  std::string_view help;
  void (*apply)(const Parsed&);
};

using P = const Parsed&;
constexpr Flag kFlags[] = {
    {"o", "FILE", "the output; - is standard output", [](P p) { p.line.output = p.value; }},
    {"mcpu", "CHIP", "the target, such as gfx942 or gfx942:xnack-", [](P p) { p.options.cpu = p.value; }},
    {"mattr", "+A,-B", "its features, such as +wavefrontsize64", addFeatures},
    {"mtriple", "TRIPLE", "replaces the module's triple", [](P p) { p.options.triple = p.value; }},
    {"filetype", "obj|asm", "a code object (the default) or assembly", setFileType},
    {"O", "0..3", "-O0 skips what is optional; the others are alike",
     [](P p) { p.options.optimisationLevel = p.number(0, 3); }},
    {"j", "N", "threads; by default one for each core", [](P p) { p.options.threads = p.number(1, 1024); }},
    {"fp-contract", "fast|on|off", "fuse multiplications and additions always, where the IR allows, or never",
     setContraction},
    {"amdhsa-code-object-version", "5|6", "replaces the module's version",
     [](P p) { p.options.codeObjectVersion = p.number(5, 6); }},
    {"amdgpu-use-divergent-register-indexing", "", "index vectors in a waterfall loop, not by selects",
     [](P p) { p.options.usesDivergentRegisterIndexing = p.truth(); }},
    {"amdgpu-remove-redundant-endcf", "", "collapse nested restores of exec (on by default)",
     [](P p) { p.options.removesRedundantEndCf = p.truth(); }},
    {"enable-pipeliner", "", "software pipelining (on by default)",
     [](P p) { p.options.enablesPipeliner = p.truth(); }},
    {"pipeliner-experimental-cg", "", "expand pipelined loops by peeling",
     [](P p) { p.options.pipelinerPeels = p.truth(); }},
    {"pipeliner-force-stages", "N", "pipeline every eligible loop in N stages, whatever it costs",
     [](P p) { p.options.pipelinerForcedStages = p.number(2, 16); }},
    {"pass-remarks", "pipeliner", "say what became of each loop", [](P p) { p.options.passRemarks = p.value; }},
    {"run-pass", "PASS,...", "the passes that swell opt runs", addPasses},
    {"passes", "PASS,...", "the same", addPasses},
    {"stop-after", "PASS", "write MIR as it is after the pass", [](P p) { p.options.stopAfter = p.value; }},
    {"stop-before", "PASS", "write MIR as it is before the pass", [](P p) { p.options.stopBefore = p.value; }},
    {"print-after-all", "", "print MIR after each pass", [](P p) { p.options.printsAfterAll = p.truth(); }},
    {"verify-machineinstrs", "", "check the code after each pass, and the register allocation",
     [](P p) { p.options.verifies = p.truth(); }},
    {"time-passes", "", "print the time that each pass took", [](P p) { p.options.timesPasses = p.truth(); }},
};

const Flag* findFlag(std::string_view name) {
  for (const Flag& flag : kFlags)
    if (flag.name == name) return &flag;
  return nullptr;
}

[[noreturn]] void refuseFlag(std::string_view name) {
  std::vector<std::string> spelled;
  for (const Flag& flag : kFlags) spelled.push_back(format("-{}", flag.name));
  const std::vector<std::string_view> known(spelled.begin(), spelled.end());
  fail("unknown flag '-{}'{}", name, suggestionFor(format("-{}", name), known));
}
}  // namespace

CompilerCommandLine parseCompilerFlags(std::span<const std::string> words) {
  CompilerCommandLine line;
  for (size_t at = 0; at < words.size(); ++at) {
    std::string_view word = words[at];
    if (word.size() < 2 || word[0] != '-') {
      line.inputs.emplace_back(word);
      continue;
    }
    word.remove_prefix(word[1] == '-' ? 2 : 1);
    const bool hasJoinedNumber = word.size() > 1 && word[1] >= '0' && word[1] <= '9';
    const std::string_view name = word.substr(0, hasJoinedNumber ? 1 : word.find('='));
    const Flag* const flag = findFlag(name);
    if (!flag) refuseFlag(name);
    std::string_view value = word.substr(name.size());
    if (value.starts_with('=')) {
      value.remove_prefix(1);
    } else if (value.empty() && !flag->valueName.empty()) {
      if (++at == words.size()) fail("-{} needs a value: {}", name, flag->valueName);
      value = words[at];
    }
    flag->apply({name, value, line, line.options});
  }
  return line;
}

std::string describeCompilerFlags() {
  constexpr size_t kHelpColumn = 30;
  std::string text;
  for (const Flag& flag : kFlags) {
    const char* const joint = flag.name == "o" ? " " : flag.name.size() == 1 || flag.valueName.empty() ? "" : "=";
    const std::string form = format("  -{}{}{}", flag.name, joint, flag.valueName);
    const bool fits = form.size() < kHelpColumn;
    append(text, "{}{}{}{}\n", form, fits ? "" : "\n", std::string(kHelpColumn - (fits ? form.size() : 0), ' '),
           flag.help);
  }
  return text;
}
}  // namespace swell
