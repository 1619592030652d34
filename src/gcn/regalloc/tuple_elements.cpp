#include "gcn/regalloc/tuple_elements.h"

namespace swell::regalloc {
TupleElements::TupleElements(Function& function) {
  for (const Block& block : function.blocks) {
    for (Inst* const inst : block.insts) {
      for (const Operand& tuple : inst->sources()) {
        if (!tuple.has(OperandFlag::Implicit) || !tuple.isValue() || !inst->isHardware()) continue;
        for (Operand& source : inst->sources()) {
          if (!source.isValue() || source.id() != tuple.id() || source.dwords != 1 || tuple.dwords == 1) continue;
          source = Operand::c32(source.first - tuple.first);
          elements_.push_back({&source, &tuple});
        }
      }
    }
  }
}

void TupleElements::restore() const {
  for (const auto& [source, tuple] : elements_) *source = Operand::ofReg(tuple->reg + source->id());
}
}  // namespace swell::regalloc
