#include "lower/flow/make_reducible.h"

#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/generic.h"
#include "ir/pseudo.h"
#include "lower/flow/reroute.h"

namespace swell {
namespace {
using Region = std::vector<BlockId>;

/// Finds the cycles of a region by Tarjan's method, with a stack of its own.
class CycleFinder {
 public:
  std::vector<Region> cyclesOf(const Function& function, const Region& region) {
    nodes_.resize(function.blockCount());
    for (const BlockId block : region) nodes_[index(block)] = {.state = State::Unvisited};
    std::vector<Region> cycles;
    for (const BlockId root : region) {
      if (nodes_[index(root)].state == State::Unvisited) enter(root);
      while (!path_.empty()) step(function, cycles);
    }
    return cycles;
  }

 private:
  enum class State : uint8_t { Outside, Unvisited, Open };
  struct Node {
    State state = State::Outside;
    uint32_t number = 0, lowest = 0, nextSucc = 0;
  };

  void enter(BlockId block) {
    const auto number = static_cast<uint32_t>(open_.size());
    nodes_[index(block)] = {.state = State::Open, .number = number, .lowest = number};
    open_.push_back(block);
    path_.push_back(block);
  }

  void step(const Function& function, std::vector<Region>& cycles) {
    const BlockId block = path_.back();
    Node& node = nodes_[index(block)];
    if (node.nextSucc < function[block].succs.size()) {
      const BlockId succ = function[block].succs[node.nextSucc];
      const Node& next = nodes_[index(succ)];
      if (next.state == State::Unvisited) return enter(succ);
      if (next.state == State::Open) node.lowest = std::min(node.lowest, next.lowest);
      ++node.nextSucc;
      return;
    }
    path_.pop_back();
    if (node.lowest != node.number) return;
    if (open_.size() - node.number > 1) cycles.emplace_back(open_.begin() + node.number, open_.end());
    for (; open_.size() > node.number; open_.pop_back()) nodes_[index(open_.back())].state = State::Outside;
  }

  std::vector<Node> nodes_;
  std::vector<BlockId> open_, path_;
};

/// One Phi of the new header. The entries share these, or there would be a Phi for each entry with a source for each
/// edge.
struct Slot {
  unsigned dwords = 0;
  std::vector<Operand> sources;
  std::vector<Inst*> phis;
  BlockId lastUser = BlockId::None;
};

void addSlotSources(Function& function, BlockId entry, size_t firstEdge, std::vector<Slot>& slots) {
  for (Inst* const phi : phisOf(function[entry])) {
    const unsigned dwords = phi->result().dwords;
    auto slot = std::find_if(slots.begin(), slots.end(),
                             [&](const Slot& each) { return each.dwords == dwords && each.lastUser != entry; });
    if (slot == slots.end()) slot = slots.insert(slot, Slot{.dwords = dwords});
    slot->lastUser = entry;
    slot->sources.resize(firstEdge, Operand::undef(dwords));
    slot->sources.insert(slot->sources.end(), phi->sources().begin(), phi->sources().end());
    slot->phis.push_back(phi);
  }
}

/// Ends `header` in a balanced tree of comparisons that leads to the entry that `selector` names.
void branchOnSelector(Function& function, BlockId header, Operand selector, const Region& entries) {
  struct Range {
    BlockId block;
    uint32_t first, end;
  };
  std::vector<Range> ranges{{header, 0, static_cast<uint32_t>(entries.size())}};
  while (!ranges.empty()) {
    const auto [block, first, end] = ranges.back();
    ranges.pop_back();
    const uint32_t middle = (first + end) / 2;
    const Operand isBelow = function.addValue(0);
    Inst* const compare = function.create(Generic::ICmp, {isBelow}, {selector, Operand::c32(middle)});
    compare->type = Type::I32;
    compare->setVariant(IntPredicate::Ult);
    function[block].insts.back() = compare;
    function[block].insts.push_back(function.create(Generic::Branch, {}, {isBelow}));
    for (Range half : {Range{{}, first, middle}, Range{{}, middle, end}}) {
      const bool isLeaf = half.end - half.first == 1;
      half.block = isLeaf ? entries[half.first] : addJumpBlock(function, BlockId::None);
      addEdge(function, block, half.block);
      if (!isLeaf) ranges.push_back(half);
    }
  }
}

void addDispatchingHeader(Function& function, const Region& entries) {
  const BlockId header = addJumpBlock(function, BlockId::None);
  std::vector<Operand> selectors;
  std::vector<Slot> slots;
  for (uint32_t number = 0; number < entries.size(); ++number) {
    const BlockId entry = entries[number];
    addSlotSources(function, entry, selectors.size(), slots);
    const BlockList preds = std::move(function[entry].preds);
    for (const BlockId pred : preds) {
      const unsigned side = function[pred].succs.indexOf(entry);
      // Both of a branch's edges may come here, and each needs Phi sources of its own.
      const BlockId target = function[pred].succs.contains(header) ? addJumpBlock(function, header) : header;
      function[pred].succs[side] = target;
      function[target].preds.push_back(pred);
      selectors.push_back(Operand::c32(number));
    }
  }
  for (Slot& slot : slots) {
    slot.sources.resize(selectors.size(), Operand::undef(slot.dwords));
    const Operand merged = addPhi(function, header, slot.dwords, slot.sources);
    for (Inst* const phi : slot.phis) {
      phi->sourceCount = 1;
      phi->source(0) = merged;
    }
  }
  branchOnSelector(function, header, addPhi(function, header, 1, selectors), entries);
}
}  // namespace

void makeReducible(Function& function) {
  std::vector<Region> regions(1);
  for (uint32_t block = 0; block < function.blockCount(); ++block) regions[0].push_back(BlockId(block));
  CycleFinder finder;
  std::vector<uint32_t> cycleOf;
  uint32_t cycleCount = 0;
  while (!regions.empty()) {
    const Region region = std::move(regions.back());
    regions.pop_back();
    for (const Region& cycle : finder.cyclesOf(function, region)) {
      cycleOf.resize(function.blockCount());
      ++cycleCount;
      for (const BlockId block : cycle) cycleOf[index(block)] = cycleCount;
      Region entries, inner;
      for (const BlockId block : cycle) {
        const BlockList& preds = function[block].preds;
        const bool isEntry =
            std::any_of(preds.begin(), preds.end(), [&](BlockId pred) { return cycleOf[index(pred)] != cycleCount; });
        (isEntry ? entries : inner).push_back(block);
      }
      if (entries.size() > 1) addDispatchingHeader(function, entries);
      if (inner.size() > 1) regions.push_back(std::move(inner));
    }
  }
}
}  // namespace swell
