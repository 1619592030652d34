#pragma once

#include "sim/step.h"

namespace swell::sim {
/// Faults on an instruction whose operands meet a bug of the chip, wherever it stands. The wave has `vgprs` VGPRs.
void checkOperandRules(const Step& step, const Target& target, unsigned vgprs);
}  // namespace swell::sim
