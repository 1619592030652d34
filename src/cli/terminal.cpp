#include "cli/terminal.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "support/text.h"

namespace swell {
Terminal::Terminal() : isInteractive_(::isatty(STDERR_FILENO)), nextReport_(std::time(nullptr) + 2) {}

swell_listener Terminal::listener() {
  const auto print = [](void* terminal, uint32_t part, const char* text, size_t size) {
    static_cast<Terminal*>(terminal)->clearProgress();
    if (part != SWELL_PRINTED) std::fflush(stdout);
    std::fwrite(text, 1, size, part == SWELL_PRINTED ? stdout : stderr);
  };
  const auto progress = [](void* terminal, uint64_t done, uint64_t all) {
    static_cast<Terminal*>(terminal)->showProgress(done, all);
    return 1;
  };
  return {sizeof(swell_listener), this, print, progress};
}

void Terminal::finish() {
  clearProgress();
  std::fflush(stdout);
}

void Terminal::clearProgress() {
  if (std::exchange(showsProgress_, false)) std::fputs("\r\x1b[K", stderr);
}

void Terminal::showProgress(uint64_t done, uint64_t all) {
  if (!isInteractive_ || std::time(nullptr) < nextReport_) return;
  nextReport_ = std::time(nullptr) + 1;
  std::fputs(format("\r{} of {} workgroups done\x1b[K", done, all).c_str(), stderr);
  showsProgress_ = true;
}
}  // namespace swell
