#include "opt/place_code.h"

#include <algorithm>

#include "analysis/dominators.h"
#include "analysis/memory_order.h"
#include "ir/edit_blocks.h"
#include "ir/generic_traits.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
constexpr uint32_t kMostLoopsLeft = 16;

bool isMovable(const Inst& inst) {
  if (inst.resultCount != 1 || inst.has(InstFlag::Pinned)) return false;
  if (!inst.is(Generic::Load)) return isSafeToSpeculate(inst);
  return readsConstantMemory(inst);
}

class Sinker {
 public:
  explicit Sinker(Function& function)
      : function_(function),
        dominators_(function),
        neededIn_(function.valueCount(), BlockId::None),
        arrivals_(function.blockCount()) {}

  void run() {
    for (const Block& block : function_.blocks)
      for (const Inst* const phi : phisOf(block))
        for (unsigned at = 0; at < phi->sourceCount; ++at) noteUse(phi->source(at), block.preds[at]);
    for (uint32_t at = function_.blockCount(); at-- > 0;) sweep(BlockId(at));
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      std::vector<Inst*>& insts = function_.blocks[at].insts;
      if (arrivals_[at].empty()) continue;
      const auto phiCount = static_cast<ptrdiff_t>(phisOf(function_.blocks[at]).size());
      insts.insert(insts.begin() + phiCount, arrivals_[at].rbegin(), arrivals_[at].rend());
    }
  }

 private:
  static constexpr unsigned kMostSteps = 16;

  void noteUse(const Operand& source, BlockId block) {
    if (!source.isValue()) return;
    BlockId& common = neededIn_[source.id()];
    if (common == BlockId::None) common = block;
    for (unsigned step = 0; common != block && !dominators_.dominates(common, block); ++step)
      common = step < kMostSteps ? dominators_.parent(common) : BlockId(0);
  }

  static bool shortensLives(const Inst& inst) {
    unsigned dwords = 0;
    for (const Operand& source : inst.sources()) dwords += source.isValue() ? source.dwords : 0;
    return dwords <= inst.result().dwords;
  }

  BlockId placeFor(const Inst& inst, BlockId home) const {
    BlockId place = inst.resultCount == 1 && inst.result().isValue() ? neededIn_[inst.result().id()] : home;
    if (place == BlockId::None || place <= home || !isMovable(inst)) return home;
    // A load that is issued early is hidden behind what follows.
    if (inst.is(Generic::Load)) return home;
    for (unsigned step = 0; place != home && function_[place].loop != function_[home].loop; ++step)
      place = step < kMostSteps ? dominators_.parent(place) : home;
    const bool isArm =
        function_[place].preds.size() == 1 && function_[function_[place].preds[0]].loop == function_[home].loop;
    return isArm || shortensLives(inst) ? place : home;
  }

  void sweep(BlockId block) {
    std::vector<Inst*>& insts = function_[block].insts;
    size_t kept = insts.size();
    for (size_t at = insts.size(); at-- > 0;) {
      Inst* const inst = insts[at];
      const BlockId place = placeFor(*inst, block);
      if (place == block) {
        insts[--kept] = inst;
      } else {
        arrivals_[index(place)].push_back(inst);
      }
      if (inst->is(Pseudo::Phi)) continue;
      for (const Operand& source : inst->sources()) noteUse(source, place);
    }
    insts.erase(insts.begin(), insts.begin() + static_cast<ptrdiff_t>(kept));
  }

  Function& function_;
  const Dominators dominators_;
  std::vector<BlockId> neededIn_;             ///< the common dominator of each value's uses so far
  std::vector<std::vector<Inst*>> arrivals_;  ///< last first
};
}  // namespace

void hoistInvariants(Function& function, const Target& /*target*/) {
  if (std::none_of(function.blocks.begin(), function.blocks.end(), [](const Block& block) { return block.loopDepth; }))
    return;
  const Dominators dominators(function);
  // What lies outside every loop counts as the entry's: only its order against a later loop's header matters.
  std::vector<BlockId> homes(function.valueCount(), BlockId(0));
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    if (function.blocks[at].loopDepth == 0) continue;
    std::erase_if(function.blocks[at].insts, [&](Inst* inst) {
      BlockId latest = inst->is(Pseudo::Phi) ? BlockId(at) : BlockId(0), place = BlockId(at);
      for (const Operand& source : inst->sources())
        if (source.isValue()) latest = std::max(latest, homes[source.id()]);
      for (BlockId loop = function[place].loop; loop != BlockId::None && latest < loop; loop = function[place].loop) {
        // A load must not run where the loop would have left before it.
        const bool isAlwaysRun =
            inst->is(Generic::Load) ? place == loop : dominators.dominates(place, function[loop].loopEnd);
        const bool isFarEnough = function.blocks[at].loopDepth - function[place].loopDepth == kMostLoopsLeft;
        if (!isAlwaysRun || isFarEnough || !isMovable(*inst)) break;
        place = function[loop].preds[0];
      }
      for (const Operand& result : inst->results())
        if (result.isValue()) homes[result.id()] = place;
      if (place == BlockId(at)) return false;
      function[place].insts.insert(function[place].insts.end() - 1, inst);
      return true;
    });
  }
}

void sinkInstructions(Function& function, const Target& /*target*/) {
  if (function.blockCount() > 1) Sinker(function).run();
}
}  // namespace swell
