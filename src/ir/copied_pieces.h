#pragma once

#include "ir/pseudo.h"

namespace swell {
/// Whether all that `inst` does is to copy its sources into its results, all at once.
inline bool isCopyLike(const Inst& inst) {
  return inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack) || inst.is(Pseudo::ParallelCopy);
}

/// Calls `visit(to, from)` for each source of a copy-like instruction and the part of a result that receives it.
template <class Visit>
void forEachCopiedPiece(const Inst& inst, Visit&& visit) {
  const bool isPack = inst.is(Pseudo::Pack);
  unsigned at = 0;
  for (const Operand& source : inst.sources()) {
    if (source.has(OperandFlag::Implicit)) break;
    visit(isPack ? inst.result().part(at, source.dwords) : inst.result(at), source);
    at += isPack ? source.dwords : 1;
  }
}
}  // namespace swell
