#include "opt/place_code.h"

#include <algorithm>
#include <optional>

#include "analysis/dominators.h"
#include "analysis/memory_order.h"
#include "ir/edit_blocks.h"
#include "ir/generic_access.h"
#include "ir/generic_traits.h"
#include "ir/intrinsics.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
constexpr uint32_t kMostLoopsLeft = 16, kMostStepsMoved = 16;

bool isMovable(const Inst& inst) {
  if (inst.resultCount != 1 || inst.has(InstFlag::Pinned)) return false;
  if (!inst.is(Generic::Load)) return isSafeToSpeculate(inst);
  return readsConstantMemory(inst);
}

enum class LdsLoads : uint8_t { Stay, Sink };

class Sinker {
 public:
  Sinker(Function& function, LdsLoads loads)
      : function_(function),
        loads_(loads),
        dominators_(function),
        neededIn_(function.valueCount(), BlockId::None),
        arrivals_(function.blockCount()) {}

  void run() {
    for (const Block& block : function_.blocks)
      for (const Inst* const phi : phisOf(block))
        for (unsigned at = 0; at < phi->sourceCount; ++at) noteUse(phi->source(at), block.preds[at]);
    for (uint32_t at = function_.blockCount(); at-- > 0;) sweep(BlockId(at));
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      std::vector<Inst*>& insts = function_.blocks[at].insts;
      if (arrivals_[at].empty()) continue;
      const auto phiCount = static_cast<ptrdiff_t>(phisOf(function_.blocks[at]).size());
      insts.insert(insts.begin() + phiCount, arrivals_[at].rbegin(), arrivals_[at].rend());
    }
  }

 private:
  static constexpr unsigned kMostSteps = 16;

  void noteUse(const Operand& source, BlockId block) {
    if (!source.isValue()) return;
    BlockId& common = neededIn_[source.id()];
    if (common == BlockId::None) common = block;
    for (unsigned step = 0; common != block && !dominators_.dominates(common, block); ++step)
      common = step < kMostSteps ? dominators_.parent(common) : BlockId(0);
  }

  static bool shortensLives(const Inst& inst) {
    unsigned dwords = 0;
    for (const Operand& source : inst.sources()) dwords += source.isValue() ? source.dwords : 0;
    return dwords <= inst.result().dwords;
  }

  /// Only as far as an arm of the block's own branch, so that no other block's stores lie on the way.
  BlockId placeForLdsLoad(const Inst& load, BlockId home) const {
    const BlockId place = neededIn_[load.result().id()];
    const MemoryUse use = memoryUseOf(load);
    if (place == BlockId::None || !use.is(MemoryUse::Kind::Read) || changedBelow_.mayAffect(use)) return home;
    const Block& arm = function_[place];
    return arm.preds.size() == 1 && arm.preds[0] == home && arm.loop == function_[home].loop ? place : home;
  }

  BlockId placeFor(const Inst& inst, BlockId home) const {
    if (loads_ == LdsLoads::Sink && inst.is(Generic::Load) && inst.memory.space == AddressSpace::Local)
      return placeForLdsLoad(inst, home);
    BlockId place = inst.resultCount == 1 && inst.result().isValue() ? neededIn_[inst.result().id()] : home;
    if (place == BlockId::None || place <= home || !isMovable(inst)) return home;
    // A load that is issued early is hidden behind what follows.
    if (inst.is(Generic::Load)) return home;
    for (unsigned step = 0; place != home && function_[place].loop != function_[home].loop; ++step)
      place = step < kMostSteps ? dominators_.parent(place) : home;
    const bool isArm =
        function_[place].preds.size() == 1 && function_[function_[place].preds[0]].loop == function_[home].loop;
    return isArm || shortensLives(inst) ? place : home;
  }

  void sweep(BlockId block) {
    std::vector<Inst*>& insts = function_[block].insts;
    size_t kept = insts.size();
    changedBelow_ = {};
    for (size_t at = insts.size(); at-- > 0;) {
      Inst* const inst = insts[at];
      const BlockId place = placeFor(*inst, block);
      if (place == block) {
        insts[--kept] = inst;
      } else {
        arrivals_[index(place)].push_back(inst);
      }
      if (inst->is(Pseudo::Phi)) continue;
      if (loads_ == LdsLoads::Sink && !isArithmetic(*inst)) changedBelow_.add(memoryUseOf(*inst));
      for (const Operand& source : inst->sources()) noteUse(source, place);
    }
    insts.erase(insts.begin(), insts.begin() + static_cast<ptrdiff_t>(kept));
  }

  Function& function_;
  const LdsLoads loads_;
  ChangedMemory changedBelow_;  ///< by the rest of the block in hand
  const Dominators dominators_;
  std::vector<BlockId> neededIn_;             ///< the common dominator of each value's uses so far
  std::vector<std::vector<Inst*>> arrivals_;  ///< last first
};

/// What decides whether a load may leave a loop.
struct LoopMemory {
  ChangedMemory changed;
  bool leavesOnlyAtLatch = true;  ///< and never ends the wave
};

bool mayNotReturn(const Inst& inst) {
  if (!inst.is(Generic::Intrinsic)) return inst.is(Generic::Call) || inst.is(Pseudo::InlineAsm);
  const Intrinsic which = intrinsicOf(inst);
  return which == Intrinsic::Trap || which == Intrinsic::EndProgram || which == Intrinsic::Kill ||
         which == Intrinsic::SendMessageHalt || which == Intrinsic::ChainCall;
}

/// By header.
std::vector<LoopMemory> findLoopMemory(const Function& function) {
  std::vector<LoopMemory> loops(function.blockCount());
  std::vector<BlockId> furthestTarget(function.blockCount(), BlockId(0));
  for (uint32_t at = function.blockCount(); at-- > 0;) {
    const Block& block = function.blocks[at];
    if (block.loop == BlockId::None) continue;
    LoopMemory& loop = loops[index(block.loop)];
    BlockId& furthest = furthestTarget[index(block.loop)];
    for (const Inst* const inst : block.insts) {
      if (isArithmetic(*inst)) continue;
      loop.changed.add(memoryUseOf(*inst));
      if (mayNotReturn(*inst)) furthest = BlockId::None;
    }
    const BlockId latch = function[block.loop].loopEnd;
    if (BlockId(at) != latch) furthest = std::max(furthest, *std::ranges::max_element(block.succs));
    if (block.loop != BlockId(at)) continue;
    loop.leavesOnlyAtLatch = furthest <= latch;
    if (block.parentLoop == BlockId::None) continue;
    loops[index(block.parentLoop)].changed.add(loop.changed);
    BlockId& ofParent = furthestTarget[index(block.parentLoop)];
    ofParent = std::max({ofParent, furthest, *std::ranges::max_element(function[latch].succs)});
  }
  return loops;
}

/// Without `loops`, the only loads that move are those of constant memory in a header.
void hoist(Function& function, const std::vector<LoopMemory>& loops) {
  const Dominators dominators(function);
  const auto mayLeave = [&](const Inst& inst, BlockId place, BlockId loop) {
    if (!dominators.dominates(place, function[loop].loopEnd)) return false;
    if (!inst.is(Generic::Load)) return isMovable(inst);
    if (loops.empty()) return place == loop && isMovable(inst);
    // A load must not run where the loop would have left before it.
    const LoopMemory& memory = loops[index(loop)];
    if (place != loop && !memory.leavesOnlyAtLatch) return false;
    return !hasSideEffects(inst) && inst.memory.ordering == Ordering::NotAtomic &&
           !memory.changed.mayAffect(memoryUseOf(inst));
  };
  // What lies outside every loop counts as the entry's: only its order against a later loop's header matters.
  std::vector<BlockId> homes(function.valueCount(), BlockId(0));
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    if (function.blocks[at].loopDepth == 0) continue;
    std::erase_if(function.blocks[at].insts, [&](Inst* inst) {
      BlockId latest = inst->is(Pseudo::Phi) ? BlockId(at) : BlockId(0), place = BlockId(at);
      for (const Operand& source : inst->sources())
        if (source.isValue()) latest = std::max(latest, homes[source.id()]);
      for (BlockId loop = function[place].loop; loop != BlockId::None && latest < loop; loop = function[place].loop) {
        const bool isFarEnough = function.blocks[at].loopDepth - function[place].loopDepth == kMostLoopsLeft;
        if (isFarEnough || !mayLeave(*inst, place, loop)) break;
        place = function[loop].preds[0];
      }
      for (const Operand& result : inst->results())
        if (result.isValue()) homes[result.id()] = place;
      if (place == BlockId(at)) return false;
      function[place].insts.insert(function[place].insts.end() - 1, inst);
      return true;
    });
  }
}

/// The cache line of the kernel's arguments that the instruction loads from, if it does.
std::optional<uint32_t> argumentLineOf(const Function& function, const Inst& inst) {
  constexpr int32_t kLineBytes = 64;
  const Inst* const base = inst.is(Generic::Load) ? function.definitionOf(inst.source(0)) : nullptr;
  if (!base || !base->is(Generic::Input) || inputOf(*base) != KernelInput::KernargPointer || !isMovable(inst))
    return std::nullopt;
  const auto end = int64_t{inst.mods.offset} + bytesMovedBy(inst);
  const bool isInside = inst.mods.offset >= 0 && end <= function.kernel.kernargBytes;
  return isInside ? std::optional(inst.mods.offset / kLineBytes) : std::nullopt;
}

/// Each line of the arguments is a miss in the scalar cache at first. In the entry block those misses overlap.
void touchArgumentLinesAtEntry(Function& function) {
  constexpr unsigned kMostLines = 4;
  std::vector<Inst*>& entry = function.blocks[0].insts;
  SmallVector<uint32_t, kMostLines> lines;
  const auto opensLine = [&](const Inst& inst) {
    const std::optional<uint32_t> line = argumentLineOf(function, inst);
    if (!line || lines.size() == kMostLines || lines.contains(*line)) return false;
    lines.push_back(*line);
    return true;
  };
  for (const Inst* const inst : entry) opensLine(*inst);
  for (Block& block : std::span(function.blocks).subspan(1)) {
    std::erase_if(block.insts, [&](Inst* inst) {
      if (!inst->is(Generic::Load) || inst->result().dwords > 2 || !opensLine(*inst)) return false;
      entry.insert(entry.end() - 1, inst);
      return true;
    });
  }
}

/// A counter's step goes just before its first reader, so that it is likely to take the counter's own register.
void stepAtEndOfLoops(Function& function) {
  for (Block& latch : function.blocks) {
    if (latch.loop == BlockId::None || &function[function[latch.loop].loopEnd] != &latch) continue;
    SmallVector<Inst*, kMostStepsMoved> steps;
    for (const Inst* const phi : phisOf(function[latch.loop])) {
      Inst* const step = function.definitionOf(phi->source(1));
      if (step && step->is(Generic::Add) && step->source(0) == phi->result() && steps.size() < kMostStepsMoved)
        steps.push_back(step);
    }
    for (Inst* const step : steps) {
      const auto readsStep = [&](const Operand& source) { return function.definitionOf(source) == step; };
      const auto place = std::ranges::find(latch.insts, step);
      const auto reader = std::find_if(place, latch.insts.end(), [&](const Inst* inst) {
        return inst == latch.insts.back() || std::ranges::any_of(inst->sources(), readsStep);
      });
      if (place != latch.insts.end()) std::rotate(place, place + 1, reader);
    }
  }
}

bool hasLoop(const Function& function) { return std::ranges::any_of(function.blocks, &Block::loopDepth); }
}  // namespace

void hoistInvariants(Function& function, const Target& /*target*/) {
  if (hasLoop(function)) hoist(function, {});
  if (function.isKernel()) touchArgumentLinesAtEntry(function);
}

void hoistLoadsAndInvariants(Function& function, const Target& /*target*/) {
  if (hasLoop(function)) hoist(function, findLoopMemory(function));
}

void sinkInstructions(Function& function, const Target& /*target*/) {
  if (function.blockCount() > 1) Sinker(function, LdsLoads::Stay).run();
  stepAtEndOfLoops(function);
}

void sinkLoadsAndInstructions(Function& function, const Target& /*target*/) {
  if (function.blockCount() > 1) Sinker(function, LdsLoads::Sink).run();
}
}  // namespace swell
