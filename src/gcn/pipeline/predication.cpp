#include "gcn/pipeline/predication.h"

#include <algorithm>

#include "ir/function.h"
#include "isa/opcodes.h"
#include "target/target.h"

namespace swell {
void expandPredication(Function& function, const Target& target) {
  const auto isPredicated = [](const Inst* inst) { return inst->has(InstFlag::Predicated); };
  std::vector<Inst*> out;
  for (Block& block : function.blocks) {
    if (std::none_of(block.insts.begin(), block.insts.end(), isPredicated)) continue;
    out.clear();
    const auto setExec = [&](const Operand& mask) {
      const unsigned dwords = target.maskDwords();
      out.push_back(function.create(dwords == 1 ? Op::SMovB32 : Op::SMovB64, {Operand::ofReg(Reg::Exec, dwords)},
                                    {Operand::ofReg(mask.reg, dwords)}));
    };
    Operand current, whole;
    for (Inst* const inst : block.insts) {
      Operand wanted;
      if (isPredicated(inst)) {
        inst->flags &= ~InstFlag::Predicated;
        wanted = inst->source(inst->sourceCount - 2);
        whole = inst->source(inst->sourceCount - 1);
        inst->sourceCount -= 2;
      }
      if (!(wanted == current)) setExec(wanted.isOff() ? whole : wanted);
      current = wanted;
      out.push_back(inst);
    }
    if (!current.isOff()) setExec(whole);
    block.insts = out;
  }
}
}  // namespace swell
