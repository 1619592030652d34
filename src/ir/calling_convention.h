#pragma once

#include <span>
#include <vector>

#include "ir/function_info.h"

namespace swell {
struct Target;

// LLVM's convention for callable functions. The stack grows upwards. Where scratch goes through buffer instructions,
// the three pointers count the wave's bytes, which are a lane's times the wave size; elsewhere they count a lane's.
constexpr Reg kScratchDescriptor = sgpr(0);  ///< four registers, only where scratch goes through buffer instructions
constexpr Reg kReturnAddress = sgpr(30);     ///< two registers
constexpr Reg kStackPointer = sgpr(32);
constexpr Reg kFramePointer = sgpr(33);
constexpr Reg kBasePointer = sgpr(34);  ///< the stack pointer on entry, in a function that realigns its frame
constexpr unsigned kStackAlignBytes = 16;

/// Where a callable function finds `input`, or None if it is not passed. The three work-item IDs share one register,
/// ten bits each from X up.
Reg callInputRegister(KernelInput input);

/// Whether a callee hands the register back as it found it. Inactive lanes of every VGPR are preserved too.
bool isCalleeSaved(Reg reg);

/// The place of one dword of an argument or a result.
struct ArgumentPlace {
  Reg reg = Reg::None;            ///< None: on the stack
  uint32_t stackOffsetBytes = 0;  ///< a lane's bytes from the stack pointer at the call
};

struct ArgumentLayout {
  /// One for each dword of each parameter, in order. An object passed by value has one, the start of its copy.
  std::vector<ArgumentPlace> places;
  uint32_t stackBytes = 0;
};

ArgumentLayout layOutArguments(std::span<const Parameter> parameters, const Target& target);
/// Results take v0 to v31. Throws an Error if they need more.
ArgumentLayout layOutResults(std::span<const Parameter> results);
}  // namespace swell
