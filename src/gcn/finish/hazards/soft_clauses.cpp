#include "gcn/finish/hazards/soft_clauses.h"

#include "gcn/finish/insertions.h"
#include "gcn/finish/register_set.h"
#include "ir/pseudo.h"
#include "isa/op_info.h"

namespace swell {
namespace {
struct Clause {
  Unit unit = Unit::Control;
  bool hasResults = false;
  RegisterSet read, written;

  void restart(Unit of) {
    *this = {};
    unit = of;
  }
  void add(const Inst& inst) {
    for (const Operand& source : inst.sources()) read.add(source);
    for (const Operand& result : inst.results()) written.add(result);
    hasResults |= inst.resultCount > 0;
  }
};
}  // namespace

void breakUnreplayableClauses(Function& function) {
  Insertions insertions;
  Clause clause;  // goes on into the next block, as the hardware sees no labels
  for (Block& block : function.blocks) {
    for (size_t at = 0; at < block.insts.size(); ++at) {
      const Inst& inst = *block.insts[at];
      if (!inst.isHardware()) continue;
      const OpInfo& row = info(inst.op());
      if (row.unit != Unit::ScalarMemory && row.unit != Unit::VectorMemory) {
        clause.unit = Unit::Control;
        continue;
      }
      if (row.unit != clause.unit) clause.restart(row.unit);
      const bool followsLoad = clause.hasResults;
      clause.add(inst);
      if (!followsLoad || (!row.has(Trait::Stores) && !clause.read.intersects(clause.written))) continue;
      insertions.addBefore(at, createControl(function, Op::SNop, 0));
      clause.restart(row.unit);
      clause.add(inst);
    }
    insertions.applyTo(block);
  }
}
}  // namespace swell
