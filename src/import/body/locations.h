#pragma once

#include "import/body/body.h"

namespace swell {
/// Gives what is built from here on the place of `inst` in the source, with the calls that it was inlined through.
void noteLocation(Body& body, const llvm::Instruction& inst);
}  // namespace swell
