#include "driver/parse_options.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "support/error.h"
#include "support/suggest.h"

namespace swell {
namespace {
constexpr std::string_view kCommandNames[] = {"compile", "run", "info", "disasm", "asm", "opt", "exec"};

std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> items;
  while (!list.empty()) {
    items.emplace_back(list.substr(0, list.find(separator)));
    list.remove_prefix(std::min(list.size(), items.back().size() + 1));
  }
  return items;
}

/// The flag being read, and where its value goes.
struct Parsed {
  const FlagDescription& flag;
  std::string_view value;
  Request& request;
  Options& options;

  [[noreturn]] void refuse(std::string_view wanted) const {
    fail("{} takes {}, not '{}'", flag.spelling, wanted, value);
  }

  template <class Number>
  std::optional<Number> parse() const {
    Number result{};
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), result);
    return error == std::errc{} && end == value.data() + value.size() ? std::optional(result) : std::nullopt;
  }

  template <class Number>
  Number any() const {
    if (!parse<Number>()) refuse("a number");
    return *parse<Number>();
  }

  unsigned number(unsigned least, unsigned most) const {
    const std::optional<unsigned> result = parse<unsigned>();
    if (!result || *result < least || *result > most) refuse(format("a number from {} to {}", least, most));
    return *result;
  }

  bool truth() const {
    if (value == "false" || value == "0") return false;
    if (!value.empty() && value != "true" && value != "1") refuse("true or false");
    return true;
  }

  std::string_view choice() const {
    const std::vector<std::string> choices = split(flag.valueName, '|');
    if (std::ranges::find(choices, value) != choices.end()) return value;
    std::string wanted = choices.front();
    for (size_t at = 1; at < choices.size(); ++at)
      append(wanted, fmt::runtime(at + 1 < choices.size() ? ", {}" : " or {}"), choices[at]);
    refuse(wanted);
  }
};
using P = const Parsed&;

void addCpus(P p) {
  for (const std::string& cpu : split(p.value, ','))
    if (!cpu.empty() && !std::ranges::count(p.request.cpus, cpu)) p.request.cpus.push_back(cpu);
  if (p.request.cpus.empty()) p.refuse("a chip");
  p.options.cpu = p.request.simulator.chip = p.request.cpus.front();
}

void addFeatures(P p) { append(p.options.features, fmt::runtime(p.options.features.empty() ? "{}" : ",{}"), p.value); }

void setContraction(P p) {
  p.options.contractsFreely = p.choice() == "fast";
  p.options.neverContracts = p.value == "off";
}

void setLanguage(P p) {
  if (p.choice() == "ir") return void(p.request.source.language = Language::Ir);
  p.request.source.language = p.value == "cl" ? Language::OpenCl : Language::Hip;
}

void addPasses(P p) {
  for (const std::string& name : split(p.value, ',')) p.options.runPasses.push_back(name);
}

void passToClang(P p) { p.request.source.clangFlags.push_back(format("{}{}", p.flag.spelling, p.value)); }

struct Flag {
  FlagDescription description;
  void (*apply)(P);
};

enum : uint8_t { kCompile = 1, kRun = 2, kInfo = 4, kDisasm = 8, kAsm = 16, kOpt = 32, kExec = 64 };
constexpr uint8_t kTakingSource = kCompile | kRun | kInfo, kCompiling = kTakingSource | kOpt, kAll = 63;

using enum FlagGroup;
// clang-format off
constexpr Flag kFlags[] = {
    {{"-o", "FILE", Output, kAll & ~kRun, "the output; - is standard output"}, [](P p) { p.request.output = p.value; }},
    {{"-filetype", "obj|asm|gir", Output, kCompile | kOpt,
      "what compile writes: a code object (its default), assembly or generic IR; opt writes the form that it reads"},
     [](P p) {
       const std::string_view choice = p.choice();
       p.options.fileType = choice == "asm" ? FileType::Assembly : FileType::Object;
       if (choice == "gir") p.options.fileType = FileType::GenericText;
     }},
    {{"-c", "", Output, kCompile | kAsm, "write a relocatable object, which may use what other objects define"},
     [](P p) { p.options.leavesUnlinked = p.truth(); }},
    {{"--assembly", "FILE", Output, kCompile, "write the assembly as well as the code object"},
     [](P p) { p.request.assemblyPath = p.value, p.request.addsAssembly = true; }},
    {{"--bundle", "", Output, kCompile, "write an offload bundle, even for one chip"},
     [](P p) { p.request.bundles = p.truth(); }},
    {{"--out", "DIR", Output, kRun, "the folder for the arrays that the launch saves; by default the current one"},
     [](P p) { p.request.outFolder = p.value; }},
    {{"--stats", "FILE", Output, kRun | kExec, "write each launch's counts and modelled cycles, as JSON"},
     [](P p) { p.request.statisticsPath = p.value, p.request.simulator.modelsTime = true; }},
    {{"--profile", "", Output, kRun | kExec, "add each instruction's counts and stalls to the statistics"},
     [](P p) { p.request.simulator.profiles = p.truth(); }},
    {{"--report", "FILE", Output, kRun | kExec, "write an HTML page with the code, its counts and its stalls"},
     [](P p) { p.request.reportPath = p.value, p.request.makesReport = true; }},
    {{"--findings", "FILE", Output, kRun | kExec, "write what --sanitize finds, as JSON"},
     [](P p) { p.request.findingsPath = p.value; }},
    {{"--cycles", "", Output, kRun, "model time, and print a summary of each launch"},
     [](P p) { p.request.simulator.modelsTime |= p.request.showsCycles = p.truth(); }},
    {{"--sample", "", Output, kRun, "the same, but of a large launch run only the workgroups that its time is taken from"},
     [](P p) {
       p.request.simulator.runsSample = p.truth();
       if (p.truth()) p.request.simulator.modelsTime = p.request.showsCycles = true;
     }},
    {{"--json", "", Output, kInfo, "write JSON instead of a table"}, [](P p) { p.request.info.asJson = p.truth(); }},
    {{"--launch", "", Output, kInfo, "write a launch file to start from instead of a table"},
     [](P p) { p.request.info.asLaunchFile = p.truth(); }},
    {{"--addresses", "", Output, kDisasm, "add each instruction's address and encoding as a comment"},
     [](P p) { p.request.showsAddresses = p.truth(); }},

    {{"-mcpu", "CHIP", Target, kAll | kExec, "the chip, such as gfx942 or gfx942:xnack-; by default the one that the input names"},
     addCpus},
    {{"-mattr", "+A,-B", Target, kCompiling | kAsm, "its features, such as +wavefrontsize64"}, addFeatures},
    {{"-mtriple", "TRIPLE", Target, kCompiling, "replaces the module's triple"}, [](P p) { p.options.triple = p.value; }},
    {{"-amdhsa-code-object-version", "4|5|6", Target, kCompiling, "replaces the module's code object version"},
     [](P p) { p.options.codeObjectVersion = p.number(4, 6); }},

    {{"-x", "cl|hip|ir", Source, kTakingSource, "the input's language; by default as its name ends"},
     setLanguage},
    {{"-D", "NAME[=VALUE]", Source, kTakingSource, "define a macro"}, passToClang},
    {{"-U", "NAME", Source, kTakingSource, "undefine a macro"}, passToClang},
    {{"-I", "DIR", Source, kTakingSource, "search this folder for included files"}, passToClang},
    {{"-std", "VERSION", Source, kTakingSource, "the language's version, such as CL2.0 or c++20"},
     [](P p) { p.request.source.clangFlags.push_back(format("-std={}", p.value)); }},
    {{"-g", "", Source, kTakingSource, "record the source line of each instruction"},
     [](P p) { if (p.truth()) p.request.source.clangFlags.emplace_back("-gline-tables-only"); }},
    {{"--llvm-optimizer", "", Source, kTakingSource, "have LLVM optimise source code, and Swell be only the back end"},
     [](P p) { p.request.source.usesLlvmOptimiser = p.truth(); }},
    {{"--clang-flag", "FLAG", Source, kTakingSource, "pass any other flag to clang, such as -cl-fast-relaxed-math"},
     [](P p) { p.request.source.clangFlags.emplace_back(p.value); }},
    {{"--clang", "FILE", Source, kTakingSource, "the clang to run; by default the newest on the PATH, up to 22"},
     [](P p) { p.request.source.clang = p.value; }},
    {{"--device-lib", "PATH", Source, kTakingSource, "the folder of ROCm's ocml.bc, or a bitcode file such as libclc's; for IR too"},
     [](P p) { p.request.source.deviceLibrary = p.value; }},
    {{"-emit-llvm", "", Source, kCompile, "write the bitcode that clang makes of the source; with -c, to link it later"},
     [](P p) { p.request.source.stopsAfterClang = p.truth(); }},
    {{"-nogpulib", "", Source, kTakingSource, "link no device library"},
     [](P p) { p.request.source.linksDeviceLibrary = !p.truth(); }},

    {{"-O", "0|1|2|3", Code, kCompiling, "-O0 skips what is optional; the others are alike, and the default"},
     [](P p) { p.options.optimisationLevel = p.number(0, 3); }},
    {{"--whole-program", "", Code, kTakingSource, "drop the functions that no kernel reaches, as for source code"},
     [](P p) { p.options.isWholeProgram = p.truth(); }},
    {{"--optimize", "", Code, kCompiling, "run Swell's optimiser first, for IR as a front end leaves it"},
     [](P p) { p.options.runsOptimiser = p.truth(); }},
    {{"-fp-contract", "fast|on|off", Code, kCompiling,
      "fuse multiplications and additions always, where the IR allows (the default), or never"}, setContraction},
    {{"-amdgpu-use-divergent-register-indexing", "", Code, kCompiling, "index vectors in a waterfall loop, not by selects"},
     [](P p) { p.options.usesDivergentRegisterIndexing = p.truth(); }},
    {{"-amdgpu-remove-redundant-endcf", "", Code, kCompiling, "collapse nested restores of exec; on unless =false"},
     [](P p) { p.options.removesRedundantEndCf = p.truth(); }},
    {{"-enable-pipeliner", "", Code, kCompiling, "software pipelining; on unless =false"},
     [](P p) { p.options.enablesPipeliner = p.truth(); }},
    {{"-pipeliner-experimental-cg", "", Code, kCompiling, "expand pipelined loops by peeling"},
     [](P p) { p.options.pipelinerPeels = p.truth(); }},
    {{"-pipeliner-force-stages", "N", Code, kCompiling, "pipeline every eligible loop in N stages, whatever it costs"},
     [](P p) { p.options.pipelinerForcedStages = p.number(2, 16); }},

    {{"-run-pass", "PASS,...", Inspection, kOpt, "the passes to run, or none"}, addPasses},
    {{"-passes", "PASS,...", Inspection, kOpt, "the same as -run-pass"}, addPasses},
    {{"-pass-remarks", "PASS", Inspection, kCompiling,
      "say what pipeliner, machine-scheduler or regalloc decides, or which rules simplify or legalize applies"},
     [](P p) { p.options.passRemarks = p.value; }},
    {{"-stop-after", "PASS", Inspection, kCompile | kOpt, "write MIR as it is after the pass"},
     [](P p) { p.options.stopAfter = p.value; }},
    {{"-stop-before", "PASS", Inspection, kCompile | kOpt, "write MIR as it is before the pass"},
     [](P p) { p.options.stopBefore = p.value; }},
    {{"-print-after-all", "", Inspection, kCompiling, "print MIR after each pass"},
     [](P p) { p.options.printsAfterAll = p.truth(); }},
    {{"-verify-machineinstrs", "", Inspection, kCompiling, "check the code after each pass, and the register allocation"},
     [](P p) { p.options.verifies = p.truth(); }},
    {{"-time-passes", "", Inspection, kCompiling, "print the time that each pass took"},
     [](P p) { p.options.timesPasses = p.truth(); }},

    {{"--sanitize", "", Simulation, kCompile | kRun | kExec,
      "find races, uninitialised values, overruns, leaks and barriers that only some reach; =race,... picks checks"},
     [](P p) { p.request.simulator.checks.add(p.value), compileForSanitizer(p.request); }},
    {{"--max-instructions", "N", Simulation, kRun | kExec, "take a kernel to hang after N instructions in which no workgroup ends"},
     [](P p) { p.request.simulator.instructionLimit = p.any<uint64_t>(); }},
    {{"--shuffle", "SEED", Simulation, kRun | kExec, "interleave the waves at random"},
     [](P p) { p.request.simulator.shuffleSeed = p.any<uint64_t>(); }},
    {{"--tolerate", "LIST", Simulation, kRun | kExec, "run code that meets these hardware bugs, which LLVM 22 does not know; or 'all' or 'none'"},
     [](P p) { p.request.simulator.toleratedRules = p.value; }},
    {{"--memory-latency", "SCALE", Simulation, kRun | kExec, "multiply the modelled latency of memory"},
     [](P p) { p.request.simulator.memoryLatencyScale = p.any<double>(); }},
    {{"--trace", "", Simulation, kRun, "print each step of the first wave"},
     [](P p) { if (p.truth() && !p.request.simulator.tracedWave) p.request.simulator.tracedWave = 0; }},
    {{"--trace-wave", "N", Simulation, kRun, "print each step of wave N, counted through the launch"},
     [](P p) { p.request.simulator.tracedWave = p.any<uint64_t>(); }},

    {{"--kernel", "NAME", Listing, kInfo, "only this kernel"}, [](P p) { p.request.info.kernel = p.value; }},
    {{"--workgroup-size", "N", Listing, kInfo, "the work-items in a workgroup; by default the most that the kernel takes"},
     [](P p) { p.request.info.workgroupSize = p.number(1, 1024); }},
    {{"--lds", "BYTES", Listing, kInfo, "the dynamic LDS of a workgroup"},
     [](P p) { p.request.info.dynamicLdsBytes = p.number(0, 1 << 20); }},

    {{"-j", "N", General, kCompiling | kExec, "threads; by default, or with 0, one for each core"},
     [](P p) { p.request.simulator.threads = p.options.threads = p.number(0, 1024); }},
    {{"--signal-guard", "", General, kTakingSource, "turn a crash of LLVM's reader on damaged input into an error; on unless =false"},
     [](P p) { p.options.guardsReader = p.truth(); }},
    {{"--help", "", General, kAll | kExec, "describe the command"}, [](P p) { p.request.wantsHelp = true; }},
};
// clang-format on

std::string_view withoutDashes(std::string_view word) { return word.substr(word.starts_with("--") ? 2 : 1); }

const Flag* findFlag(std::string_view name) {
  for (const Flag& flag : kFlags)
    if (withoutDashes(flag.description.spelling) == name) return &flag;
  return nullptr;
}

/// -O3, -j2 and -DNAME have their value joined to one letter.
std::string_view nameIn(std::string_view word) {
  const bool isJoined = word.size() > 1 && (std::string_view("DUIO").find(word[0]) != word.npos ||
                                            (word[1] >= '0' && word[1] <= '9') || word == "xcl" || word == "xhip");
  return word.substr(0, isJoined ? 1 : word.find('='));
}

[[noreturn]] void refuseFlag(Command command, std::string_view written, const Flag* ofAnother) {
  std::vector<std::string_view> known;
  for (const FlagDescription& flag : flagsOf(command)) known.push_back(flag.spelling);
  Error error{.message = format("'swell {}' has no flag '{}'", nameOf(command), written)};
  if (ofAnother) {
    const auto owner = static_cast<Command>(std::countr_zero(ofAnother->description.commands));
    append(error.message, "; it is a flag of 'swell {}'", nameOf(owner));
  } else if (written.size() > 3) {
    error.message += suggestionFor(written, known);
  }
  error.notes.push_back(format("'swell {} --help' lists the flags", nameOf(command)));
  throw error;
}

bool namesOutputFile(const FlagDescription& flag) { return flag.group == Output && flag.valueName == "FILE"; }

bool isForCompiling(const FlagDescription& flag) {
  return flag.group == Source || flag.group == Code || flag.group == Inspection ||
         (flag.group == Target && flag.spelling != "-mcpu");
}

class RequestParser {
 public:
  RequestParser(Command command, std::span<const std::string> words, Caller caller)
      : command_(command), words_(words), caller_(caller) {
    request_.simulator.threads = 0;
  }

  Request parse() {
    bool takesFlags = true;
    while (!words_.empty()) {
      const std::string_view word = take();
      if (takesFlags && word == "--") {
        takesFlags = false;
      } else if (takesFlags && word.size() > 1 && word[0] == '-') {
        readFlag(word == "-h" ? "--help" : word);
      } else {
        if (caller_ == Caller::Library) fail("'{}' is no flag", word);
        request_.inputs.emplace_back(word);
        takesFlags &= command_ != Command::Exec;  // the rest are the program's
      }
    }
    if (request_.cpus.size() > 1 && command_ != Command::Compile)
      fail("'swell {}' takes one -mcpu, not {}", nameOf(command_), request_.cpus.size());
    if (!request_.findingsPath.empty() && !request_.simulator.checks.any()) fail("--findings needs --sanitize");
    return std::move(request_);
  }

 private:
  std::string_view take() { return std::exchange(words_, words_.subspan(1)).front(); }

  void readFlag(std::string_view word) {
    const std::string_view body = withoutDashes(word), name = nameIn(body);
    const Flag* const flag = findFlag(name);
    if (!flag || !flag->description.belongsTo(command_)) refuseFlag(command_, word.substr(0, word.find('=')), flag);
    const FlagDescription& description = flag->description;
    const std::string_view value = valueOf(description, body.substr(name.size()));
    flag->apply({description, value, request_, request_.compiler});
    if (isForCompiling(description)) request_.compilingFlag = description.spelling;
    if (description.spelling == "-o") return;
    const bool passesValue = description.valueName.empty() ? !value.empty() : !namesOutputFile(description);
    request_.libraryFlags.push_back(format(fmt::runtime(passesValue ? "{}={}" : "{}"), description.spelling, value));
  }

  std::string_view valueOf(const FlagDescription& flag, std::string_view joined) {
    if (caller_ == Caller::Library && (namesOutputFile(flag) || flag.spelling == "--help")) {
      if (!joined.empty() || flag.spelling == "-o" || flag.spelling == "--help")
        fail("the library hands its results back in memory, so '{}{}' has no place here", flag.spelling, joined);
      return {};
    }
    if (flag.valueName.empty()) return joined.substr(joined.starts_with('='));
    const std::string_view value = !joined.empty() ? joined.substr(joined[0] == '=') : !words_.empty() ? take() : "";
    // As for llc, a list of features or a triple may be empty.
    const bool mayBeEmpty = !joined.empty() && (flag.spelling == "-mattr" || flag.spelling == "-mtriple");
    if (value.empty() && !mayBeEmpty) fail("{} needs a value: {}", flag.spelling, flag.valueName);
    return value;
  }

  Command command_;
  std::span<const std::string> words_;
  Caller caller_;
  Request request_;
};
}  // namespace

std::string_view nameOf(Command command) { return kCommandNames[static_cast<unsigned>(command)]; }

std::vector<FlagDescription> flagsOf(Command command) {
  std::vector<FlagDescription> flags;
  for (const Flag& flag : kFlags)
    if (flag.description.belongsTo(command)) flags.push_back(flag.description);
  return flags;
}

void compileForSanitizer(Request& request) {
  if (std::exchange(request.compiler.sanitizes, true)) return;
  std::vector<std::string>& flags = request.source.clangFlags;
  flags.insert(flags.begin(), std::begin(kSanitizerClangFlags), std::end(kSanitizerClangFlags));
}

Request parseRequest(Command command, std::span<const std::string> words, Caller caller) {
  return RequestParser(command, words, caller).parse();
}
}  // namespace swell
