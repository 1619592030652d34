#pragma once

#include <vector>

#include "analysis/dominators.h"
#include "analysis/memory_order.h"
#include "ir/generic_builder.h"

namespace swell {
/// Knows, during a sweep in the order of the blocks, which bytes of memory some value already holds.
class AvailableMemory {
 public:
  AvailableMemory(Function& function, const Dominators& dominators);

  void enter(BlockId block);
  /// For each instruction that the function had at the start, in turn.
  void pass(const Inst& inst) { next_ += next_ < writers_.size() && writers_[next_].inst == &inst; }
  /// Notes what a Load that stays has read, or what a Store that has just been passed has written.
  void remember(const Inst& access, BlockId block);
  /// What the load would give at this point, or Off.
  Operand valueOf(GenericBuilder& builder, const Inst& load);

 private:
  struct Writer {
    const Inst* inst;
    MemoryUse use;
  };
  /// A dword, or something narrower.
  struct Place {
    Operand base;
    int64_t offsetBytes = 0;
    uint8_t bytes = 0;
    bool isPrivate = false;

    bool operator==(const Place&) const = default;
  };
  struct Entry {
    Place place;
    Operand value;
    BlockId block = BlockId::None;
    uint32_t nextWriter = 0;
    bool needsFreeze = false;
  };

  static Place placeOf(const Inst& access, unsigned dword);
  uint32_t& slotFor(const Place& place);
  void growTable();
  bool survives(const Entry& entry, const Inst& load, unsigned dword);

  Function& function_;
  const Dominators& dominators_;
  std::vector<Writer> writers_;        ///< whatever may change memory, in the order of the code
  std::vector<uint32_t> firstWriter_;  ///< of each block, and one more
  uint32_t next_ = 0;
  BlockId block_ = BlockId::None;
  std::vector<Entry> entries_;
  std::vector<uint32_t> table_;  ///< 1 + the latest entry for a place, or 0
  std::vector<uint32_t> lastSearch_;
  uint32_t search_ = 0;
  Inst* probe_;
};
}  // namespace swell
