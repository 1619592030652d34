#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/error.h"
#include "support/interrupts.h"

namespace swell {
namespace {
[[noreturn]] void failOn(const std::string& path, const char* action, int cause) {
  throw Error{.message = format("cannot {} the file: {}", action, std::strerror(cause)), .file = path};
}

/// Returns errno, or 0.
int writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return 0;
}

int writeAndClose(int descriptor, std::string_view bytes) {
  if (descriptor < 0) return errno;
  const int cause = writeAll(descriptor, bytes);
  return ::close(descriptor) != 0 && !cause ? errno : cause;
}
}  // namespace

std::string displayName(const std::string& path) { return path == "-" ? "<stdin>" : path; }

std::string readFile(const std::string& path) {
  const int descriptor = path == "-" ? STDIN_FILENO : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) failOn(path, "read", errno);
  struct stat status{};
  const bool hasSize = ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  std::string bytes(hasSize ? static_cast<size_t>(status.st_size) + 1 : size_t{1} << 16, '\0');
  size_t used = 0;
  int cause = 0;
  while (!cause) {
    if (used == bytes.size()) bytes.resize(2 * used);
    const ssize_t count = ::read(descriptor, bytes.data() + used, bytes.size() - used);
    if (count == 0) break;
    if (count > 0) used += static_cast<size_t>(count);
    if (count < 0 && errno != EINTR) cause = errno;
  }
  if (path != "-") ::close(descriptor);
  if (cause) failOn(displayName(path), "read", cause);
  bytes.resize(used);
  return bytes;
}

void writeFile(const std::string& path, std::string_view bytes) {
  if (path == "-") {
    if (const int cause = writeAll(STDOUT_FILENO, bytes)) failOn("<stdout>", "write", cause);
    return;
  }
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {  // a device or a pipe must not be replaced
    if (const int cause = writeAndClose(::open(path.c_str(), O_WRONLY | O_CLOEXEC), bytes))
      failOn(path, "write", cause);
    return;
  }
  const InterruptsDeferred untilRenamed;
  char resolved[PATH_MAX];
  const std::string final = exists && ::realpath(path.c_str(), resolved) ? resolved : path;
  const std::string partial = format("{}.swell-{}.partial", final.substr(0, final.rfind('/') + 1), ::gettid());
  const mode_t mode = exists ? status.st_mode & 0777 : 0666;
  int cause = writeAndClose(::open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode), bytes);
  if (!cause && std::rename(partial.c_str(), final.c_str()) != 0) cause = errno;
  if (!cause) return;
  ::unlink(partial.c_str());
  failOn(path, "write", cause);
}
}  // namespace swell
