#pragma once

#include "gcn/finish/insertions.h"
#include "isa/immediates.h"

// What the hazard passes of gfx11 and gfx12 share.
namespace swell {
/// What an instruction waits for in the ALUs: nothing, unless it is an s_waitcnt_depctr.
DependencyWait dependencyWaitOf(const Inst& inst);

/// Makes `wait` precede the instruction at `position`: in the wait that is there, or in a new one.
void addDependencyWait(Function& function, Block& block, size_t position, DependencyWait wait, Insertions& insertions);

/// The instructions that issue as one from `position`: a VOPD pair, or just that one.
inline std::span<Inst* const> issueGroupAt(const Block& block, size_t position) {
  const bool isPair = block.insts[position]->encoding == Encoding::DualFirst && position + 1 < block.insts.size();
  return {&block.insts[position], isPair ? 2U : 1U};
}
}  // namespace swell
