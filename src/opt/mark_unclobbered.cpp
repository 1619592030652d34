// The scalar cache sees no store, so a load may go through it only if nothing in the kernel can have written its
// memory yet. Stores reach a load in two ways. The wave's own follow the flow graph. Those of other waves arrive at an
// acquire or a barrier: within the workgroup, whatever any path stores before a release; beyond it, anything at all.
// So one flow finds what is released, and a second adds that at each acquire.
#include "opt/mark_unclobbered.h"

#include "analysis/memory_order.h"
#include "ir/generic_builder.h"

namespace swell {
namespace {
bool mayTouchMemory(const Inst& inst) {
  return (inst.isGeneric() && !isArithmetic(inst)) || inst.is(Pseudo::InlineAsm);
}

/// What has changed on some path, as a wave goes through the kernel.
class ChangeFlow {
 public:
  /// `released` is what other waves of the workgroup may hand over.
  ChangeFlow(const Function& function, const ChangedMemory& released)
      : function_(function), released_(released), before_(function.blockCount()) {
    std::vector<ChangedMemory> after(function.blockCount());
    std::vector<uint32_t> pending;
    for (uint32_t block = function.blockCount(); block--;) {
      for (const Inst* const inst : function.blocks[block].insts)
        if (mayTouchMemory(*inst)) pass(*inst, after[block]);
      if (after[block] != ChangedMemory()) pending.push_back(block);
    }
    while (!pending.empty()) {
      const uint32_t block = pending.back();
      pending.pop_back();
      for (const BlockId next : function.blocks[block].succs) {
        const ChangedMemory old = after[index(next)];
        before_[index(next)].add(after[block]);
        after[index(next)].add(after[block]);
        if (after[index(next)] != old) pending.push_back(index(next));
      }
    }
  }

  /// Calls `visit(inst, what has changed before it)` for each instruction that may touch memory.
  template <class Visit>
  void forEachAccess(Visit visit) const {
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      ChangedMemory changed = before_[block];
      for (Inst* const inst : function_.blocks[block].insts) {
        if (!mayTouchMemory(*inst)) continue;
        visit(*inst, changed);
        pass(*inst, changed);
      }
    }
  }

 private:
  void pass(const Inst& inst, ChangedMemory& changed) const {
    const Synchronisation synchronisation = synchronisationOf(inst);
    if (synchronisation.acquires)
      changed.add(synchronisation.leavesWorkgroup ? ChangedMemory::everything() : released_);
    changed.addStoresOf(inst);
  }

  const Function& function_;
  ChangedMemory released_;
  std::vector<ChangedMemory> before_;
};

void mark(const ChangeFlow& flow) {
  flow.forEachAccess([](Inst& inst, const ChangedMemory& changed) {
    if (!inst.is(Generic::Load) || inst.memory.space != AddressSpace::Global || hasSideEffects(inst)) return;
    inst.memory.isUnclobbered |= !changed.mayAffect(memoryUseOf(inst));
  });
}
}  // namespace

void markUnclobberedLoads(Function& function, const Target&) {
  if (!function.isKernel()) return;
  const ChangeFlow ownStores(function, {});
  ChangedMemory released;
  ownStores.forEachAccess([&](const Inst& inst, const ChangedMemory& changed) {
    if (!synchronisationOf(inst).releases) return;
    released.add(changed);
    released.addStoresOf(inst);
  });
  released == ChangedMemory() ? mark(ownStores) : mark(ChangeFlow(function, released));
}
}  // namespace swell
