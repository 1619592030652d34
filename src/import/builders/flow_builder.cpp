#include "import/builders/flow_builder.h"

namespace swell {
BlockId FlowBuilder::addBlock() {
  const BlockId block = function.addBlock();
  if (current != BlockId::None) moveTo(current);
  return block;
}

void FlowBuilder::moveTo(BlockId block) {
  current = block;
  output = &function[block].insts;
}

void FlowBuilder::addEdge(BlockId from, BlockId to) {
  function[from].succs.push_back(to);
  function[to].preds.push_back(from);
}

void FlowBuilder::jump(BlockId to) {
  appendEffect(Generic::Jump, Type::None, {});
  addEdge(current, to);
}

void FlowBuilder::branch(Operand condition, BlockId ifTrue, BlockId ifFalse) {
  appendEffect(Generic::Branch, Type::None, {condition});
  addEdge(current, ifTrue);
  addEdge(current, ifFalse);
}

BlockId FlowBuilder::beginLoop() {
  const BlockId header = addBlock();
  jump(header);
  moveTo(header);
  return header;
}

void FlowBuilder::endLoop(BlockId header, Operand repeats) {
  const BlockId exit = addBlock();
  branch(repeats, header, exit);
  moveTo(exit);
}

void FlowBuilder::openIf(Operand condition) {
  const BlockId arm = addBlock();
  appendEffect(Generic::Branch, Type::None, {condition});
  addEdge(current, arm);
  moveTo(arm);
}

void FlowBuilder::closeIf(BlockId guard) {
  const BlockId join = addBlock();
  addEdge(guard, join);
  jump(join);
  moveTo(join);
}
}  // namespace swell
