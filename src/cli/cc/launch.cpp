// Clang's driver has no step for a code generator, but every way to a code object ends in lld. So the driver runs as
// the user wrote it, with two changes: the device's compilations stop at bitcode, and COMPILER_PATH leads to a folder
// in which this program goes by lld's names. Bundling, dependency files and the host's half stay clang's own work.
// Only a command that does not link, such as one for OpenCL with -c, has its jobs run one by one.
#include "cli/cc/launch.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include <climits>
#include "cli/cc/jobs.h"
#include "cli/cc/session.h"
#include "cli/cc/stand_in.h"
#include "frontend/source_options.h"
#include "support/error.h"
#include "support/files.h"
#include "support/folders.h"
#include "support/subprocess.h"

namespace swell::cc {
namespace {
using Mark = Session::Mark;

std::string findRealLinker(std::string_view name, std::span<const Job> jobs) {
  for (const Job& job : jobs)
    if (nameInFolder(job.words[0]) == name) return findProgram(job.words[0]);
  for (const Job& job : jobs)
    if (std::string path = findProgram(folderOf(job.words[0]) + std::string(name)); !path.empty()) return path;
  return findProgram(std::string(name));
}

void makeLink(const std::string& path, const std::string& to) {
  ::mkdir(folderOf(path).c_str(), 0700);
  if (::symlink(to.c_str(), path.c_str()) != 0) fail("cannot make the link '{}'", path);
}

void takeLinkersPlace(const std::string& folder, const Session& session, std::span<const Job> jobs) {
  for (const std::string_view name : kLinkersNames) {
    makeLink(format("{}/{}", folder, name), format("/proc/{}/exe", ::getpid()));
    char real[PATH_MAX];
    if (::realpath(findRealLinker(name, jobs).c_str(), real)) makeLink(session.pathOfReal(name), real);
  }
  const char* const before = std::getenv("COMPILER_PATH");
  ::setenv("COMPILER_PATH", (before && *before ? format("{}:{}", folder, before) : folder).c_str(), /*replace=*/1);
}

bool swellOptimises(const Job& job, const Session& session) {
  return !session.has(Mark::LlvmOptimises) && !job.needsLlvmPasses();
}

void stopAtBitcode(Words& command, const Job& job, const Session& session) {
  // Unlike -Xclang, -Wp can be kept from the host's compilation.
  const auto add = [&](std::string_view flag) {
    if (has(job.words, "-aux-triple")) command.insert(std::ranges::find(command, "--"), "-Xarch_device");
    command.insert(std::ranges::find(command, "--"), format("-Wp,{}", flag));
  };
  if (job.generatesDeviceCode()) add("-emit-llvm-bc");
  if (swellOptimises(job, session)) add("-disable-llvm-passes");
}

/// Swell's flags for what a job would have LLVM's code generator do.
Words flagsOf(const Job& job, const Session& session) {
  Words flags = {"-c", "-x=ir", "-mcpu=" + valueOf(job.words, "-target-cpu")};
  for (size_t at = 1; at < job.words.size(); ++at)
    if (job.words[at - 1] == "-target-feature") flags.push_back("-mattr=" + job.words[at]);
  if (has(job.words, "-S")) flags.emplace_back("-filetype=asm");
  if (has(job.words, "-amdgpu-internalize-symbols")) flags.emplace_back("--whole-program");
  if (swellOptimises(job, session)) flags.emplace_back("--optimize");
  if (session.has(Mark::Sanitizes)) flags.emplace_back("--sanitize");
  return flags;
}

int runAlone(const Job& job, const std::string& folder, const Session& session) {
  const std::string bitcodePath = folder + "/device.bc";
  Words front = job.words;
  front.insert(front.end(), {"-emit-llvm-bc", "-o", bitcodePath});
  if (swellOptimises(job, session)) front.emplace_back("-disable-llvm-passes");
  if (const int status = runInForeground(front)) return status;
  const std::string bitcode = readFile(bitcodePath);
  const Input input{bitcode, valueOf(job.words, "-main-file-name")};
  if (session.deliver(compileTogether({&input, 1}, flagsOf(job, session)), valueOf(job.words, "-o"))) return 0;
  // From the bitcode, since the source may have come through a pipe, and its warnings have been shown.
  Words back = job.words;
  back.resize(back.size() - 3);
  back.insert(back.end(), {"-x", "ir", bitcodePath});
  return runInForeground(back);
}

int runWithSwell(Words command, std::span<const Job> jobs, std::span<const Mark> marks) {
  const TemporaryFolder folder;
  const Session session(folder.path());
  for (const Mark mark : marks) session.set(mark);
  if (std::ranges::all_of(jobs, &Job::generatesDeviceCode)) {
    for (const Job& job : jobs)
      if (const int status = runAlone(job, folder.path(), session)) return status;
    return 0;
  }
  const bool links = std::ranges::any_of(jobs, &Job::linksForDevice);
  const auto leavesNoPlace = [&](const Job& job) {
    return job.generatesDeviceCode() && (!links || has(job.words, "-S"));
  };
  if (std::ranges::any_of(jobs, leavesNoPlace)) {
    session.giveUp("the command keeps what lies between bitcode and linking, as -save-temps does");
    return runInForeground(command);
  }
  if (const auto job = std::ranges::find_if(jobs, &Job::compilesForDevice); job != jobs.end())
    stopAtBitcode(command, *job, session);
  takeLinkersPlace(folder.path(), session, jobs);
  return runInForeground(command);
}

Mark markOfFlag(std::string_view flag) {
  if (flag == "--strict") return Mark::Strict;
  if (flag == "--llvm-optimizer") return Mark::LlvmOptimises;
  if (flag.substr(0, flag.find('=')) == "--sanitize") return Mark::Sanitizes;
  fail("'swell cc' has no flag '{}'; the compiler's name comes before its own flags", flag);
}

/// They come first, so that a -g of the user's wins.
void addSanitizerFlags(Words& command) {
  Words flags = {"--start-no-unused-arguments"};
  flags.insert(flags.end(), std::begin(kSanitizerClangFlags), std::end(kSanitizerClangFlags));
  flags.emplace_back("--end-no-unused-arguments");
  command.insert(command.begin() + 1, flags.begin(), flags.end());
}
}  // namespace

int launch(std::span<const std::string> words) {
  std::vector<Mark> marks;
  for (; !words.empty() && words[0].starts_with('-'); words = words.subspan(1)) {
    marks.push_back(markOfFlag(words[0]));
  }
  if (words.empty()) fail("name the compiler: swell cc [--strict] COMPILER ARGUMENTS...");
  Words command(words.begin(), words.end());
  command[0] = findProgram(words[0]);
  if (command[0].empty()) fail("'{}' is no program", words[0]);

  if (std::ranges::count(marks, Mark::Sanitizes)) addSanitizerFlags(command);
  const std::vector<Job> jobs = listJobs(command);
  const bool hasDeviceWork =
      std::ranges::any_of(jobs, [](const Job& job) { return job.compilesForDevice() || job.linksForDevice(); });
  if (!hasDeviceWork || has(expandResponseFiles(command), "-emit-llvm")) becomeProgram(command);
  return runWithSwell(std::move(command), jobs, marks);
}
}  // namespace swell::cc
