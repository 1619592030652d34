#pragma once

#include <cstdint>

namespace swell {
class Function;
struct Target;

struct RandomCodeShape {
  unsigned variables = 20;
  unsigned statements = 150;
  bool hasCalls = false;
};

/// Fills `function` with SSA machine code as the allocator gets it: divergent and uniform branches, loops, tuples read
/// in parts, Packs, Tied and Fixed operands, matrix instructions, frame objects, and SCC live across other code.
void makeRandomMachineCode(Function& function, const Target& target, RandomCodeShape shape, uint32_t seed);
}  // namespace swell
