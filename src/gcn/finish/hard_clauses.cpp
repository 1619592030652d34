#include "gcn/finish/hard_clauses.h"

#include "gcn/finish/insertions.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr size_t kMaxClauseLength = 32;

/// Instructions of one clause have one kind. 0: none.
unsigned clauseKindOf(const Inst& inst) {
  if (!inst.isHardware()) return 0;
  const OpInfo& row = info(inst.op());
  if (row.unit != Unit::VectorMemory && row.unit != Unit::ScalarMemory) return 0;
  if (!row.accessesMemory() || row.has(Trait::Atomic) || inst.has(InstFlag::BundledWithPrevious)) return 0;
  return static_cast<unsigned>(row.format) << 2 | unsigned{row.has(Trait::Samples)} << 1 | row.has(Trait::Stores);
}

const Operand& baseOf(const Inst& inst) {
  const OpInfo& row = info(inst.op());
  return inst.source(row.isBuffer() || (row.isFlatFamily() && !inst.source(1).isOff()) ? 1 : 0);
}

bool areNeighbours(const Inst& first, const Inst& second) {
  return baseOf(first) == baseOf(second) || (first.memory.object && first.memory.object == second.memory.object);
}
}  // namespace

void insertHardClauses(Function& function, const Target& target) {
  if (!target.hasHardClauses) return;
  Insertions insertions;
  for (Block& block : function.blocks) {
    const std::vector<Inst*>& insts = block.insts;
    for (size_t start = 0, end = 0; start < insts.size(); start = end) {
      end = start + 1;
      const unsigned kind = clauseKindOf(*insts[start]);
      if (kind == 0 || (!target.clausesTakeStores && info(insts[start]->op()).has(Trait::Stores))) continue;
      while (end < insts.size() && end - start < kMaxClauseLength && clauseKindOf(*insts[end]) == kind &&
             areNeighbours(*insts[end - 1], *insts[end]))
        ++end;
      if (end - start > 1) insertions.addBefore(start, createControl(function, Op::SClause, unsigned(end - start - 1)));
    }
    insertions.applyTo(block);
  }
}
}  // namespace swell
