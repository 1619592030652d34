#include "cli/exec/environment.h"

#include <cstdlib>
#include <filesystem>

#include "api/device.h"
#include "support/error.h"
#include "support/folders.h"

namespace swell {
namespace {
constexpr std::string_view kHsaLibrary = "libhsa-runtime64.so.1", kOpenClLibrary = "libswell-opencl.so";
/// Programs have longer kernels than launch files do. Their code comes from any compiler, and AMD's runtime compiles
/// its own with LLVM, so the hardware's bugs that LLVM does not know are no fault of theirs.
constexpr std::string_view kDefaultFlags = "--max-instructions=1000000000 --tolerate=all";

std::string findRuntimes() {
  const std::filesystem::path home = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path built = home / SWELL_BUILT_RUNTIMES, installed = home / SWELL_INSTALLED_RUNTIMES;
  for (const std::filesystem::path& folder : {built, installed})
    if (isRegularFile(folder / kHsaLibrary)) return folder.lexically_normal();
  fail("Swell's {} is neither in {} nor in {}", kHsaLibrary, built.string(), installed.lexically_normal().string());
}

void set(const char* variable, const std::string& value) { ::setenv(variable, value.c_str(), 1); }

void addToList(const char* variable, const std::string& entry) {
  const char* const list = std::getenv(variable);
  set(variable, list && *list ? format("{}:{}", list, entry) : entry);
}

/// AMD's HIP runtime names the folder of its own HSA library in a way that overrides LD_LIBRARY_PATH, so Swell's must
/// be loaded before it. The list of such libraries is split at spaces too.
void preload(const std::string& folder) {
  if (folder.find(':') != folder.npos) fail("the system's loader cannot take the folder '{}', for its colon", folder);
  if (folder.find(' ') == folder.npos) return addToList("LD_PRELOAD", format("{}/{}", folder, kHsaLibrary));
  addToList("LD_LIBRARY_PATH", folder);
  addToList("LD_PRELOAD", std::string(kHsaLibrary));
}
}  // namespace

void pointEnvironmentAtSimulator(const Request& request, const std::string& journalFolder) {
  const std::string folder = findRuntimes();
  preload(folder);
  // A program that is built with AddressSanitizer refuses to start behind another library unless it is told this.
  addToList("ASAN_OPTIONS", "verify_asan_link_order=0");
  if (const std::string driver = format("{}/{}", folder, kOpenClLibrary); isRegularFile(driver))
    set("OCL_ICD_VENDORS", driver);

  std::string flags(kDefaultFlags);
  for (const std::string& flag : request.libraryFlags) append(flags, " {}", flag);
  set(kDeviceFlagsVariable, flags);
  set(kJournalVariable, journalFolder);
}
}  // namespace swell
