// Carries out a SpillPlan in one walk, and keeps the code in SSA form without adding a Phi. Each evicted dword has a
// *backing*, which is a slot or its constant, and a *current* copy in a register. A source takes each of its dwords
// from the current copy, unless the plan marks a fetch or the copy does not dominate it. What comes from the backing
// goes through a new value, which is the current copy from then on. Stores follow their definitions, and stores after a
// loop and reloads before one are put in at the end.
#include <algorithm>
#include <tuple>

#include "gcn/regalloc/spill_plan.h"
#include "ir/copied_pieces.h"
#include "ir/effects.h"

namespace swell::regalloc {
namespace {
using Fetch = SpillPlan::Fetch;
constexpr uint32_t kNone = SpillPlan::kNone;

class SpillInserter {
 public:
  SpillInserter(Allocation& allocation, const Liveness& liveness, std::span<const SpillPlan> plans)
      : allocation_(allocation),
        function_(allocation.function),
        liveness_(liveness),
        valueCount_(function_.valueCount()),
        entryOf_(liveness.dwordCount(), kNone),
        isTouched_(valueCount_),
        storeAfter_(valueCount_, kNone) {
    for (const SpillPlan& plan : plans) plans_[plan.bank] = &plan;
  }

  void run() {
    for (const Bank bank : kBanks)
      if (plans_[bank]) prepare(*plans_[bank]);
    for (block_ = 0; block_ < function_.blockCount(); ++block_) rebuild();
    insertAtBlockEdges();
  }

 private:
  /// A dword that is evicted somewhere.
  struct Entry {
    Operand backing;  ///< its slot or its constant; Off if it is never fetched
    Operand current;  ///< its latest copy in a register
    uint32_t currentBlock = 0;
    uint32_t nextUse = 0;
  };
  struct Store {
    Inst* copy;
    uint32_t previous;
  };
  enum class BlockEdge : uint8_t { Top, End };
  /// A store at the top of a block, or a reload at its end.
  struct EdgeCopy {
    uint32_t block;
    BlockEdge edge;
    bool isScalar;
    Inst* copy;
  };

  static bool isFetched(const SpillPlan& plan, uint32_t dword) {
    const std::span<const SpillPlan::Use> uses = plan.usesOf(dword);
    return std::any_of(uses.begin(), uses.end(), [](const SpillPlan::Use& use) { return use.fetch != Fetch::None; });
  }
  Operand operandOf(uint32_t value) const { return Operand::ofValue(ValueId(value), function_.values[value].dwords); }

  void prepare(const SpillPlan& plan) {
    for (const uint32_t dword : plan.evicted) {
      const uint32_t value = plan.dwords[dword].value;
      if (isTouched_[value] || liveness_.segments(dword).empty()) continue;
      isTouched_[value] = true;
      prepareValue(plan, value);
    }
    for (uint32_t value = 0; value < valueCount_; ++value) {
      const uint32_t phi = plan.phiResultOf[value];
      if (phi != kNone && plan.isMemoryPhi[phi]) allocation_.roles[value].isInMemory = true;
      if (plan.isMemoryPhi[value]) allocation_.roles[value].isInMemory = true;
    }
  }

  void prepareValue(const SpillPlan& plan, uint32_t value) {
    const Operand whole = operandOf(value);
    const uint32_t first = liveness_.dwordIndex(value);
    uint32_t stored = 0;
    for (unsigned at = 0; at < whole.dwords; ++at) {
      const SpillPlan::Dword& facts = plan.dwords[first + at];
      entryOf_[first + at] = uint32_t(entries_.size());
      Entry& entry = entries_.emplace_back(Entry{{}, whole.part(at), facts.block, plan.firstUse[first + at]});
      if (plan.isMemoryPhi[value]) {
        entry.backing = whole.part(at);
      } else if (facts.constant != kNone) {
        entry.backing = plan.constants[facts.constant];
      } else if (isFetched(plan, first + at)) {
        stored |= 1U << at;
      }
    }
    for (unsigned at = 0; at < whole.dwords;) {
      const auto length = unsigned(std::countr_one(stored >> at));
      if (length) addStore(plan, whole.part(at, length));
      at += std::max(length, 1U);
    }
  }

  void addStore(const SpillPlan& plan, const Operand& part) {
    const Operand slot = allocation_.addValue(part.dwords, plan.bank, {.isInMemory = true});
    const uint32_t first = liveness_.dwordIndex(part.id(), part.first);
    for (unsigned at = 0; at < part.dwords; ++at) entries_[entryOf_[first + at]].backing = slot.part(at);
    Inst* const copy = function_.create(Pseudo::Copy, {slot}, {part});
    if (const uint32_t block = blockAfterLoop(plan, first, part.dwords); block != kNoBlock) {
      edgeCopies_.push_back({block, BlockEdge::Top, plan.bank == Bank::Scalar, copy});
    } else {
      stores_.push_back({copy, storeAfter_[part.id()]});
      storeAfter_[part.id()] = uint32_t(stores_.size() - 1);
    }
  }

  /// Where to store what a loop computes but only later code evicts; kNoBlock to store it at its definition.
  uint32_t blockAfterLoop(const SpillPlan& plan, uint32_t first, unsigned dwords) const {
    constexpr unsigned kBlocksTried = 6;
    const LoopRuns& loops = liveness_.loops();
    const uint32_t home = plan.dwords[first].block;
    uint32_t eviction = kNone, outermost = kNoBlock;
    for (uint32_t dword = first; dword < first + dwords; ++dword)
      eviction = std::min(eviction, plan.dwords[dword].firstEviction);
    for (uint32_t loop = loops.innermost(home); loop != kNoBlock && liveness_.exitPoint(loops.last(loop)) < eviction;
         loop = loops.parent(loop))
      outermost = loop;
    if (outermost == kNoBlock) return kNoBlock;

    const uint32_t end = std::min(loops.last(outermost) + 1 + kBlocksTried, function_.blockCount());
    for (uint32_t block = loops.last(outermost) + 1; block < end && liveness_.entryPoint(block) <= eviction; ++block) {
      bool serves = loops.innermost(block) == loops.parent(outermost) && plan.dominance.dominates(home, block);
      for (uint32_t dword = first; serves && dword < first + dwords; ++dword) {
        bool isBehindFetch = false;
        for (const SpillPlan::Use& use : plan.usesOf(dword)) {
          isBehindFetch |= use.fetch != Fetch::None;
          serves &= !isBehindFetch || plan.dominance.dominates(block, use.block);
        }
      }
      if (serves) return block;
    }
    return kNoBlock;
  }

  /// Joins neighbours among single dwords.
  static void append(std::vector<Operand>& pieces, const Operand& dword) {
    Operand* const last = pieces.empty() ? nullptr : &pieces.back();
    if (last && last->isValue() && dword.isValue() && last->bits == dword.bits &&
        last->first + last->dwords == dword.first) {
      ++last->dwords;
    } else {
      pieces.push_back(dword);
    }
  }

  Inst* createPack(const Operand& result, const std::vector<Operand>& pieces) {
    return function_.create(pieces.size() == 1 ? Opcode(Pseudo::Copy) : Opcode(Pseudo::Pack), std::span(&result, 1),
                            pieces);
  }

  /// Reloads, before their loop, each run of the source's dwords that the plan fetches there.
  void reloadBeforeLoops(const SpillPlan& plan, std::span<Entry> entries) {
    for (size_t at = 0; at < entries.size();) {
      const SpillPlan::Use& use = plan.uses[entries[at].nextUse];
      pieces_.clear();
      size_t end = at;
      for (; end < entries.size(); ++end) {
        const SpillPlan::Use& next = plan.uses[entries[end].nextUse];
        if (next.fetch != Fetch::BeforeLoop || next.loop != use.loop) break;
        append(pieces_, entries[end].backing);
      }
      if (end > at) {
        const Operand reloaded = allocation_.addValue(unsigned(end - at), plan.bank);
        const uint32_t preheader = liveness_.approaches(plan.bank)[use.loop].dominator;
        edgeCopies_.push_back({preheader, BlockEdge::End, plan.bank == Bank::Scalar, createPack(reloaded, pieces_)});
        for (size_t dword = at; dword < end; ++dword) {
          entries[dword].current = reloaded.part(unsigned(dword - at));
          entries[dword].currentBlock = preheader;
        }
      }
      at = std::max(end, at + 1);
    }
  }

  void rewriteSource(const Inst& inst, Operand& source) {
    const SpillPlan& plan = *plans_[allocation_.bankOfValue(source)];
    const uint32_t first = liveness_.dwordIndex(source.id(), source.first);
    const std::span<Entry> entries(&entries_[entryOf_[first]], source.dwords);
    reloadBeforeLoops(plan, entries);

    pieces_.clear();
    uint32_t reloaded = 0;
    bool readsBacking = false;
    for (unsigned at = 0; at < source.dwords; ++at) {
      Entry& entry = entries[at];
      const Fetch fetch = plan.uses[entry.nextUse++].fetch;
      const bool isUndefined = liveness_.segments(first + at).empty();
      const bool isFetched =
          fetch == Fetch::Here || fetch == Fetch::InPlace || !plan.dominance.dominates(entry.currentBlock, block_);
      SWELL_CHECK(isUndefined || !isFetched || !entry.backing.isOff());
      const Operand& piece = isFetched ? entry.backing : entry.current;
      append(pieces_, isUndefined ? Operand::undef(1) : piece);
      readsBacking |= isFetched;
      if (isFetched && fetch != Fetch::InPlace && !isUndefined) reloaded |= 1U << at;
    }

    Operand replacement = pieces_[0];
    const bool isAligned =
        replacement.isValue() && replacement.first % tupleAlignment(plan.bank, source.dwords, allocation_.target) == 0;
    const bool takesAsItIs = isCopyLike(inst) || (isAligned && !readsBacking);
    if (pieces_.size() > 1 || reloaded || !takesAsItIs) {
      replacement = allocation_.addValue(source.dwords, plan.bank);
      insertBeforeBundle(inst, createPack(replacement, pieces_));
      // With all lanes on, a reload also writes those of other values.
      allocation_.roleOf(replacement).isWholeWave = inst.has(InstFlag::WholeWave) && plan.bank == Bank::Vector;
      for (; reloaded; reloaded &= reloaded - 1) {
        const auto at = unsigned(std::countr_zero(reloaded));
        entries[at].current = replacement.part(at);
        entries[at].currentBlock = block_;
      }
    }
    if (replacement.isValue()) allocation_.roleOf(replacement).needsLowHalf |= allocation_.roleOf(source).needsLowHalf;
    source.kind = replacement.kind;
    source.first = replacement.first;
    source.bits = replacement.bits;
  }

  void insertBeforeBundle(const Inst& inst, Inst* copy) {
    copy->flags = inst.flags & InstFlag::ExecSetup;
    copy->location = inst.location;
    out_.insert(out_.begin() + ptrdiff_t(bundleStart_++), copy);
  }

  bool isTouched(const Operand& operand) const {
    return operand.isValue() && operand.id() < valueCount_ && isTouched_[operand.id()];
  }

  void rebuild() {
    std::vector<Inst*>& insts = function_.blocks[block_].insts;
    out_.clear();
    for (Inst* inst : insts) {
      if (!inst->has(InstFlag::BundledWithPrevious)) {
        out_.insert(out_.end(), waitingStores_.begin(), waitingStores_.end());
        waitingStores_.clear();
        bundleStart_ = out_.size();
      }
      for (Operand& source : inst->sources())
        if (isTouched(source)) rewriteSource(*inst, source);
      out_.push_back(inst);
      for (const Operand& result : inst->results()) {
        if (!isTouched(result)) continue;
        // As a copy, it goes away if every use makes the constant afresh.
        if (isMoveOfConstant(*inst)) {
          out_.back() = function_.create(Pseudo::Copy, {result}, {inst->source(0)});
          out_.back()->flags = inst->flags;
        }
        for (uint32_t at = storeAfter_[result.id()]; at != kNone; at = stores_[at].previous) {
          stores_[at].copy->flags = inst->flags & InstFlag::ExecSetup;
          stores_[at].copy->location = inst->location;
          waitingStores_.push_back(stores_[at].copy);
        }
      }
    }
    out_.insert(out_.end(), waitingStores_.begin(), waitingStores_.end());
    waitingStores_.clear();
    if (out_ != insts) insts = out_;
  }

  void insertAtBlockEdges() {
    const auto placeOf = [](const EdgeCopy& each) { return std::tuple(each.block, each.edge, each.isScalar); };
    // Results are numbered as they are made, so the copies of one place keep their order.
    std::ranges::sort(edgeCopies_, {},
                      [&](const EdgeCopy& each) { return std::pair(placeOf(each), each.copy->result().id()); });
    for (size_t at = 0; at < edgeCopies_.size();) {
      const EdgeCopy& first = edgeCopies_[at];
      Block& block = function_.blocks[first.block];
      const Body body = bodyOf(block);
      size_t position = first.edge == BlockEdge::End ? body.end : body.begin;
      if (first.isScalar) position = first.edge == BlockEdge::End ? firstBranch(block) : endOfPhis(block);
      out_.clear();
      for (; at < edgeCopies_.size() && placeOf(edgeCopies_[at]) == placeOf(first); ++at) {
        out_.push_back(edgeCopies_[at].copy);
        if (position < body.begin || position > body.end) out_.back()->flags = InstFlag::ExecSetup;
      }
      block.insts.insert(block.insts.begin() + ptrdiff_t(position), out_.begin(), out_.end());
    }
  }

  Allocation& allocation_;
  Function& function_;
  const Liveness& liveness_;
  const uint32_t valueCount_;
  ByBank<const SpillPlan*> plans_;
  std::vector<uint32_t> entryOf_;  ///< for each dword
  std::vector<Entry> entries_;
  std::vector<bool> isTouched_;       ///< for each value
  std::vector<uint32_t> storeAfter_;  ///< for each value, the last of its stores that follow its definition
  std::vector<Store> stores_;
  std::vector<EdgeCopy> edgeCopies_;
  std::vector<Inst*> out_, waitingStores_;
  std::vector<Operand> pieces_;
  size_t bundleStart_ = 0;
  uint32_t block_ = 0;
};
}  // namespace

void insertSpills(Allocation& allocation, const Liveness& liveness, std::span<const SpillPlan> plans) {
  SpillInserter(allocation, liveness, plans).run();
}
}  // namespace swell::regalloc
