#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/checks/hazards.h"
#include "sim/dispatch.h"
#include "sim/step.h"

namespace swell::sim {
/// The code of a kernel or a shader, decoded as the waves first reach it, so that data and dead code among it do no
/// harm. A kernel's serves its later dispatches too.
class Program {
 public:
  explicit Program(const Dispatch& dispatch);

  /// Throws a Fault if there is no instruction that this launch may run.
  Step& at(uint32_t address) {
    const size_t page = address / kPageBytes;
    Step* const step = page < pages_.size() && pages_[page] ? (*pages_[page])[address % kPageBytes / 4] : nullptr;
    return step ? *step : add(address);
  }
  /// The same, and quicker, given the step that has just run.
  Step& after(Step& previous, uint32_t address) {
    if (!previous.successor || previous.successor->address != address) previous.successor = &at(address);
    return *previous.successor;
  }
  /// The step with its register numbers moved as M0 says, for an instruction that is indexed in `wave`.
  Step withIndexApplied(const Step& step, const Wave& wave);
  /// Those that a wave has reached.
  std::span<const std::unique_ptr<Step>> steps() const { return steps_; }

  /// The instruction in assembly, or its first word if it is none.
  std::string textAt(uint32_t address) const;
  /// "0x1a04 (blur.cl:12:5)", with the function's name if it is not the kernel.
  std::string placeOf(uint32_t address) const;

  HazardMemo hazardMemo = {};

 private:
  static constexpr uint32_t kPageBytes = 4096;
  using Page = std::array<Step*, kPageBytes / 4>;

  Step& add(uint32_t address);
  std::string_view codeAt(uint32_t address) const;
  void checkRegisters(const Step& step);

  const Module& module_;
  const std::string entryName_;
  const Target target_;
  const uint32_t sgprs_, vgprs_, agprs_;  ///< that a wave has
  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<std::unique_ptr<Step>> steps_;
  unsigned sgprsUsed_ = 0;
  bool usesVcc_ = false, usesFlatScratch_ = false;
};
}  // namespace swell::sim
