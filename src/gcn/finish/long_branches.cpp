#include "gcn/finish/long_branches.h"

#include "gcn/emit/encode_function.h"
#include "gcn/finish/free_sgprs.h"
#include "gcn/finish/insertions.h"
#include "gcn/finish/waits/wait.h"
#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "isa/immediates.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr uint64_t kReachBytes = 4 * 0x7fff, kLongestInstructionBytes = 20;
/// Of the far jump with its waits, and the branch around it.
constexpr uint64_t kGrowthBytes = 56;

struct Branch {
  uint32_t block;
  Inst* inst;
};

bool mayHaveFarBranches(const Function& function) {
  uint64_t bytes = 0;
  for (const Block& block : function.blocks)
    bytes += block.insts.size() * kLongestInstructionBytes + (1U << block.alignLog2);
  // Inline assembly, which keeps its text there, can have any size.
  return bytes > kReachBytes || !function.texts.empty();
}

/// Starts from every branch being far. One that reaches its target even so stays near, as the code can only shrink.
std::vector<Branch> findFarBranches(const Function& function, const Target& target) {
  std::vector<Branch> branches;
  std::vector<uint64_t> sizes(function.blockCount()), starts(function.blockCount() + 1);
  uint64_t total = 0;
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const Block& block = function.blocks[at];
    sizes[at] = block.alignLog2 ? 1U << block.alignLog2 : 0;
    for (Inst* const inst : block.insts) {
      sizes[at] += encodedBytes(*inst, target);
      if (inst->isHardware() && info(inst->op()).has(Trait::Branch)) branches.push_back({at, inst});
    }
    total += sizes[at];
  }
  if (total <= kReachBytes) return {};

  constexpr unsigned kRounds = 3;
  for (unsigned round = 0; round < kRounds; ++round) {
    auto next = branches.begin();
    for (uint32_t at = 0; at < function.blockCount(); ++at) {
      starts[at + 1] = starts[at] + sizes[at];
      for (; next != branches.end() && next->block == at; ++next) starts[at + 1] += kGrowthBytes;
    }
    std::erase_if(branches, [&](const Branch& branch) {
      constexpr uint64_t kTerminatorBytes = 16 + 2 * kGrowthBytes;
      const uint64_t from = starts[branch.block + 1], to = starts[index(branchTarget(*branch.inst))];
      return (from < to ? to - from : from - to) + kTerminatorBytes < kReachBytes;
    });
  }
  return branches;
}

void fillFarJump(Function& function, const Target& target, Block& block, BlockId to, FreePair free) {
  const auto add = [&](Op op, std::initializer_list<Operand> results, std::initializer_list<Operand> sources) {
    block.insts.push_back(function.create(op, results, sources));
  };
  const auto waitForScalarWrites = [&] {
    if (target.hasForwardingHazards)
      block.insts.push_back(createControl(function, Op::SWaitcntDepctr, DependencyWait{.saSdst = 0}.pack()));
  };
  // A load whose result nothing reads may still be on its way into a pair that has other uses.
  if (free.isUsedElsewhere) {
    Wait wait;
    wait.require(counterOn(target, Counter::Scalar), 0);
    for (Inst* const inst : createWait(function, target, wait)) block.insts.push_back(inst);
  }
  const Operand pair = Operand::ofReg(free.first, 2), scc = Operand::ofReg(Reg::Scc).withFlags(OperandFlag::Implicit);
  Operand highDistance = Operand::ofBlock(to);
  highDistance.first = static_cast<uint8_t>(SymbolPart::Rel32Hi);
  add(Op::SGetpcB64, {pair}, {});
  waitForScalarWrites();
  add(Op::SAddU32, {pair.low(), scc}, {pair.low(), Operand::ofBlock(to)});
  add(Op::SAddcU32, {pair.high(), scc.withFlags(OperandFlag::Dead)}, {pair.high(), highDistance, scc});
  waitForScalarWrites();
  add(Op::SSetpcB64, {}, {pair});
}

/// Routes `branch` through a new block, which is returned.
BlockId addFarJump(Function& function, const Target& target, const Branch& branch, FreeSgprs& freeSgprs) {
  const BlockId to = branchTarget(*branch.inst);
  const FreePair pair = freeSgprs.onEntryTo(to);
  function.resources.usesVcc |= pair.first == Reg::Vcc;
  if (isSgpr(pair.first)) function.resources.sgprs = std::max(function.resources.sgprs, number(pair.first) + 2);
  const BlockId jump = function.addBlock();
  fillFarJump(function, target, function[jump], to, pair);
  branch.inst->source(0) = Operand::ofBlock(jump);
  function[jump].succs.push_back(to);
  return jump;
}

/// In one sweep, since a block may be the target of thousands of far branches.
void rebuildEdges(Function& function, const std::vector<Branch>& branches) {
  for (const Branch& branch : branches) {
    Block& block = function.blocks[branch.block];
    block.succs.clear();
    for (size_t at = firstTerminator(block); at < block.insts.size(); ++at) {
      const BlockId to = branchTarget(*block.insts[at]);
      if (to != BlockId::None && !block.succs.contains(to)) block.succs.push_back(to);
    }
  }
  for (Block& block : function.blocks) block.preds.clear();
  for (uint32_t at = 0; at < function.blockCount(); ++at)
    for (const BlockId successor : function.blocks[at].succs) function[successor].preds.push_back(BlockId(at));
}
}  // namespace

void relaxLongBranches(Function& function, const Target& target) {
  if (function.blockCount() < 2 || !mayHaveFarBranches(function)) return;
  const std::vector<Branch> branches = findFarBranches(function, target);
  if (branches.empty()) return;

  FreeSgprs freeSgprs(function, target);
  std::vector<BlockId> order;
  auto next = branches.begin();
  for (uint32_t at = 0, count = function.blockCount(); at < count; ++at) {
    order.push_back(BlockId(at));
    if (next != branches.end() && next->block == at && fallsThrough(function.blocks[at]))
      function.blocks[at].insts.push_back(function.create(Op::SBranch, {}, {Operand::ofBlock(BlockId(at + 1))}));
    for (; next != branches.end() && next->block == at; ++next)
      order.push_back(addFarJump(function, target, *next, freeSgprs));
  }
  rebuildEdges(function, branches);
  reorderBlocks(function, order);
  // A far jump back comes from a block of its own, after the end of its loop.
  function.hasOrderedLoops = false;
}
}  // namespace swell
