#include "gcn/exec/collapse_restores.h"

#include <algorithm>
#include <optional>

#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "ir/mir/extras.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
bool ignoresExec(const Function& function, const Inst& inst) {
  if (inst.is(Op::SBranch) || isMeta(inst)) return true;
  const bool isMove = inst.is(Pseudo::Copy) || inst.is(Pseudo::Phi) || inst.is(Pseudo::Pack);
  return (isMove || hasEffect(inst, Effect::ScalarAlu)) && !dependsOnExec(function, inst);
}

class Collapser {
 public:
  Collapser(Function& function, std::span<const Restore> restores)
      : function_(function),
        restores_(restores.begin(), restores.end()),
        entries_(function.blockCount(), Entry::Unknown) {
    // Only for looking up, so the order of addresses does not show.
    std::sort(restores_.begin(), restores_.end(), [](const Restore& a, const Restore& b) { return a.inst < b.inst; });
  }

  void run() {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) reachesWholeRestore(BlockId(at));
    std::vector<BlockId> emptied;
    for (uint32_t at = 0; at < function_.blockCount(); ++at)
      if (dropRestores(function_.blocks[at]) && isOnlyJump(function_.blocks[at]) && at != 0)
        emptied.push_back(BlockId(at));
    if (!emptied.empty()) bypass(emptied);
  }

 private:
  /// Whether the first use of exec from the top of a block is a whole restore.
  enum class Entry : uint8_t { Unknown, No, Yes };

  const Restore* findRestore(const Inst* inst) const {
    if (!writesExec(*inst)) return nullptr;
    const auto found = std::lower_bound(restores_.begin(), restores_.end(), inst,
                                        [](const Restore& a, const Inst* b) { return a.inst < b; });
    return found != restores_.end() && found->inst == inst ? &*found : nullptr;
  }

  /// Nothing if the instruction ignores exec.
  std::optional<bool> isWholeRestore(const Inst* inst) const {
    if (const Restore* const restore = findRestore(inst)) return restore->isWhole;
    return ignoresExec(function_, *inst) ? std::nullopt : std::optional(false);
  }

  bool reachesWholeRestore(BlockId start) {
    std::vector<BlockId> path;
    std::optional<bool> answer;
    for (BlockId block = start; !answer;) {
      if (entries_[index(block)] != Entry::Unknown) {
        answer = entries_[index(block)] == Entry::Yes;
        break;
      }
      entries_[index(block)] = Entry::No;
      path.push_back(block);
      for (size_t at = 0; at < function_[block].insts.size() && !answer; ++at)
        answer = isWholeRestore(function_[block].insts[at]);
      if (!answer && function_[block].succs.size() != 1) answer = false;
      if (!answer) block = function_[block].succs[0];
    }
    for (const BlockId block : path) entries_[index(block)] = *answer ? Entry::Yes : Entry::No;
    return *answer;
  }

  bool dropRestores(Block& block) const {
    bool isCovered = block.succs.size() == 1 && entries_[index(block.succs[0])] == Entry::Yes;
    for (size_t at = block.insts.size(); at-- > 0;) {
      Inst* const inst = block.insts[at];
      if (isCovered && findRestore(inst)) {
        block.insts[at] = nullptr;
      } else {
        isCovered = isWholeRestore(inst).value_or(isCovered);
      }
    }
    return std::erase(block.insts, nullptr) != 0;
  }

  bool isOnlyJump(const Block& block) const {
    const auto emitsNothing = [](const Inst* inst) { return inst->is(Pseudo::DebugValue) || inst->is(Op::SBranch); };
    return block.succs.size() == 1 && endOfPhis(function_[block.succs[0]]) == 0 && block.loopEnd == BlockId::None &&
           std::all_of(block.insts.begin(), block.insts.end(), emitsNothing);
  }

  /// Where each block leads once the emptied ones are gone. One block of a cycle of them stays.
  std::vector<BlockId> findReplacements(const std::vector<BlockId>& emptied) const {
    std::vector<BlockId> replacement(function_.blockCount()), path;
    std::vector<bool> isPending(function_.blockCount());
    for (uint32_t at = 0; at < function_.blockCount(); ++at) replacement[at] = BlockId(at);
    for (const BlockId block : emptied) isPending[index(block)] = true;
    for (BlockId block : emptied) {
      for (path.clear(); isPending[index(block)]; block = function_[block].succs[0]) {
        isPending[index(block)] = false;
        path.push_back(block);
      }
      for (const BlockId step : path) replacement[index(step)] = replacement[index(block)];
    }
    return replacement;
  }

  void bypass(const std::vector<BlockId>& emptied) {
    const std::vector<BlockId> replacement = findReplacements(emptied);
    std::vector<BlockId> kept;
    for (uint32_t at = 0; at < function_.blockCount(); ++at)
      if (replacement[at] == BlockId(at)) kept.push_back(BlockId(at));
    for (size_t at = 0; at < kept.size(); ++at)
      redirect(kept[at], at + 1 < kept.size() ? kept[at + 1] : BlockId::None, replacement);
    function_.hasOrderedLoops = false;
    reorderBlocks(function_, kept);
  }

  void redirect(BlockId id, BlockId newNext, const std::vector<BlockId>& replacement) {
    Block& block = function_[id];
    const BlockId oldNext = BlockId(index(id) + 1);
    const bool falls = fallsThrough(block) && block.succs.contains(oldNext);
    for (Inst* const inst : block.insts)
      for (Operand& source : inst->sources())
        if (source.isBlock()) source = Operand::ofBlock(replacement[source.id()]);
    for (unsigned at = 0; at < block.succs.size(); ++at) {
      const BlockId succ = replacement[index(block.succs[at])];
      if (succ == block.succs[at]) continue;
      if (block.succs.contains(succ)) {
        mergeProbabilities(function_, id, block.succs.indexOf(succ), at);
        block.succs.eraseAt(at--);
      } else {
        block.succs[at] = succ;
        function_[succ].preds.push_back(id);
      }
    }
    if (falls && replacement[index(oldNext)] != newNext)
      block.insts.push_back(function_.create(Op::SBranch, {}, {Operand::ofBlock(replacement[index(oldNext)])}));
  }

  Function& function_;
  std::vector<Restore> restores_;
  std::vector<Entry> entries_;
};
}  // namespace

void collapseRestores(Function& function, std::span<const Restore> restores) {
  if (restores.size() > 1) Collapser(function, restores).run();
}
}  // namespace swell
