#include "analysis/verify.h"

#include <optional>

#include "analysis/dominators.h"
#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "ir/generic.h"
#include "ir/generic_traits.h"
#include "ir/mir/print.h"
#include "ir/mir/print_inst.h"
#include "ir/verify_operands.h"

namespace swell {
namespace {
class Verifier {
 public:
  Verifier(const Function& function, const Target& target)
      : function_(function), target_(target), isForeign_(function.mirExtras && !function.hasLogicalGraph) {}

  void run() {
    if (function_.blocks.empty()) fail("the function has no blocks");
    checkEdges(&Block::succs, &Block::preds, "linear");
    if (function_.hasLogicalGraph) checkEdges(&Block::logicalSuccs, &Block::logicalPreds, "logical");
    if (function_.hasOrderedLoops) checkLoops();
    forEachBlock([&](const Block& block) {
      checkInsts(block);
      inst_ = nullptr;
      function_.isSelected ? checkBranches(block) : checkGenericEnd(block);
      if (function_.hasLogicalGraph && function_.isSelected) checkLaneFlow(block);
    });
    if (function_.isSsa && !isForeign_) checkSsa();
  }

 private:
  struct Place {
    BlockId block = BlockId::None;
    uint32_t position = 0;
  };

  template <class Visit>
  void forEachBlock(Visit visit) {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      block_ = BlockId(at);
      inst_ = nullptr;
      visit(function_[block_]);
    }
  }

  std::string nameOf(BlockId block) const { return InstPrinter(function_, target_).blockName(block); }

  template <class... Args>
  [[noreturn]] void reject(Pattern<Args...> pattern, const Args&... args) const {
    Error error{.message = format("malformed code in {}: {}", nameOf(block_), swell::format(pattern, args...))};
    if (inst_) error.notes.push_back(printMir(*inst_, function_, target_));
    throw error;
  }

  void checkEdges(BlockList Block::* succs, BlockList Block::* preds, std::string_view graph) {
    // Successor lists are short, so both directions are looked up there.
    std::vector<uint32_t> arrivals(function_.blockCount());
    std::vector<BlockId> lastSeenFrom(function_.blockCount(), BlockId::None);
    const auto checkOnce = [&](const BlockList& list) {
      for (const BlockId other : list) {
        if (index(other) >= function_.blockCount()) reject("a {} edge names no block", graph);
        if (lastSeenFrom[index(other)] == block_) reject("a {} edge names {} twice", graph, nameOf(other));
        lastSeenFrom[index(other)] = block_;
      }
    };
    forEachBlock([&](const Block& block) {
      checkOnce(block.*succs);
      for (const BlockId succ : block.*succs) ++arrivals[index(succ)];
    });
    lastSeenFrom.assign(function_.blockCount(), BlockId::None);
    forEachBlock([&](const Block& block) {
      checkOnce(block.*preds);
      for (const BlockId pred : block.*preds)
        if (!(function_[pred].*succs).contains(block_))
          reject("the {} predecessor {} has no edge to it", graph, nameOf(pred));
      if (arrivals[index(block_)] != (block.*preds).size()) reject("a {} predecessor is not listed", graph);
    });
  }

  void checkLoops() {
    std::vector<BlockId> open;
    forEachBlock([&](const Block& block) {
      while (!open.empty() && function_[open.back()].loopEnd < block_) open.pop_back();
      const BlockId around = open.empty() ? BlockId::None : open.back();
      if (block.loop == block_) {
        if (block.parentLoop != around) reject("the loop's parent is not the loop around it");
        if (block.loopEnd < block_ || index(block.loopEnd) >= function_.blockCount() ||
            !loopContains(function_, around, block.loopEnd))
          reject("the loop does not end inside the loop around it");
        open.push_back(block_);
      } else if (block.loop != around) {
        reject("the block does not name the innermost loop around it");
      }
      if (block.loopDepth != open.size()) reject("the loop depth is {}, not {}", block.loopDepth, open.size());
      for (const BlockList* succs : {&block.succs, &block.logicalSuccs})
        for (const BlockId succ : *succs)
          if (succ <= block_ && (function_[succ].loop != succ || !loopContains(function_, succ, block_)))
            reject("the edge to {} goes backwards, but to no header of a loop around it", nameOf(succ));
    });
  }

  void checkInsts(const Block& block) {
    bool isPastPhis = false, isPastTerminator = false, hasScc = isForeign_ || !function_.hasLogicalGraph;
    for (const Inst* const inst : block.insts) {
      inst_ = inst;
      if (const std::string fault = findOperandFault(*inst, function_, target_); !fault.empty()) reject("{}", fault);
      if (inst->is(Pseudo::DebugValue)) continue;
      if (inst->is(Pseudo::Phi)) {
        if (isPastPhis) reject("a phi follows another kind of instruction");
        const unsigned preds = phiPredecessors(function_, block, *inst).size();
        if (inst->sourceCount != preds) reject("the phi has {} sources for {} predecessors", inst->sourceCount, preds);
        continue;
      }
      if (inst->is(Pseudo::Entry) && (index(block_) != 0 || inst != block.insts.front()))
        reject("the Entry is not the first instruction");
      isPastPhis = true;
      const bool ends = inst->isGeneric() ? familyOf(*inst) == GenericFamily::Terminator : isTerminator(*inst);
      if (isPastTerminator && (!ends || inst->isGeneric())) reject("an instruction follows a terminator");
      isPastTerminator = ends;
      if (!hasScc && readsRegister(*inst, Reg::Scc)) reject("SCC is read where it is not live");
      for (const Operand& result : inst->results())
        if (result.isReg(Reg::Scc) && function_.hasLogicalGraph) hasScc = !result.has(OperandFlag::Dead);
    }
  }

  void checkGenericEnd(const Block& block) const {
    const Inst* const last = block.insts.empty() ? nullptr : block.insts.back();
    if (!last || familyOf(*last) != GenericFamily::Terminator) reject("the block has no terminator");
    if (function_.hasLogicalGraph) return;
    const unsigned expected = last->is(Generic::Jump) ? 1 : last->is(Generic::Branch) ? 2 : 0;
    if (block.succs.size() != expected) reject("the block has {} successors, not {}", block.succs.size(), expected);
  }

  void checkBranches(const Block& block) {
    BlockList reached;
    for (size_t at = firstTerminator(block); at < block.insts.size(); ++at) {
      inst_ = block.insts[at];
      const BlockId target = branchTarget(*inst_);
      if (target == BlockId::None) continue;
      if (!block.succs.contains(target)) reject("the branch goes to {}, which is no successor", nameOf(target));
      reached.push_back(target);
    }
    inst_ = nullptr;
    // From selection until the flow is made linear, a LaneBranch stands for the branches.
    if (isForeign_ ||
        (!function_.hasLogicalGraph && !block.insts.empty() && block.insts.back()->is(Pseudo::LaneBranch)))
      return;
    if (fallsThrough(block) && !block.succs.empty()) {
      const BlockId next = BlockId(index(block_) + 1);
      if (!block.succs.contains(next)) reject("the block falls into the next, which is no successor");
      reached.push_back(next);
    }
    const bool jumpsByAddress = !block.insts.empty() && endsFlow(*block.insts.back()) && !isBranch(*block.insts.back());
    for (const BlockId succ : block.succs)
      if (!reached.contains(succ) && !jumpsByAddress) reject("nothing branches to the successor {}", nameOf(succ));
  }

  void checkLaneFlow(const Block& block) {
    const bool isLogical = !block.logicalPreds.empty() || index(block_) == 0;
    bool hasLaneBranch = false;
    for (const Inst* const inst : block.insts) {
      inst_ = inst;
      const bool isVectorCode =
          inst->resultCount && function_.isVector(inst->result()) && !inst->has(InstFlag::WholeWave);
      if (isVectorCode && (hasLaneBranch || !isLogical || inst->has(InstFlag::ExecSetup)))
        reject("vector code lies where exec does not hold the block's lanes");
      if (!inst->is(Pseudo::LaneBranch)) continue;
      hasLaneBranch = true;
      for (const Operand& source : inst->sources())
        if (source.isBlock() && !block.logicalSuccs.contains(source.block()))
          reject("{} is no logical successor", nameOf(source.block()));
    }
    inst_ = nullptr;
    if (block.logicalSuccs.size() < 2 || hasLaneBranch) return;
    for (const BlockId succ : block.logicalSuccs) {
      // The wave may pass through a block just before it that only gathers lanes.
      const BlockId before = BlockId(index(succ) - 1);
      if (!block.succs.contains(succ) && !(block.succs.contains(before) && function_[before].logicalPreds.empty()))
        reject("the lanes part without a LaneBranch");
    }
  }

  void findDefinitions() {
    definitions_.resize(function_.valueCount());
    forEachBlock([&](const Block& block) {
      for (uint32_t at = 0; at < block.insts.size(); ++at) {
        inst_ = block.insts[at];
        for (const Operand& result : inst_->results()) {
          if (!result.isValue()) continue;
          const Value& value = function_[result.value()];
          if (definitions_[result.id()].block != BlockId::None) reject("%{} is defined twice", result.id());
          if (result.dwords != value.dwords) reject("only a part of %{} is defined", result.id());
          if (value.definition != inst_) reject("Value::definition of %{} is another instruction", result.id());
          definitions_[result.id()] = {block_, at};
        }
      }
    });
  }

  void checkSsa() {
    findDefinitions();
    const Dominators linear(function_);
    std::optional<Dominators> logical;
    if (function_.hasLogicalGraph) logical.emplace(function_, Graph::Logical);
    forEachBlock([&](const Block& block) {
      for (uint32_t at = 0; at < block.insts.size(); ++at) {
        inst_ = block.insts[at];
        for (unsigned place = 0; place < inst_->sourceCount; ++place) {
          const Operand& source = inst_->source(place);
          if (!source.isValue() || source.has(OperandFlag::Undef)) continue;
          const bool isPhi = inst_->is(Pseudo::Phi);
          const Place use = isPhi ? Place{phiPredecessors(function_, block, *inst_)[place], ~0U} : Place{block_, at};
          const Place definition = definitions_[source.id()];
          if (definition.block == BlockId::None) reject("%{} is never defined", source.id());
          const bool followsLanes =
              logical && function_.isVector(source) && !function_.definitionOf(source)->has(InstFlag::WholeWave);
          const Dominators& tree = followsLanes ? *logical : linear;
          if (!linear.isReachable(use.block)) continue;
          if (definition.block == use.block ? definition.position >= use.position
                                            : !tree.dominates(definition.block, use.block))
            reject("the definition of %{} in {} does not dominate its use in the {} graph", source.id(),
                   nameOf(definition.block), followsLanes ? "logical" : "linear");
        }
      }
    });
  }

  const Function& function_;
  const Target& target_;
  /// From LLVM, whose rules for SSA form and for successors are looser.
  const bool isForeign_;
  BlockId block_{};
  const Inst* inst_ = nullptr;
  std::vector<Place> definitions_;
};
}  // namespace

void verifyFunction(const Function& function, const Target& target) { Verifier(function, target).run(); }
}  // namespace swell
