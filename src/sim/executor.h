#pragma once

#include <cstdint>

#include "sim/engine.h"
#include "sim/program.h"
#include "sim/sanitize/sanitizer.h"
#include "sim/wave.h"
#include "support/error.h"

namespace swell::sim {
/// Runs waves, an instruction at a time, through the checks.
class Executor {
 public:
  explicit Executor(Engine& engine);

  /// Runs until the wave blocks, yields, ends or has used its budget, and returns how many instructions that was.
  /// Throws a KernelFault.
  uint64_t run(Wave& wave, uint64_t budget);

  /// Gives the place of the instruction that the wave ran last.
  KernelFault errorAt(const Wave& wave, const Fault& fault) const;
  Program& program() { return *program_; }
  /// Clears the counts of the steps, and leaves them for the kernel's next dispatch. Nothing may run afterwards.
  void handBackProgram();

 private:
  /// Runs any one instruction, with all that may watch it.
  void runCarefully(Wave& wave);
  /// Runs instructions up to one that needs care, with the same checks but with only the sanitizer to watch them.
  void runQuickly(Wave& wave, uint64_t endClock);
  template <Hazards::Kind Kind, bool Sanitizes>
  void runQuicklyAs(Wave& wave, uint64_t endClock);
  bool isTraced(const Wave& wave) const;
  /// `exec` is the wave's, from before the step.
  void execute(Wave& wave, const Step& step, uint64_t exec);

  Engine& engine_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Sanitizer> sanitizer_;
};

/// One line that tells what the step, which has just run, left in its registers.
std::string traceLine(const Program& program, const Wave& wave, const Step& step, uint64_t exec);
}  // namespace swell::sim
