#include "finish/remove_markers.h"

#include "ir/function.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
bool isMarker(const Inst* inst) {
  switch (inst->pseudo()) {
    case Pseudo::WaveBarrier:
    case Pseudo::SchedBarrier:
    case Pseudo::SchedGroupBarrier:
    case Pseudo::IglpOpt:
    case Pseudo::Unreachable: return true;
    default: return false;
  }
}
}  // namespace

void removeMarkers(Function& function, const Target&) {
  for (Block& block : function.blocks) std::erase_if(block.insts, isMarker);
}
}  // namespace swell
