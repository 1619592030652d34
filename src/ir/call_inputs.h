#pragma once

#include "ir/calling_convention.h"
#include "ir/generic.h"
#include "target/target.h"

// What `lowerCalls` and selection agree on about the inputs that a call passes unseen.
namespace swell {
constexpr uint32_t kWorkgroupIds =
    bit(KernelInput::WorkgroupIdX) | bit(KernelInput::WorkgroupIdY) | bit(KernelInput::WorkgroupIdZ);
constexpr uint32_t kWorkItemIds =
    bit(KernelInput::WorkItemIdX) | bit(KernelInput::WorkItemIdY) | bit(KernelInput::WorkItemIdZ);
constexpr unsigned kInputCount = static_cast<unsigned>(KernelInput::LdsKernelId) + 1;
constexpr unsigned kWorkItemIdBits = 10;

/// An Input of WorkItemIdX with KernelInput bits in `mods.control` stands for those IDs in one dword, as a callee
/// takes them. This gives the bits, or 0 for an ordinary Input.
inline uint32_t packedWorkItemIds(const Inst& input) { return input.mods.control; }

/// The KernelInput bits that have a source of the Call, after its arguments and in their order. WorkItemIdX stands for
/// all three.
inline uint32_t passedInputs(const Signature& callee, const Target& target) {
  uint32_t passed = callee.neededInputs & ~(kWorkItemIds | bit(KernelInput::PrivateSegmentBuffer));
  if (callee.neededInputs & kWorkItemIds) passed |= bit(KernelInput::WorkItemIdX);
  if (target.hasArchitectedWorkgroupIds) passed &= ~kWorkgroupIds;
  for (unsigned input = 0; input < kInputCount; ++input)
    if (callInputRegister(KernelInput(input)) == Reg::None) passed &= ~(1U << input);
  return passed;
}

/// The most user SGPRs that the hardware sets up.
constexpr unsigned kMaxUserSgprs = 16;
}  // namespace swell
