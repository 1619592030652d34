#include "frontend/front_end.h"

#include <algorithm>
#include <charconv>

#include "frontend/device_library.h"
#include "frontend/hip_header.h"
#include "support/folders.h"
#include "support/input.h"
#include "support/subprocess.h"

namespace swell {
namespace {
/// LLVM 22 reads the bitcode of its own release and of earlier ones.
constexpr unsigned kNewestClang = 22, kOldestClang = 18;

std::string findClang(const std::string& named) {
  if (!named.empty()) {
    std::string path = findProgram(named);
    if (path.empty()) fail("--clang names '{}', which is no program", named);
    return path;
  }
  for (unsigned release = kNewestClang; release >= kOldestClang; --release)
    if (std::string path = findProgram(format("clang-{}", release)); !path.empty()) return path;
  std::string path = findProgram("clang");
  if (path.empty()) fail("source code needs clang, and the PATH has none; install clang-22, or name one with --clang");
  return path;
}

/// libclc looks for these where Mesa's driver puts them, and not in HSA's implicit arguments. It knows nothing of a
/// smaller last workgroup, and lacks what OpenCL C 2.0 added. Before 1.2, `static` needs the pragma, and
/// C++ lets no built-in be defined under its own name.
constexpr std::string_view kWorkItemFunctionsForHsa =
    R"(#define SWELL_QUERY static inline __attribute__((overloadable, unused))
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#define get_work_dim __swell_get_work_dim
#define get_global_offset __swell_get_global_offset
#define get_global_id __swell_get_global_id
SWELL_QUERY uint get_work_dim(void) { return ((__constant ushort*)__builtin_amdgcn_implicitarg_ptr())[32]; }
SWELL_QUERY size_t get_global_offset(uint axis) {
  return axis < 3 ? ((__constant ulong*)__builtin_amdgcn_implicitarg_ptr())[5 + axis] : 0;
}
SWELL_QUERY size_t __swell_full_size(uint axis) {
  return axis < 3 ? ((__constant ushort*)__builtin_amdgcn_implicitarg_ptr())[6 + axis] : 1;
}
SWELL_QUERY size_t get_global_id(uint axis) {
  return get_group_id(axis) * __swell_full_size(axis) + get_local_id(axis) + get_global_offset(axis);
}
#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)
#define get_enqueued_local_size __swell_get_enqueued_local_size
#define get_local_size __swell_get_local_size
#define get_local_linear_id __swell_get_local_linear_id
#define get_global_linear_id __swell_get_global_linear_id
#define work_group_barrier __swell_work_group_barrier
SWELL_QUERY size_t get_enqueued_local_size(uint axis) { return __swell_full_size(axis); }
SWELL_QUERY size_t get_local_size(uint axis) {
  return min(__swell_full_size(axis), get_global_size(axis) - get_group_id(axis) * __swell_full_size(axis));
}
SWELL_QUERY size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
SWELL_QUERY size_t get_global_linear_id(void) {
  size_t id = 0;
  for (uint axis = 3; axis-- > 0;) id = id * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
  return id;
}
SWELL_QUERY void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }
SWELL_QUERY void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope != memory_scope_work_group) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
  barrier(flags);
  if (scope != memory_scope_work_group) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "");
}
#endif
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : disable
#undef SWELL_QUERY
)";

class ClangCommand {
 public:
  ClangCommand(const std::string& fileName, const SourceOptions& source, const Options& options)
      : options_(options), target_(findTarget(options.cpu, options.features)) {
    const Language language = languageOf(fileName, source);
    const bool isHip = language == Language::Hip;
    const unsigned version = codeObjectVersionFor(options);
    library = findDeviceLibrary(source, language, target_, version);
    add({findClang(source.clang), "-emit-llvm", "-c", "-o", "-", format("-O{}", options.optimisationLevel),
         "-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-crash-diagnostics", "-iquote", folderOf(fileName)});
    isHip ? addHip() : addOpenCl();
    if (!target_.isR600()) add({format("-mcode-object-version={}", version)});
    addFeatures();
    addLibrary();
    const bool isForHsa = !target_.isR600() && (options.triple.empty() || options.triple.ends_with("amdhsa"));
    if (!isHip && isForHsa && isRegularFile(library.path)) {
      if (version == 4) fail("libclc needs code object version 5 or later; ROCm's device library serves version 4");
      preamble = kWorkItemFunctionsForHsa;
    }
    if (options.runsOptimiser) add({"-Xclang", "-disable-llvm-passes"});
    if (isHip && source.isPartOfProgram) add({"-fgpu-rdc"});
    if (!isHip && !source.isPartOfProgram) add({"-mllvm", "-amdgpu-internalize-symbols"});
    if (isHip && version == 4) add({"-DSWELL_CODE_OBJECT_V4"});
    words.insert(words.end(), source.clangFlags.begin(), source.clangFlags.end());
    add({"-x", isHip ? "hip" : "cl", "-"});
  }

  std::vector<std::string> words;
  DeviceLibrary library;
  std::string_view preamble;

 private:
  void add(std::initializer_list<std::string> more) { words.insert(words.end(), more); }

  void addOpenCl() {
    const std::string usual = target_.isR600() ? "r600--" : "amdgcn-amd-amdhsa";
    add({"--target=" + (options_.triple.empty() ? usual : options_.triple), "-mcpu=" + targetId(target_)});
  }

  void addHip() {
    if (target_.isR600()) fail("HIP does not run on {}", target_.name);
    // Headers before ROCm 7 read the wave size from a macro that clang 22 no longer defines.
    add({"--offload-arch=" + targetId(target_), "--cuda-device-only", "--no-gpu-bundle-output", "-fuse-cuid=none",
         "-Wno-macro-redefined", format("-D__AMDGCN_WAVEFRONT_SIZE={}", target_.waveSize), "-D__HIP_PLATFORM_AMD__"});
    if (const std::string prefix = findHipInstallation(); !prefix.empty()) return add({"--rocm-path=" + prefix});
    writeCreatingFolders(headers_.emplace().path() + "/hip/hip_runtime.h", hipHeader());
    add({"-nogpuinc", "-idirafter", headers_->path(), "-include", "hip/hip_runtime.h"});
  }

  void addFeatures() {
    if (target_.hasWave32 && target_.waveSize == 64) add({"-mwavefrontsize64"});
    if (target_.hasWave32 && target_.cuMode) add({"-mcumode"});
    if (options_.contractsFreely) add({"-ffp-contract=fast"});
    if (options_.neverContracts) add({"-ffp-contract=off"});
  }

  /// LLVM's optimiser needs the library to be there already. Otherwise Swell links it, which is quicker.
  void addLibrary() {
    const bool isLinkedByClang = !options_.runsOptimiser && !library.path.empty();
    if (isLinkedByClang && isFolder(library.path)) return add({"--rocm-device-lib-path=" + library.path});
    if (!target_.isR600()) add({"-nogpulib"});
    if (isLinkedByClang) add({"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library.path});
  }

  const Options& options_;
  Target target_;
  std::optional<TemporaryFolder> headers_;
};

/// The text goes to clang's standard input, so a directive gives it back its name.
std::string withLineDirective(std::string_view text, std::string_view fileName) {
  std::string named = "#line 1 \"";
  for (const char letter : fileName) {
    if (letter == '"' || letter == '\\' || letter == '\n') named += '\\';
    named += letter == '\n' ? 'n' : letter;
  }
  return format("{}\"\n{}", named, plainText(text));
}

/// Takes ":NUMBER" off the end of `place`. Gives 0 if there is none.
unsigned takeLastNumber(std::string_view& place) {
  const size_t colon = place.rfind(':');
  unsigned number = 0;
  const char* const end = place.data() + place.size();
  if (colon == place.npos || std::from_chars(place.data() + colon + 1, end, number).ptr != end) return 0;
  place = place.substr(0, colon);
  return number;
}

/// "FILE:LINE:COLUMN: error: TEXT". A line of another form, such as "1 error generated.", says nothing new.
void readMessage(std::string_view line, const std::string& fileName, std::vector<ClangMessage>& messages) {
  std::string_view kind;
  for (const std::string_view candidate : {"fatal error: ", "error: ", "warning: ", "note: "})
    if (line.find(candidate) < (kind.empty() ? line.npos : line.find(kind))) kind = candidate;
  if (kind.empty()) return;
  std::string_view place = line.substr(0, std::max<size_t>(line.find(kind), 2) - 2);
  Error error{.message = std::string(line.substr(line.find(kind) + kind.size()))};
  error.column = takeLastNumber(place);
  error.line = takeLastNumber(place);
  error.file = error.line ? std::string(place) : fileName;
  if (kind != "note: ") return messages.push_back({std::move(error), kind == "warning: "});
  if (error.line) append(error.message, " ({}:{})", error.file, error.line);
  if (!messages.empty()) messages.back().text.notes.push_back(error.message);
}
}  // namespace

Language languageOf(std::string_view fileName, const SourceOptions& source) {
  if (source.language) return *source.language;
  if (hasEnding(fileName, ".cl")) return Language::OpenCl;
  return hasEnding(fileName, ".hip") ? Language::Hip : Language::Ir;
}

FrontEndOutcome runFrontEnd(std::string_view text, const std::string& fileName, const SourceOptions& source,
                            const Options& options) {
  if (options.cpu.empty()) fail("source code names no chip; choose one with -mcpu, such as -mcpu=gfx942");
  const ClangCommand command(fileName, source, options);
  ProcessOutcome clang = runProgram(command.words, std::string(command.preamble) + withLineDirective(text, fileName));
  FrontEndOutcome outcome{.deviceLibrary = command.library};
  for (std::string_view rest = clang.errors; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    readMessage(line, fileName, outcome.messages);
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  if (clang.succeeded && !clang.output.empty()) {
    outcome.bitcode = std::move(clang.output);
  } else if (std::ranges::all_of(outcome.messages, &ClangMessage::isWarning)) {
    const std::string said = clang.errors.substr(0, clang.errors.find('\n'));
    fail("'{}' made no code{}{}", command.words[0], said.empty() ? "" : ": ", said);
  }
  return outcome;
}
}  // namespace swell
