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

// What the opcodes keep in an instruction's fields. Each has a setter and its getters.

inline void describeFetch(Inst& fetch, FetchFormat format, Buffer buffer) {
  fetch.setVariant(format);
  fetch.mods.control = unsigned(buffer);
}
inline FetchFormat formatOf(const Inst& fetch) { return FetchFormat(fetch.variant); }
inline Buffer bufferOf(const Inst& fetch) { return Buffer(fetch.mods.control); }

inline void describeRatWrite(Inst& write, RatOp op) { write.setVariant(op); }
inline RatOp ratOpOf(const Inst& write) { return RatOp(write.variant); }
/// The wave waits until the write is done.
inline void askForAcknowledgement(Inst& write) { write.mods.control = 1; }
inline bool isAcknowledged(const Inst& write) { return write.mods.control != 0; }

/// An Input, a FrameRead and a FrameWrite name a channel of a register themselves. The last two add their index.
inline void nameRegister(Inst& inst, unsigned number, unsigned channel) {
  inst.mods.offset = int32_t(number);
  inst.mods.control = channel;
}
inline unsigned namedRegisterOf(const Inst& inst) { return unsigned(inst.mods.offset); }
inline unsigned namedChannelOf(const Inst& inst) { return inst.mods.control; }

/// A Branch goes to its first successor where this PRED_SET instruction holds of its sources.
inline void describeBranch(Inst& branch, R600Op setter) { branch.setVariant(setter); }
inline R600Op predicateSetterOf(const Inst& branch) { return R600Op(branch.variant); }

inline bool keepsOrder(const MemoryAccess& memory) {
  return memory.isVolatile || memory.ordering != Ordering::NotAtomic;
}
inline bool hasEffect(const Inst& inst) { return inst.resultCount == 0 || keepsOrder(inst.memory); }

/// The first register after those that hold the ids.
constexpr unsigned kFirstFrameRegister = kWorkgroupIdRegister + 1;
}  // namespace swell::r600
