#include "r600/block_lives.h"

#include <algorithm>

#include "ir/pseudo.h"
#include "r600/register_file.h"

namespace swell::r600 {
namespace {
struct Use {
  ValueId value;
  BlockId block;
  bool isAtEnd;
};

/// The lists are filled one value at a time, so one that is there already is the last.
bool addTo(std::vector<ValueId>& list, ValueId value) {
  if (!list.empty() && list.back() == value) return false;
  if (list.size() == kPlaces) throw OutOfRegisters();
  list.push_back(value);
  return true;
}
}  // namespace

std::vector<BlockLives> findBlockLives(const Function& function) {
  std::vector<BlockId> homes(function.valueCount(), BlockId::None);
  std::vector<Use> pending;
  for (uint32_t number = 0; number < function.blockCount(); ++number) {
    const Block& block = function.blocks[number];
    for (const Inst* const inst : block.insts) {
      const bool isPhi = inst->is(Pseudo::Phi), isAtEnd = isPhi || inst == block.insts.back();
      for (unsigned at = 0; at < inst->sourceCount; ++at) {
        const Operand& source = inst->source(at);
        if (source.isValue()) pending.push_back({source.value(), isPhi ? block.preds[at] : BlockId(number), isAtEnd});
      }
      for (const Operand& result : inst->results()) {
        if (result.isValue()) homes[result.id()] = BlockId(number);
      }
    }
  }
  std::ranges::sort(pending, {}, &Use::value);
  std::vector<BlockLives> lives(function.blockCount());
  while (!pending.empty()) {
    const auto [value, block, isAtEnd] = pending.back();
    pending.pop_back();
    if (isAtEnd) addTo(lives[index(block)].atEnd, value);
    if (homes[index(value)] == block || !addTo(lives[index(block)].atStart, value)) continue;
    for (const BlockId pred : function[block].preds) pending.push_back({value, pred, true});
  }
  return lives;
}
}  // namespace swell::r600
