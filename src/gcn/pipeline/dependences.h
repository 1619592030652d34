#pragma once

#include <vector>

#include "gcn/pipeline/loop_body.h"

namespace swell {
/// Numbers the values that a loop body defines densely. One serves all loops of a function.
class BodyValues {
 public:
  static constexpr uint32_t kOutside = ~0U;

  void number(const Function& function, const LoopBody& body);
  uint32_t count() const { return static_cast<uint32_t>(definitions_.size()); }
  uint32_t numberOf(const Operand& operand) const {
    return operand.isValue() && operand.id() < numbers_.size() ? numbers_[operand.id()] : kOutside;
  }

  struct Definition {
    ValueId value;
    bool isPhi;
    uint32_t position;  ///< in LoopBody::phis or LoopBody::insts
  };
  const Definition& operator[](uint32_t number) const { return definitions_[number]; }

 private:
  std::vector<uint32_t> numbers_;
  std::vector<Definition> definitions_;
};

/// What must come before what in a loop, within an iteration and across iterations.
struct DependenceGraph {
  /// Instructions that stay together: one, or all from a writer of SCC to its last reader.
  struct Node {
    uint32_t first, end;
    uint32_t issueCycles = 0;
    uint32_t latencyCycles = 0;                   ///< until its results may be read, but for a free load
    uint32_t vectorDwords = 0, scalarDwords = 0;  ///< of its results
    /// A vector memory load that nothing in the loop can affect, and that may so run any number of iterations ahead.
    bool isFreeLoad = false;
    bool isOrdered = false;  ///< another access to memory, or a side effect
  };
  /// `to`, `distance` iterations later, needs `from`.
  struct Edge {
    uint32_t from, to, distance;
    bool carriesValue;
  };

  std::vector<Node> nodes;  ///< in the order of the body; the last is the loop's test
  std::vector<Edge> edges;  ///< sorted by `to`

  /// Ordered nodes form one chain, which closes from each iteration to the next. Cost: linear.
  DependenceGraph(const Function& function, const Target& target, const LoopBody& body, const BodyValues& values);
};
}  // namespace swell
