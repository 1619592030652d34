#include "gcn/finish/branches/remove_skips.h"

#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "ir/machine_builder.h"
#include "ir/mir/extras.h"

namespace swell {
namespace {
/// What a wave with no active lanes may be made to run, in full-rate instructions, to save all waves a branch.
constexpr unsigned kMaxCost = 6, kMaxBlocks = 8, kHarmful = kMaxCost + 1;

/// Whether an empty exec is still empty afterwards.
bool onlyNarrowsExec(const Inst& inst, const MachineBuilder& build) {
  if (build.isMaskOp(inst, MaskOp::AndSaveexec) || info(inst.op()).isVectorAlu()) return true;
  if (build.isMaskOp(inst, MaskOp::And)) return inst.source(0) == build.exec() || inst.source(1) == build.exec();
  return build.isMaskOp(inst, MaskOp::Andn2) && inst.source(0) == build.exec();
}

unsigned costWithoutLanes(const Inst& inst, const MachineBuilder& build) {
  if (!inst.isHardware()) return isMeta(inst) && !isTerminator(inst) ? 0 : kHarmful;
  const OpInfo& row = info(inst.op());
  if (row.has(Trait::SideEffects | Trait::WritesMode | Trait::CacheControl | Trait::CrossLane | Trait::Terminator |
              Trait::Call))
    return kHarmful;
  if (writesExec(inst) && !onlyNarrowsExec(inst, build)) return kHarmful;
  switch (row.unit) {
    case Unit::ScalarAlu: return 1;
    case Unit::VectorAlu: return row.latency == Latency::FullRate ? 1 : 2;
    // A load or an ordered access brings a wait with it, and that may be for other accesses too.
    case Unit::Lds:
    case Unit::VectorMemory:
      return row.has(Trait::Loads) || inst.mods.gds || hasEffect(inst, Effect::SideEffects) ? kHarmful : 3;
    default: return kHarmful;
  }
}

bool isJumpToNext(const Inst& inst, uint32_t block) {
  return inst.is(Op::SBranch) && index(branchTarget(inst)) == block + 1;
}

bool isCheapToRun(const Function& function, uint32_t first, uint32_t end, const MachineBuilder& build) {
  if (end < first || end - first > kMaxBlocks) return false;
  unsigned cost = 0;
  for (uint32_t at = first; at < end; ++at) {
    if (!function.blocks[at].succs.contains(BlockId(at + 1))) return false;
    for (const Inst* const inst : function.blocks[at].insts)
      if (!isJumpToNext(*inst, at) && (cost += costWithoutLanes(*inst, build)) > kMaxCost) return false;
  }
  return true;
}
}  // namespace

void removeShortSkips(Function& function, const Target& target) {
  const MachineBuilder build(function, target);
  // Backwards, so that an inner skip is gone before the one around it is judged.
  for (uint32_t at = function.blockCount(); at-- > 0;) {
    Block& block = function.blocks[at];
    const size_t first = firstTerminator(block),
                 end = block.insts.size() - (first < block.insts.size() && isJumpToNext(*block.insts.back(), at));
    if (end <= first || !block.insts[end - 1]->is(Op::SCbranchExecz)) continue;
    const BlockId join = branchTarget(*block.insts[end - 1]), next = BlockId(at + 1);
    if (!block.succs.contains(next) || !isCheapToRun(function, at + 1, index(join), build)) continue;
    if (join != next && endOfPhis(function[join]) != 0) continue;
    block.insts.erase(block.insts.begin() + static_cast<ptrdiff_t>(end - 1));
    bool keepsEdge = join == next;
    for (size_t other = first; other + 1 < end; ++other) keepsEdge |= branchTarget(*block.insts[other]) == join;
    if (keepsEdge) continue;
    mergeProbabilities(function, BlockId(at), block.succs.indexOf(next), block.succs.indexOf(join));
    removeEdge(function, BlockId(at), join);
  }
}
}  // namespace swell
