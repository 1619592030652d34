#include "gcn/regalloc/hoist_reloads.h"

#include <algorithm>

#include "analysis/liveness.h"
#include "ir/copied_pieces.h"
#include "ir/effects.h"
#include "ir/estimated_cycles.h"

namespace swell::regalloc {
namespace {
/// Scratch mostly comes from the nearer caches.
constexpr unsigned kLeadCycles = 240;
constexpr size_t kFarthestMove = 128;

class ReloadHoister {
 public:
  ReloadHoister(Allocation& allocation, const Liveness& liveness, unsigned limit)
      : allocation_(allocation),
        liveness_(liveness),
        estimator_(allocation.target),
        limit_(limit),
        pressure_(pressureAtPoints(allocation, liveness, Bank::Vector)),
        definedAt_(allocation.function.valueCount()) {}

  bool run() {
    for (uint32_t block = 0; block < allocation_.function.blockCount(); ++block) hoistIn(block);
    return hasMoved_;
  }

 private:
  struct Placed {
    uint64_t key;  ///< the point that it follows, and then its old one
    Inst* inst;
  };

  bool isReload(const Inst& inst) const {
    if (!(inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack)) || inst.flags || !inst.result().isValue()) return false;
    const Role& role = allocation_.roleOf(inst.result());
    if (allocation_.bankOfValue(inst.result()) != Bank::Vector || role.isInMemory || role.isWholeWave) return false;
    return std::ranges::all_of(inst.sources(), [&](const Operand& source) {
      return source.isUndef() || (source.isValue() && allocation_.roleOf(source).isInMemory);
    });
  }

  static bool stopsReloads(const Inst& inst) {
    return inst.has(InstFlag::ExecSetup | InstFlag::WholeWave | InstFlag::BundledWithPrevious) ||
           inst.is(Pseudo::Phi) || inst.is(Pseudo::InlineAsm) || inst.is(Pseudo::Entry) || writesExec(inst) ||
           hasEffect(inst, Effect::Call | Effect::KillsLanes);
  }

  unsigned cyclesOf(const Inst& inst) const {
    if (inst.isHardware() && info(inst.op()).unit == Unit::Matrix) return estimator_.matrixCycles(inst);
    return estimator_.of(inst).issue;
  }

  void hoistIn(uint32_t block) {
    std::vector<Inst*>& insts = allocation_.function.blocks[block].insts;
    const uint32_t entry = liveness_.entryPoint(block);
    // Loads return in order, so no reload passes another.
    uint32_t floor = entry;
    bool isReordered = false;
    placed_.clear();
    for (uint32_t point = entry + 1; point <= entry + insts.size(); ++point) {
      Inst& inst = *insts[point - entry - 1];
      uint32_t after = point;
      if (stopsReloads(inst)) {
        floor = point;
      } else if (isReload(inst)) {
        uint32_t first = std::max(floor, point - uint32_t(std::min<size_t>(point, kFarthestMove)));
        for (const Operand& source : inst.sources())
          if (source.isValue()) first = std::max(first, definedAt_[source.id()]);
        const unsigned dwords = inst.result().dwords;
        after = point - 1;
        for (unsigned cycles = 0; after > first && cycles < kLeadCycles; --after) {
          if (std::max(pressure_[after], pressure_[after - 1]) + dwords > limit_) break;
          pressure_[after] += dwords;
          cycles += cyclesOf(*insts[after - entry - 1]);
        }
        floor = after;
        isReordered |= after + 1 < point;
      }
      for (const Operand& result : inst.results())
        if (result.isValue()) definedAt_[result.id()] = point;
      placed_.push_back({uint64_t{after} << 32 | point, &inst});
    }
    if (!isReordered) return;
    std::ranges::sort(placed_, {}, &Placed::key);
    std::ranges::transform(placed_, insts.begin(), &Placed::inst);
    hasMoved_ = true;
  }

  Allocation& allocation_;
  const Liveness& liveness_;
  const CycleEstimator estimator_;
  const unsigned limit_;
  std::vector<uint32_t> pressure_;   ///< at each point
  std::vector<uint32_t> definedAt_;  ///< for each value that has been passed
  std::vector<Placed> placed_;
  bool hasMoved_ = false;
};
}  // namespace

bool hoistReloads(Allocation& allocation, const Liveness& liveness, unsigned limit) {
  return ReloadHoister(allocation, liveness, limit).run();
}
}  // namespace swell::regalloc
