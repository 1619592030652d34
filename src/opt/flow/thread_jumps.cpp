#include "opt/flow/thread_jumps.h"

#include <algorithm>
#include <optional>

#include "analysis/dominators.h"
#include "analysis/natural_loops.h"
#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "opt/flow/flow_editor.h"

namespace swell {
namespace {
constexpr unsigned kMostBlocks = 8, kMostInstructions = 12, kMostPhis = 64, kMostPredecessors = 64;
/// Of the instructions on the way that do not fold.
constexpr unsigned kMostCopied = 2;

/// The edge from `from` to the first block of `path` always leads along it, and then to `to`.
struct Shortcut {
  BlockId from;
  BlockList path;
  BlockId to = BlockId::None;
};

class Threader {
 public:
  explicit Threader(Function& function) : function_(function), folder_(function) { folder_.output = &unfolded_; }

  bool run() {
    std::vector<Shortcut> shortcuts;
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      const Block& block = function_.blocks[at];
      if (!block.insts[0]->is(Pseudo::Phi) || !isSmall(block) || isHeader(BlockId(at))) continue;
      for (unsigned edge = 0; edge < block.preds.size(); ++edge)
        if (const Shortcut shortcut = follow(BlockId(at), edge); shortcut.to != BlockId::None && !partsLanes(shortcut))
          shortcuts.push_back(shortcut);
    }
    FlowEditor editor(function_);
    for (const Shortcut& shortcut : shortcuts) take(editor, shortcut);
    return editor.finish();
  }

 private:
  static bool isSmall(const Block& block) {
    return block.insts.size() <= kMostPhis + kMostInstructions &&
           block.insts.size() - phisOf(block).size() <= kMostInstructions;
  }

  bool isHeader(BlockId block) const {
    return std::ranges::any_of(function_[block].preds, [&](BlockId pred) { return pred >= block; });
  }

  Operand valueOf(const Operand& source) const {
    if (!source.isValue()) return source;
    for (const auto& [value, constant] : constants_)
      if (value == source.value()) return constant.part(source.first, source.dwords);
    return source;
  }

  /// Returns whether the instruction folds to a constant.
  bool evaluate(const Inst& inst) {
    if (!isArithmetic(inst) || inst.resultCount != 1) return false;
    OperandList sources;
    for (const Operand& source : inst.sources()) sources.push_back(valueOf(source));
    if (std::ranges::equal(sources, inst.sources())) return false;
    const Operand result = function_.addValue(inst.result().dwords);
    const Operand folded = folder_.submit(function_.createLike(inst, std::span(&result, 1), sources));
    if (folded.isConstant()) constants_.emplace_back(inst.result().value(), folded);
    return folded.isConstant();
  }

  /// Runs the block as it is entered along an edge. Returns whether it may be copied.
  bool pass(const Block& block, unsigned edge, unsigned& copied) {
    for (const Inst* const inst : std::span(block.insts).first(block.insts.size() - 1)) {
      if (inst->is(Pseudo::Phi)) {
        if (const Operand source = valueOf(inst->source(edge)); source.isConstant())
          constants_.emplace_back(inst->result().value(), source);
      } else if (constants_.empty() || (!evaluate(*inst) && (isConvergent(*inst) || ++copied > kMostCopied))) {
        return false;
      }
    }
    return !constants_.empty();
  }

  Shortcut follow(BlockId id, unsigned edge) {
    Shortcut shortcut{function_[id].preds[edge]};
    constants_.clear();
    BlockList path;
    for (unsigned copied = 0; path.size() < kMostBlocks;) {
      const Block& block = function_[id];
      if (block.succs.empty() || !pass(block, edge, copied)) break;
      path.push_back(id);
      BlockId next = block.succs[0];
      if (block.succs.size() == 2) {
        const Operand condition = valueOf(block.insts.back()->source(0));
        if (!condition.isConstant()) break;
        shortcut.to = next = block.succs[!condition.bits];
        shortcut.path = path;
      }
      if (function_[next].preds.size() > kMostPredecessors || !isSmall(function_[next]) || isHeader(next)) break;
      edge = function_[next].preds.indexOf(id);
      id = next;
    }
    return shortcut;
  }

  /// A shortcut out of a loop takes the arm before it out too, where lanes wait until all have left the loop. That must
  /// not happen to a convergent operation, nor to the release of a lock on which the other lanes spin.
  bool partsLanes(const Shortcut& shortcut) {
    if (!dominators_) analyse();
    const BlockId join = shortcut.path[0];
    const Block& target = function_[shortcut.to];
    const bool entersLoop = target.loop == shortcut.to && shortcut.to > shortcut.path.back();
    if (target.loopDepth - entersLoop >= function_[join].loopDepth) return false;
    return sensitiveBefore_[index(shortcut.from) + 1] != sensitiveBefore_[index(dominators_->parent(join)) + 1];
  }

  void analyse() {
    dominators_.emplace(function_);
    findLoops(function_, *dominators_);
    const auto isSensitive = [](const Inst* inst) {
      return isConvergent(*inst) || inst->memory.isVolatile || inst->memory.ordering != Ordering::NotAtomic;
    };
    sensitiveBefore_.push_back(0);
    for (const Block& block : function_.blocks)
      sensitiveBefore_.push_back(sensitiveBefore_.back() + std::ranges::any_of(block.insts, isSensitive));
  }

  static void take(FlowEditor& editor, const Shortcut& shortcut) {
    BlockId next = shortcut.to;
    for (unsigned at = shortcut.path.size(); at-- > 0;) {
      const BlockId copy = editor.copyBlock(shortcut.path[at]);
      editor.endInJump(copy, next);
      next = copy;
    }
    editor.redirect(shortcut.from, shortcut.path[0], next);
  }

  Function& function_;
  GenericBuilder folder_;
  std::vector<Inst*> unfolded_;
  std::vector<std::pair<ValueId, Operand>> constants_;
  std::optional<Dominators> dominators_;
  std::vector<uint32_t> sensitiveBefore_;  ///< how many of the blocks before each must keep their lanes
};
}  // namespace

bool threadJumps(Function& function, const Target&) { return function.blockCount() > 1 && Threader(function).run(); }
}  // namespace swell
