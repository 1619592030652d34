#include "gcn/finish/hazards/dependency_waits.h"

#include "isa/opcodes.h"

namespace swell {
namespace {
DependencyWait strongerOf(DependencyWait a, DependencyWait b) {
  using std::min;
  return {min(a.vaVdst, b.vaVdst), min(a.vaSdst, b.vaSdst), min(a.vaSsrc, b.vaSsrc), min(a.holdCount, b.holdCount),
          min(a.vmVsrc, b.vmVsrc), min(a.vaVcc, b.vaVcc),   min(a.saSdst, b.saSdst)};
}

/// Addresses relative to an s_getpc count the bytes since, so a dword inserted in between adds to them.
void keepRelativeAddresses(Block& block, size_t position) {
  for (size_t at = position; at < block.insts.size() && block.insts[at]->has(InstFlag::BundledWithPrevious); ++at) {
    for (Operand& source : block.insts[at]->sources()) {
      const auto part = static_cast<SymbolPart>(source.first);
      if (source.kind == Operand::Kind::Symbol && part >= SymbolPart::Rel32Lo && part <= SymbolPart::GotRel32Hi)
        source = Operand::ofSymbol(source.symbol(), source.dwords, source.addend() + 4, part);
    }
  }
}
}  // namespace

DependencyWait dependencyWaitOf(const Inst& inst) {
  if (!inst.is(Op::SWaitcntDepctr)) return {};
  return DependencyWait::unpack(static_cast<uint16_t>(inst.source(0).bits));
}

void addDependencyWait(Function& function, Block& block, size_t position, DependencyWait wait, Insertions& insertions) {
  if (position > 0 && block.insts[position - 1]->is(Op::SWaitcntDepctr)) {
    Inst& existing = *block.insts[position - 1];
    existing.source(0) = Operand::c32(strongerOf(dependencyWaitOf(existing), wait).pack());
    return;
  }
  Inst* const inst = createControl(function, Op::SWaitcntDepctr, wait.pack());
  if (position < block.insts.size()) inst->flags = block.insts[position]->flags & InstFlag::BundledWithPrevious;
  keepRelativeAddresses(block, position);
  insertions.addBefore(position, inst);
}
}  // namespace swell
