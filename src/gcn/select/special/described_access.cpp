#include "gcn/select/special/families.h"

namespace swell {
Inst* emitDescribedAccess(Selector& selector, const Inst& inst, std::vector<Operand> sources, unsigned dataPlace,
                          const Modifiers& mods) {
  const OpInfo& row = info(hardwareOp(inst));
  const bool isAtomic = row.has(Trait::Atomic);
  const bool returns = inst.resultCount && (!isAtomic || selector.isNeeded(inst.result()));
  if (row.has(Trait::Stores))
    sources[dataPlace] = selector.toVector(sources[dataPlace]).withFlags(returns ? OperandFlag::Tied : 0);
  const Operand place = returns ? selector.vectorPlaceFor(inst.result()) : Operand::off();
  // A load that fails writes only its status, and one that succeeds may leave the status alone.
  if (returns && !isAtomic && (mods.tfe || (row.format == Format::Image && mods.image.lwe)))
    sources.push_back(keptInResult(selector.packVector(std::vector(place.dwords, Operand::c32(0)))));

  Inst* const access = selector.emit(hardwareOp(inst), std::span(&place, returns ? 1 : 0), sources);
  access->mods = mods;
  access->memory = inst.memory;
  if (isAtomic) access->mods.cache = (mods.cache & ~CachePolicy::Glc) | (returns ? CachePolicy::Glc : 0);
  // An atomic works in the L2, so there is no L1 for it to pass by.
  if (isAtomic && selector.target.caches == Caches::L0AndL1) access->mods.cache &= ~CachePolicy::Dlc;
  if (returns) deliver(selector, inst.result(), place);
  return access;
}
}  // namespace swell
