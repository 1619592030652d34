#include "ir/calling_convention.h"

#include <algorithm>

#include "support/error.h"
#include "target/target.h"

namespace swell {
namespace {
constexpr unsigned kArgumentVgprs = 31, kResultVgprs = 32;
constexpr unsigned kFirstInputSgpr = 4, kInputSgprEnd = 16, kArgumentSgprEnd = 30;
}  // namespace

Reg callInputRegister(KernelInput input) {
  switch (input) {
    case KernelInput::PrivateSegmentBuffer: return kScratchDescriptor;
    case KernelInput::DispatchPointer: return sgpr(4);
    case KernelInput::QueuePointer: return sgpr(6);
    case KernelInput::ImplicitArgPointer: return sgpr(8);
    case KernelInput::DispatchId: return sgpr(10);
    case KernelInput::WorkgroupIdX: return sgpr(12);
    case KernelInput::WorkgroupIdY: return sgpr(13);
    case KernelInput::WorkgroupIdZ: return sgpr(14);
    case KernelInput::LdsKernelId: return sgpr(15);
    case KernelInput::WorkItemIdX:
    case KernelInput::WorkItemIdY:
    case KernelInput::WorkItemIdZ: return vgpr(31);
    default: return Reg::None;
  }
}

bool isCalleeSaved(Reg reg) {
  // Saved and clobbered registers alternate in runs of eight, so that any budget has some of each.
  const unsigned at = number(reg) % 256;
  if (isAgpr(reg)) return at >= 32;
  if (isVgpr(reg)) return at >= 40 && at % 16 >= 8;
  return isSgpr(reg) && at >= 30 && (at < 40 || at >= 96 || at % 16 < 8);
}

ArgumentLayout layOutArguments(std::span<const Parameter> parameters, const Target& target) {
  ArgumentLayout layout;
  unsigned nextVgpr = 0, nextSgpr = target.hasArchitectedScratch ? 0 : kInputSgprEnd;
  const auto putOnStack = [&](uint32_t bytes, uint32_t alignBytes) {
    const uint32_t offset = (layout.stackBytes + alignBytes - 1) / alignBytes * alignBytes;
    layout.places.push_back({.stackOffsetBytes = offset});
    layout.stackBytes = offset + (bytes + 3) / 4 * 4;
  };
  for (const Parameter& parameter : parameters) {
    if (parameter.byValueBytes) {
      putOnStack(parameter.byValueBytes, std::max(parameter.byValueAlignBytes, 4U));
      continue;
    }
    for (unsigned dword = 0; dword < parameter.dwords; ++dword) {
      if (nextSgpr == kFirstInputSgpr) nextSgpr = kInputSgprEnd;
      if (parameter.inScalarRegisters && nextSgpr < kArgumentSgprEnd) {
        layout.places.push_back({.reg = sgpr(nextSgpr++)});
      } else if (nextVgpr < kArgumentVgprs) {
        layout.places.push_back({.reg = vgpr(nextVgpr++)});
      } else {
        putOnStack(4, 4);
      }
    }
  }
  return layout;
}

ArgumentLayout layOutResults(std::span<const Parameter> results) {
  ArgumentLayout layout;
  unsigned dwords = 0;
  for (const Parameter& result : results) dwords += result.dwords;
  if (dwords > kResultVgprs) fail("a result of {} dwords does not fit the {} result registers", dwords, kResultVgprs);
  for (unsigned dword = 0; dword < dwords; ++dword) layout.places.push_back({.reg = vgpr(dword)});
  return layout;
}
}  // namespace swell
