#pragma once

namespace swell {
class Function;
struct Target;

/// Gives every value hardware registers within the function's budget, spilling where they run out, and lays out the
/// frame. docs/register-allocation.md describes the steps.
/// Needs: SSA machine code whose definitions come before their uses in the order of the blocks, with exec lowered.
/// Leaves: the linear graph unchanged and no logical one; no value and no Frame operand; no Phi, Copy, Pack,
/// ImplicitDef, LaneBranch, Entry, Call, Return or PcRelativeAddress; Function::resources filled in.
/// Cost: linear.
void allocateRegisters(Function& function, const Target& target);
}  // namespace swell
