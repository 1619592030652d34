#pragma once

#include <vector>

#include "analysis/liveness.h"
#include "gcn/regalloc/register_set.h"
#include "ir/function.h"
#include "ir/register_budget.h"
#include "target/target.h"

namespace swell::regalloc {
constexpr Bank kBanks[] = {Bank::Scalar, Bank::Vector, Bank::Accumulator};

/// One thing for each register file.
template <class T>
struct ByBank {
  T items[kBankCount] = {};
  T& operator[](Bank bank) { return items[static_cast<unsigned>(bank)]; }
  const T& operator[](Bank bank) const { return items[static_cast<unsigned>(bank)]; }
};

constexpr Reg registerOf(Bank bank, unsigned at) { return static_cast<Reg>(256 * static_cast<unsigned>(bank) + at); }
constexpr Bank bankOf(Reg reg) { return static_cast<Bank>(number(reg) / 256); }
constexpr unsigned numberInBank(Reg reg) { return number(reg) % 256; }

/// What a tuple's first register must be a multiple of.
inline unsigned tupleAlignment(Bank bank, unsigned dwords, const Target& target) {
  if (dwords < 2) return 1;
  if (bank == Bank::Scalar) return dwords == 2 ? 2 : 4;
  return target.alignsVgprTuples ? 2 : 1;
}

/// What the allocator demands of a value's place, beyond its bank.
struct Role {
  Reg fixed = Reg::None;
  bool isInMemory : 1 = false;    ///< it lives in a spill slot, and only copies and phis touch it
  bool isWholeWave : 1 = false;   ///< its inactive lanes are written, so its registers hold nothing else, ever
  bool needsLowHalf : 1 = false;  ///< one of v0 to v127
  bool isCarrier : 1 = false;     ///< it only takes another value to or from a phi, a Fixed or a Tied operand
  bool isForPhi : 1 = false;
};

/// What the steps of register allocation share.
struct Allocation {
  Allocation(Function& allocated, const Target& chip)
      : function(allocated), target(chip), budget(registerBudget(allocated, chip)) {}

  Function& function;
  const Target& target;
  RegisterBudget budget;
  std::vector<Role> roles;  ///< for each value
  ByBank<RegisterSet> usable;
  /// Kept out of `usable`, so that spill code always has a scalar register to work in.
  Reg reserveSgpr = Reg::None;
  /// Likewise in a callable function, to hold SCC while an offset is added to the stack pointer.
  Reg sccKeeper = Reg::None;

  // Found by isolateOperands.
  std::vector<bool> isFrameObjectUsed;
  bool hasCalls = false, hasAccumulators = false, hasMatrixInstructions = false;
  bool readsStackPointer = false, movesStackPointer = false;

  bool isCallable() const { return function.signature.convention == CallingConvention::Callable; }
  Role& roleOf(const Operand& value) { return roles[value.id()]; }
  const Role& roleOf(const Operand& value) const { return roles[value.id()]; }
  Bank bankOfValue(const Operand& value) const { return function.values[value.id()].bank; }
  Operand addValue(unsigned dwords, Bank bank, Role role = {}) {
    roles.push_back(role);
    return function.addValue(dwords, bank);
  }
};

/// The dwords of `bank` that need a register at each point. What carries for a phi mostly shares one, and is left out.
std::vector<uint32_t> pressureAtPoints(const Allocation& allocation, const Liveness& liveness, Bank bank);
ByBank<uint32_t> peakPressures(const Allocation& allocation, const Liveness& liveness);

/// The registers of `bank` that a callee preserves.
RegisterSet calleeSavedRegisters(Bank bank);

/// Where vector code may go in a block: after its phis and its opening ExecSetup run, and before its closing one.
struct Body {
  size_t begin = 0, end = 0;
};
Body bodyOf(const Block& block);
/// The position of the jumps that end a block, or its size. Scalar code may go just before.
size_t firstBranch(const Block& block);

/// Whether an operand's tuple must be the same as another's or apart from it: a matrix instruction's addend.
bool hasMatrixOverlapRule(const Inst& inst);
constexpr unsigned kMatrixAddend = 2;

/// The result that a Tied source shares its register with.
unsigned tiedResultOf(const Inst& inst, const Operand& source);
}  // namespace swell::regalloc
