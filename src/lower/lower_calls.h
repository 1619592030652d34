#pragma once

namespace swell {
class Function;
struct Target;

/// Spells out, in generic code, what the calling convention moves unseen.
/// Leaves: arguments that lie on the stack loaded and stored; objects passed by value copied there; each Call with the
///   sources of `passedInputs` after its arguments; no result of inline assembly read from accumulator registers.
/// Cost: linear, and nothing for a kernel without calls or inline assembly.
void lowerCalls(Function& function, const Target& target);
}  // namespace swell
