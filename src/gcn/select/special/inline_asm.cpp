#include "gcn/select/special/families.h"
#include "ir/generic_asm.h"

namespace swell {
namespace {
Operand placeInput(Selector& selector, const Operand& input) {
  if (isAsmImmediate(input)) return input;
  const Bank bank = asmBankOf(input);
  Operand bare = input.dwords ? input.withMods(0) : selector.mask(input.withMods(0));
  bare.flags = 0;
  bare.reg = Reg::None;
  // Only a whole value is sure to be aligned as the text expects.
  const bool isThere = bare.isValue() && selector.function[bare.value()].bank == bank &&
                       (bare.dwords == 1 || bare.dwords == selector.function[bare.value()].dwords);
  Operand placed = bare;
  if (!isThere) {
    placed = selector.function.addValue(bare.dwords, bank);
    selector.copy(placed, bare);
  }
  placed.flags = input.flags;
  placed.reg = input.reg;
  return placed.withMods(input.mods & kAsmTiedMask);
}
}  // namespace

void selectInlineAsm(Selector& selector, const Inst& inst) {
  std::vector<Operand> results(inst.results().begin(), inst.results().end());
  for (Operand& result : results) result.mods = 0;
  std::vector<Operand> sources{inst.source(0)};
  for (const Operand& input : inst.sources().subspan(1)) sources.push_back(placeInput(selector, input));
  selector.emit(Pseudo::InlineAsm, results, sources)->variant = inst.variant;
}
}  // namespace swell
