#pragma once

#include <string_view>
#include <vector>

#include "ir/function.h"

namespace swell {
struct Target;

/// A loop as one run of instructions that the whole wave repeats. It is a draft: the function's blocks do not have it.
struct LoopBody {
  /// A value that is read after the loop, and the one in the body whose last result it gets.
  struct Output {
    Operand outside, inside;
  };

  BlockId preheader = BlockId::None, header = BlockId::None, latch = BlockId::None, exit = BlockId::None;
  std::vector<Inst*> setUp;  ///< for the end of the preheader
  std::vector<Inst*> phis;   ///< the first source comes from the preheader, the second from the last iteration
  std::vector<Inst*> insts;  ///< the last one sets SCC for the branch
  Op repeats{};              ///< the conditional branch that goes round again
  std::vector<Output> outputs;
};

/// The values that are read outside the innermost loop of their definition.
std::vector<bool> findEscapingValues(const Function& function);

/// Drafts the body of an innermost loop with one exit. Small conditionals, and lanes that leave early, become masks:
/// arithmetic then runs in all lanes, and each memory access is predicated.
/// Needs: selected code before `linearize`. Returns why it cannot, or nothing. Cost: linear in the loop.
std::string_view draftLoopBody(Function& function, const Target& target, BlockId header,
                               const std::vector<bool>& escapes, LoopBody& body);
}  // namespace swell
