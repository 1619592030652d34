#pragma once

#include <initializer_list>
#include <vector>

#include "ir/function.h"
#include "isa/opcodes.h"
#include "target/target.h"

namespace swell::regalloc {
/// Appends hardware instructions to a list.
class CodeBuilder {
 public:
  CodeBuilder(Function& function, const Target& target, std::vector<Inst*>& out)
      : function_(function), target_(target), out_(out) {}

  /// What is added from now on takes over these flags and this source location.
  void setOrigin(uint32_t flags, uint32_t location) {
    flags_ = flags;
    location_ = location;
  }

  Inst& add(Op op, std::initializer_list<Operand> results, std::initializer_list<Operand> sources,
            Encoding encoding = Encoding::Default) {
    Inst& inst = *out_.emplace_back(function_.create(op, results, sources));
    inst.encoding = encoding;
    inst.flags = flags_;
    inst.location = location_;
    return inst;
  }

  /// Scalar arithmetic, whose write of SCC nothing reads.
  Inst& addScalar(Op op, Reg to, const Operand& left, const Operand& right) {
    return add(op, {Operand::ofReg(to), deadScc()}, {left, right});
  }
  void moveScalar(const Operand& to, const Operand& from) {
    add(to.dwords == 2 ? Op::SMovB64 : Op::SMovB32, {to}, {from});
  }
  /// Lanes are reached whatever exec holds, so these two may stand inside an ExecSetup run without being part of it.
  void writeLane(Reg vgpr, unsigned lane, const Operand& from) {
    add(Op::VWritelaneB32, {Operand::ofReg(vgpr)},
        {from, Operand::c32(lane), Operand::ofReg(vgpr).withFlags(OperandFlag::Tied)})
        .flags &= ~InstFlag::ExecSetup;
  }
  void readLane(Reg to, Reg vgpr, unsigned lane) {
    add(Op::VReadlaneB32, {Operand::ofReg(to)}, {Operand::ofReg(vgpr), Operand::c32(lane)}).flags &=
        ~InstFlag::ExecSetup;
  }

  static Operand scc() { return Operand::ofReg(Reg::Scc).withFlags(OperandFlag::Implicit); }
  static Operand deadScc() { return scc().withFlags(OperandFlag::Dead); }
  const Target& target() const { return target_; }

 private:
  Function& function_;
  const Target& target_;
  std::vector<Inst*>& out_;
  uint32_t flags_ = 0, location_ = 0;
};
}  // namespace swell::regalloc
