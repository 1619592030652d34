#include "gcn/select/expand/expand_pseudos.h"

#include <algorithm>

#include "gcn/select/expand/expansion.h"
#include "ir/effects.h"
#include "ir/mir/extras.h"
#include "isa/inline_constants.h"

namespace swell {
namespace {
bool isIndexing(const Inst& inst) { return inst.is(Pseudo::SiIndirectSrc) || inst.is(Pseudo::SiIndirectDst); }
bool isChainCall(const Inst& inst) { return inst.is(Pseudo::ChainCall) || inst.is(Pseudo::ChainCallDynamic); }
bool isGws(const Inst& inst) { return inst.isHardware() && info(inst.op()).has(Trait::Gws); }

/// For each instruction, whether a later one reads the SCC from before it.
std::vector<bool> findLiveScc(const std::vector<Inst*>& insts) {
  std::vector<bool> isLiveAcross(insts.size());
  bool isLive = false;
  for (size_t at = insts.size(); at-- > 0;) {
    isLive &= !writesRegister(*insts[at], Reg::Scc);
    isLiveAcross[at] = isLive;
    isLive |= readsRegister(*insts[at], Reg::Scc);
  }
  return isLiveAcross;
}

/// Its callees, masks and count end up in scalar instructions that take no more than one literal, of 32 bits.
void legalizeChainCall(Expansion& expansion, Inst& call) {
  const bool isDynamic = call.is(Pseudo::ChainCallDynamic);
  for (unsigned at = 0; at < (isDynamic ? 5U : 2U); ++at) {
    Operand& source = call.source(at);
    const bool isCallee = at == 0 || at == 4, isSoleLiteral = source.dwords == 1 && (!isDynamic || at == 2);
    const bool staysConstant =
        source.isConstant() && !isCallee &&
        (isSoleLiteral || isInlineConstant(source.bits, source.dwords == 1 ? OperandType::B32 : OperandType::B64));
    if (!staysConstant) source = expansion.toScalarValue(source);
  }
  expansion.add(&call);
}

void expand(Expansion& expansion, Inst& inst, bool isSccLive) {
  MachineBuilder& build = expansion.build;
  build.imitate(inst);
  if (isChainCall(inst)) return legalizeChainCall(expansion, inst);
  const bool savesScc = isSccLive && !(isGws(inst) && expansion.target.replaysGws);
  const Operand scc = savesScc ? expansion.function.addValue(1) : Operand::off();
  if (savesScc) expansion.add(build.make(Op::SCselectB32, {scc}, {Operand::c32(1), Operand::c32(0)}));
  isIndexing(inst) ? expandIndexing(expansion, inst)
  : isGws(inst)    ? expandGws(expansion, inst)
                   : expandWaterfall(expansion, inst);
  if (savesScc) expansion.add(withLiveScc(build.make(Op::SCmpLgU32, {}, {scc, Operand::c32(0)})));
}
}  // namespace

Operand Expansion::toVectorValue(const Operand& operand) {
  if (operand.isValue() && function[operand.value()].bank == Bank::Vector) return operand;
  const Operand copy = function.addValue(operand.dwords, Bank::Vector);
  add(operand.isUndef() ? build.make(Pseudo::ImplicitDef, {copy}, {}) : build.make(Pseudo::Copy, {copy}, {operand}));
  return copy;
}

Operand Expansion::toScalarValue(const Operand& operand) {
  if (!function.isVector(operand)) {
    if (operand.isValue() || operand.isReg()) return operand;
    const Operand copy = function.addValue(operand.dwords);
    add(operand.isUndef() ? build.make(Pseudo::ImplicitDef, {copy}, {}) : build.make(Pseudo::Copy, {copy}, {operand}));
    return copy;
  }
  const Operand vector = withoutKill(operand.isValue() ? toVectorValue(operand) : operand);
  std::vector<Operand> pieces;
  for (unsigned at = 0; at < operand.dwords; ++at) {
    pieces.push_back(function.addValue(1));
    setMirClass(function, pieces.back().value(), "sreg_32_xm0");
    add(build.make(Op::VReadfirstlaneB32, {pieces.back()}, {vector.part(at)}));
  }
  if (pieces.size() == 1) return pieces[0];
  const Operand tuple = function.addValue(operand.dwords);
  add(build.make(Pseudo::Pack, {&tuple, 1}, pieces));
  return tuple;
}

void expandPseudos(Function& function, const Target& target) {
  Expansion expansion(function, target);
  const auto needsExpansion = [&](const Inst* inst) {
    return isGws(*inst) || isIndexing(*inst) || isChainCall(*inst) || needsWaterfall(function, *inst);
  };
  for (uint32_t at = 0, count = function.blockCount(); at < count; ++at) {
    if (std::none_of(function.blocks[at].insts.begin(), function.blocks[at].insts.end(), needsExpansion)) continue;
    const std::vector<Inst*> insts = expansion.blocks.open(BlockId(at));
    const std::vector<bool> isSccLive = findLiveScc(insts);
    for (size_t position = 0; position < insts.size(); ++position)
      needsExpansion(insts[position]) ? expand(expansion, *insts[position], isSccLive[position])
                                      : expansion.blocks.add(insts[position]);
    expansion.blocks.close();
  }
  expansion.blocks.finish();
}
}  // namespace swell
