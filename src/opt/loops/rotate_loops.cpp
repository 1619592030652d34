#include "opt/loops/rotate_loops.h"

#include <algorithm>
#include <utility>

#include "analysis/loop_nest.h"
#include "ir/edit_blocks.h"
#include "ir/generic_traits.h"
#include "ir/pseudo.h"
#include "opt/flow/flow_editor.h"

namespace swell {
namespace {
constexpr size_t kMostCopiedInstructions = 32;

bool leavesLoop(const Function& function, const LoopNest& nest, uint32_t loop, BlockId block) {
  return std::ranges::any_of(function[block].succs, [&](BlockId succ) { return !nest.contains(loop, succ); });
}

/// The block that will head the loop, or None if the loop is better left as it is.
BlockId findNewHeader(const Function& function, const LoopNest& nest, uint32_t number) {
  const LoopNest::Loop& loop = nest.loops()[number];
  const Block& header = function[loop.header];
  if (header.succs.size() != 2 || !leavesLoop(function, nest, number, loop.header)) return BlockId::None;
  if (loop.latches.size() == 1 && leavesLoop(function, nest, number, loop.latches[0])) return BlockId::None;
  const BlockId body = header.succs[!nest.contains(number, header.succs[0])];
  // Lanes must not meet at two copies of a convergent operation.
  const bool mayBeCopied = header.insts.size() - phisOf(header).size() <= kMostCopiedInstructions &&
                           std::ranges::none_of(header.insts, [](const Inst* inst) { return isConvergent(*inst); });
  return mayBeCopied && body != loop.header ? body : BlockId::None;
}

/// A counter's extension to 64 bits is cheaper to make again than to carry round the loop beside it.
void extendAgain(Function& function, BlockId test, BlockId top) {
  std::vector<Inst*>& insts = function[top].insts;
  for (const Inst* const inst : function[test].insts)
    if (inst->is(Pseudo::Pack) || (inst->is(Generic::AShr) && inst->source(1).isConstant(31)))
      insts.insert(insts.end() - 1, function.createLike(*inst, inst->results(), inst->sources()));
}
}  // namespace

bool rotateLoops(Function& function, const Target&) {
  if (!LoopNest::hasBackwardEdge(function)) return false;
  const LoopNest nest(function);
  std::vector<BlockId> newHeaders;
  for (uint32_t loop = 0; loop < nest.loops().size(); ++loop) newHeaders.push_back(findNewHeader(function, nest, loop));

  // The old header stays as the guard, and the latches go to its copy. An outer loop comes first, since the header of
  // an inner one may be its latch.
  FlowEditor editor(function);
  for (uint32_t at = 0; at < newHeaders.size(); ++at) {
    const LoopNest::Loop& loop = nest.loops()[at];
    const BlockId body = newHeaders[at];
    if (body == BlockId::None) continue;
    const LoopHints hints = std::exchange(function[loop.header].hints, {});
    const BlockId test = editor.copyBlock(loop.header);
    // A block of its own, since the body may start with an inner loop.
    const BlockId top = editor.addJumpBlock(body);
    for (const BlockId block : {loop.header, test}) editor.redirect(block, body, top);
    function[top].hints = hints;
    extendAgain(function, test, top);
    for (const BlockId latch : loop.latches) editor.redirect(latch, loop.header, test);
  }
  return editor.finish();
}
}  // namespace swell
