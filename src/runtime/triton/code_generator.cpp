// The code generator that Triton loads from TRITON_AMD_CODEGEN_PATH, in releases after 3.6. Triton hands over optimised
// IR and takes assembly back; it then has that assembled, and links the object itself.
#include <dlfcn.h>
#include <sys/stat.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "swell/swell.h"

namespace swell::triton {
/// As Triton lays it out.
struct Options {
  uint32_t abiVersion;
  const char *triple, *processor, *features, *abi;
  const char *flags, *disabledPasses;  ///< lists with commas
  uint8_t fusesFloats, disablesOptimisation, canonicalisesAddresses, dumpsIr, timesPasses;
};

namespace {
constexpr uint32_t kAbiVersion = 1;
/// Triton always passes this on some chips. It asks for an exact count of registers in use, which Swell always keeps.
constexpr std::string_view kAlwaysHonoured = "amdgpu-use-amdgpu-trackers";

using Flags = std::vector<std::string>;
using Function = swell_result* (*)(const void*, size_t, const char*, const char* const*);

std::string textOf(const char* text) { return text ? text : ""; }

/// With a zero after it, for `triton_amdgpu_free`.
char* copyOf(std::string_view bytes) {
  auto* const copy = static_cast<char*>(std::calloc(bytes.size() + 1, 1));
  if (copy) bytes.copy(copy, bytes.size());
  return copy;
}

void warnOnce(const std::string& what) {
  static std::mutex mutex;
  static std::set<std::string> said;
  const std::lock_guard lock(mutex);
  if (said.insert(what).second)
    std::fprintf(stderr, "swell: warning: Triton asks for %s, which Swell ignores\n", what.c_str());
}

void warnOfEach(const char* list, const std::string& kind) {
  for (std::string_view rest = list ? list : ""; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(','));
    if (!name.empty() && name != kAlwaysHonoured) warnOnce(kind + " '" + std::string(name) + "'");
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  }
}

/// Triton's own library inlines what is not `noinline`. In Swell that is the optimiser's work.
bool hasSeveralFunctions(std::string_view ir) {
  constexpr std::string_view kStart = "\ndefine ";
  return ir.find(kStart) != ir.rfind(kStart);
}

Flags flagsFor(const Options& options, std::string_view ir) {
  Flags flags = {"-c",
                 "-filetype=asm",
                 "-x=ir",
                 "-mtriple=" + textOf(options.triple),
                 "-mcpu=" + textOf(options.processor),
                 "-mattr=" + textOf(options.features)};
  if (options.fusesFloats) flags.emplace_back("-fp-contract=fast");
  if (options.disablesOptimisation) flags.emplace_back("-O0");
  if (!options.disablesOptimisation && hasSeveralFunctions(ir)) flags.emplace_back("--optimize");
  if (options.dumpsIr) flags.emplace_back("-print-after-all");
  if (options.timesPasses) flags.emplace_back("-time-passes");
  warnOfEach(options.flags, "LLVM's option");
  warnOfEach(options.disabledPasses, "LLVM's switch");
  warnOfEach(options.abi, "the ABI");
  return flags;
}

/// Where a call leaves its results.
struct Reply {
  char** bytes;
  size_t* size;
  char** error;

  int refuse(std::string_view message) const {
    if (error) *error = copyOf(message);
    return 1;
  }

  template <class MakeFlags>
  int serve(Function function, const char* input, size_t inputSize, const char* name, MakeFlags makeFlags) const try {
    if (error) *error = nullptr;
    if (!bytes || !size) return refuse("there is no place for the result");
    *bytes = nullptr;
    *size = 0;
    const Flags flags = makeFlags();
    std::vector<const char*> words;
    for (const std::string& flag : flags) words.push_back(flag.c_str());
    words.push_back(nullptr);
    const std::unique_ptr<swell_result, void (*)(swell_result*)> result(function(input, inputSize, name, words.data()),
                                                                        swell_result_free);
    std::fputs(swell_result_part(result.get(), SWELL_LOG, nullptr), stderr);
    const char* const messages = swell_result_part(result.get(), SWELL_MESSAGES, nullptr);
    if (!swell_result_ok(result.get())) return refuse(messages);
    std::fputs(messages, stderr);
    const char* const output = swell_result_part(result.get(), SWELL_OUTPUT, size);
    *bytes = copyOf({output, *size});
    return *bytes ? 0 : refuse("out of memory");
  } catch (const std::bad_alloc&) {
    return refuse("out of memory");
  }
};

/// Two builds of one version may make different code, and Triton's cache must tell them apart.
std::string identityOfBuild() {
  Dl_info library{};
  struct stat file{};
  if (::dladdr(swell_version(), &library)) ::stat(library.dli_fname, &file);
  return std::string("swell-") + swell_version() + "-" + std::to_string(file.st_size) + "-" +
         std::to_string(file.st_mtime);
}
}  // namespace

extern "C" {
SWELL_API int triton_amdgpu_compile(const char* ir, size_t irSize, const Options* options, char** assembly,
                                    size_t* assemblySize, char** error) {
  const Reply reply{assembly, assemblySize, error};
  if (!ir || !options || options->abiVersion != kAbiVersion)
    return reply.refuse("this library takes IR with version 1 of Triton's options for a code generator");
  return reply.serve(swell_compile, ir, irSize, "kernel.llir", [&] { return flagsFor(*options, {ir, irSize}); });
}

SWELL_API int triton_amdgpu_assemble(const char* assembly, size_t assemblySize, const char* /*triple*/,
                                     const char* processor, const char* features, char** object, size_t* objectSize,
                                     char** error) {
  return Reply{object, objectSize, error}.serve(swell_assemble, assembly, assemblySize, "kernel.amdgcn", [&] {
    return Flags{"-c", "-mcpu=" + textOf(processor), "-mattr=" + textOf(features)};
  });
}

SWELL_API void triton_amdgpu_free(void* pointer) { std::free(pointer); }

SWELL_API const char* triton_amdgpu_revision() {
  static const std::string identity = identityOfBuild();
  return identity.c_str();
}
}
}  // namespace swell::triton
