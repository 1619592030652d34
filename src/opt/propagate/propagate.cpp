#include "opt/propagate/propagate.h"

#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/poison.h"
#include "opt/flow/sort_blocks.h"
#include "opt/propagate/propagator.h"

namespace swell {
namespace {
constexpr unsigned kMostFactDepth = 3;
}  // namespace

Propagator::Propagator(Function& propagated, const Target& chip)
    : Rewriter(propagated, chip),
      memory(propagated, dominators_),
      isLive_(propagated.blockCount()),
      readers_(propagated) {
  reportRulesIfAsked("propagate");
}

Operand Propagator::onLowHalves(const Inst& inst) {
  if (inst.is(Generic::Select)) return select(inst.source(0), low(inst.source(1)), low(inst.source(2)));
  OperandList sources;
  for (const Operand& source : inst.sources()) sources.push_back(low(source));
  if (inst.is(Pseudo::Phi)) return append(Pseudo::Phi, Type::None, 1, sources)->result();
  return binary(inst.generic(), sources[0], sources[1]);
}

/// Front ends compute in `size_t` what they then cut to an `int`.
void Propagator::narrow(const Inst& inst) {
  const Operand lower = accept({"only-low-half-read", onLowHalves(inst)});
  // No reader takes all of this Pack, so it needs no place.
  function.create(Pseudo::Pack, {inst.result()}, {lower, Operand::undef(1)});
}

/// The comparison that the function had at the start for this select alone. The count is exact: a comparison that is
/// merged with it later was free to come out otherwise.
const Inst* Propagator::loneComparisonOf(const Inst& select) const {
  const Operand& condition = select.source(0);
  const bool isLone = condition.isValue() && condition.id() < comparisons_.size() && readers_.countOf(condition) == 1;
  return isLone ? comparisons_[condition.id()] : nullptr;
}

/// c ? phi(x, y) : y  ->  phi(x, y), if a branch on c has led to the phi and y comes from its false side
Rewrite Propagator::selectLikeBranch(const Inst& select) const {
  for (const unsigned side : {0U, 1U}) {
    const Operand& chosen = select.source(1 + side);
    if (!chosen.isValue() || chosen.id() >= blockOfPhi_.size() || blockOfPhi_[chosen.id()] == BlockId::None) continue;
    const BlockId join = blockOfPhi_[chosen.id()], fork = dominators_.parent(join);
    const Block& top = function[fork];
    if (top.succs.size() != 2 || !(top.insts.back()->source(0) == select.source(0))) continue;
    // The edge that the other side of the branch takes, which this side cannot.
    const auto isOnlyAfter = [&](BlockId pred, BlockId arm) {
      return arm == join ? pred == fork : function[arm].preds.size() == 1 && dominators_.dominates(arm, pred);
    };
    for (const unsigned edge : {0U, 1U}) {
      const Operand brought = function.definitionOf(chosen)->source(edge).part(chosen.first, chosen.dwords);
      if (isOnlyAfter(function[join].preds[1 - edge], top.succs[side]) &&
          resolve(function, brought) == select.source(2 - side) && !brought.isUndef())
        return {"select-like-branch", chosen};
    }
  }
  return {};
}

Rewrite Propagator::applyRules(Inst& inst, uint64_t wanted) {
  switch (familyOf(inst)) {
    case GenericFamily::Memory: return inst.is(Generic::Load) ? propagateLoad(*this, inst) : Rewrite{};
    case GenericFamily::Float:
    case GenericFamily::FloatDivision:
    case GenericFamily::Elementary:
    case GenericFamily::Conversion: return propagateFloat(*this, inst);
    case GenericFamily::Comparison:
      if (!inst.is(Generic::ICmp)) return propagateFloat(*this, inst);
      if (const Rewrite rewrite = compareWithDispatch(*this, inst)) return rewrite;
      if (const Rewrite rewrite = propagateInteger(*this, inst)) return rewrite;
      return simplifyComparison(*this, inst);
    case GenericFamily::Select:
      if (const Rewrite rewrite = selectLikeBranch(inst)) return rewrite;
      break;
    default: break;
  }
  if (const Rewrite rewrite = propagateInteger(*this, inst)) return rewrite;
  // A narrower product would only hide the sums in it.
  const bool isShared = inst.type == Type::I32 && isArithmetic(inst) && !inst.is(Generic::Mul);
  return isShared ? simplifyDword(*this, inst, wanted) : Rewrite{};
}

void Propagator::learn(const Operand& condition, bool truth, unsigned depth) {
  const Inst* const inst = function.definitionOf(condition);
  if (!inst) return;
  if (condition.id() >= facts_.size()) facts_.resize(function.valueCount() + function.valueCount() / 4);
  facts_[condition.id()] = {block_, truth};
  if (depth == kMostFactDepth) return;
  if (inst->is(truth ? Generic::And : Generic::Or))
    for (const Operand& part : inst->sources()) learn(part, truth, depth + 1);
  if (inst->is(Generic::Xor) && inst->source(1).isConstant()) learn(inst->source(0), !truth, depth + 1);
}

void Propagator::applyFacts(Inst& inst) {
  for (Operand& source : inst.sources()) {
    if (source.dwords != 0 || !source.isValue() || source.id() >= facts_.size()) continue;
    const Fact& fact = facts_[source.id()];
    if (fact.block != BlockId::None && dominators_.dominates(fact.block, block_)) source = Operand::boolean(fact.truth);
  }
}

/// Returns whether the block may run. An edge from a later block is taken to be live.
bool Propagator::enterBlock(BlockId id) {
  block_ = id;
  const BlockList& preds = function[id].preds;
  isEdgeLive_.clear();
  unsigned waysIn = 0;
  BlockId from = BlockId::None;
  for (const BlockId pred : preds) {
    const bool isLive = pred >= id || (isLive_[index(pred)] && function[pred].succs.contains(id));
    isEdgeLive_.push_back(isLive);
    if (!isLive || (pred >= id && dominators_.dominates(id, pred))) continue;
    ++waysIn;
    from = pred;
  }
  if (waysIn == 1 && from < id && function[from].succs.size() == 2)
    learn(function[from].insts.back()->source(0), function[from].succs[0] == id, 0);
  return isLive_[index(id)] = waysIn > 0 || id == BlockId(0);
}

/// What a phi equals because its live edges bring nothing else, or Off.
Operand Propagator::onlySourceOf(const Inst& phi) const {
  const Operand self = phi.result();
  Operand only;
  bool hasUndef = false, isAtHand = false;
  for (unsigned edge = 0; edge < phi.sourceCount; ++edge) {
    const Operand& source = phi.source(edge);
    if (!isEdgeLive_[edge] || source == self) continue;
    hasUndef |= source.isUndef();
    if (source.isUndef()) continue;
    if (!only.isOff() && !(source == only)) return {};
    only = source;
    isAtHand |= function[block_].preds[edge] < block_;
  }
  if (only.isOff()) return Operand::undef(self.dwords);
  return only.isValue() && (hasUndef || !isAtHand) ? Operand::off() : only;
}

void Propagator::visitPhi(Inst& phi) {
  resolveSources(function, phi);
  known.forget(phi.result());
  if (const Operand only = onlySourceOf(phi); !only.isOff()) return replace(phi.result(), only);
  // What a dead edge brings would only cloud what is known.
  for (unsigned edge = 0; edge < phi.sourceCount; ++edge)
    if (!isEdgeLive_[edge]) phi.source(edge) = phi.result();
  if (const Operand start = unchangingStartOf(function, phi, block_); !start.isOff())
    return replace(phi.result(), accept({"phi-never-changes", start}));
  if (readers_.needsOnlyLowHalves(phi)) return narrow(phi);
  if (phi.sourceCount == 2 && function[block_].preds[0] < block_ && function[block_].preds[1] < block_) {
    blockOfPhi_.resize(originalValues_, BlockId::None);
    blockOfPhi_[phi.result().id()] = block_;
  }
  output->push_back(&phi);
}

void Propagator::visitBranch(Inst& branch) {
  BlockList& succs = function[block_].succs;
  if (const Inst* const negation = matchWithConstant(branch.source(0), Generic::Xor)) {
    branch.source(0) = negation->source(0);
    std::swap(succs[0], succs[1]);
  }
  if (branch.source(0).isValue()) return output->push_back(&branch);
  succs.eraseAt(branch.source(0).bits ? 1 : 0);
  appendEffect(Generic::Jump, Type::None, {});
  hasLostEdge_ = true;
}

void Propagator::visit(Inst& inst) {
  if (inst.is(Pseudo::Phi)) return visitPhi(inst);
  if (readers_.isDead(inst)) return;
  const bool isNarrowed = readers_.needsOnlyLowHalves(inst);
  const Inst* const loneComparison = inst.is(Generic::Select) ? loneComparisonOf(inst) : nullptr;
  resolveSources(function, inst);
  if (!facts_.empty()) applyFacts(inst);
  location = inst.location;
  if (inst.is(Generic::ICmp)) {
    comparisons_.resize(originalValues_);
    comparisons_[inst.result().id()] = &inst;
  }
  if (loneComparison && inst.source(0).isValue())
    if (const Rewrite simpler = selectByComparison(*this, inst, *loneComparison))
      return replace(inst.result(), accept(simpler));
  if (isNarrowed) return narrow(inst);
  if (inst.is(Generic::Branch)) return visitBranch(inst);
  if (inst.is(Generic::Load) || inst.is(Generic::Store)) normaliseAddress(*this, inst);
  // Folding puts a constant second, where it would pass for the step.
  if (inst.has(InstFlag::StepsPointer) && !inst.source(0).isValue()) inst.flags &= ~InstFlag::StepsPointer;
  if (inst.is(Generic::Store)) {
    const bool isSplit = splitStoreThroughChoice(*this, inst);
    memory.pass(inst);
    if (isSplit) return;
    memory.remember(inst, block_);
    return output->push_back(&inst);
  }
  if (inst.resultCount == 1 && inst.result().isValue()) known.forget(inst.result());
  rewrite(inst, inst.resultCount ? lowMask(32U * inst.result().dwords) : 0);
  memory.pass(inst);
}

/// Resolves what the back edges bring. Returns whether that left a phi with one source.
bool Propagator::closeLoops() {
  bool hasLostPhi = false;
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    Block& block = function.blocks[at];
    block_ = BlockId(at);
    if (std::ranges::none_of(block.preds, [&](BlockId pred) { return pred >= block_; })) continue;
    isEdgeLive_.assign(block.preds.size(), true);
    std::erase_if(block.insts, [&](Inst* inst) {
      if (!inst->is(Pseudo::Phi)) return false;
      resolveSources(function, *inst);
      const Operand only = onlySourceOf(*inst);
      if (!only.isOff()) replace(inst->result(), only);
      hasLostPhi |= !only.isOff();
      return !only.isOff();
    });
  }
  if (hasLostPhi) resolveAllSources(function);
  return hasLostPhi;
}

bool Propagator::run() {
  std::vector<Inst*> rewritten;
  output = &rewritten;
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    if (!enterBlock(BlockId(at))) continue;
    memory.enter(block_);
    rewritten.clear();
    for (Inst* const inst : function.blocks[at].insts) visit(*inst);
    function.blocks[at].insts = rewritten;
  }
  if (hasLostEdge_) {
    dropStalePredecessors(function);
    sortBlocks(function);
    for (const Block& block : function.blocks)
      for (Inst* const phi : phisOf(block)) resolveSources(function, *phi);
  }
  return closeLoops();
}

bool propagateValues(Function& function, const Target& target) { return Propagator(function, target).run(); }
}  // namespace swell
