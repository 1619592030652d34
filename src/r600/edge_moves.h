#pragma once

#include <vector>

#include "r600/group_builder.h"
#include "r600/structure.h"
#include "r600/value_table.h"

namespace swell::r600 {
/// The instructions that carry values to their phis' places along an edge, and set the heading.
class EdgeMoves {
 public:
  EdgeMoves(const Function& function, const ValueTable& values);

  /// For an Edge or a BreakIf, in an order in which they can run one by one. Valid until the next call.
  const std::vector<Candidate>& of(const Piece& edge);

 private:
  void sequence();
  void swapPlaces(Place a, Place b);

  const Function& function_;
  const ValueTable& values_;
  std::vector<uint32_t> predPositions_;  ///< for each block and successor: where the successor lists the block
  std::vector<Candidate> parallel_, sequenced_;
  uint16_t readers_[kPlaces] = {};  ///< among the moves that are left
  uint16_t writers_[kPlaces] = {};  ///< 1 + the position of the move that is left to write it, or 0
};
}  // namespace swell::r600
