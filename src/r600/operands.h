#pragma once

#include "ir/inst.h"
#include "isa/r600/instructions.h"

/// After selection every operand is one dword: a value, a constant, a Symbol's address, or a dword of the kernel's
/// arguments, which the constant cache supplies.
namespace swell::r600 {
static_assert(uint16_t(R600Op::BeforeFirst) == kFirstR600Op);

/// What the two windows of the constant cache reach without moving.
constexpr unsigned kCachedArgumentDwords = 2 * 2 * kConstantsInLine * kChannels;

constexpr Operand argumentDword(unsigned position) { return Operand::ofReg(Reg(position)); }
constexpr bool isArgumentDword(const Operand& operand) { return operand.isReg(); }
/// The wave's ids are read like constants, and numbered as if the cache went on.
constexpr Operand waveConstant(unsigned select) { return argumentDword((select - Select::Cache0) * kChannels); }
constexpr unsigned positionOfArgumentDword(const Operand& operand) { return number(operand.reg); }

/// For a switch: an opcode of another family matches no case.
inline R600Op opOf(const Inst& inst) { return static_cast<R600Op>(inst.opcode.number); }

inline bool keepsOrder(const MemoryAccess& memory) {
  return memory.isVolatile || memory.ordering != Ordering::NotAtomic;
}
inline bool hasEffect(const Inst& inst) { return inst.resultCount == 0 || keepsOrder(inst.memory); }

/// The first register after those that hold the ids.
constexpr unsigned kFirstFrameRegister = kWorkgroupIdRegister + 1;
}  // namespace swell::r600
