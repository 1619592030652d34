#include "support/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "support/error.h"
#include "support/folders.h"

namespace swell {
namespace {
/// Unlike a pipe, it never fills up, raises SIGPIPE or leaves anything behind.
class MemoryFile {
 public:
  MemoryFile() {
    // Above the standard three, which a host may have closed.
    const int first = ::memfd_create("swell", MFD_CLOEXEC);
    descriptor_ = first < 0 ? first : ::fcntl(first, F_DUPFD_CLOEXEC, 3);
    const int cause = errno;
    if (first >= 0) ::close(first);
    if (descriptor_ < 0) fail("cannot make a temporary file: {}", std::strerror(cause));
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

  void fill(std::string_view bytes) const {
    transfer(bytes.size(), [&](size_t at) { return ::pwrite(descriptor_, &bytes[at], bytes.size() - at, off_t(at)); });
  }

  std::string contents() const {
    std::string bytes(static_cast<size_t>(::lseek(descriptor_, 0, SEEK_END)), '\0');
    transfer(bytes.size(), [&](size_t at) { return ::pread(descriptor_, &bytes[at], bytes.size() - at, off_t(at)); });
    return bytes;
  }

 private:
  template <class Step>
  static void transfer(size_t size, Step step) {
    for (size_t at = 0; at < size;) {
      const ssize_t count = step(at);
      if (count > 0) at += static_cast<size_t>(count);
      if (count == 0 || (count < 0 && errno != EINTR)) fail("cannot use a temporary file: {}", std::strerror(errno));
    }
  }

  int descriptor_;
};

bool isProgram(const std::string& path) { return isRegularFile(path) && ::access(path.c_str(), X_OK) == 0; }

std::vector<char*> argumentsOf(std::span<const std::string> words) {
  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  return arguments;
}

/// `streams` replace the program's standard ones, from 0. It gets the signals that its parent holds back.
int spawnAndWait(std::span<const std::string> words, std::span<const MemoryFile> streams) {
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  sigset_t none;
  ::sigemptyset(&none);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  int cause = 0;
  for (size_t at = 0; at < streams.size() && !cause; ++at)
    cause = ::posix_spawn_file_actions_adddup2(&actions, streams[at].descriptor(), int(at));
  pid_t child = 0;
  if (!cause)
    cause = ::posix_spawn(&child, words[0].c_str(), &actions, &attributes, argumentsOf(words).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (cause) fail("cannot run '{}': {}", words[0], std::strerror(cause));

  // Where the host ignores SIGCHLD, the wait ends without a status, and the output has to tell.
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}
}  // namespace

std::string findProgram(const std::string& name) {
  if (name.find('/') != name.npos) return isProgram(name) ? name : "";
  const char* const variable = std::getenv("PATH");
  for (std::string_view rest = variable ? variable : "/usr/local/bin:/usr/bin:/bin"; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
    if (std::string path = format("{}/{}", folder, name); !folder.empty() && isProgram(path)) return path;
  }
  return "";
}

ProcessOutcome runProgram(std::span<const std::string> words, std::string_view input) {
  const MemoryFile streams[3];
  streams[STDIN_FILENO].fill(input);
  const int status = spawnAndWait(words, streams);
  return {status == 0, streams[STDOUT_FILENO].contents(), streams[STDERR_FILENO].contents()};
}

int runInForeground(std::span<const std::string> words) {
  constexpr int kSignalBase = 128;
  const int status = spawnAndWait(words, {});
  return WIFSIGNALED(status) ? kSignalBase + WTERMSIG(status) : WEXITSTATUS(status);
}

void becomeProgram(std::span<const std::string> words) {
  ::execv(words[0].c_str(), argumentsOf(words).data());
  fail("cannot run '{}': {}", words[0], std::strerror(errno));
}
}  // namespace swell
