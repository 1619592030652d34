#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace swell {
/// Collects the figures of -time-passes. One that is off costs nothing.
class Stopwatch {
 public:
  explicit Stopwatch(bool isOn) : isOn_(isOn) { restart(); }

  void restart();
  /// Charges the time since the last call to `step`.
  void lap(std::string_view step);
  void add(const Stopwatch& other);
  std::string report() const;

 private:
  struct Step {
    std::string_view name;
    uint64_t nanoseconds;
  };
  void charge(Step step);

  bool isOn_;
  uint64_t startNanoseconds_ = 0;
  std::vector<Step> steps_;
};
}  // namespace swell
