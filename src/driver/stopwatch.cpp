#include "driver/stopwatch.h"

#include <cstdio>
#include <ctime>

namespace swell {
namespace {
uint64_t threadNanoseconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}
}  // namespace

void Stopwatch::restart() {
  if (isOn_) startNanoseconds_ = threadNanoseconds();
}

void Stopwatch::lap(std::string_view step) {
  if (!isOn_) return;
  const uint64_t now = threadNanoseconds();
  charge({step, now - startNanoseconds_});
  startNanoseconds_ = now;
}

void Stopwatch::charge(Step step) {
  for (Step& known : steps_) {
    if (known.name == step.name) {
      known.nanoseconds += step.nanoseconds;
      return;
    }
  }
  steps_.push_back(step);
}

void Stopwatch::add(const Stopwatch& other) {
  for (const Step& step : other.steps_) charge(step);
}

std::string Stopwatch::report() const {
  if (!isOn_) return {};
  Step total{"total", 0};
  for (const Step& step : steps_) total.nanoseconds += step.nanoseconds;
  std::string text = "    CPU ms   share  pass\n";
  const auto addLine = [&](const Step& step) {
    char figures[48];
    const auto nanoseconds = static_cast<double>(step.nanoseconds);
    std::snprintf(figures, sizeof figures, "%10.3f  %5.1f%%  ", nanoseconds / 1e6,
                  100 * nanoseconds / static_cast<double>(total.nanoseconds));
    text.append(figures).append(step.name) += '\n';
  };
  for (const Step& step : steps_) addLine(step);
  addLine(total);
  return text;
}
}  // namespace swell
