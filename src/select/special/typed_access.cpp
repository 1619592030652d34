#include "select/special/families.h"

namespace swell {
namespace {
using OperandList = SmallVector<Operand, 10>;

Operand spreadHalves(Selector& selector, Operand data, unsigned halves) {
  OperandList pieces;
  for (unsigned half = 0; half < halves; ++half) {
    const Operand dword = data.part(half / 2);
    pieces.push_back(half % 2 ? selector.valu(Op::VLshrrevB32, {Operand::c32(16), dword}) : dword);
  }
  return selector.packVector(pieces);
}

/// What follows the halves, which is a status dword, stays as it is.
void joinHalves(Selector& selector, Operand result, Operand spread, unsigned halves) {
  constexpr uint32_t kLowHalves = 0x05040100;
  OperandList pieces;
  for (unsigned at = 0; at < spread.dwords; ++at) {
    Operand piece = spread.part(at);
    if (at + 1 < halves) piece = selector.valu(Op::VPermB32, {spread.part(++at), piece, Operand::c32(kLowHalves)});
    pieces.push_back(piece);
  }
  selector.pack(result, pieces);
}

Operand zeroTuple(Selector& selector, unsigned dwords) {
  OperandList pieces;
  while (pieces.size() < dwords) pieces.push_back(Operand::c32(0));
  return selector.packVector(pieces);
}
}  // namespace

void emitTypedAccess(Selector& selector, const Inst& inst, std::span<Operand> sources, unsigned dataPlace,
                     unsigned halves, const Modifiers& mods) {
  const Op op = hardwareOp(inst);
  const bool spreads = halves > 1 && selector.target.generation == Generation::Gfx8;
  const bool isAtomic = info(op).has(Trait::Atomic);
  const bool returns = inst.resultCount && (!isAtomic || selector.isNeeded(inst.result()));
  if (info(op).has(Trait::Stores)) {
    Operand& data = sources[dataPlace];
    data = spreads ? spreadHalves(selector, data, halves) : selector.toVector(data);
    if (returns) data.flags |= OperandFlag::Tied;
  }
  OperandList all;
  all.append(sources.data(), sources.data() + sources.size());
  Operand place;
  if (returns) place = spreads ? selector.newVector(halves + mods.tfe) : selector.vectorPlaceFor(inst.result());
  // A load that fails writes only its status, and one that succeeds may leave the status alone.
  if (returns && !isAtomic && (mods.tfe || (info(op).format == Format::Image && mods.image.lwe)))
    all.push_back(keptInResult(zeroTuple(selector, place.dwords)));

  Inst* const access = selector.emit(op, std::span<const Operand>(&place, returns ? 1 : 0), all);
  access->mods = mods;
  access->memory = inst.memory;
  if (isAtomic) access->mods.cache = (mods.cache & ~CachePolicy::Glc) | (returns ? CachePolicy::Glc : 0);
  if (returns && spreads) return joinHalves(selector, inst.result(), place, halves);
  if (returns) deliver(selector, inst.result(), place);
}
}  // namespace swell
