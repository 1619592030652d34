#pragma once

#include "isa/r600/decode.h"

namespace swell::r600 {
/// Throws an Error, with the address, for a group or a clause that the hardware would run wrongly without a word.
/// `registers` is the count that the kernel declares. It shares no logic with the compiler's packing of groups.
void checkProgram(const Program& program, unsigned registers);
}  // namespace swell::r600
