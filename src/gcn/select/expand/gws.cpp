// Global wave sync instructions, which need a full wait after them, and on gfx803 a retry after a memory violation.
#include "gcn/select/expand/expansion.h"
#include "ir/edit_blocks.h"
#include "ir/pseudo.h"
#include "isa/immediates.h"

namespace swell {
namespace {
/// Where tuples are aligned the data must be in an even register, which it is as the low half of a pair.
Inst* withAlignedData(Expansion& expansion, const Inst& inst) {
  std::vector<Operand> sources(inst.sources().begin(), inst.sources().end());
  for (Operand& source : sources) source = withoutKill(source);
  if (expansion.target.alignsVgprTuples && info(inst.op()).sourceCount && sources[0].isValue()) {
    const Operand pair = expansion.function.addValue(2, Bank::Vector);
    const Operand filler = expansion.toVectorValue(Operand::undef(1));
    expansion.add(expansion.build.make(Pseudo::Pack, {pair}, {sources[0], filler}));
    sources[0] = pair.low();
    sources.push_back(pair.withFlags(OperandFlag::Implicit));
  }
  return expansion.function.createLike(inst, inst.results(), sources);
}
}  // namespace

void expandGws(Expansion& expansion, const Inst& inst) {
  MachineBuilder& build = expansion.build;
  Inst* const operation = withAlignedData(expansion, inst);
  Inst* const wait =
      flagged(build.make(Op::SWaitcnt, {}, {Operand::c32(0)}), InstFlag::BundledWithPrevious | InstFlag::Pinned);
  if (expansion.target.replaysGws) {
    expansion.add(operation);
    expansion.add(wait);
    return;
  }
  const Operand field = Operand::c32(kMemoryViolationField.pack()), violation = expansion.function.addValue(1);
  const BlockId loop = expansion.blocks.fallIntoNewBlock();
  expansion.add(build.make(Op::SSetregImm32B32, {}, {Operand::c32(0), field}));
  expansion.add(operation);
  expansion.add(wait);
  expansion.add(build.make(Op::SGetregB32, {violation}, {field}));
  expansion.add(withLiveScc(build.make(Op::SCmpLgU32, {}, {violation, Operand::c32(0)})));
  expansion.add(build.branch(Op::SCbranchScc1, loop));
  expansion.blocks.closeLoop(loop);
  if (expansion.function.hasLogicalGraph) addLogicalEdge(expansion.function, loop, loop);
  expansion.function[loop].hints.neverPipeline = true;
  expansion.blocks.fallIntoNewBlock();
}
}  // namespace swell
