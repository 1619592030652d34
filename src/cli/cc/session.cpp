#include "cli/cc/session.h"

#include <fcntl.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"
#include "support/folders.h"

namespace swell::cc {
std::string Session::pathOf(Mark mark) const { return format("{}/mark-{}", folder_, unsigned(mark)); }

bool Session::set(Mark mark) const {
  const int file = ::open(pathOf(mark).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return file >= 0 && ::close(file) == 0;
}

bool Session::has(Mark mark) const { return isRegularFile(pathOf(mark)); }

std::string Session::pathOfReal(std::string_view linker) const { return format("{}/real/{}", folder_, linker); }

bool Session::deliver(const Outcome& outcome, const std::string& output) const {
  if (outcome.succeeded()) {
    outcome.print(SWELL_MESSAGES);
    writeFile(output, outcome[SWELL_OUTPUT]);
    return true;
  }
  const swell_diagnostic* cause = nullptr;
  for (size_t at = 0; !cause || cause->severity != SWELL_ERROR; ++at)
    cause = swell_result_diagnostic(outcome.get(), at);
  giveUp(*cause->function ? format("in {}: {}", cause->function, cause->message) : cause->message);
  return false;
}

void Session::giveUp(const std::string& cause) const {
  if (has(Mark::Strict)) throw Error{.message = cause, .notes = {"without --strict, LLVM would compile this"}};
  if (set(Mark::HasWarned))
    std::fputs(format("swell: warning: LLVM compiles the device code instead: {}\n", cause).c_str(), stderr);
}
}  // namespace swell::cc
