#include "gcn/select/selector.h"

#include "gcn/select/rules.h"
#include "gcn/select/select.h"
#include "ir/edit_blocks.h"
#include "ir/generic_traits.h"

namespace swell {
Selector::Selector(Function& function, const Target& target)
    : Emitter(function, target), facts_(function.valueCount()) {}

const Inst* Selector::producer(const Operand& operand) const {
  const Inst* const inst = producerOfAnyType(operand);
  return inst && !isPair(inst->type) ? inst : nullptr;
}

const Inst* Selector::pairProducer(const Operand& operand, Opcode opcode, Type type) const {
  const Inst* const inst = producerOfAnyType(operand);
  return inst && inst->is(opcode) && inst->type == type ? inst : nullptr;
}

const Inst* Selector::producerOfAnyType(const Operand& operand) const {
  if (!operand.isValue() || operand.id() >= facts_.size() || operand.mods) return nullptr;
  const Inst* const inst = function[operand.value()].definition;
  if (inst->resultCount != 1 || inst->result().dwords != operand.dwords) return nullptr;
  // Scalars of a loop are no good after it where lanes leave at different times.
  const BlockId home = facts_[operand.id()].block;
  return home == block || (home < block && loopContains(function, function[home].loop, block)) ? inst : nullptr;
}

Operand Selector::resolve(Operand operand) const {
  if (!operand.isValue()) return operand;
  const Inst* const pack = producer(Operand::ofValue(operand.value(), function[operand.value()].dwords), Pseudo::Pack);
  if (!pack) return operand;
  unsigned start = 0;
  for (const Operand& piece : pack->sources()) {
    if (operand.first >= start && operand.first + operand.dwords <= start + piece.dwords)
      return piece.part(operand.first - start, operand.dwords).withMods(operand.mods);
    start += piece.dwords;
  }
  return operand;
}

Operand Selector::mask(const Operand& boolean) const {
  return boolean.isValue() ? maskResult(boolean) : constantMask(boolean.isConstant() && boolean.bits);
}

void Selector::gatherFacts() {
  hasPrivateMemory_ = !function.isKernel() || !function.frame.empty();
  predecessorPlaces_.resize(2 * size_t{function.blockCount()});
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const BlockList& preds = function.blocks[at].preds;
    for (unsigned place = 0; place < preds.size(); ++place)
      predecessorPlaces_[2 * size_t{index(preds[place])} + function[preds[place]].succs.indexOf(BlockId(at))] = place;
    for (Inst* const inst : function.blocks[at].insts) {
      hasPrivateMemory_ |= inst->is(Generic::StackAllocate);
      for (const Operand& result : inst->results()) {
        if (!result.isValue()) continue;
        facts_[result.id()].block = BlockId(at);
        facts_[result.id()].isUniform = !isVector(result);
        function[result.value()].definition = inst;
      }
      for (const Operand& source : inst->sources())
        if (source.isValue() && facts_[source.id()].uses != UINT8_MAX) ++facts_[source.id()].uses;
    }
  }
}

void Selector::selectOne(const Inst& inst) {
  if (inst.is(Pseudo::Copy)) {
    if (inst.result().dwords == 0) return copy(maskResult(inst.result()), mask(inst.source(0)));
    return copy(inst.result(), inst.source(0));
  }
  if (inst.is(Pseudo::Pack)) return pack(inst.result(), inst.sources());
  if (inst.is(Pseudo::ImplicitDef))
    return copy(inst.result().dwords ? inst.result() : maskResult(inst.result()), Operand::undef(1));
  switch (inst.generic()) {
    case Generic::ICmp:
    case Generic::FCmp:
    case Generic::FClass:
    case Generic::Select: return selectCondition(*this, inst);
    case Generic::Load:
    case Generic::Store:
    case Generic::Atomic:
    case Generic::CmpXchg:
    case Generic::Fence: return selectMemory(*this, inst);
    case Generic::Jump:
    case Generic::Branch: return selectBranch(*this, inst);
    case Generic::PackHalves: return selectPacked(*this, inst);
    case Generic::MulWideU:
    case Generic::MulWideS: return selectWideInteger(*this, inst);
    default: break;
  }
  if (!isArithmetic(inst)) return selectSpecial(*this, inst);
  if (isPair(inst.type)) return selectPacked(*this, inst);
  if (isFloatArithmetic(inst.generic())) return selectFloat(*this, inst);
  if (inst.type == Type::I1) return selectCondition(*this, inst);
  if (inst.type == Type::I64) return selectWideInteger(*this, inst);
  (isVector(inst.result()) ? selectVectorInteger : selectScalarInteger)(*this, inst);
}

void Selector::collectEmitted() {
  for (; !emitted.empty(); emitted.pop_back()) {
    for (const Operand& source : emitted.back()->sources())
      if (source.isValue() && source.id() < facts_.size()) facts_[source.id()].isNeeded = true;
    reversed_.push_back(emitted.back());
  }
}

void Selector::selectBlock() {
  std::vector<Inst*>& insts = function[block].insts;
  std::vector<const Inst*> inputs;
  const size_t phiCount = phisOf(function[block]).size();
  reversed_.clear();
  for (unsigned side = 0; side < function[block].succs.size(); ++side)
    for (Inst* const phi : phisOf(function[function[block].succs[side]]))
      if (const Operand& source = phiSource(*phi, side); source.isValue()) facts_[source.id()].isNeeded = true;
  for (size_t at = insts.size(); at-- > phiCount;) {
    const Inst& inst = *insts[at];
    bool isWanted = inst.resultCount == 0;
    for (const Operand& result : inst.results()) isWanted |= result.isValue() && isNeeded(result);
    if (!isWanted && !hasSideEffects(inst)) continue;
    if (inst.is(Generic::Input) || inst.is(Generic::Argument)) {
      inputs.push_back(&inst);
      continue;
    }
    location = inst.location;
    selectOne(inst);
    collectEmitted();
  }
  if (block == BlockId(0)) {
    selectEntry(*this, inputs);
    collectEmitted();
  }
  SWELL_CHECK(block == BlockId(0) || inputs.empty());
  insts.resize(phiCount);
  for (Inst* const phi : insts)
    if (phi->result().dwords == 0) phi->result() = maskResult(phi->result());
  insts.insert(insts.end(), reversed_.rbegin(), reversed_.rend());
}

void Selector::run() {
  gatherFacts();
  chooseBanks(*this);
  for (uint32_t at = function.blockCount(); at-- > 0;) {
    block = BlockId(at);
    selectBlock();
  }
  function.isSelected = true;
}

void selectInstructions(Function& function, const Target& target) { Selector(function, target).run(); }
}  // namespace swell
