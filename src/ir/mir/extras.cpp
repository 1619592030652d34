#include "ir/mir/extras.h"

#include <algorithm>

#include "ir/mir/register_names.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
MirBlock* noteOf(Function& function, BlockId block) {
  const uint32_t note = function[block].note;
  return function.mirExtras && note ? &function.mirExtras->blocks[note - 1] : nullptr;
}

bool covers(const Operand& outer, const Operand& inner) {
  return outer.isReg() && inner.isReg() && number(outer.reg) <= number(inner.reg) &&
         number(inner.reg) + inner.dwords <= number(outer.reg) + outer.dwords;
}

/// MIR lists no liveness for these.
bool isReserved(const Operand& reg) {
  return isScalar(reg.reg) && number(reg.reg) > number(Reg::M0) && reg.reg != Reg::Scc;
}

void addUnlessCovered(std::vector<MirLiveIn>& liveIns, MirLiveIn added) {
  const auto holds = [&](const MirLiveIn& live) {
    const bool isWhole = live.text.find(':') == std::string::npos;
    return live.text == added.text || (isWhole && covers(live.reg, added.reg));
  };
  if (std::none_of(liveIns.begin(), liveIns.end(), holds)) liveIns.push_back(std::move(added));
}

MirLiveIn liveInOf(const Operand& reg) {
  return {Operand::ofReg(reg.reg, reg.dwords), mirRegisterName(reg.reg, reg.dwords)};
}
}  // namespace

uint64_t shapeOf(const Inst& inst) {
  uint64_t digest = 0;
  const auto mix = [&](uint64_t word) { digest = (digest ^ word) * 0x9e3779b97f4a7c15 + (digest >> 29); };
  const Modifiers& mods = inst.mods;
  mix(inst.opcode.number | unsigned(inst.encoding) << 16 | uint64_t{inst.flags & InstFlag::Terminator} << 32);
  mix(inst.resultCount | uint64_t{inst.sourceCount} << 16);
  mix(uint32_t(mods.offset) | uint64_t{mods.control} << 32);
  mix(mods.cache | mods.omod << 8 | mods.format << 16 | mods.clamp << 24 | mods.offen << 25 | mods.idxen << 26 |
      mods.gds << 27 | mods.lds << 28 | mods.tfe << 29);
  for (const Operand& operand : inst.operands())
    mix(1 | operand.isOff() << 1 | operand.has(OperandFlag::Implicit) << 2 | operand.mods << 8);
  return digest;
}

void numberNewBlock(Function& function, BlockId block) {
  MirExtras* const extras = function.mirExtras;
  if (!extras) return;
  extras->blocks.push_back({.number = extras->nextBlockNumber++});
  function[block].note = static_cast<uint32_t>(extras->blocks.size());
}

void moveProbabilities(Function& function, BlockId head, BlockId tail) {
  MirBlock *const from = noteOf(function, head), *const to = noteOf(function, tail);
  if (from && to) to->probabilities.swap(from->probabilities);
}

void mergeProbabilities(Function& function, BlockId block, unsigned kept, unsigned removed) {
  MirBlock* const note = noteOf(function, block);
  if (!note) return;
  std::vector<uint32_t>& shares = note->probabilities;
  if (std::max(kept, removed) >= shares.size()) return shares.clear();
  shares[kept] = static_cast<uint32_t>(std::min<uint64_t>(uint64_t{shares[kept]} + shares[removed], 1U << 31));
  shares.erase(shares.begin() + removed);
}

void forgetProbabilities(Function& function, BlockId block) {
  if (MirBlock* const note = noteOf(function, block)) note->probabilities.clear();
}

void setMirClass(Function& function, ValueId value, std::string_view name) {
  if (!function.mirExtras) return;
  std::vector<std::string>& classes = function.mirExtras->classes;
  const size_t at = static_cast<size_t>(std::find(classes.begin(), classes.end(), name) - classes.begin());
  if (at >= UINT8_MAX) fail("more than {} register classes are named", UINT8_MAX);
  if (at == classes.size()) classes.emplace_back(name);
  function[value].mirClass = static_cast<uint8_t>(at + 1);
}

void deriveLiveIns(Function& function, BlockId block) {
  MirBlock* const note = noteOf(function, block);
  if (!note || !function.mirExtras->tracksLiveness) return;
  std::vector<MirLiveIn> live;
  for (const BlockId succ : function[block].succs)
    if (const MirBlock* const next = noteOf(function, succ))
      for (const MirLiveIn& liveIn : next->liveIns) addUnlessCovered(live, liveIn);

  const std::vector<Inst*>& insts = function[block].insts;
  for (size_t at = insts.size(); at-- > 0;) {
    if (insts[at]->is(Pseudo::DebugValue)) continue;
    for (const Operand& result : insts[at]->results())
      std::erase_if(live, [&](const MirLiveIn& liveIn) { return covers(result, liveIn.reg); });
    for (const Operand& source : insts[at]->sources())
      if (source.isReg() && !source.has(OperandFlag::Undef | OperandFlag::Internal) && !isReserved(source))
        addUnlessCovered(live, liveInOf(source));
  }
  for (MirLiveIn& given : note->liveIns) addUnlessCovered(live, std::move(given));
  note->liveIns = std::move(live);
}

void addLiveIn(Function& function, BlockId block, const Operand& reg) {
  MirBlock* const note = noteOf(function, block);
  if (note && function.mirExtras->tracksLiveness) addUnlessCovered(note->liveIns, liveInOf(reg));
}
}  // namespace swell
