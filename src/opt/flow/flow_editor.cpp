#include "opt/flow/flow_editor.h"

#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "opt/flow/sort_blocks.h"
#include "opt/ssa_builder.h"

namespace swell {
void FlowEditor::markAsVariable(const Operand& result) {
  if (!result.isValue()) return;
  if (result.id() >= variableOfValue_.size()) variableOfValue_.resize(function_.valueCount() * 3 / 2);
  if (variableOfValue_[result.id()]) return;
  variables_.push_back(result.value());
  variableOfValue_[result.id()] = uint32_t(variables_.size());
}

/// Each phi gets a variable of its own for the way in, since another phi of the block may read its old value. This is
/// done before any edge to the block changes, so a block that still has phis still has its true predecessors.
void FlowEditor::dissolvePhis(BlockId id) {
  hasEdited_ = true;
  const size_t count = phisOf(function_[id]).size();
  for (size_t at = 0; at < count; ++at) {
    const Inst& phi = *function_[id].insts[at];
    const Operand incoming = function_.addValue(phi.result().dwords);
    markAsVariable(incoming);
    markAsVariable(phi.result());
    for (unsigned edge = 0; edge < phi.sourceCount; ++edge) {
      std::vector<Inst*>& insts = function_[function_[id].preds[edge]].insts;
      insts.insert(insts.end() - 1, function_.create(Pseudo::Copy, {incoming}, {phi.source(edge)}));
    }
    function_[id].insts[at] = function_.create(Pseudo::Copy, {phi.result()}, {incoming});
  }
}

BlockId FlowEditor::copyBlock(BlockId original) {
  dissolvePhis(original);
  for (const BlockId succ : function_[original].succs) dissolvePhis(succ);
  const BlockId id = function_.addBlock();
  const Block& model = function_[original];
  Block& copy = function_[id];
  copy.succs = model.succs;
  copy.hints = model.hints;
  copy.insts.reserve(model.insts.size());
  for (const Inst* const inst : model.insts) {
    for (const Operand& result : inst->results()) markAsVariable(result);
    copy.insts.push_back(function_.createLike(*inst, inst->results(), inst->sources()));
  }
  return id;
}

BlockId FlowEditor::addJumpBlock(BlockId to) {
  dissolvePhis(to);
  const BlockId block = function_.addBlock();
  function_[block].insts = {function_.create(Generic::Jump, {}, {})};
  function_[block].succs = {to};
  return block;
}

void FlowEditor::redirect(BlockId from, BlockId oldTarget, BlockId to) {
  dissolvePhis(oldTarget);
  dissolvePhis(to);
  for (BlockId& succ : function_[from].succs)
    if (succ == oldTarget) succ = to;
}

void FlowEditor::endInJump(BlockId block, BlockId to) {
  for (const BlockId succ : function_[block].succs) dissolvePhis(succ);
  dissolvePhis(to);
  Inst*& last = function_[block].insts.back();
  const uint32_t location = last->location;
  last = function_.create(Generic::Jump, {}, {});
  last->location = location;
  function_[block].succs = {to};
}

void FlowEditor::findPredecessors() {
  for (Block& block : function_.blocks)
    if (!block.insts[0]->is(Pseudo::Phi)) block.preds.clear();
  for (uint32_t at = 0; at < function_.blockCount(); ++at) {
    const BlockList& succs = function_.blocks[at].succs;
    if (succs.size() == 2 && succs[0] == succs[1]) endInJump(BlockId(at), succs[0]);
    for (const BlockId succ : succs)
      if (!function_[succ].insts[0]->is(Pseudo::Phi)) function_[succ].preds.push_back(BlockId(at));
  }
}

void FlowEditor::restoreValues() {
  SsaBuilder ssa(function_);
  for (const ValueId value : variables_) ssa.addVariable(function_[value].dwords);
  // 1 + the number of the variable, or 0.
  const auto variableOf = [&](const Operand& x) {
    return x.isValue() && x.id() < variableOfValue_.size() ? variableOfValue_[x.id()] : 0;
  };
  std::vector<SmallVector<SsaBuilder::Variable, 2>> readByPhis(function_.blockCount());
  for (const Block& block : function_.blocks)
    for (const Inst* const phi : phisOf(block))
      for (unsigned edge = 0; edge < phi->sourceCount; ++edge)
        if (const uint32_t variable = variableOf(phi->source(edge)))
          readByPhis[index(block.preds[edge])].push_back(variable - 1);
  for (const BlockId block : ssa.reversePostorder()) {
    for (const Inst* const inst : function_[block].insts) {
      if (inst->is(Pseudo::Phi)) continue;
      for (const Operand& source : inst->sources())
        if (const uint32_t variable = variableOf(source)) ssa.noteRead(variable - 1, block);
      for (const Operand& result : inst->results())
        if (const uint32_t variable = variableOf(result)) ssa.noteWrite(variable - 1, block);
    }
    for (const SsaBuilder::Variable variable : readByPhis[index(block)]) ssa.noteRead(variable, block);
  }

  const auto renameSource = [&](Operand& source) {
    const uint32_t variable = variableOf(source);
    if (!variable) return;
    const Operand value = resolve(function_, ssa.read(variable - 1).part(source.first, source.dwords));
    source.kind = value.kind;
    source.bits = value.bits;
    source.first = value.first;
  };
  // Returns whether the instruction has done its work.
  const auto renameInst = [&](Inst* inst) {
    if (inst->is(Pseudo::Phi)) return false;
    for (Operand& source : inst->sources()) renameSource(source);
    for (Operand& result : inst->results()) {
      const uint32_t variable = variableOf(result);
      if (!variable) continue;
      if (inst->is(Pseudo::Copy)) return ssa.write(variable - 1, inst->source(0)), true;
      const Operand value = function_.addValue(result.dwords, function_[result.value()].bank);
      function_.values.back().definition = inst;
      result.bits = value.bits;
      ssa.write(variable - 1, value);
    }
    return false;
  };
  ssa.rename([&](BlockId block) { std::erase_if(function_[block].insts, renameInst); },
             [&](BlockId block, uint32_t edge) {
               for (Inst* const phi : phisOf(function_[block])) renameSource(phi->source(edge));
             });
}

bool FlowEditor::finish() {
  if (!hasEdited_) return false;
  findPredecessors();
  sortBlocks(function_);
  restoreValues();
  return true;
}
}  // namespace swell
