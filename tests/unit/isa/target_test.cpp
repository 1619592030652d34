#include "target/target.h"

#include <gtest/gtest.h>

#include "isa/immediates.h"
#include "isa/inline_constants.h"
#include "isa/op_info.h"
#include "support/error.h"
#include "target/features.h"
#include "target/occupancy.h"

namespace swell {
namespace {
std::string refusalOf(std::string_view cpu, std::string_view features = {}) {
  try {
    return "accepted " + targetId(findTarget(cpu, features));
  } catch (const Error& error) {
    return error.message;
  }
}

TEST(Target, ListsTheChips) {
  std::string names;
  for (const Target& target : allTargets()) append(names, "{} ", target.name);
  EXPECT_EQ(names,
            "gfx803 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 "
            "gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201 gfx9-generic gfx9-4-generic "
            "gfx10-3-generic gfx11-generic gfx12-generic cypress ");
}

TEST(Target, TakesFeaturesFromTheIdAndTheList) {
  EXPECT_EQ(refusalOf("gfx942:xnack-", "+sramecc,-real-true16"), "accepted gfx942:sramecc+:xnack-");
  const Target wide = findTarget("gfx1100", "+wavefrontsize64");
  EXPECT_EQ(wide.maskDwords(), 2U);
  EXPECT_EQ(wide.vgprsPerSimd, 768);
  EXPECT_FALSE(wide.hasDualIssue);
}

TEST(Target, SaysWhatIsWrong) {
  EXPECT_EQ(refusalOf("gfx492"), "unknown target 'gfx492'; did you mean 'gfx942'?");
  EXPECT_EQ(refusalOf("sm_80"), "unknown target 'sm_80'");
  EXPECT_EQ(refusalOf("gfx942", "+wavefrontsize32"), "gfx942 does not have waves of 32 lanes");
  EXPECT_EQ(refusalOf("gfx1100:xnack+"), "gfx1100 does not have the feature 'xnack'");
}

TEST(Target, NamesTheFeaturesThatLlvmDoesNotKnow) {
  const std::vector<std::string_view> expected = {"+xnak", "dot", "-"};
  EXPECT_EQ(unknownFeatures("+xnack,+xnak,,-real-true16,dot,dpp,-"), expected);
}

TEST(Target, SisterChipsDifferInTheirInstructions) {
  EXPECT_FALSE(hasOp(findTarget("gfx1101"), Op::SAddF32));
  EXPECT_TRUE(hasOp(findTarget("gfx1151"), Op::SAddF32));
  EXPECT_EQ(findOpByAsmName("v_add_u32", findTarget("gfx803")), Op::VAddCoU32);
  EXPECT_EQ(findOpByAsmName("v_add_u32", findTarget("gfx942")), Op::VAddU32);
}

TEST(Occupancy, TheBudgetForSomeWavesIsTheMostThatFits) {
  for (const Target& target : allTargets())
    for (unsigned waves = 1; waves <= target.maxWavesPerSimd; ++waves) {
      const unsigned vgprs = maxVgprsForWaves(target, waves);
      EXPECT_GE(wavesForVgprs(target, vgprs), waves) << target.name;
      EXPECT_TRUE(vgprs >= target.addressableVgprs || wavesForVgprs(target, vgprs + 1) < waves) << target.name;
      EXPECT_GE(wavesForSgprs(target, totalSgprs(target, maxSgprsForWaves(target, waves), true, true)), waves)
          << target.name;
    }
  EXPECT_EQ(wavesForVgprs(findTarget("gfx1100"), 97), 12U);
  EXPECT_EQ(wavesForVgprs(findTarget("gfx942"), totalVgprs(findTarget("gfx942"), 125, 4)), 3U);
  EXPECT_EQ(wavesForLds(findTarget("gfx942"), 20000, 256), 3U);
}

TEST(Table, CommutedAndInvertedComparesTestWhatTheyShould) {
  for (unsigned at = 0; at < kOpCount; ++at) {
    const OpInfo& row = info(Op(at));
    SCOPED_TRACE(mirName(Op(at)));
    EXPECT_EQ(findOpByMirName(mirName(Op(at))), Op(at));
    if (row.commuted != Op::None) {
      EXPECT_EQ(info(row.commuted).commuted, Op(at));
    }
    if (!row.has(Trait::Compare)) continue;
    const unsigned mirrored = (row.condition & ~5U) | (row.condition & 1) << 2 | (row.condition & 4) >> 2;
    EXPECT_TRUE(row.commuted == Op::None || info(row.commuted).condition == mirrored);
    EXPECT_TRUE(row.inverted == Op::None ||
                (info(row.inverted).condition ^ row.condition) == (isFloat(row.sources[0].type) ? 15 : 7));
    EXPECT_TRUE(row.execForm == Op::None || info(row.execForm).condition == row.condition);
  }
}

TEST(Constants, DependOnTheOperandsType) {
  using enum OperandType;
  EXPECT_TRUE(isInlineConstant(0xfff0, I16));
  EXPECT_FALSE(isInlineConstant(0xfff0, B32));
  EXPECT_TRUE(isInlineConstant(0x3c00, V2F16));
  EXPECT_FALSE(isInlineConstant(0x3c003c00, V2F16));
  EXPECT_FALSE(isInlineConstant(0x3f800000, F64));
  EXPECT_TRUE(fitsLiteral(0x4059000000000000, F64));
  EXPECT_TRUE(fitsLiteral(uint64_t(-100), I64));
  EXPECT_FALSE(fitsLiteral(uint64_t(-100), B64));
}

TEST(Immediates, WaitCountsLieWhereEachGenerationHasThem) {
  EXPECT_EQ(packWaitCounts({.vm = 1}, findTarget("gfx803")), 0x0f71);
  EXPECT_EQ(packWaitCounts({.lgkm = 0}, findTarget("gfx942")), 0xc07f);
  EXPECT_EQ(packWaitCounts({.vm = 0}, findTarget("gfx1100")), 0x03f7);
}
}  // namespace
}  // namespace swell
