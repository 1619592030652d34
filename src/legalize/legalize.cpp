#include "legalize/legalize.h"

#include "legalize/expansions.h"

namespace swell {
namespace {
bool mayNeedExpansion(const Inst& inst) {
  const Generic opcode = inst.generic();
  if (opcode == Generic::Load || opcode == Generic::Store) return inst.memory.alignLog2 < 2;
  return (opcode >= Generic::UDiv && opcode < Generic::ICmp) ||
         (opcode >= Generic::FConvert && opcode <= Generic::FloatToUInt);
}

Operand expansionOf(Expander& b, const Inst& inst) {
  if (inst.generic() <= Generic::SRem) return expandIntegerDivision(b, inst);
  if (inst.generic() <= Generic::FRem) return expandFloatDivision(b, inst);
  if (inst.is(Generic::FSqrt)) return expandSquareRoot(b, inst);
  return inst.generic() < Generic::ICmp ? expandElementaryFunction(b, inst) : expandConversion(b, inst);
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
