#pragma once

namespace swell {
class Function;
struct Target;

/// Fuses the saving and the changing of exec into s_and_saveexec and its kin.
/// Needs: lowered control flow, on values or on hardware registers. A mask that a fusion makes needless must be marked
///   as killed, or be a value with no other use.
/// Cost: a short window at each write to exec.
void fuseMasks(Function& function, const Target& target);
}  // namespace swell
