#include "gcn/finish/shrink/shrink_instructions.h"

#include "gcn/finish/shrink/compares_with_zero.h"
#include "gcn/finish/shrink/short_forms.h"
#include "ir/function.h"
#include "isa/op_info.h"

namespace swell {
void shrinkInstructions(Function& function, const Target& target) {
  for (Block& block : function.blocks) {
    bool comparesScalars = false;
    for (Inst*& inst : block.insts) {
      if (!inst->isHardware()) continue;
      const OpInfo& row = info(inst->op());
      if (row.isVectorAlu()) {
        shrinkVectorInstruction(*inst, target);
      } else if (row.isScalarAlu()) {
        comparesScalars |= row.format == Format::Sopc;
        shrinkScalarInstruction(*inst, target);
      }
    }
    if (comparesScalars) dropComparesWithZero(block);
  }
}
}  // namespace swell
