#include "opt/memory/remove_dead_stores.h"

#include <algorithm>

#include "analysis/memory_order.h"
#include "ir/function.h"
#include "ir/generic_access.h"
#include "ir/generic_traits.h"

namespace swell {
namespace {
constexpr unsigned kMostLaterStores = 16;

bool covers(const Inst& later, const Inst& earlier) {
  const PlainAddress outer = plainAddressOf(later), inner = plainAddressOf(earlier);
  return outer.base == inner.base && !outer.base.isUndef() && later.memory.space == earlier.memory.space &&
         outer.offsetBytes <= inner.offsetBytes &&
         inner.offsetBytes + bytesMovedBy(earlier) <= outer.offsetBytes + bytesMovedBy(later);
}
}  // namespace

void removeDeadStores(Function& function, const Target&) {
  std::vector<const Inst*> unread;
  for (Block& block : function.blocks) {
    unread.clear();
    bool hasRemoved = false;
    for (size_t at = block.insts.size(); at-- > 0;) {
      const Inst& inst = *block.insts[at];
      if (isArithmetic(inst) || (unread.empty() && !inst.is(Generic::Store))) continue;
      if (!inst.is(Generic::Store) || !memoryUseOf(inst).is(MemoryUse::Kind::Write)) {
        std::erase_if(unread, [&](const Inst* later) { return !mayChangePlaces(inst, *later); });
      } else if (std::ranges::any_of(unread, [&](const Inst* later) { return covers(*later, inst); })) {
        block.insts[at] = nullptr;
        hasRemoved = true;
      } else {
        if (unread.size() == kMostLaterStores) unread.erase(unread.begin());
        unread.push_back(&inst);
      }
    }
    if (hasRemoved) std::erase(block.insts, nullptr);
  }
}
}  // namespace swell
