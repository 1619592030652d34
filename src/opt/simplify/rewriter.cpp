#include "opt/simplify/rewriter.h"

#include <algorithm>

#include "analysis/memory_order.h"
#include "ir/poison.h"
#include "opt/compact.h"

namespace swell {
namespace {
/// How deep rules may call on rules.
constexpr unsigned kMaxRuleDepth = 12;

bool commutes(const Inst& inst) { return inst.isGeneric() && traitsOf(inst.generic()) & GenericTrait::Commutes; }

uint32_t hashOf(const Inst& inst) {
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  uint64_t hash =
      (inst.opcode.number | uint64_t{inst.variant} << 16 | uint64_t(uint32_t(inst.mods.offset)) << 32) * kMultiplier;
  for (unsigned at = 0; at < inst.sourceCount; ++at) {
    const Operand& source = inst.source(at);
    const uint64_t mixed = (source.bits ^ uint64_t{source.first} << 40 ^ uint64_t(source.kind) << 48) * kMultiplier;
    // The first two count alike, since they may commute.
    hash = (at < 2 ? hash : std::rotl(hash, 21)) + (mixed ^ mixed >> 29);
  }
  return uint32_t(hash * kMultiplier >> 32);
}

bool computeTheSame(const Inst& a, const Inst& b) {
  if (!(a.opcode == b.opcode) || a.type != b.type || a.variant != b.variant || a.sourceCount != b.sourceCount ||
      !(a.mods == b.mods) || a.result().dwords != b.result().dwords || a.memory.space != b.memory.space ||
      (a.flags ^ b.flags) & InstFlag::NeedsDenormals)
    return false;
  const unsigned skipped = commutes(a) && a.source(0) == b.source(1) && a.source(1) == b.source(0) ? 2 : 0;
  return std::equal(a.sources().begin() + skipped, a.sources().end(), b.sources().begin() + skipped);
}

bool dependsOnlyOnSources(const Inst& inst, unsigned traits) {
  if (inst.resultCount == 0 || traits & (GenericTrait::SideEffects | GenericTrait::Convergent | GenericTrait::Placed))
    return false;
  return !(traits & GenericTrait::Loads) || readsConstantMemory(inst);
}
}  // namespace

Rewriter::Rewriter(Function& rewritten, const Target& chip)
    : GenericBuilder(rewritten),
      target(chip),
      known(rewritten, chip),
      dominators_(rewritten),
      table_(std::bit_ceil(instructionCountOf(rewritten) + 16)) {}

void Rewriter::rewrite(Inst& inst, uint64_t wanted) {
  if (inst.resultCount != 1 || inst.is(Pseudo::InlineAsm)) {
    if (!inst.is(Generic::DivScale) || number(inst).isOff()) keep(inst);
    return;
  }
  const Operand result = inst.result();
  Operand replacement;
  if (inst.is(Pseudo::Copy)) {
    replacement = inst.source(0);
  } else if (inst.is(Pseudo::Pack)) {
    const bool isPlainPair =
        result.dwords == 2 && inst.source(0).isValue() && inst.source(0).id() != inst.source(1).id();
    replacement = isPlainPair ? finish(inst, ~uint64_t{0}) : pack(inst.sources());
  } else {
    replacement = finish(inst, wanted);
  }
  if (!(replacement == result)) replace(result, replacement);
}

Operand Rewriter::submit(Inst* inst) {
  resolveSources(function, *inst);
  return finish(*inst, lowMask(32U * inst->result().dwords));
}

Operand Rewriter::rebuild(const Inst& model, std::span<const Operand> sources) {
  const Operand result = function.addValue(model.result().dwords);
  return submit(function.createLike(model, std::span(&result, 1), sources));
}

Operand Rewriter::finish(Inst& inst, uint64_t wanted) {
  Operand simpler = fold(inst);
  if (simpler.isOff() && inst.isGeneric() && depth_ < kMaxRuleDepth) {
    ++depth_;
    simpler = accept(applyRules(inst, wanted));
    --depth_;
  }
  if (simpler.isOff()) simpler = number(inst);
  if (!simpler.isOff()) return simpler;
  keep(inst);
  return inst.result();
}

/// Returns the first result of an equal instruction that dominates this one. Failing that, it enters this one.
Operand Rewriter::number(Inst& inst) {
  if (!dependsOnlyOnSources(inst, traitsOf(inst))) return {};
  // Sharing a wide tuple saves nothing but copies, and keeps all of its registers taken.
  if (inst.is(Pseudo::Pack) && inst.result().dwords > 8) return {};
  if (2 * numbered_ >= table_.size()) growTable();
  const uint32_t hash = hashOf(inst);
  size_t slot = hash & (table_.size() - 1);
  for (; table_[slot].inst; slot = (slot + 1) & (table_.size() - 1)) {
    Numbered& entry = table_[slot];
    if (entry.hash != hash || !computeTheSame(*entry.inst, inst)) continue;
    if (!dominators_.dominates(entry.block, block_)) break;
    Inst& leader = *entry.inst;
    // The leader now serves both, so it may promise only what both did.
    known.dropFlags(leader, kPoisonFlags & ~inst.flags);
    leader.flags &= inst.flags;
    if (inst.resultCount > 1)
      for (unsigned at = 0; at < inst.resultCount; ++at) replace(inst.result(at), leader.result(at));
    return accept({"same-as-earlier", leader.result()});
  }
  numbered_ += !table_[slot].inst;
  table_[slot] = {&inst, hash, block_};
  return {};
}

void Rewriter::growTable() {
  std::vector<Numbered> larger(2 * table_.size());
  for (const Numbered& entry : table_) {
    if (!entry.inst) continue;
    size_t slot = entry.hash & (larger.size() - 1);
    while (larger[slot].inst) slot = (slot + 1) & (larger.size() - 1);
    larger[slot] = entry;
  }
  table_.swap(larger);
}
}  // namespace swell
