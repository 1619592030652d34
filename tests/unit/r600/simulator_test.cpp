// The simulator refuses what the hardware would run wrongly. Beside each illegal program lies a legal neighbour.
#include <gtest/gtest.h>

#include "isa/r600/encode.h"
#include "launch/launcher.h"
#include "object/r600/object_file.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
using enum R600Op;
using Clause = std::vector<std::vector<AluInst>>;
constexpr uint8_t X = 0, Y = 1, Z = 2, W = 3;
constexpr Source kZero{Select::Zero}, kOne{Select::OneInt}, kPop{Select::LdsQueuePop};

AluInst alu(R600Op op, uint8_t channel, Source a = {}, Source b = {}, Source c = {}, uint8_t swizzle = 0) {
  return {.op = op,
          .sources = {a, b, c},
          .resultRegister = uint8_t(info(op).has(AluInfo::NoResult) ? 0 : 7),
          .resultChannel = channel,
          .bankSwizzle = swizzle,
          .writes = !info(op).has(AluInfo::NoResult)};
}

/// Runs `flow`, all of whose ALU instructions get their own copy of `clause`. Returns the error, or "".
std::string faultOf(const Clause& clause, std::vector<FlowInst> flow = {{FlowOp::Alu}}, KernelConfig config = {8, 0, 1},
                    const std::vector<FetchInst>& fetches = {}) {
  flow.push_back({.endsProgram = true});
  flow.resize((flow.size() + 1) / 2 * 2);
  std::vector<uint64_t> words(flow.size());
  for (size_t at = 0; at < flow.size(); ++at) {
    FlowInst inst = flow[at];
    if (inst.op == FlowOp::FetchClause) {
      words.resize((words.size() + 1) / 2 * 2);
      inst.address = uint32_t(words.size());
      inst.count = uint8_t(fetches.size());
      for (const FetchInst& fetch : fetches) words.insert(words.end(), {encode(fetch)[0], encode(fetch)[1]});
    } else if (runsAluClause(inst.op)) {
      inst.address = uint32_t(words.size());
      for (const std::vector<AluInst>& group : clause) {
        for (const AluInst& member : group) words.push_back(encode(member, &member == &group.back()));
      }
      inst.count = uint8_t(words.size() - inst.address);
      inst.windows[0].lines = 1;
    }
    words[at] = encode(inst);
  }
  ObjectFile object{.text = std::string(reinterpret_cast<const char*>(words.data()), words.size() * kWordBytes)};
  object.symbols.push_back(
      {.name = "k", .sizeBytes = uint32_t(object.text.size()), .isKernel = true, .config = config});
  try {
    uint8_t buffer[4] = {};
    sim::Launch launch{.packet = {.kernel = "k"}};
    if (!fetches.empty() && fetches[0].buffer == Buffer::OldValues)
      launch.arguments.push_back({.kind = sim::Argument::Kind::Buffer, .bytes = buffer});
    sim::Launcher(writeObjectFile(object)).run(launch, {.instructionLimit = 1000});
    return "";
  } catch (const Error& error) {
    return error.message;
  }
}

#define EXPECT_FAULT(fault, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, fault)

TEST(R600Simulator, AChannelHasOneReadPortInEachCycle) {
  EXPECT_FAULT(faultOf({{alu(Mov, X, {1, X}), alu(Mov, Y, {2, X})}}), "read port of channel x in cycle 0");
  EXPECT_EQ(faultOf({{alu(Mov, X, {1, X}), alu(Mov, Y, {2, X}, {}, {}, 2)}}), "");
  EXPECT_EQ(faultOf({{alu(Mov, X, {1, X}), alu(Mov, Y, {1, X})}}), "");
}

TEST(R600Simulator, TheTransSlotReadsItsConstantsFirst) {
  EXPECT_FAULT(faultOf({{alu(Mov, X), alu(CndeInt, X, kZero, kOne, kOne)}}), "three constants");
  EXPECT_FAULT(faultOf({{alu(Mov, X), alu(CndeInt, X, kZero, kOne, {2, Y})}}), "in the cycle of a constant");
  EXPECT_FAULT(faultOf({{alu(Mov, X), alu(CndeInt, X, kZero, kOne, {2, Y}, 1)}}), "two slots write T7.X");
  EXPECT_EQ(faultOf({{alu(MulloInt, X, kOne, {2, Y})}}), "");
}

TEST(R600Simulator, AGroupReadsTwoPairsOfLockedConstants) {
  constexpr uint16_t kFirst = Select::Cache0;
  EXPECT_FAULT(faultOf({{alu(Fma, X, {kFirst, X}, {kFirst, Z}, {kFirst + 1, X})}}), "two pairs");
  EXPECT_EQ(faultOf({{alu(Fma, X, {kFirst, X}, {kFirst, Y}, {kFirst + 1, X})}}), "");
  EXPECT_FAULT(faultOf({{alu(Mov, X, {kFirst + kConstantsInLine, X})}}), "has not locked");
  EXPECT_FAULT(faultOf({{alu(Mov, X, {kFirst + 4, X})}}), "byte 64 of the arguments");
}

TEST(R600Simulator, InstructionsMustFitTheSlots) {
  EXPECT_FAULT(faultOf({{alu(Mov, X), alu(BfeInt, X)}}), "slot of BFE_INT");
  EXPECT_FAULT(faultOf({{alu(RecipIeee, X), alu(Mov, Y)}}), "follows the t slot");
  EXPECT_FAULT(faultOf({{alu(Dot4, X), alu(Dot4, Y), alu(Dot4, Z)}}), "must fill the four vector slots");
  EXPECT_EQ(faultOf({{alu(Dot4, X), alu(Dot4, Y), alu(Dot4, Z), alu(Dot4, W)}}), "");
  EXPECT_FAULT(faultOf({{alu(Mov, X, {Select::Literal})}}), "past the end");
}

TEST(R600Simulator, AClausesStateStartsEmpty) {
  EXPECT_FAULT(faultOf({{alu(Mov, X)}, {alu(Mov, X, {Select::PreviousVector, Y})}}), "slot y of the previous group");
  EXPECT_EQ(faultOf({{alu(Mov, Y)}, {alu(Mov, X, {Select::PreviousVector, Y})}}), "");

  const AluInst indexed = alu(Mov, Y, {.select = 2, .isRelative = true});
  EXPECT_FAULT(faultOf({{indexed}}), "has not loaded AR.x");
  EXPECT_FAULT(faultOf({{alu(MovaInt, X, kOne), indexed}}), "both loads and uses");
  EXPECT_EQ(faultOf({{alu(MovaInt, X, kOne)}, {indexed}}), "");

  AluInst setter = alu(PredSeteInt, X), predicated = alu(Mov, X);
  setter.updatesPredicate = true;
  predicated.predication = Predication::IfSet;
  EXPECT_FAULT(faultOf({{predicated}}), "has not set the predicate");
  EXPECT_EQ(faultOf({{setter}, {predicated}}), "");
}

TEST(R600Simulator, TheLdsQueueIsEmptiedInItsClause) {
  EXPECT_FAULT(faultOf({{alu(LdsReadRet, X, kZero)}}), "ends with data in the LDS queue");
  EXPECT_FAULT(faultOf({{alu(LdsReadRet, X, kZero), alu(Mov, Y, kPop)}}), "more from the LDS queue");
  EXPECT_EQ(faultOf({{alu(LdsReadRet, X, kZero)}, {alu(Mov, Y, kPop)}}), "");
  EXPECT_FAULT(faultOf({{alu(LdsWrite, X, kOne, kZero)}}), "out of bounds of the LDS");
  EXPECT_FAULT(faultOf({{alu(LdsShortWrite, X, kOne, kZero)}}), "misaligned");
}

TEST(R600Simulator, RegistersEndWhereTheConfigSays) {
  EXPECT_FAULT(faultOf({{alu(Mov, X, {8, X})}}), "T8 is beyond the 8 registers");
  EXPECT_FAULT(faultOf({{alu(MovaInt, X, kOne)}, {alu(Mov, X, {.select = 7, .isRelative = true})}}),
               "lane 0 indexes T8");
}

TEST(R600Simulator, FetchClausesAreShortAndIndependent) {
  const auto faultOfFetches = [](const std::vector<FetchInst>& fetches) {
    return faultOf({}, {{FlowOp::FetchClause}}, {8}, fetches);
  };
  const FetchInst fetch{.buffer = Buffer::Arguments, .resultRegister = 2, .components = {0, 7, 7, 7}};
  EXPECT_EQ(faultOfFetches(std::vector(16, fetch)), "");
  EXPECT_FAULT(faultOfFetches(std::vector(17, fetch)), "17 fetches");
  EXPECT_FAULT(faultOfFetches({fetch, {.buffer = Buffer::Arguments, .addressRegister = 2}}),
               "another of the same clause");
  EXPECT_FAULT(faultOfFetches({{.buffer = Buffer::Global}}), "null pointer");
}

TEST(R600Simulator, AnOldValueLiesInTheWavesOwnSlotOnceItIsAcknowledged) {
  // T7.X becomes 0, and T7.Y the wave's first slot: its engine is doubled 8 times, and the sum with its id 6 more.
  Clause ownSlot = {{alu(Mov, X, kZero), alu(Mov, Y, {Select::EngineId})}};
  ownSlot.insert(ownSlot.end(), 8, {alu(Lshl, Y, {7, Y}, kOne)});
  ownSlot.push_back({alu(AddInt, Y, {7, Y}, {Select::WaveId})});
  ownSlot.insert(ownSlot.end(), 6, {alu(Lshl, Y, {7, Y}, kOne)});
  const auto faultOfAtomic = [](const Clause& clause, bool isAcknowledged, FlowOp next) {
    const FlowInst atomic{.op = FlowOp::MemRat, .rat = {RatOp::Add, 7, 7, 15, isAcknowledged}};
    const FetchInst fetch{.buffer = Buffer::OldValues, .addressRegister = 7, .addressChannel = Y};
    return faultOf(clause, {{FlowOp::Alu}, atomic, {next}, {FlowOp::FetchClause}}, {8}, {fetch});
  };
  EXPECT_EQ(faultOfAtomic(ownSlot, true, FlowOp::WaitAck), "");
  EXPECT_FAULT(faultOfAtomic(ownSlot, true, FlowOp::Nop), "WAIT_ACK has not waited for");
  EXPECT_FAULT(faultOfAtomic(ownSlot, false, FlowOp::WaitAck), "WAIT_ACK has not waited for");
  ownSlot.push_back({alu(SubInt, Y, {7, Y}, kOne)});
  EXPECT_FAULT(faultOfAtomic(ownSlot, true, FlowOp::WaitAck), "but its wave's are");
}

TEST(R600Simulator, TheBranchStackHoldsWhatTheConfigSays) {
  const auto nest = [](uint8_t depth) {
    std::vector<FlowInst> flow(depth, {FlowOp::AluPushBefore});
    flow.push_back({.op = FlowOp::Pop, .popCount = depth});
    return flow;
  };
  const Clause clause = {{alu(Mov, X)}};
  EXPECT_EQ(faultOf(clause, nest(3), {8, 1}), "");
  EXPECT_FAULT(faultOf(clause, nest(4), {8, 1}), "the branch stack overflows");
  const std::vector<FlowInst> loop = {{FlowOp::LoopStart, 3}, {FlowOp::LoopBreak, 2}, {FlowOp::EndLoop, 1}};
  EXPECT_EQ(faultOf(clause, loop, {8, 1}), "");
  EXPECT_FAULT(faultOf(clause, loop, {8, 0}), "the branch stack overflows");
  EXPECT_FAULT(faultOf(clause, {{FlowOp::AluPopAfter}}), "no push to pop");
  EXPECT_FAULT(faultOf(clause, {{FlowOp::AluPushBefore}}, {8, 1}), "ends with masks");
  EXPECT_FAULT(faultOf(clause, {{FlowOp::LoopStart, 2}, {FlowOp::EndLoop, 1}}, {8, 1}), "has not ended after 1000");
}

TEST(R600ObjectFile, AFileThatIsCutShortIsRefused) {
  ObjectFile object{.text = std::string(16, '\0')};
  object.symbols.push_back({.name = "k", .sizeBytes = 16, .isKernel = true, .config = {3, 2, 1}});
  const std::string bytes = writeObjectFile(object);
  EXPECT_EQ(readObjectFile(bytes).symbols.at(0).config.stackEntries, 2U);
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(readObjectFile(bytes.substr(0, size)), Error);
}
}  // namespace
}  // namespace swell::r600
