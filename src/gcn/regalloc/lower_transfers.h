#pragma once

#include <vector>

namespace swell {
class Function;
struct Inst;
struct Target;
}  // namespace swell

namespace swell::regalloc {
/// Appends what a pseudo with hardware registers becomes: Entry nothing, Call and Return jumps, PcRelativeAddress its
/// arithmetic, and any other itself. Notes callees and input registers in the function's resources.
void lowerTransfer(Function& function, const Target& target, Inst& inst, std::vector<Inst*>& out);
}  // namespace swell::regalloc
