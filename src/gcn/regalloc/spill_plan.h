#pragma once

#include <vector>

#include "analysis/liveness.h"
#include "gcn/regalloc/allocation.h"
#include "gcn/regalloc/dominance.h"

namespace swell::regalloc {
/// Which uses of one bank's dwords find them in no register. Dwords are numbered as by Liveness.
struct SpillPlan {
  static constexpr uint32_t kNone = 0xffffffff;

  enum class Fetch : uint8_t {
    None,        ///< the latest copy in a register serves, if it dominates the use
    Here,        ///< a reload just before
    BeforeLoop,  ///< a reload before the loop that `loop` heads
    InPlace,     ///< the use is a copy, which reads the slot itself
  };
  struct Use {
    uint32_t point = 0, block = 0;
    uint32_t phiDword = kNone;  ///< the dword of the phi that the use feeds
    uint32_t loop = kNoBlock;
    Fetch fetch = Fetch::None;
  };
  struct Dword {
    uint32_t value = 0, block = 0;
    uint32_t firstEviction = kNone;  ///< a point
    uint32_t constant = kNone;       ///< its entry in `constants`, if it can be made afresh instead of being stored
  };

  SpillPlan(const Liveness& liveness, Bank planned) : bank(planned), dominance(liveness.approaches(planned)) {}

  std::span<const Use> usesOf(uint32_t dword) const {
    return {uses.data() + firstUse[dword], uses.data() + firstUse[dword + 1]};
  }

  Bank bank;
  Dominance dominance;
  std::vector<Dword> dwords;
  std::vector<uint32_t>
      firstUse;  ///< for each dword, where its uses start in `uses`; they are in the order of the code
  std::vector<Use> uses;
  std::vector<Operand> constants;
  std::vector<uint32_t> phiResultOf;  ///< for each value that carries to or from a phi, the value that it ends up in
  std::vector<bool> isMemoryPhi;      ///< for each value
  std::vector<uint32_t> evicted;      ///< dwords
};

/// Whether the plan follows this operand: a value of its bank that is in registers and does not carry for a phi.
inline bool isPlanned(const Allocation& allocation, const SpillPlan& plan, const Operand& operand) {
  return operand.isValue() && allocation.bankOfValue(operand) == plan.bank && !allocation.roleOf(operand).isInMemory &&
         plan.phiResultOf[operand.id()] == SpillPlan::kNone;
}

bool isMoveOfConstant(const Inst& inst);

/// Lists the definitions and uses of the plan's bank, with nothing evicted yet.
void listUses(const Allocation& allocation, const Liveness& liveness, SpillPlan& plan);

struct SpillLimits {
  unsigned registers = 0;
  unsigned acrossCalls = 0;
};

/// Walks the code in order, and wherever more than the limit is in registers evicts what is needed last, counting
/// round loops. An eviction is no instruction: the copy in a register just ends at its last use, and if that was
/// earlier in the same loop, the loop's first use reloads. So no edge ever needs code, and no block a set.
/// Cost: linear, and a look at the registers for each eviction.
void planEvictions(const Allocation& allocation, const Liveness& liveness, SpillLimits limits, SpillPlan& plan);

/// Adds the stores and reloads, as copies to and from values in memory. The code stays in SSA form.
void insertSpills(Allocation& allocation, const Liveness& liveness, std::span<const SpillPlan> plans);
}  // namespace swell::regalloc
