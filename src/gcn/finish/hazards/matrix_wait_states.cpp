#include "gcn/finish/hazards/matrix_wait_states.h"

#include <algorithm>

namespace swell {
namespace {
bool isDouble(Op op) { return info(op).results[0].type == OperandType::F64; }
bool isSmallDouble(Op op) { return isDouble(op) && info(op).results[0].dwords == 2; }
bool isXdl(Op op) { return info(op).has(Trait::Xdl); }
}  // namespace

MatrixWaitStates::MatrixWaitStates(Op op, unsigned passes, const Target& target)
    : op_(op), passes_(passes), target_(target) {
  const MatrixUnit unit = target.matrixUnit;
  if (unit == MatrixUnit::Cdna1) {
    beforeFactor = 4;
    beforeRead = passes + 2;
    beforeOverwrite = passes - 1;
    beforeOverwritingAddend = std::max(passes, 3U) - 3;
  } else if (isSmallDouble(op)) {
    beforeFactor = beforeRead = beforeOverwrite = 6;
    beforeMemoryRead = 9;
  } else if (isDouble(op)) {
    beforeFactor = beforeRead = beforeOverwrite = unit == MatrixUnit::Cdna4 ? 19 : 11;
    beforeMemoryRead = 18;
  } else if (isXdl(op) || unit == MatrixUnit::Cdna2) {
    const bool takesOneMore = unit == MatrixUnit::Cdna4 && passes > 2;
    beforeFactor = beforeRead = beforeMemoryRead = beforeOverwrite = passes + 3 + takesOneMore;
    beforeOverwritingAddend = passes - 1;
  } else {
    beforeFactor = beforeRead = beforeMemoryRead = beforeOverwrite = passes + 2;
  }
}

unsigned MatrixWaitStates::beforeAccumulating(Op second) const {
  unsigned needed = 0;
  if (isSmallDouble(op_) && isSmallDouble(second)) needed = 4;
  if (target_.overlapsVectorWork && passes_ == 2) needed = 2;
  if (target_.hasMixedAccumulationHazard && second != op_) needed = std::max(needed, beforeAccumulatingPartly(second));
  return needed;
}

unsigned MatrixWaitStates::beforeAccumulatingPartly(Op second) const {
  const MatrixUnit unit = target_.matrixUnit;
  if (unit == MatrixUnit::Cdna1) return 2;
  const bool needsNone = unit == MatrixUnit::Cdna2 ? isDouble(op_) && !isDouble(second) : isXdl(second) && !isXdl(op_);
  if (needsNone) return 0;
  if (isSmallDouble(op_)) return 4;
  if (isDouble(op_)) return passes_ + 1;
  if (unit == MatrixUnit::Cdna2) return passes_ + isDouble(second);
  if (!isXdl(op_)) return passes_;
  const bool takesOneMore = unit == MatrixUnit::Cdna4 && (isXdl(second) || passes_ > 2);
  return passes_ + 1 + takesOneMore;
}

unsigned MatrixWaitStates::longest() const { return std::max({beforeFactor, beforeRead, beforeMemoryRead}); }
}  // namespace swell
