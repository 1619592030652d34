#include "cli/exec/exec.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "api/device.h"
#include "cli/exec/environment.h"
#include "cli/exec/results.h"
#include "support/error.h"
#include "support/folders.h"

namespace swell {
namespace {
/// The signals that would end this process before it has collected the results, and the program's end.
sigset_t awaitedSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) sigaddset(&signals, signal);
  return signals;
}

pid_t start(std::vector<std::string> words, const sigset_t& blockedSignals) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &blockedSignals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int failure = ::posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (failure) throw Error{.message = format("cannot run: {}", std::strerror(failure)), .file = words[0]};
  return child;
}

/// Returns the status of waitpid. A signal that another process sends goes on to the program; the terminal's reach it
/// by themselves.
int runToEnd(const std::vector<std::string>& words, const sigset_t& inherited) {
  const sigset_t awaited = awaitedSignals();
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &awaited, nullptr);
  const pid_t child = start(words, inherited);
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t received{};
    const int signal = ::sigwaitinfo(&awaited, &received);
    if (signal > 0 && signal != SIGCHLD && received.si_code != SI_KERNEL) ::kill(child, signal);
  }
  return status;
}

int endBy(int signal) {
  const rlimit noCore{};
  ::setrlimit(RLIMIT_CORE, &noCore);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  return 128 + signal;
}

struct Ending {
  int status;
  size_t faults, findings;
};

Ending runAndCollect(const Request& request) {
  sigset_t inherited;
  ::sigprocmask(SIG_BLOCK, nullptr, &inherited);
  const TemporaryFolder folder;
  pointEnvironmentAtSimulator(request, folder.path());
  const int status = runToEnd(request.inputs, inherited);
  sim::Journal journal = sim::readJournal(folder.path());
  // A program that fails has had no chance to free its memory.
  if (!status && !journal.faults)
    for (sim::Finding& leak : journal.leaks) journal.findings.add(std::move(leak));
  writeFindings(request, journal.findings);
  writeResults(request, journal);
  return {status, journal.faults, journal.findings.all().size()};
}
}  // namespace

int execProgram(const Request& request) {
  if (request.inputs.empty()) fail("'swell exec' needs a program: swell exec [FLAGS] PROGRAM [ARGUMENTS]");
  deviceTargetOf(request);
  sim::checkRequest({}, request.simulator);
  const auto [status, faults, findings] = runAndCollect(request);
  if (WIFSIGNALED(status)) return endBy(WTERMSIG(status));
  if (WEXITSTATUS(status)) return WEXITSTATUS(status);
  if (!faults) return findings ? 1 : 0;
  throw Error{.message = format("it exited with 0, but {} of its launches ended in a fault", faults),
              .file = request.inputs[0]};
}
}  // namespace swell
