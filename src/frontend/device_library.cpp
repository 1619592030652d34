#include "frontend/device_library.h"

#include <cstdlib>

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
    for (const char* const middle : {"", "/lib", "/lib64", "/lib/x86_64-linux-gnu"})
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
}  // namespace

std::string findDeviceLibrary(const SourceOptions& source, bool isHip, const Target& target,
                              unsigned codeObjectVersion) {
  const std::string& named = source.deviceLibrary;
  if (!source.linksDeviceLibrary) return "";
  if (named.empty()) {
    const std::string rocm = target.isR600() ? "" : findRocmLibrary(target, codeObjectVersion);
    return rocm.empty() && !isHip ? findLibclc(target) : rocm;
  }
  if (isRegularFile(named)) return named;
  if (!isFolder(named)) fail("the device library '{}' does not exist", named);
  if (target.isR600()) fail("for {}, --device-lib takes libclc's file, not the folder '{}'", target.name, named);
  if (const std::string missing = fileMissingFrom(named, target, codeObjectVersion); !missing.empty())
    fail("the device library in '{}' has no {}", named, missing);
  return named;
}

std::string findHipInstallation() {
  for (const std::string& prefix : rocmPrefixes())
    if (isRegularFile(prefix + "/include/hip/hip_runtime.h")) return prefix;
  return "";
}
}  // namespace swell
