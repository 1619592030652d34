#pragma once

#include "ir/generic_builder.h"
#include "target/target.h"

namespace swell {
/// A builder that also makes blocks, for the operations that expand into loops and branches.
class FlowBuilder final : public GenericBuilder {
 public:
  FlowBuilder(Function& built, const Target& chip) : GenericBuilder(built), target(chip) {}

  const Target& target;
  BlockId current = BlockId::None;

  BlockId addBlock();
  void moveTo(BlockId block);
  void jump(BlockId to);
  void branch(Operand condition, BlockId ifTrue, BlockId ifFalse);
  /// A Phi for the current block, whose predecessors so far give the first sources.
  Inst* phi(Operand first, Operand second) { return append(Pseudo::Phi, Type::None, first.dwords, {first, second}); }

  /// Starts a loop that runs at least once, and returns its header. Its phis come next.
  BlockId beginLoop();
  void endLoop(BlockId header, Operand repeats);

  /// Runs `body(i)` for i = `from`, `from + step`... while that is below `to`, which it must reach exactly.
  template <class Body>
  void countedLoop(Operand from, Operand to, unsigned step, Body body) {
    const Operand isEntered = compare(IntPredicate::Ne, from, to);
    if (isEntered.isConstant(0)) return;
    const BlockId guard = current;
    const bool isGuarded = !isEntered.isConstant();
    if (isGuarded) openIf(isEntered);
    const BlockId header = beginLoop();
    Inst* const counter = phi(from, from);
    body(counter->result());
    counter->source(1) = add(counter->result(), step, InstFlag::NoUnsignedWrap);
    endLoop(header, compare(IntPredicate::Ne, counter->source(1), to));
    if (isGuarded) closeIf(guard);
  }

  /// What is built between these two runs only if `condition` holds. `guard` is the block that was current before.
  /// The join's predecessors are the guard, then the arm.
  void openIf(Operand condition);
  void closeIf(BlockId guard);

 private:
  void addEdge(BlockId from, BlockId to);
};
}  // namespace swell
