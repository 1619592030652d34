#include "gcn/finish/lower_last_pseudos.h"

#include "ir/function.h"
#include "ir/pseudo.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
bool isMarker(const Inst* inst) {
  switch (inst->pseudo()) {
    case Pseudo::WaveBarrier:
    case Pseudo::SchedBarrier:
    case Pseudo::SchedGroupBarrier:
    case Pseudo::IglpOpt:
    case Pseudo::ReturnToEpilog:
    case Pseudo::Unreachable: return true;
    default: return false;
  }
}
}  // namespace

void lowerLastPseudos(Function& function, const Target&) {
  for (Block& block : function.blocks) {
    std::erase_if(block.insts, isMarker);
    if (!block.insts.empty() && block.insts.back()->is(Pseudo::TailCall)) block.insts.back()->opcode = Op::SSetpcB64;
  }
}
}  // namespace swell
