#include "r600/structure.h"

#include <algorithm>

#include "analysis/dominators.h"
#include "ir/edit_blocks.h"

namespace swell::r600 {
namespace {
/// Below this many open ifs, blocks follow each other under guards instead of nesting further.
constexpr uint32_t kMaxIfDepth = 32;
/// Each loop takes one of the branch stack's 255 entries, and a quarter for a guard.
constexpr uint32_t kMaxLoopDepth = 192;

using Kind = Piece::Kind;

/// Walks the dominator tree in the order of the blocks. A branch's successor that only it reaches is an arm of its if.
/// Every other child follows its elder siblings, and a loop's exits count as children of its preheader.
class StructureFinder {
 public:
  explicit StructureFinder(const Function& function)
      : function_(function), dominators_(function), hosts_(function.blockCount()) {}

  Structure find() {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) visit(BlockId(at));
    while (!scopes_.empty()) close();
    return std::move(structure_);
  }

 private:
  static constexpr uint32_t kNone = 0xffffffff;

  /// A block whose subtree is being laid out.
  struct Scope {
    BlockId block;
    uint32_t ifDepth;
    uint32_t firstInTransit, firstLeaving;
    uint32_t guard = kNone;           ///< the IfHeadedFor around it
    uint32_t branch = kNone;          ///< the If that it ends in, while that is open
    BlockId nextArm = BlockId::None;  ///< of that If
    BlockId farthest = BlockId(0);    ///< of the targets of the edges so far
    bool isArm = false;
  };

  uint32_t add(Kind kind, BlockId block = BlockId::None, unsigned successor = 0) {
    structure_.pieces.push_back({.kind = kind, .successor = uint8_t(successor), .block = block});
    return uint32_t(structure_.pieces.size() - 1);
  }
  void endIf(uint32_t opening) {
    const uint32_t end = add(Kind::EndIf);
    structure_.pieces[opening].end = end;
  }
  BlockId targetOf(uint32_t edge) const {
    const Piece& piece = structure_.pieces[edge];
    return function_[piece.block].succs[piece.successor];
  }
  void setHeading(uint32_t edge) { structure_.usesHeading = structure_.pieces[edge].setsHeading = true; }
  void putInTransit(Scope& scope, uint32_t edge) {
    inTransit_.push_back(edge);
    scope.farthest = std::max(scope.farthest, targetOf(edge));
  }
  void addEdge(Scope& scope, unsigned successor) {
    const uint32_t edge = add(Kind::Edge, scope.block, successor);
    if (targetOf(edge) > scope.block) putInTransit(scope, edge);
  }

  BlockId parentOf(BlockId block) const {
    if (function_[block].succs.empty()) return BlockId(0);
    BlockId parent = dominators_.parent(block);
    for (BlockId loop = function_[parent].loop; !loopContains(function_, loop, block);
         loop = function_[loop].parentLoop) {
      parent = function_[loop].preds[0];
    }
    return hosts_[index(parent)];
  }

  void visit(BlockId block) {
    if (function_[block].loopDepth > kMaxLoopDepth) {
      fail("nests loops more than {} deep, which is too much for the branch stack of R600", kMaxLoopDepth);
    }
    if (!scopes_.empty()) {
      for (const BlockId parent = parentOf(block); scopes_.back().block != parent;) close();
    }
    open(block);
    const bool isHeader = function_[block].loop == block;
    if (isHeader) add(Kind::Loop);
    add(Kind::Block, block);
    addBranch(scopes_.back());
    hosts_[index(block)] = block;
    if (scopes_.back().ifDepth >= kMaxIfDepth && !isHeader) {
      close();
      hosts_[index(block)] = scopes_.back().block;
    }
  }

  void open(BlockId block) {
    Scope scope{.block = block, .ifDepth = 0};
    if (!scopes_.empty()) {
      Scope& parent = scopes_.back();
      scope.isArm = parent.branch != kNone;
      SWELL_CHECK(!scope.isArm || parent.nextArm == block);
      const bool isGuarded = !scope.isArm && parent.farthest > block;
      if (isGuarded) scope.guard = add(Kind::IfHeadedFor, block);
      scope.ifDepth = parent.ifDepth + (scope.isArm || isGuarded);
      // The lanes in transit meet their first test here, or else they have all arrived.
      while (!scope.isArm && inTransit_.size() > parent.firstInTransit) {
        if (isGuarded) setHeading(inTransit_.back());
        inTransit_.pop_back();
      }
    }
    scope.firstInTransit = uint32_t(inTransit_.size());
    scope.firstLeaving = uint32_t(leaving_.size());
    scopes_.push_back(scope);
  }

  bool isArm(const Scope& scope, BlockId successor) const {
    const Block& block = function_[successor];
    return scope.ifDepth + 1 < kMaxIfDepth && block.preds.size() == 1 && !block.succs.empty();
  }

  void addBranch(Scope& scope) {
    const Block& block = function_[scope.block];
    if (block.succs.size() == 1) addEdge(scope, 0);
    if (block.succs.size() != 2) return;
    for (unsigned at = 0; at < 2; ++at) {
      if (loopContains(function_, block.loop, block.succs[at])) continue;
      leaving_.push_back(add(Kind::BreakIf, scope.block, at));
      return addEdge(scope, 1 - at);
    }
    const bool isFirstArm = isArm(scope, block.succs[0]), isSecondArm = isArm(scope, block.succs[1]);
    const unsigned taken = isSecondArm && (!isFirstArm || block.succs[1] < block.succs[0]);
    scope.branch = add(Kind::If, scope.block, taken);
    scope.nextArm = block.succs[taken];
    if (isFirstArm || isSecondArm) return;
    addEdge(scope, taken);
    finishArm(scope);
  }

  void finishArm(Scope& scope) {
    const unsigned other = 1U - structure_.pieces[scope.branch].successor;
    const BlockId otherBlock = function_[scope.block].succs[other];
    if (scope.nextArm != otherBlock) {
      add(Kind::Else);
      scope.nextArm = otherBlock;
      if (isArm(scope, otherBlock)) return;
      addEdge(scope, other);
    }
    endIf(scope.branch);
    scope.branch = kNone;
  }

  void closeLoop(Scope& scope) {
    add(Kind::EndLoop);
    const BlockId outer = function_[scope.block].parentLoop;
    const auto first = leaving_.begin() + scope.firstLeaving;
    const auto leavesOuter = [&](uint32_t edge) { return !loopContains(function_, outer, targetOf(edge)); };
    if (std::any_of(first, leaving_.end(), leavesOuter)) {
      add(Kind::BreakIfHeadedPast, function_[outer].loopEnd);
      std::for_each(first, leaving_.end(), [&](uint32_t edge) { setHeading(edge); });
    }
    const auto arriving = std::partition(first, leaving_.end(), leavesOuter);
    std::for_each(arriving, leaving_.end(), [&](uint32_t edge) { putInTransit(scope, edge); });
    leaving_.erase(arriving, leaving_.end());
  }

  void close() {
    Scope scope = scopes_.back();
    scopes_.pop_back();
    SWELL_CHECK(scope.branch == kNone);
    if (function_[scope.block].loop == scope.block) closeLoop(scope);
    if (scope.guard != kNone) endIf(scope.guard);
    if (scopes_.empty()) return;
    scopes_.back().farthest = std::max(scopes_.back().farthest, scope.farthest);
    if (scope.isArm) finishArm(scopes_.back());
  }

  const Function& function_;
  Dominators dominators_;
  std::vector<BlockId> hosts_;  ///< by block: the scope that takes its children
  std::vector<Scope> scopes_;
  std::vector<uint32_t> inTransit_;  ///< the edges whose lanes have neither arrived nor met a guard
  std::vector<uint32_t> leaving_;    ///< the edges that leave the open loops
  Structure structure_;
};
}  // namespace

Structure findStructure(const Function& function) {
  if (function.blockCount() == 1) return {.pieces = {{.kind = Kind::Block, .block = BlockId(0)}}};
  return StructureFinder(function).find();
}
}  // namespace swell::r600
