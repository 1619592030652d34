#pragma once

#include "api/result.h"
#include "sim/simulate.h"

namespace swell {
/// Passes what the simulator has to tell on to a caller's listener. Text that it does not take goes to the result.
class Relay : public sim::Observer {
 public:
  /// `listener` may be null.
  Relay(const swell_listener* listener, Result& result);

  /// Hands the listener what the result has logged so far, so that it comes before what a kernel prints.
  void flushLog();

  void print(std::string_view text, bool isError) override;
  void trace(std::string_view line) override;
  bool progress(uint64_t done, uint64_t all) override;
  void interrupt() override;

 private:
  swell_listener listener_{};
  Result& result_;
};
}  // namespace swell
