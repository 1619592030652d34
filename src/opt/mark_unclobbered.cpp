#include "opt/mark_unclobbered.h"

#include "ir/generic_builder.h"
#include "ir/generic_traits.h"

namespace swell {
namespace {
/// A bit for each object. Those beyond the 64th share bits, and an unknown one has them all.
using Objects = uint64_t;

Objects objectsOf(const MemoryAccess& memory) { return memory.object ? Objects{1} << memory.object % 64 : ~Objects{0}; }

/// A fence writes nothing, but after an acquire other workgroups' stores must be seen, and the scalar cache would miss
/// them.
Objects writtenBy(const Inst& inst) {
  const MemoryAccess& memory = inst.memory;
  const bool acquires = memory.ordering == Ordering::Acquire || memory.ordering >= Ordering::AcquireRelease;
  if (acquires && memory.scope > Scope::Workgroup) return ~Objects{0};
  if (inst.is(Generic::Fence) || !mayStore(inst)) return 0;
  return memory.space == AddressSpace::Local || memory.space == AddressSpace::Private ? 0 : objectsOf(memory);
}

bool accessesMemory(const Inst& inst) {
  return (inst.isGeneric() && !isArithmetic(inst)) || inst.is(Pseudo::InlineAsm);
}
}  // namespace

void markUnclobberedLoads(Function& function, const Target&) {
  if (!function.isKernel()) return;
  std::vector<Objects> before(function.blockCount()), after(function.blockCount());
  std::vector<uint32_t> pending;
  for (uint32_t block = function.blockCount(); block--;) {
    for (const Inst* const inst : function.blocks[block].insts)
      if (accessesMemory(*inst)) after[block] |= writtenBy(*inst);
    if (after[block]) pending.push_back(block);
  }
  while (!pending.empty()) {
    const uint32_t block = pending.back();
    pending.pop_back();
    for (const BlockId next : function.blocks[block].succs) {
      before[index(next)] |= after[block];
      if (after[block] & ~after[index(next)]) pending.push_back(index(next));
      after[index(next)] |= after[block];
    }
  }
  for (uint32_t block = 0; block < function.blockCount(); ++block) {
    Objects written = before[block];
    for (Inst* const inst : function.blocks[block].insts) {
      if (written == ~Objects{0}) break;
      if (!accessesMemory(*inst)) continue;
      if (inst->is(Generic::Load) && inst->memory.space == AddressSpace::Global && !hasSideEffects(*inst))
        inst->memory.isUnclobbered |= !(written & objectsOf(inst->memory));
      written |= writtenBy(*inst);
    }
  }
}
}  // namespace swell
