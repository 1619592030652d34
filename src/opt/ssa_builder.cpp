// Phis are placed as in Cytron et al., "Efficiently Computing Static Single Assignment Form" (1991).
#include "opt/ssa_builder.h"

#include <utility>

#include "ir/pseudo.h"

namespace swell {
SsaBuilder::Variable SsaBuilder::addVariable(unsigned dwords) {
  variables_.push_back({.value = Operand::undef(dwords)});
  return Variable(variables_.size() - 1);
}

void SsaBuilder::noteRead(Variable variable, BlockId block) {
  State& state = variables_[variable];
  if (!state.writers.empty() && state.writers.back() == block) return;
  state.isSeen = state.crossesBlocks = true;
  if (state.scope != BlockId::None && !dominators_.dominates(state.scope, block)) state.scope = BlockId::None;
}

void SsaBuilder::noteWrite(Variable variable, BlockId block) {
  State& state = variables_[variable];
  if (!std::exchange(state.isSeen, true)) state.scope = block;
  if (state.writers.empty() || state.writers.back() != block) state.writers.push_back(block);
}

std::vector<BlockList> SsaBuilder::findFrontiers() const {
  std::vector<BlockList> frontiers(function_.blockCount());
  for (const BlockId join : reversePostorder()) {
    for (BlockId above : function_[join].preds) {
      for (; above != dominators_.parent(join); above = dominators_.parent(above)) {
        BlockList& frontier = frontiers[index(above)];
        if (!frontier.empty() && frontier.back() == join) break;
        frontier.push_back(join);
      }
    }
  }
  return frontiers;
}

void SsaBuilder::placePhis() {
  const std::vector<BlockList> frontiers = findFrontiers();
  std::vector<Variable> lastPlaced(function_.blockCount(), ~0U);
  phisOfBlock_.resize(function_.blockCount());
  firstPhiValue_ = function_.valueCount();
  for (Variable variable = 0; variable < variables_.size(); ++variable) {
    State& state = variables_[variable];
    for (auto& pending = state.writers; state.crossesBlocks && !pending.empty();) {
      const BlockId writer = pending.back();
      pending.pop_back();
      for (const BlockId join : frontiers[index(writer)]) {
        if (state.scope != BlockId::None && (join == state.scope || !dominators_.dominates(state.scope, join)))
          continue;
        if (std::exchange(lastPlaced[index(join)], variable) == variable) continue;
        Inst* const phi = function_.allocate(Pseudo::Phi, 1, function_[join].preds.size());
        phi->result() = function_.addValue(state.value.dwords);
        function_.values.back().definition = phi;
        phisOfBlock_[index(join)].push_back(uint32_t(phis_.size()));
        phis_.push_back({variable, phi});
        pending.push_back(join);
      }
    }
  }
}

void SsaBuilder::noteUse(const Operand& value) {
  const uint32_t phi = value.id() - firstPhiValue_;
  if (value.isValue() && phi < phis_.size() && !std::exchange(phis_[phi].isRead, true)) newlyRead_.push_back(phi);
}

Operand SsaBuilder::read(Variable variable) {
  noteUse(variables_[variable].value);
  return variables_[variable].value;
}

void SsaBuilder::write(Variable variable, const Operand& value) {
  State& state = variables_[variable];
  if (state.crossesBlocks) undoLog_.emplace_back(variable, state.value);
  state.value = value;
}

void SsaBuilder::insertReadPhis() {
  while (!newlyRead_.empty()) {
    const Inst& phi = *phis_[newlyRead_.back()].inst;
    newlyRead_.pop_back();
    for (const Operand& source : phi.sources()) noteUse(source);
  }
  std::vector<Inst*> read;
  for (uint32_t block = 0; block < function_.blockCount(); ++block) {
    read.clear();
    for (const uint32_t phi : phisOfBlock_[block])
      if (phis_[phi].isRead) read.push_back(phis_[phi].inst);
    std::vector<Inst*>& insts = function_.blocks[block].insts;
    insts.insert(insts.begin(), read.begin(), read.end());
  }
}

void SsaBuilder::rename(const std::function<void(BlockId)>& visit,
                        const std::function<void(BlockId, uint32_t)>& visitEdge) {
  if (function_.blockCount() == 1) return visit(BlockId(0));
  struct Edge {
    BlockId to;
    uint32_t position;  ///< among the predecessors
  };
  struct Step {
    BlockId block;  ///< None: go back to the values from when the log had `logSize` entries
    size_t logSize;
  };
  placePhis();
  std::vector<BlockList> children(function_.blockCount());
  std::vector<SmallVector<Edge, 2>> edges(function_.blockCount());
  for (const BlockId block : reversePostorder()) {
    if (dominators_.parent(block) != BlockId::None) children[index(dominators_.parent(block))].push_back(block);
    for (uint32_t at = 0; at < function_[block].preds.size(); ++at)
      edges[index(function_[block].preds[at])].push_back({block, at});
  }
  for (std::vector<Step> pending = {{BlockId(0), 0}}; !pending.empty();) {
    const Step step = pending.back();
    pending.pop_back();
    if (step.block == BlockId::None) {
      for (; undoLog_.size() > step.logSize; undoLog_.pop_back())
        variables_[undoLog_.back().first].value = undoLog_.back().second;
      continue;
    }
    pending.push_back({BlockId::None, undoLog_.size()});
    for (const uint32_t phi : phisOfBlock_[index(step.block)]) write(phis_[phi].variable, phis_[phi].inst->result());
    visit(step.block);
    for (const Edge& edge : edges[index(step.block)]) {
      for (const uint32_t phi : phisOfBlock_[index(edge.to)])
        phis_[phi].inst->source(edge.position) = variables_[phis_[phi].variable].value;
      if (visitEdge) visitEdge(edge.to, edge.position);
    }
    for (const BlockId child : children[index(step.block)]) pending.push_back({child, 0});
  }
  insertReadPhis();
}
}  // namespace swell
