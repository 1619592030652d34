// Every value starts as uniform, and only ever turns divergent, for one of three reasons:
//
//   data   it reads a divergent value, or is one by nature, as a work-item's id is;
//   flow   it is a Phi of a block that gathers parked lanes, which have come by different edges;
//   time   it is read after a loop that leaks, so that each lane wants the value of its own last iteration.
//
// One sweep marks what is plainly divergent, and files every other instruction under the values that it reads. A
// worklist then follows the three reasons. A branch that turns divergent is handed to LaneFlow, which answers with the
// blocks that now gather and the loops that now leak. For the third reason, a read outside its value's loop is also
// filed under the defining block, and a ReachTree finds those of a loop's blocks that are read beyond its end.
//
//   loop: %i = phi 0, %next            uniform: the lanes that are still here have run equally often
//         %next = add %i, 1            uniform
//         br (%next < %id), loop, end  parts the lanes, so the loop leaks
//   end:  %twice = shl %next, 1        divergent, by time
#include "analysis/divergence.h"

#include "analysis/lane_flow.h"
#include "ir/edit_blocks.h"
#include "ir/generic.h"
#include "ir/generic_traits.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
constexpr uint32_t kNone = ~0U;

class DivergenceAnalysis {
 public:
  explicit DivergenceAnalysis(Function& function)
      : function_(function),
        dominators_(function),
        flow_(function, dominators_),
        escapeReach_(function.blockCount()),
        firstEscape_(function.blockCount(), kNone),
        values_(function.valueCount()) {}

  void run() {
    for (Value& value : function_.values)
      if (!value.definition || !value.definition->is(Pseudo::InlineAsm)) value.bank = Bank::Scalar;
    for (uint32_t at = 0; at < function_.blockCount(); ++at)
      for (Inst* const inst : function_.blocks[at].insts) visit(*inst, BlockId(at));
    propagate();
    for (uint32_t at = 0; at < function_.blockCount(); ++at) markTerminator(BlockId(at));
  }

 private:
  /// An instruction that looks uniform so far, in a list of the readers of a value or of what escapes from a block.
  struct Reader {
    Inst* inst;
    BlockId block, readsIn;
    uint32_t next;
  };
  struct ValueState {
    uint32_t firstReader = kNone;
    BlockId block = BlockId::None;
  };

  /// A read of a value that is defined further down, and so comes round a back edge.
  struct CarriedRead {
    uint32_t value;
    Reader reader;
  };

  void markTerminator(BlockId block) {
    Inst& last = *function_[block].insts.back();
    if (last.is(Generic::Branch)) last.setVariant(flow_.partsLanes(block) ? DivergenceMark::PartsLanes : 0);
    if (!last.is(Generic::Jump)) return;
    const BlockId target = function_[block].succs[0];
    const bool entersLeakingLoop = target > block && flow_.leaks(target);
    last.setVariant(entersLeakingLoop ? DivergenceMark::LoopLeaks : 0);
  }

  void visit(Inst& inst, BlockId block) {
    if (inst.resultCount == 0 && !inst.is(Generic::Branch)) return;
    for (const Operand& result : inst.results())
      if (result.isValue()) values_[result.id()].block = block;
    const bool isPhi = inst.is(Pseudo::Phi);
    if (inst.is(Pseudo::InlineAsm)) {  // its constraints have chosen the banks
      for (const Operand& result : inst.results())
        if (function_.isDivergent(result) && result.isValue()) changed_.push_back(result.id());
      return;
    }
    if (inst.is(Generic::Argument) && function_.signature.parameters[parameterOf(inst)].inScalarRegisters) return;
    if (isAlwaysUniform(inst)) return;
    bool diverges = isSourceOfDivergence(inst);
    for (const Operand& source : inst.sources()) diverges |= function_.isDivergent(source);
    if (diverges) return diverge(inst, block);
    for (unsigned at = 0; at < inst.sourceCount; ++at)
      if (inst.source(at).isValue())
        watch(inst.source(at).id(), inst, block, isPhi ? function_[block].preds[at] : block);
  }

  void watch(uint32_t id, Inst& inst, BlockId block, BlockId readsIn) {
    ValueState& value = values_[id];
    link(value.firstReader, {&inst, block, readsIn});
    if (value.block == BlockId::None) {  // it may turn out to be from an inner loop
      carried_.push_back({id, {&inst, block, readsIn}});
    } else {
      watchEscape(value.block, {&inst, block, readsIn});
    }
  }

  void watchEscape(BlockId home, const Reader& reader) {
    if (loopContains(function_, function_[home].loop, reader.readsIn)) return;
    link(firstEscape_[index(home)], reader);
    escapeReach_.set(index(home), std::max(escapeReach_.at(index(home)), index(reader.readsIn)));
  }

  void link(uint32_t& first, Reader reader) {
    reader.next = first;
    first = static_cast<uint32_t>(readers_.size());
    readers_.push_back(reader);
  }

  void diverge(const Inst& inst, BlockId block) {
    if (inst.is(Generic::Branch)) flow_.partLanesAt(block);
    for (const Operand& result : inst.results()) {
      if (!result.isValue() || function_.isDivergent(result)) continue;
      function_.setDivergent(result, true);
      if (values_[result.id()].firstReader != kNone) changed_.push_back(result.id());
    }
  }

  void divergeEscapesOf(BlockId header) {
    const uint32_t last = index(function_[header].loopEnd);
    const auto nextWithEscape = [&](uint32_t from) { return escapeReach_.findBeyond(from, last + 1, last); };
    for (uint32_t at = nextWithEscape(index(header)); at <= last; at = nextWithEscape(at)) {
      uint32_t reach = 0;
      for (uint32_t next = firstEscape_[at]; next != kNone; next = readers_[next].next) {
        const Reader& reader = readers_[next];
        if (index(reader.readsIn) > last) {
          diverge(*reader.inst, reader.block);
        } else {
          reach = std::max(reach, index(reader.readsIn));
        }
      }
      escapeReach_.set(at, reach);
    }
  }

  void propagate() {
    for (const CarriedRead& read : carried_) watchEscape(values_[read.value].block, read.reader);
    const auto take = [](auto& list) {
      const auto last = list.back();
      list.pop_back();
      return last;
    };
    for (;;) {
      if (!changed_.empty()) {
        for (uint32_t next = values_[take(changed_)].firstReader; next != kNone; next = readers_[next].next)
          diverge(*readers_[next].inst, readers_[next].block);
      } else if (!flow_.newGatherers.empty()) {
        const BlockId block = take(flow_.newGatherers);
        for (const Inst* const phi : phisOf(function_[block])) diverge(*phi, block);
      } else if (!flow_.newLeakingLoops.empty()) {
        divergeEscapesOf(take(flow_.newLeakingLoops));
      } else {
        return;
      }
    }
  }

  Function& function_;
  const Dominators dominators_;
  LaneFlow flow_;
  ReachTree escapeReach_;  ///< for each block, the last in which a reader that looks uniform reads one of its values
  std::vector<uint32_t> firstEscape_;
  std::vector<ValueState> values_;
  std::vector<Reader> readers_;
  std::vector<CarriedRead> carried_;
  std::vector<uint32_t> changed_;
};
}  // namespace

void markDivergence(Function& function, const Target& /*target*/) { DivergenceAnalysis(function).run(); }
}  // namespace swell
