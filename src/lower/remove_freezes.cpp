#include "lower/remove_freezes.h"

#include "ir/generic_builder.h"
#include "ir/poison.h"

namespace swell {
namespace {
void dropPromisesBehind(Function& function, std::vector<Operand> pending) {
  std::vector<bool> isVisited(function.valueCount());
  while (!pending.empty()) {
    const Operand value = pending.back();
    pending.pop_back();
    if (!value.isValue() || isVisited[value.id()]) continue;
    isVisited[value.id()] = true;
    Inst& inst = *function.definitionOf(value);
    if (inst.is(Pseudo::Phi) || !handsPoisonOn(inst)) continue;
    inst.flags &= ~kPoisonFlags;
    if (inst.is(Generic::MulU24) || inst.is(Generic::MulS24)) inst.opcode = Generic::Mul;
    pending.insert(pending.end(), inst.sources().begin(), inst.sources().end());
  }
}
}  // namespace

void removeFreezes(Function& function, const Target& /*target*/) {
  std::vector<const Inst*> freezes;
  for (Block& block : function.blocks)
    std::erase_if(block.insts,
                  [&](const Inst* inst) { return inst->is(Generic::Freeze) && (freezes.push_back(inst), true); });
  if (freezes.empty()) return;
  std::vector<Operand> frozen;
  for (const Inst* const freeze : freezes) {
    const Operand source = resolve(function, freeze->source(0));
    forward(function, freeze->result(), frozen.emplace_back(source.isUndef() ? Operand::c32(0) : source));
  }
  dropPromisesBehind(function, std::move(frozen));
  resolveAllSources(function);
}
}  // namespace swell
