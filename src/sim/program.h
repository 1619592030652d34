#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/dispatch.h"
#include "sim/step.h"

namespace swell::sim {
/// The code of a launch, decoded as the waves first reach it, so that data and dead code among it do no harm.
class Program {
 public:
  explicit Program(const Dispatch& dispatch);

  /// Throws a Fault if there is no instruction that this launch may run.
  Step& at(uint32_t address) {
    const size_t slot = (address - firstAddress_) / 4;
    return slot < steps_.size() && steps_[slot] ? *steps_[slot] : add(address);
  }
  /// The step with its register numbers moved as M0 says, for an instruction that is indexed in `wave`.
  Step withIndexApplied(const Step& step, const Wave& wave);
  /// By address; null where no wave has been.
  std::span<const std::unique_ptr<Step>> steps() const { return steps_; }

  /// The instruction in assembly, or its first word if it is none.
  std::string textAt(uint32_t address) const;
  /// "0x1a04 (blur.cl:12:5)", with the function's name if it is not the kernel.
  std::string placeOf(uint32_t address) const;

 private:
  Step& add(uint32_t address);
  std::string_view codeAt(uint32_t address) const;
  void checkRegisters(const Step& step);

  const Dispatch& dispatch_;
  uint32_t firstAddress_ = 0;
  std::vector<std::unique_ptr<Step>> steps_;
  unsigned sgprsUsed_ = 0;
  bool usesVcc_ = false, usesFlatScratch_ = false;
};
}  // namespace swell::sim
