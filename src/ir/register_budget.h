#pragma once

namespace swell {
class Function;
struct Target;

/// How many registers a function may use, each file counted from its register 0.
struct RegisterBudget {
  unsigned sgprs = 0;  ///< without VCC and its kin
  unsigned vgprs = 0;
  unsigned agprs = 0;  ///< what is left for accumulator registers when all of `vgprs` are in use

  unsigned vectorRegisters() const { return vgprs + agprs; }
};

/// The waves that must fit on a SIMD: enough for the largest workgroup, or more if the function asks for it.
unsigned requiredWaves(const Function& function, const Target& target);

/// The registers that leave room for `waves` waves on a SIMD.
RegisterBudget budgetForWaves(const Target& target, unsigned waves);

/// What a function of another object may use: as in llc, what the largest workgroup leaves, half of it for
/// accumulators.
RegisterBudget budgetOfStranger(const Target& target);

/// The hard limits: those of `requiredWaves`, lowered by the function's register attributes, but not below what its
/// calls and its widest values need. Cost: linear in the values.
RegisterBudget registerBudget(const Function& function, const Target& target);

/// The waves that fit on a SIMD with these registers. `vectorRegisters` counts accumulator registers too.
unsigned wavesForRegisters(const Target& target, unsigned sgprs, unsigned vectorRegisters);
}  // namespace swell
