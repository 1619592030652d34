#include "r600/remove_dead_code.h"

#include <algorithm>

#include "ir/function.h"
#include "r600/operands.h"

namespace swell::r600 {
void removeDeadCode(Function& function, const Target& /*target*/) {
  std::vector<uint8_t> isRead(function.valueCount());
  std::vector<const Inst*> pending;
  for (const Block& block : function.blocks) {
    for (const Inst* const inst : block.insts) {
      if (hasEffect(*inst)) pending.push_back(inst);
    }
  }
  while (!pending.empty()) {
    const Inst& inst = *pending.back();
    pending.pop_back();
    for (const Operand& source : inst.sources()) {
      if (!source.isValue() || isRead[source.id()]) continue;
      isRead[source.id()] = true;
      pending.push_back(function.definitionOf(source));
    }
  }
  for (Block& block : function.blocks) {
    std::erase_if(block.insts, [&](Inst* inst) {
      bool isNeeded = hasEffect(*inst);
      for (Operand& result : inst->results()) {
        isNeeded |= isRead[result.id()] != 0;
        if (!isRead[result.id()]) result = Operand::off();
      }
      return !isNeeded;
    });
  }
}
}  // namespace swell::r600
