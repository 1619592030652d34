#pragma once

#include <vector>

#include "ir/function.h"

namespace swell::r600 {
/// A piece of a structured program. Lanes that jump past code which others have yet to run note their target in a
/// register, the heading, and what they pass is guarded by a test of it.
struct Piece {
  enum class Kind : uint8_t {
    Block,
    Edge,         ///< the moves for the phis of `block`'s successor
    If,           ///< for the lanes that go from `block` to the successor
    IfHeadedFor,  ///< for the lanes whose heading is `block`
    Else,
    EndIf,
    Loop,
    EndLoop,
    BreakIf,            ///< an Edge that leaves the loop, for the lanes that take it
    BreakIfHeadedPast,  ///< for the lanes whose heading is beyond `block`
  };

  Kind kind;
  uint8_t successor = 0;     ///< its position among those of `block`
  bool setsHeading = false;  ///< of an Edge or a BreakIf
  BlockId block = BlockId::None;
  uint32_t end = 0;  ///< of an If or an IfHeadedFor: the position of its EndIf
};

struct Structure {
  std::vector<Piece> pieces;
  bool usesHeading = false;
};

/// Nests any ordered flow graph in ifs and loops, which are all that the branch stack can run. Every block appears
/// once, in the function's order.
/// Cost: linear, times the depth of loops for an edge that leaves several. Too deep a nest of loops throws an Error.
Structure findStructure(const Function& function);
}  // namespace swell::r600
