#include "select/special/families.h"

namespace swell {
namespace {
// Import keeps an input's constraint in its `mods`: 1 + the Bank it wants, or 0 for an immediate, above a tied index.
constexpr unsigned kBankShift = 6, kTiedIndexMask = (1U << kBankShift) - 1;

Operand placeInput(Selector& selector, const Operand& input) {
  const unsigned wanted = input.mods >> kBankShift;
  if (!wanted) return input;
  const auto bank = static_cast<Bank>(wanted - 1);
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
  return placed.withMods(input.mods & kTiedIndexMask);
}
}  // namespace

void selectInlineAsm(Selector& selector, const Inst& inst) {
  std::vector<Operand> results(inst.results().begin(), inst.results().end());
  for (Operand& result : results)
    if (result.isValue() && result.dwords == 0) result.dwords = selector.target.maskDwords();
  std::vector<Operand> sources{inst.source(0)};
  for (const Operand& input : inst.sources().subspan(1)) sources.push_back(placeInput(selector, input));
  selector.emit(Pseudo::InlineAsm, results, sources)->variant = inst.variant;
}
}  // namespace swell
