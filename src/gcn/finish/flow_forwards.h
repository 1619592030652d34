#pragma once

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "ir/function.h"

namespace swell {
/// Carries a state along the linear graph. `visit(block, state)` turns the state on entry into the state on exit.
/// Each block is visited in the order of the code, and again whenever a back edge has added to its state, before the
/// blocks after that edge. `State::absorb(other)` joins and says whether anything was added; it must be monotone.
template <class State, class Visit>
void flowForwards(Function& function, State onFunctionEntry, Visit visit) {
  const uint32_t count = function.blockCount();
  if (count == 0) return;
  std::vector<State> onEntry(count);
  std::vector<char> isDue(count, 1);
  onEntry[0] = std::move(onFunctionEntry);
  State state;
  uint32_t from = 0;
  while (const void* const found = std::memchr(isDue.data() + from, 1, count - from)) {
    const auto at = static_cast<uint32_t>(static_cast<const char*>(found) - isDue.data());
    isDue[at] = 0;
    state = onEntry[at];
    visit(BlockId(at), state);
    from = at + 1;
    for (const BlockId successor : function.blocks[at].succs) {
      if (!onEntry[index(successor)].absorb(state)) continue;
      isDue[index(successor)] = 1;
      from = std::min(from, index(successor));
    }
  }
}
}  // namespace swell
