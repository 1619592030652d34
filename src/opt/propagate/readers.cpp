#include "opt/propagate/readers.h"

#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"

namespace swell {
bool Readers::needsOnlyLowHalves(const Inst& inst) const {
  if (inst.resultCount != 1 || inst.result().dwords != 2 || inst.result().id() >= values_.size()) return false;
  const bool staysLow =
      inst.is(Pseudo::Phi) ||
      (inst.type == Type::I64 && (inst.is(Generic::Select) || hasTrait(inst.generic(), GenericTrait::CarriesOnlyUp) ||
                                  (inst.is(Generic::Shl) && inst.source(1).isConstant() && inst.source(1).bits < 32)));
  return staysLow && !values_[inst.result().id()].isHighRead;
}

bool Readers::isDead(const Inst& inst) const {
  if (inst.resultCount != 1 || !(isArithmetic(inst) || inst.is(Pseudo::Pack))) return false;
  const Entry& entry = values_[inst.result().id()];
  return entry.count == 0 && !entry.isHighRead;
}

Readers::Readers(const Function& function) : values_(function.valueCount()) {
  // What a back edge carries is passed before its reader.
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const Block& block = function.blocks[at];
    for (unsigned edge = 0; edge < block.preds.size(); ++edge)
      if (index(block.preds[edge]) >= at)
        for (const Inst* const phi : phisOf(block))
          if (phi->source(edge).isValue()) values_[phi->source(edge).id()].isHighRead = true;
  }
  for (size_t at = function.blockCount(); at-- > 0;) {
    const std::vector<Inst*>& insts = function.blocks[at].insts;
    for (size_t position = insts.size(); position-- > 0;) {
      if (isDead(*insts[position])) continue;
      const bool readsLow = needsOnlyLowHalves(*insts[position]);
      for (const Operand& source : insts[position]->sources()) {
        if (!source.isValue()) continue;
        Entry& entry = values_[source.id()];
        entry.count += entry.count < 2;
        entry.isHighRead |= source.first + (readsLow ? 1 : source.dwords) > 1;
      }
    }
  }
}
}  // namespace swell
