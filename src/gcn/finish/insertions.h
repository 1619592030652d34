#pragma once

#include <vector>

#include "ir/function.h"

namespace swell {
/// Instructions to put into one block, noted in rising order of position while the block is read.
class Insertions {
 public:
  void addBefore(size_t position, Inst* inst) { entries_.push_back({position, inst}); }

  /// Moves them into the block, where each takes the source location of the instruction that it precedes.
  void applyTo(Block& block) {
    if (entries_.empty()) return;
    std::vector<Inst*>& insts = block.insts;
    size_t from = insts.size();
    uint32_t location = insts.empty() ? 0 : insts.back()->location;
    insts.resize(from + entries_.size());
    for (size_t to = insts.size(); !entries_.empty(); entries_.pop_back()) {
      while (from > entries_.back().position) location = (insts[--to] = insts[--from])->location;
      (insts[--to] = entries_.back().inst)->location = location;
    }
  }

 private:
  struct Entry {
    size_t position;
    Inst* inst;
  };
  std::vector<Entry> entries_;
};

/// A scalar instruction whose only operand is its immediate.
inline Inst* createControl(Function& function, Op op, unsigned immediate) {
  return function.create(op, {}, {Operand::c32(immediate)});
}

/// Whether nothing may be put between `inst` and the instruction before it.
inline bool isGluedToPrevious(const Inst& inst) {
  return inst.has(InstFlag::BundledWithPrevious) || inst.encoding == Encoding::DualSecond;
}
}  // namespace swell
