#include "analysis/liveness.h"

#include <gtest/gtest.h>

#include "ir/pseudo.h"

namespace swell {
namespace {
class LivenessTest : public testing::Test {
 protected:
  void makeBlocks(unsigned count, std::initializer_list<std::pair<uint32_t, uint32_t>> edges) {
    function.blocks.resize(count);
    for (const auto& [from, to] : edges) {
      function.blocks[from].succs.push_back(BlockId(to));
      function.blocks[to].preds.push_back(BlockId(from));
    }
  }
  Operand define(uint32_t block, unsigned dwords = 1, Bank bank = Bank::Scalar) {
    const Operand value = function.addValue(dwords, bank);
    function.blocks[block].insts.push_back(function.create(Pseudo::InlineAsm, {value}, {}));
    return value;
  }
  void use(uint32_t block, const Operand& value) {
    function.blocks[block].insts.push_back(function.create(Pseudo::InlineAsm, {}, {value}));
  }
  /// A character for each block: whether the value lives out of it.
  std::string liveOuts(const Operand& value) const {
    const Liveness liveness(function);
    std::string text;
    for (uint32_t block = 0; block < function.blockCount(); ++block)
      text += liveness.livesOut(value.value(), BlockId(block)) ? 'x' : '.';
    return text;
  }

  Function function;
};

TEST_F(LivenessTest, AValueForTheElseArmSkipsTheThenArm) {
  makeBlocks(4, {{0, 1}, {0, 2}, {1, 3}, {2, 3}});
  const Operand forElse = define(0), forJoin = define(0);
  use(2, forElse);
  use(3, forJoin);
  EXPECT_EQ(liveOuts(forElse), "x...");
  EXPECT_EQ(liveOuts(forJoin), "xxx.");
}

TEST_F(LivenessTest, OnlyAValueFromOutsideGoesRoundALoop) {
  makeBlocks(4, {{0, 1}, {1, 2}, {1, 3}, {2, 1}});
  const Operand invariant = define(0), result = define(1);
  use(1, invariant);
  use(3, result);
  EXPECT_EQ(liveOuts(invariant), "xxx.");
  EXPECT_EQ(liveOuts(result), ".x..");
}

TEST_F(LivenessTest, VectorsFollowTheLogicalGraph) {
  makeBlocks(3, {{0, 1}, {1, 2}});
  function.hasLogicalGraph = true;
  function.blocks[1].logicalPreds = function.blocks[2].logicalPreds = {BlockId(0)};
  const Operand scalar = define(0), vector = define(0, 1, Bank::Vector);
  use(2, scalar);
  use(2, vector);
  EXPECT_EQ(liveOuts(scalar), "xx.");
  EXPECT_EQ(liveOuts(vector), "x..");
}

TEST_F(LivenessTest, TheDeadPartOfATupleCostsNoRegister) {
  makeBlocks(2, {{0, 1}});
  const Operand tuple = define(0, 4, Bank::Vector);
  use(1, tuple.part(1, 2));
  const Liveness liveness(function);
  EXPECT_EQ(liveness.liveOutDwords(tuple.value(), BlockId(0)), 0b0110U);
  EXPECT_EQ(liveness.blockPressures()[1].entry.vector, 2U);
  EXPECT_EQ(liveness.blockPressures()[1].exit.vector, 0U);
}

TEST_F(LivenessTest, AUseBeforeItsDefinitionIsRefused) {
  makeBlocks(2, {{0, 1}});
  use(0, define(1));
  EXPECT_THROW(Liveness{function}, Error);
}
}  // namespace
}  // namespace swell
