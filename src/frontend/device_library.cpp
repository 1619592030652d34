#include "frontend/device_library.h"

#include <cstdlib>

#include <algorithm>
#include "support/error.h"
#include "support/folders.h"

namespace swell {
namespace {
std::vector<std::string> fromEnvironment(std::initializer_list<const char*> variables) {
  std::vector<std::string> values;
  for (const char* const variable : variables)
    if (const char* const value = std::getenv(variable); value && *value) values.emplace_back(value);
  return values;
}

std::vector<std::string> rocmPrefixes() {
  std::vector<std::string> prefixes = fromEnvironment({"ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"});
  prefixes.emplace_back("/opt/rocm");
  prefixes.emplace_back("/usr");
  return prefixes;
}

/// An old release lacks the newer chips and versions.
std::string fileMissingFrom(const std::string& folder, const Target& target, unsigned codeObjectVersion) {
  for (const std::string& file : {std::string("ocml.bc"), format("oclc_isa_version_{}.bc", target.name.substr(3)),
                                  format("oclc_abi_version_{}00.bc", codeObjectVersion)})
    if (!isRegularFile(format("{}/{}", folder, file))) return file;
  return "";
}

std::string findRocmLibrary(const Target& target, unsigned codeObjectVersion) {
  std::vector<std::string> folders = fromEnvironment({"HIP_DEVICE_LIB_PATH"});
  for (const std::string& prefix : rocmPrefixes())
    for (const char* const middle : {"", "/lib", "/lib/llvm", "/lib64", "/lib/x86_64-linux-gnu"})
      folders.push_back(format("{}{}/amdgcn/bitcode", prefix, middle));
  for (const std::string& folder : folders)
    if (fileMissingFrom(folder, target, codeObjectVersion).empty()) return folder;
  return "";
}

std::string findLibclc(const Target& target) {
  const std::string file = target.isR600() ? format("{}-r600--.bc", target.name) : "amdgcn-amd-amdhsa.bc";
  for (const char* const folder : {"/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc"})
    if (std::string path = format("{}/{}", folder, file); isRegularFile(path)) return path;
  return "";
}

std::string findPath(const SourceOptions& source, Language language, const Target& target, unsigned codeObjectVersion) {
  const std::string& named = source.deviceLibrary;
  if (!source.linksDeviceLibrary) return "";
  if (named.empty() && language == Language::Ir) return "";
  if (named.empty()) {
    const std::string rocm = target.isR600() ? "" : findRocmLibrary(target, codeObjectVersion);
    return rocm.empty() && language == Language::OpenCl ? findLibclc(target) : rocm;
  }
  if (isRegularFile(named)) return named;
  if (!isFolder(named)) fail("the device library '{}' does not exist", named);
  if (target.isR600()) fail("for {}, --device-lib takes libclc's file, not the folder '{}'", target.name, named);
  if (const std::string missing = fileMissingFrom(named, target, codeObjectVersion); !missing.empty())
    fail("the device library in '{}' has no {}", named, missing);
  return named;
}

/// Each control constant has a file for each of its values. Newer releases do without some of the controls.
std::vector<std::string> filesOfRocm(const std::string& folder, const SourceOptions& source, Language language,
                                     const Target& target, unsigned codeObjectVersion) {
  const auto given = [&](std::initializer_list<std::string_view> flags) {
    return std::ranges::find_first_of(source.clangFlags, flags) != source.clangFlags.end();
  };
  const auto control = [](std::string_view name, bool isOn) { return format("oclc_{}_{}", name, isOn ? "on" : "off"); };
  const bool isRelaxed = given({"-cl-fast-relaxed-math", "-ffast-math"});
  const bool roundsRootsExactly = language == Language::OpenCl
                                      ? given({"-cl-fp32-correctly-rounded-divide-sqrt"})
                                      : !given({"-fno-hip-fp32-correctly-rounded-divide-sqrt"});
  const std::string names[] = {
      format("oclc_isa_version_{}", target.name.substr(3)),
      format("oclc_abi_version_{}00", codeObjectVersion),
      control("wavefrontsize64", target.waveSize == 64),
      control("finite_only", isRelaxed || given({"-cl-finite-math-only", "-ffinite-math-only"})),
      control("unsafe_math", isRelaxed || given({"-cl-unsafe-math-optimizations", "-funsafe-math-optimizations"})),
      control("daz_opt", given({"-cl-denorms-are-zero", "-fgpu-flush-denormals-to-zero"})),
      control("correctly_rounded_sqrt", roundsRootsExactly),
      "ocml",
      "ockl",
      language == Language::Hip ? "hip" : "opencl"};
  std::vector<std::string> files;
  for (const std::string& name : names)
    if (std::string path = format("{}/{}.bc", folder, name); isRegularFile(path)) files.push_back(std::move(path));
  return files;
}
}  // namespace

DeviceLibrary findDeviceLibrary(const SourceOptions& source, Language language, const Target& target,
                                unsigned codeObjectVersion) {
  const std::string path = findPath(source, language, target, codeObjectVersion);
  if (path.empty()) return {};
  return {path, isFolder(path) ? filesOfRocm(path, source, language, target, codeObjectVersion) : std::vector{path}};
}

std::string findHipInstallation() {
  for (const std::string& prefix : rocmPrefixes())
    if (isRegularFile(prefix + "/include/hip/hip_runtime.h")) return prefix;
  return "";
}
}  // namespace swell
