#pragma once

#include <string>
#include <string_view>

namespace swell::hsa {
/// What a fault calls memory that is being allocated: "the device memory allocated at sums+0x1a2b from sums+0x1f00".
/// The places are the program's call into HIP or HSA and its caller, as addr2line takes them.
std::string nameAllocation(std::string_view kind);
/// False on a thread of the runtimes' own.
bool isCalledByProgram();
}  // namespace swell::hsa
