#pragma once

#include <initializer_list>

#include "ir/function.h"
#include "isa/op_info.h"

namespace swell {
/// Scalar instructions that come in a form for each wave size.
enum class MaskOp : uint8_t {
  Mov,
  And,
  Or,
  Xor,
  Andn2,
  Cselect,
  Wqm,
  AndSaveexec,
  OrSaveexec,
  XorSaveexec,
  Andn2Saveexec
};

/// Makes the few machine instructions that the lowerings of control flow need, from operands that are already legal.
class MachineBuilder {
 public:
  MachineBuilder(Function& function, const Target& target) : function_(function), target_(target) {}

  /// New instructions get the location of `model`, and its ExecSetup flag.
  void imitate(const Inst& model) {
    location_ = model.location;
    flags_ = model.flags & InstFlag::ExecSetup;
  }

  Operand exec() const { return Operand::ofReg(Reg::Exec, target_.maskDwords()); }
  Operand newMask() { return function_.addValue(target_.maskDwords()); }
  Op opFor(MaskOp op) const;
  bool isMaskOp(const Inst& inst, MaskOp op) const { return inst.is(opFor(op)); }

  /// A hardware instruction also gets the Implicit operands that its row asks for. Its SCC is Dead.
  Inst* make(Opcode opcode, std::span<const Operand> results, std::span<const Operand> sources);
  Inst* make(Opcode opcode, std::initializer_list<Operand> results, std::initializer_list<Operand> sources) {
    return make(opcode, std::span(results.begin(), results.size()), std::span(sources.begin(), sources.size()));
  }
  Inst* mask(MaskOp op, const Operand& result, std::initializer_list<Operand> sources) {
    return make(opFor(op), {result}, sources);
  }
  Inst* branch(Op op, BlockId target) { return make(op, {}, {Operand::ofBlock(target)}); }

 private:
  Function& function_;
  const Target& target_;
  uint32_t location_ = 0, flags_ = 0;
};

inline Operand implicitRegister(Reg reg, unsigned dwords = 1) {
  return Operand::ofReg(reg, dwords).withFlags(OperandFlag::Implicit);
}
/// The same storage, to be read or written elsewhere: without what the flags say of one place.
inline Operand withoutFlags(Operand operand) {
  operand.flags &= OperandFlag::Renamable;
  if (!operand.isReg()) operand.reg = Reg::None;
  return operand;
}
inline Operand withoutKill(Operand operand) {
  operand.flags &= uint16_t(~OperandFlag::Kill);
  return operand;
}
/// Whether two operands name the same value, or hardware registers in common.
inline bool mayOverlap(const Operand& one, const Operand& other) {
  return one.isValue() ? other.isValue() && one.id() == other.id() : one.isReg() && other.overlaps(one.reg, one.dwords);
}
inline Inst* flagged(Inst* inst, uint32_t flags) {
  inst->flags |= flags;
  return inst;
}

/// Whether the instruction writes an SCC that may be read, and the way to say so.
bool hasLiveScc(const Inst& inst);
Inst* withLiveScc(Inst* inst, bool isLive = true);
}  // namespace swell
