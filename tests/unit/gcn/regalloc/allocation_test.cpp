#include <gtest/gtest.h>

#include "gcn/regalloc/allocate_registers.h"
#include "gcn/regalloc/check/allocation_checker.h"
#include "ir/function.h"
#include "ir/register_budget.h"
#include "random_machine_code.h"
#include "target/target.h"

namespace swell {
namespace {
constexpr const char* kChips[] = {"gfx942", "gfx1100", "gfx803", "gfx1200"};

struct Setting {
  CallingConvention convention = CallingConvention::Kernel;
  RandomCodeShape shape;
  unsigned maxSgprs = 0, maxVgprs = 0, maxWorkgroupSize = 1024;
};

void fill(Function& function, const Target& target, const Setting& setting, uint32_t seed) {
  function.signature.convention = setting.convention;
  function.attributes.maxSgprs = setting.maxSgprs;
  function.attributes.maxVgprs = setting.maxVgprs / (target.hasAgprs ? 2 : 1);
  function.attributes.maxWorkgroupSize = setting.maxWorkgroupSize;
  makeRandomMachineCode(function, target, setting.shape, seed);
}

/// Allocates and checks many functions, and returns the sums of their resources.
Resources allocateMany(const Setting& setting, uint32_t seeds) {
  Resources sum;
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    const Target target = findTarget(kChips[seed % 4]);
    Function function;
    fill(function, target, setting, seed);
    try {
      const regalloc::AllocationChecker checker(function, target);
      allocateRegisters(function, target);
      checker.check();
    } catch (const Error& error) {
      ADD_FAILURE() << "seed " << seed << " on " << target.name << ": " << error.message;
      break;
    }
    EXPECT_LE(function.resources.vgprs, registerBudget(function, target).vgprs);
    sum.agprs += function.resources.agprs;
    sum.spilledSgprs += function.resources.spilledSgprs;
    sum.spilledVgprs += function.resources.spilledVgprs;
  }
  return sum;
}

TEST(Allocation, FewValuesNeedNoSpills) {
  const Resources sum = allocateMany({.shape = {.variables = 6}}, 200);
  EXPECT_EQ(sum.spilledSgprs + sum.spilledVgprs + sum.agprs, 0U);
}

TEST(Allocation, TightBudgetsSpillBothBanks) {
  const Resources sum = allocateMany({.shape = {.variables = 50}, .maxSgprs = 48, .maxVgprs = 64}, 200);
  EXPECT_GT(sum.spilledSgprs, 0U);
  EXPECT_GT(sum.spilledVgprs, 0U);
}

TEST(Allocation, KernelsKeepValuesAcrossCalls) {
  EXPECT_GT(allocateMany({.shape = {.variables = 50, .hasCalls = true}}, 120).spilledSgprs, 0U);
}

TEST(Allocation, CallableFunctionsPreserveTheirCallersRegisters) {
  for (const bool hasCalls : {false, true}) {
    const Setting setting{CallingConvention::Callable, {.variables = 80, .hasCalls = hasCalls}, 0, 96};
    EXPECT_GT(allocateMany(setting, 80).spilledVgprs, 0U);
  }
}

TEST(Allocation, AccumulatorsTakeWhatTheVgprsCannot) {
  EXPECT_GT(allocateMany({.shape = {.variables = 340, .statements = 200}, .maxWorkgroupSize = 256}, 24).agprs, 0U);
}

}  // namespace
}  // namespace swell
