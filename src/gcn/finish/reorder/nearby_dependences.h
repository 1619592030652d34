#pragma once

#include <cstdint>

#include "ir/inst.h"
#include "isa/op_info.h"

namespace swell {
/// Tells, for each instruction of allocated code in turn, which of the 32 before it must stay before it.
class NearbyDependences {
 public:
  static constexpr unsigned kReach = 32;

  /// Bit 31 stands for the instruction just before, and bit 0 for the one 32 before.
  uint32_t add(const Inst& inst, const OpInfo& row) {
    ++position_;
    found_ = 0;
    for (const Operand& source : inst.sources())
      if (source.isReg()) read(source.reg, source.dwords);
    if (row.has(Trait::ReadsExec)) read(Reg::Exec, 1);
    if (row.has(Trait::ReadsMode)) read(Reg::Mode, 1);
    for (const Operand& result : inst.results())
      if (result.isReg() && !result.isReg(Reg::Null)) write(result.reg, result.dwords);
    if (row.has(Trait::WritesExec) || (inst.resultCount && inst.result().isReg(Reg::ExecHi))) write(Reg::Exec, 2);
    // A run that needs another mode stays in one piece.
    if (inst.has(InstFlag::NeedsDenormals)) write(Reg::Mode, 1);
    // Memory accesses keep the order that the first scheduling gave them.
    if (!row.isVectorAlu() && !row.isScalarAlu()) write(kMemory, 1);
    return found_;
  }

 private:
  static constexpr Reg kMemory = Reg(200);

  struct Uses {
    uint32_t lastWrite = 0, lastUse = 0;
    uint32_t users = 0;  ///< the last writer and the readers since, as seen from just after `lastUse`
  };

  /// Turns a mask as seen from just after `position` into one as seen from the current instruction.
  uint32_t seenFromHere(uint32_t mask, uint32_t position) const {
    const uint32_t distance = position_ - position;
    if (distance == 0) return mask << 1;
    return distance <= kReach ? mask >> (distance - 1) : 0;
  }

  void read(Reg first, unsigned dwords) {
    for (Uses *uses = uses_ + number(first), *end = uses + dwords; uses != end; ++uses) {
      found_ |= seenFromHere(kNearest, uses->lastWrite);
      uses->users = seenFromHere(uses->users, uses->lastUse) >> 1 | kNearest;
      uses->lastUse = position_;
    }
  }

  void write(Reg first, unsigned dwords) {
    for (Uses *uses = uses_ + number(first), *end = uses + dwords; uses != end; ++uses) {
      found_ |= seenFromHere(uses->users, uses->lastUse);
      *uses = {position_, position_, kNearest};
    }
  }

  static constexpr uint32_t kNearest = 1U << 31;
  Uses uses_[kRegCount];
  uint32_t position_ = kReach;
  uint32_t found_ = 0;
};
}  // namespace swell
