#pragma once

#include "gcn/regalloc/allocation.h"

namespace swell::regalloc {
/// Raises the counts so that they take in a Register operand.
inline void countRegisters(Resources& resources, const Operand& operand) {
  const auto raise = [&](uint32_t& count) {
    if (numberInBank(operand.reg) + operand.dwords > count) count = numberInBank(operand.reg) + operand.dwords;
  };
  if (isVgpr(operand.reg)) {
    raise(resources.vgprs);
  } else if (isSgpr(operand.reg)) {
    raise(resources.sgprs);
  } else if (isAgpr(operand.reg)) {
    raise(resources.agprs);
  } else if (operand.reg == Reg::Vcc || operand.reg == Reg::VccHi) {
    resources.usesVcc = true;
  }
}

/// Counts the registers that the function's code names or that the dispatch sets.
void countResources(Function& function, const Target& target);
}  // namespace swell::regalloc
