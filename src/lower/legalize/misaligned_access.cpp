#include "ir/generic_access.h"
#include "ir/module.h"
#include "lower/legalize/expansions.h"

namespace swell {
namespace {
/// Only HSA promises that the chip is set up for unaligned addresses.
bool toleratesMisalignment(AddressSpace space, const Function& function, const Target& target) {
  if (target.isR600()) return true;
  if (function.module->operatingSystem != OperatingSystem::Hsa) return false;
  if (space == AddressSpace::Local) return target.hasUnalignedLds;
  if (space == AddressSpace::Private) return target.hasArchitectedScratch;
  return space != AddressSpace::Flat || (target.hasUnalignedLds && target.hasArchitectedScratch);
}
}  // namespace

bool splitMisalignedAccess(Expander& b, const Inst& inst) {
  const bool isLoad = inst.is(Generic::Load);
  const Operand whole = isLoad ? inst.result() : inst.source(1);
  const unsigned bytes = bytesMovedBy(inst), step = 1U << inst.memory.alignLog2;
  if (bytes <= step || toleratesMisalignment(inst.memory.space, b.function, b.target)) return false;
  b.accept({"split-misaligned", whole});
  const Type type = step == 1 ? Type::I8 : Type::I16;
  OperandList dwords(whole.dwords, Operand::c32(0));
  for (unsigned done = 0; done < bytes; done += step) {
    Inst* const piece =
        isLoad ? b.append(Generic::Load, type, 1, {inst.source(0)})
               : b.appendEffect(Generic::Store, type, {inst.source(0), b.lshr(b.part(whole, done / 4), done % 4 * 8)});
    piece->memory = inst.memory;
    piece->mods.offset = inst.mods.offset + int32_t(done);
    if (isLoad) dwords[done / 4] = b.bitOr(b.shl(piece->result(), done % 4 * 8), dwords[done / 4]);
  }
  if (isLoad)
    forward(b.function, whole, isSignedLoad(inst) ? b.extendInPlace(dwords[0], 16, Extension::Sign) : b.pack(dwords));
  return true;
}
}  // namespace swell
