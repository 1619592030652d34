#include "ir/register_budget.h"

#include <algorithm>

#include "ir/function.h"
#include "ir/module.h"
#include "target/target.h"

namespace swell {
namespace {
/// Where SGPRs limit occupancy, VCC, the flat scratch base and the XNACK mask come out of the same pool.
constexpr unsigned kSpecialSgprs = 6;
constexpr unsigned kSgprGranule = 16;
/// Below these, the inputs and the operands of one instruction may not fit, so a lower wish is raised.
constexpr unsigned kFewestSgprs = 32, kFewestVgprs = 16;

unsigned divideUp(unsigned amount, unsigned unit) { return (amount + unit - 1) / unit; }

void setVectorRegisters(RegisterBudget& budget, const Target& target, unsigned total) {
  budget.vgprs = std::min(total, 256U);
  budget.agprs = target.hasUnifiedVgprs ? std::min(total - budget.vgprs, 256U) : 0;
}

/// Only a wish can be this low, and missing it is better than refusing the function.
void raiseToWhatCodeNeeds(RegisterBudget& budget, const Function& function, const Target& target) {
  constexpr unsigned kForCalls = 48, kBesideTuple = 16, kMostSgprs = 64, kMostVgprs = 48;
  if (budget.sgprs >= kMostSgprs && budget.vgprs >= kMostVgprs) return;
  unsigned sgprs = function.signatures.empty() ? 0 : kForCalls, vgprs = sgprs;
  for (const Value& value : function.values) {
    if (value.dwords <= 8) continue;
    if (value.bank == Bank::Scalar) sgprs = kMostSgprs;
    if (value.bank != Bank::Scalar) vgprs = std::max(vgprs, std::min(value.dwords + kBesideTuple, kMostVgprs));
  }
  budget.sgprs = std::max(budget.sgprs, sgprs);
  if (budget.vgprs < vgprs) setVectorRegisters(budget, target, vgprs);
}

bool meetsStrangers(const Function& function) {
  const bool takesPartInCalls =
      function.signature.convention == CallingConvention::Callable || !function.signatures.empty();
  return function.module && function.module->options.leavesUnlinked && takesPartInCalls;
}

/// Where the accumulator registers start is fixed for a whole kernel, whichever objects its functions come from.
void leaveRoomForAccumulators(RegisterBudget& budget, const Target& target) {
  const RegisterBudget stranger = budgetOfStranger(target);
  const unsigned total = std::max(budget.vectorRegisters(), stranger.vectorRegisters());
  budget.agprs = std::max(budget.agprs, stranger.agprs);
  budget.vgprs = total - budget.agprs;
}
}  // namespace

unsigned requiredWaves(const Function& function, const Target& target) {
  const FunctionAttributes& attributes = function.attributes;
  const unsigned forWorkgroup = divideUp(divideUp(attributes.maxWorkgroupSize, target.waveSize), target.simdsPerCu);
  const unsigned wish = attributes.minWavesPerSimd <= target.maxWavesPerSimd ? attributes.minWavesPerSimd : 0;
  return std::max({forWorkgroup, wish, 1U});
}

RegisterBudget budgetForWaves(const Target& target, unsigned waves) {
  RegisterBudget budget;
  budget.sgprs = target.addressableSgprs;
  if (target.sgprsPerSimd)
    budget.sgprs = std::min(budget.sgprs, target.sgprsPerSimd / waves / kSgprGranule * kSgprGranule - kSpecialSgprs);
  setVectorRegisters(budget, target, target.vgprsPerSimd / waves / target.vgprGranule * target.vgprGranule);
  return budget;
}

RegisterBudget budgetOfStranger(const Target& target) {
  RegisterBudget budget = budgetForWaves(target, requiredWaves(Function(), target));
  if (target.hasUnifiedVgprs) budget.vgprs = budget.vectorRegisters() / 2;
  if (target.hasAgprs) budget.agprs = budget.vgprs;
  return budget;
}

RegisterBudget registerBudget(const Function& function, const Target& target) {
  const FunctionAttributes& attributes = function.attributes;
  RegisterBudget budget = budgetForWaves(target, requiredWaves(function, target));
  if (attributes.maxSgprs) {
    const unsigned special = target.sgprsPerSimd ? kSpecialSgprs : 2;
    budget.sgprs = std::min(budget.sgprs, std::max(attributes.maxSgprs, kFewestSgprs + special) - special);
  }
  if (attributes.maxVgprs) {
    // The attribute predates the unified file, and allows as many accumulator registers again.
    const unsigned wish = std::max(attributes.maxVgprs * (target.hasUnifiedVgprs ? 2 : 1), kFewestVgprs);
    setVectorRegisters(budget, target, std::min(budget.vectorRegisters(), wish));
  }
  if (target.hasUnifiedVgprs && meetsStrangers(function)) leaveRoomForAccumulators(budget, target);
  raiseToWhatCodeNeeds(budget, function, target);
  if (attributes.dynamicVgprBlockSize) {
    constexpr unsigned kMostBlocks = 8;
    budget.vgprs = std::min(256U, kMostBlocks * attributes.dynamicVgprBlockSize);
  }
  return budget;
}

unsigned wavesForRegisters(const Target& target, unsigned sgprs, unsigned vectorRegisters) {
  const unsigned allocated = divideUp(std::max(vectorRegisters, 1U), target.vgprGranule) * target.vgprGranule;
  unsigned waves = std::min<unsigned>(target.maxWavesPerSimd, target.vgprsPerSimd / allocated);
  if (target.sgprsPerSimd) waves = std::min(waves, target.sgprsPerSimd / (sgprs + kSpecialSgprs));
  return std::max(waves, 1U);
}
}  // namespace swell
