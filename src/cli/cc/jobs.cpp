#include "cli/cc/jobs.h"

#include <algorithm>

#include "support/folders.h"
#include "support/subprocess.h"

namespace swell::cc {
namespace {
bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

/// A build puts its launcher in front of `ar` and `rm` too, which must not be run to find out what they are.
bool mayBeClang(const Words& command) {
  const bool isBehindCache = command.size() > 1 && nameInFolder(command[0]).ends_with("ccache");
  const std::string_view name = nameInFolder(command[isBehindCache]);
  if (name.starts_with("clang") || name.starts_with("amdclang") || contains(name, "-clang"))
    return !contains(name, "-scan-") && !contains(name, "-tidy");
  if (name == "hipcc" || name == "cc" || name == "c++") return true;
  return has(command, "--hip-link") || !suffixAfter(command, "--offload-arch=").empty();
}
}  // namespace

bool Job::compilesForDevice() const {
  const bool makesCode = has(words, "-emit-obj") || has(words, "-S") || has(words, "-emit-llvm-bc");
  return has(words, "-cc1") && valueOf(words, "-triple").starts_with("amdg") && makesCode;
}

bool Job::linksForDevice() const {
  return contains(nameInFolder(words[0]), "clang-linker-wrapper") || areFlagsOfDeviceLink(words);
}

bool Job::needsLlvmPasses() const {
  constexpr std::string_view kFlags[] = {
      "-fsanitize=", "-fprofile-instr", "-fpass-plugin=", "-finstrument-", "-fopenmp", "-amdgpu-enable-hipstdpar"};
  const auto isGiven = [&](std::string_view flag) { return has(words, flag) || !suffixAfter(words, flag).empty(); };
  const std::string level = suffixAfter(words, "-O");
  return level.empty() || level == "0" || std::ranges::any_of(kFlags, isGiven);
}

bool areFlagsOfDeviceLink(std::span<const std::string> words) {
  return valueOf(words, "-m") == "elf64_amdgpu" || suffixAfter(words, "-plugin-opt=mcpu=").starts_with("gfx");
}

std::vector<Job> listJobs(const Words& command) {
  if (!mayBeClang(command) || has(command, "-###")) return {};
  Words query = command;
  query.insert(std::ranges::find(query, "--"), "-###");
  const ProcessOutcome listing = runProgram(query, "");
  std::vector<Job> jobs;
  for (std::string_view rest = listing.errors; listing.succeeded && !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.starts_with(" \"")) jobs.push_back({splitWords(line)});
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return jobs;
}
}  // namespace swell::cc
