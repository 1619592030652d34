#include "analysis/divergence.h"
#include "ir/edit_blocks.h"
#include "ir/generic.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
/// For each block, the last block of the innermost leaking loop around it, or None. Empty if no loop leaks.
std::vector<BlockId> findLeakEnds(const Function& function) {
  std::vector<BlockId> ends;
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const Block& block = function.blocks[at];
    const bool isHeader = block.loop == BlockId(at);
    if (isHeader && entersLeakingLoop(*function[block.preds[0]].insts.back())) {
      ends.resize(function.blockCount(), BlockId::None);
      ends[at] = block.loopEnd;
    } else if (const BlockId outer = isHeader ? block.parentLoop : block.loop;
               outer != BlockId::None && !ends.empty()) {
      ends[at] = ends[index(outer)];
    }
  }
  return ends;
}

class Keeper {
 public:
  Keeper(Function& function, const std::vector<BlockId>& leakEnds)
      : function_(function), values_(function.valueCount()), added_(function.blockCount()) {
    for (uint32_t at = 0; at < function.blockCount(); ++at) {
      if (leakEnds[at] == BlockId::None) continue;
      for (const Inst* const inst : function.blocks[at].insts)
        for (const Operand& result : inst->results())
          if (result.isValue() && (result.dwords == 0 || !function.isDivergent(result)))
            values_[result.id()] = {.home = BlockId(at), .goodUntil = leakEnds[at]};
    }
  }

  void run() {
    std::vector<Inst*> rewritten;
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      Block& block = function_.blocks[at];
      rewritten.clear();
      for (Inst* const inst : block.insts) {
        const bool isPhi = inst->is(Pseudo::Phi);
        for (unsigned place = 0; place < inst->sourceCount; ++place) {
          const BlockId readsIn = isPhi ? block.preds[place] : BlockId(at);
          Operand& source = inst->source(place);
          if (source.isValue() && readsIn > values_[source.id()].goodUntil)
            source = keptCopy(source, isPhi ? added_[index(readsIn)] : rewritten);
        }
        rewritten.push_back(inst);
      }
      if (rewritten.size() != block.insts.size()) block.insts = rewritten;
    }
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      std::vector<Inst*>& insts = function_.blocks[at].insts;
      insts.insert(insts.end() - 1, added_[at].begin(), added_[at].end());
    }
  }

 private:
  struct ValueState {
    BlockId home = BlockId::None, goodUntil = BlockId::None;
    ValueId copy = ValueId::None;
  };

  /// A boolean is kept as a number in each lane, and tested again by an instruction appended to `reader`.
  Operand keptCopy(Operand source, std::vector<Inst*>& reader) {
    ValueState& state = values_[source.id()];
    const Operand whole = Operand::ofValue(source.value(), function_[source.value()].dwords);
    if (state.copy == ValueId::None) {
      const Operand copy = function_.addValue(whole.dwords ? whole.dwords : 1, Bank::Vector);
      Inst* const inst = whole.dwords
                             ? function_.create(Pseudo::Copy, {copy}, {whole})
                             : function_.create(Generic::Select, {copy}, {whole, Operand::c32(1), Operand::c32(0)});
      inst->type = Type::I32;
      added_[index(state.home)].push_back(inst);
      state.copy = copy.value();
    }
    if (whole.dwords) {
      source.bits = index(state.copy);
      return source;
    }
    const Operand truth = function_.addValue(0, Bank::Vector);
    Inst* const test = function_.create(Generic::ICmp, {truth}, {Operand::ofValue(state.copy, 1), Operand::c32(0)});
    test->type = Type::I32;
    test->setVariant(IntPredicate::Ne);
    reader.push_back(test);
    return truth;
  }

  Function& function_;
  std::vector<ValueState> values_;
  std::vector<std::vector<Inst*>> added_;  ///< for the end of each block
};
}  // namespace

void keepLeakedValues(Function& function, const Target& /*target*/) {
  if (const std::vector<BlockId> ends = findLeakEnds(function); !ends.empty()) Keeper(function, ends).run();
}
}  // namespace swell
