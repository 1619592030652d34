#include "gcn/regalloc/spill_and_colour.h"

#include <algorithm>

#include "gcn/regalloc/hoist_reloads.h"
#include "gcn/regalloc/spill.h"

namespace swell::regalloc {
namespace {
constexpr unsigned kMostTries = 3;
/// In VGPRs: what the first try leaves for gaps, and for reloads to start early in.
constexpr unsigned kMostForGaps = 8, kMostForReloads = 16;

/// All that spilling changes. The instructions themselves stay, since the checker knows them by their addresses.
class Snapshot {
 public:
  explicit Snapshot(const Allocation& allocation) : values_(allocation.function.values), roles_(allocation.roles) {
    for (const Block& block : allocation.function.blocks) {
      insts_.push_back(block.insts);
      for (const Inst* const inst : block.insts)
        sources_.insert(sources_.end(), inst->sources().begin(), inst->sources().end());
    }
  }

  void restore(Allocation& allocation) const {
    allocation.function.values = values_;
    allocation.roles = roles_;
    const Operand* saved = sources_.data();
    for (size_t block = 0; block < insts_.size(); ++block) {
      allocation.function.blocks[block].insts = insts_[block];
      for (Inst* const inst : insts_[block])
        for (Operand& source : inst->sources()) source = *saved++;
    }
  }

 private:
  std::vector<Value> values_;
  std::vector<Role> roles_;
  std::vector<std::vector<Inst*>> insts_;
  std::vector<Operand> sources_;
};
}  // namespace

Colouring spillAndColour(Allocation& allocation, std::optional<Liveness>& liveness, const ByBank<uint32_t>& peaks,
                         std::optional<Webs>& webs) {
  Function& function = allocation.function;
  const unsigned vgprs = allocation.usable[Bank::Vector].count();
  const unsigned peak = peaks[Bank::Vector];
  std::optional<Snapshot> unspilled;
  if (2 * peak > vgprs) unspilled.emplace(allocation);

  unsigned forGaps = peak > vgprs ? std::min(kMostForGaps, 2 + (peak - vgprs) / 4) : 0;
  for (unsigned tries = 1;; ++tries) {
    const unsigned room = vgprs - std::min(forGaps, vgprs / 4), excess = peak - std::min(peak, room);
    ByBank<unsigned> margins;
    margins[Bank::Vector] = vgprs - room + std::min({kMostForReloads, excess / 4, vgprs / 8});
    if (spillToBudget(allocation, *liveness, peaks, margins)) {
      liveness.emplace(function);
      if (excess && hoistReloads(allocation, *liveness, room)) liveness.emplace(function);
    }
    const Constraints constraints = gatherConstraints(allocation, *liveness);
    Colouring colouring =
        colourWebs(allocation, *liveness, constraints, webs.emplace(allocation, *liveness, constraints));
    const unsigned crowdedOut = colouring.homeless[Bank::Vector];
    if (!crowdedOut || !unspilled || tries == kMostTries || forGaps >= vgprs / 4) return colouring;
    forGaps = vgprs - std::min(peak, room) + crowdedOut;
    unspilled->restore(allocation);
    liveness.emplace(function);
  }
}
}  // namespace swell::regalloc
