#include "lower/legalize/legalize.h"

#include "lower/legalize/expansions.h"

namespace swell {
namespace {
bool mayNeedExpansion(const Inst& inst) {
  switch (familyOf(inst)) {
    case GenericFamily::IntegerDivision:
    case GenericFamily::FloatDivision:
    case GenericFamily::Elementary:
    case GenericFamily::Conversion: return true;
    default: return (inst.is(Generic::Load) || inst.is(Generic::Store)) && inst.memory.alignLog2 < 2;
  }
}

Operand expansionOf(Expander& b, const Inst& inst) {
  switch (familyOf(inst)) {
    case GenericFamily::IntegerDivision: return expandIntegerDivision(b, inst);
    case GenericFamily::FloatDivision: return expandFloatDivision(b, inst);
    case GenericFamily::Conversion: return expandConversion(b, inst);
    default: return inst.is(Generic::FSqrt) ? expandSquareRoot(b, inst) : expandElementaryFunction(b, inst);
  }
}

bool expand(Expander& b, Inst& inst) {
  resolveSources(b.function, inst);
  b.location = inst.location;
  if (inst.is(Generic::Load) || inst.is(Generic::Store)) return splitMisalignedAccess(b, inst);
  const Operand replacement = expansionOf(b, inst);
  if (!replacement.isOff()) forward(b.function, inst.result(), replacement);
  return !replacement.isOff();
}
}  // namespace

void legalize(Function& function, const Target& target) {
  Expander b(function, target);
  std::vector<Inst*> rewritten;
  b.output = &rewritten;
  bool hasChanged = false;
  for (Block& block : function.blocks) {
    size_t copied = 0;
    rewritten.clear();
    for (size_t at = 0; at < block.insts.size(); ++at) {
      if (!mayNeedExpansion(*block.insts[at])) continue;
      rewritten.insert(rewritten.end(), block.insts.begin() + ptrdiff_t(copied), block.insts.begin() + ptrdiff_t(at));
      const bool isReplaced = expand(b, *block.insts[at]);
      hasChanged |= isReplaced;
      copied = at + isReplaced;
    }
    if (copied == 0) continue;
    rewritten.insert(rewritten.end(), block.insts.begin() + ptrdiff_t(copied), block.insts.end());
    block.insts = rewritten;
  }
  if (hasChanged) resolveAllSources(function);
}
}  // namespace swell
