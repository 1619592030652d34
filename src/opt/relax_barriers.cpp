// On RDNA a release waits for every global load in flight, and an acquire empties the vector cache. A tiled loop starts
// the next tile's loads just before a barrier, and would wait for them there:
//
//   loop: next = load a[k + 1]; release; barrier; acquire; use the tile in LDS
//         release; barrier; acquire; store next to LDS
//
// In a kernel whose waves meet only at barriers, and all at the same one, nothing has been stored to global memory at a
// barrier that comes before the first such store. Such a loop is *quiet*: an acquire in it has nothing to make visible,
// and a load reads the same in any earlier iteration. A release must still keep its wave's loads from seeing what
// others store after the barrier. But if its block has a further release and barrier, those do that in time.
#include "opt/relax_barriers.h"

#include <algorithm>
#include <utility>

#include "analysis/memory_order.h"
#include "analysis/workgroup_flow.h"
#include "ir/generic_builder.h"
#include "ir/module.h"
#include "isa/opcodes.h"
#include "target/target.h"

namespace swell {
namespace {
bool isBarrier(const Inst* inst) { return inst->is(Generic::Intrinsic) && intrinsicOf(*inst) == Intrinsic::Barrier; }
bool isWorkgroupFence(const Inst& inst) { return inst.is(Generic::Fence) && inst.memory.scope == Scope::Workgroup; }

bool onlySteersScheduling(const Inst& inst) {
  if (!inst.is(Generic::Intrinsic)) return false;
  const Intrinsic which = intrinsicOf(inst);
  return which == Intrinsic::SchedBarrier || which == Intrinsic::SchedGroupBarrier || which == Intrinsic::IglpOpt ||
         which == Intrinsic::WaveBarrier || (which == Intrinsic::ScalarControl && hardwareOp(inst) == Op::SSetprio);
}

/// Whether waves could learn of each other's global accesses from it, or from what follows it.
bool endsQuietStart(const Inst* inst) {
  if (isArithmetic(*inst) || isBarrier(inst) || isWorkgroupFence(*inst) || onlySteersScheduling(*inst)) return false;
  const MemoryUse use = memoryUseOf(*inst);
  return use.is(MemoryUse::Kind::Barrier) || (use.is(MemoryUse::Kind::Write) && use.reaches(Memory::Global));
}

/// The end of the last loop with a barrier that nothing can come before which stores to global memory or synchronises.
uint32_t endOfQuietLoops(const Function& function) {
  uint32_t end = 0;
  bool loopHasBarrier = false;
  for (uint32_t at = 0, outermostLatch = 0; at < function.blockCount(); ++at) {
    const Block& block = function.blocks[at];
    if (std::ranges::any_of(block.insts, endsQuietStart)) break;
    if (block.loopDepth == 0) continue;
    if (block.loopDepth == 1 && block.loop == BlockId(at)) outermostLatch = index(block.loopEnd);
    loopHasBarrier |= std::ranges::any_of(block.insts, isBarrier);
    if (at == outermostLatch && std::exchange(loopHasBarrier, false)) end = at + 1;
  }
  return end;
}

void markLoadsIn(const Block& block) {
  for (Inst* const inst : block.insts) {
    const MemoryUse use = isArithmetic(*inst) ? MemoryUse{} : memoryUseOf(*inst);
    if (use.is(MemoryUse::Kind::Read) && use.reaches(Memory::Global) && !use.reaches(Memory::Lds))
      inst->memory.isInQuietLoop = true;
  }
}

void narrowFencesIn(const Block& block) {
  bool barrierFollows = false, releaseFollows = false;
  for (auto at = block.insts.rbegin(); at != block.insts.rend(); ++at) {
    barrierFollows |= isBarrier(*at);
    MemoryAccess& fence = (*at)->memory;
    if (!isWorkgroupFence(**at) || fence.skipsGlobal || fence.skipsLocal) continue;
    if (fence.ordering == Ordering::Acquire || releaseFollows) {
      fence.skipsGlobal = true;
    } else {
      releaseFollows = barrierFollows;
    }
  }
}

bool hasBarrierInLoop(const Function& function) {
  return std::ranges::any_of(function.blocks, [](const Block& block) {
    return block.loopDepth && std::ranges::any_of(block.insts, isBarrier);
  });
}
}  // namespace

void relaxBarriers(Function& function, const Target& target) {
  // The sanitizer judges the fences that the program has.
  if (!function.isKernel() || function.module->options.sanitizes) return;
  if (!hasBarrierInLoop(function)) return;
  const uint32_t end = endOfQuietLoops(function);
  if (end == 0 || !wavesMeetAtSameBarriers(function, end)) return;
  for (const Block& block : std::span(function.blocks).first(end)) {
    if (block.loopDepth == 0) continue;
    markLoadsIn(block);
    if (target.hasWgpMode) narrowFencesIn(block);
  }
}
}  // namespace swell
