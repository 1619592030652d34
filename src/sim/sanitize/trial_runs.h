#pragma once

#include "sim/sanitize/undefined_bits.h"

namespace swell::sim {
/// Follows undefined bits through an instruction without knowing what it does. The instruction runs a few times with
/// other values in those bits, and a bit of a result is undefined if it comes out differently. So a mask, a select or a
/// product with zero hides what it should, and no bit is called undefined that the undefined ones cannot change.
class TrialRuns {
 public:
  /// Whether running the instruction changes nothing but its results.
  static bool canRepeat(const Step& step);
  /// Runs such an instruction, and brings `undefined` up to date.
  void run(Wave& wave, const Step& step, UndefinedRegisters& undefined);

 private:
  /// The last trial is for compares: it makes their sources as equal as it can.
  static constexpr unsigned kPatternTrials = 4, kMostTrials = kPatternTrials + 1;

  struct Touched {
    Reg reg;
    bool isRead = false, isWritten = false, isMask = false;
    uint8_t operand = RegisterUse::kImplicit, dword = 0;  ///< among the sources
  };
  struct Values {
    Row before, after[kMostTrials];
  };

  void listRegisters(const Step& step);
  Touched& touch(Reg reg);
  Origin originOfSources(uint64_t lanes, const UndefinedRegisters& undefined) const;
  void runTrial(Wave& wave, const Step& step, unsigned trial, const UndefinedRegisters& undefined);
  void noteResult(Wave& wave, size_t index, unsigned trials, Origin origin, UndefinedRegisters& undefined) const;

  std::vector<Touched> touched_;
  std::vector<Values> values_;  ///< for each of those
};
}  // namespace swell::sim
