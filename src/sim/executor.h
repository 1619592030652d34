#pragma once

#include <cstdint>

#include "sim/device.h"
#include "sim/program.h"
#include "sim/wave.h"
#include "support/error.h"

namespace swell::sim {
/// Runs waves, an instruction at a time, through the checks.
class Executor {
 public:
  explicit Executor(Device& device) : device_(device), program_(device.dispatch) {}

  /// Runs until the wave blocks, yields, ends or has used its budget, and returns how many instructions that was.
  /// Throws an Error for a fault.
  uint64_t run(Wave& wave, uint64_t budget);

  /// An Error that gives the place of the instruction that the wave ran last.
  Error errorAt(const Wave& wave, const Fault& fault) const;
  Program& program() { return program_; }

 private:
  void execute(Wave& wave, const Step& step);

  Device& device_;
  Program program_;
  HazardMemo hazardMemo_;
};

/// One line that tells what the step, which has just run, left in its registers.
std::string traceLine(const Program& program, const Wave& wave, const Step& step, uint64_t exec);
}  // namespace swell::sim
