#pragma once

#include <cfenv>

namespace swell {
/// While it lives, arithmetic on this thread ignores the rounding mode, traps and flushing that the host has chosen.
class DefaultFloats {
 public:
  DefaultFloats() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloats(const DefaultFloats&) = delete;
  ~DefaultFloats() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};
}  // namespace swell
