#pragma once

#include "gcn/select/rules.h"
#include "ir/intrinsics.h"

// The rules behind `selectSpecial`, a family to a file.
namespace swell {
void selectCall(Selector& selector, const Inst& call);
void selectChainCall(Selector& selector, const Inst& call);
void selectReturn(Selector& selector, const Inst& inst);
/// StackAllocate, StackSave and StackRestore.
void selectStack(Selector& selector, const Inst& inst);
void selectInlineAsm(Selector& selector, const Inst& inst);

void selectArithmeticIntrinsic(Selector& selector, const Inst& inst);
void selectMatrix(Selector& selector, const Inst& inst);
void selectBuffer(Selector& selector, const Inst& inst);
void selectImage(Selector& selector, const Inst& inst);
void selectCrossLane(Selector& selector, const Inst& inst);
/// Barriers, messages, traps and the wave's hardware registers.
void selectWaveControl(Selector& selector, const Inst& inst);
void selectShaderIntrinsic(Selector& selector, const Inst& inst);

inline Operand implicitOperand(Operand operand) { return operand.withFlags(OperandFlag::Implicit); }
inline Operand implicitReg(Reg reg) { return implicitOperand(Operand::ofReg(reg)); }
inline Operand deadScc() { return implicitReg(Reg::Scc).withFlags(OperandFlag::Dead); }
/// What the lanes that an instruction does not write keep.
inline Operand keptInResult(Operand old) { return old.withFlags(OperandFlag::Implicit | OperandFlag::Tied); }

/// A result for an instruction that can only write SGPRs: `result` itself, or a new value that `deliver` brings over.
inline Operand scalarPlaceFor(Selector& selector, Operand result) {
  return selector.isVector(result) ? selector.newScalar(result.dwords) : result;
}
inline void deliver(Selector& selector, Operand result, Operand place) {
  if (!(place == result)) selector.copy(result, place);
}

/// A source that the hardware takes from SGPRs. One that differs between lanes stays in VGPRs, for a waterfall loop.
inline Operand sgprOrDivergent(Selector& selector, Operand operand) {
  return selector.isUniform(operand) ? selector.toSgpr(operand) : operand;
}

/// Emits a buffer or image access, with an atomic's old value or a load's status. Any data is `sources[dataPlace]`.
Inst* emitDescribedAccess(Selector& selector, const Inst& inst, std::vector<Operand> sources, unsigned dataPlace,
                          const Modifiers& mods);
}  // namespace swell
