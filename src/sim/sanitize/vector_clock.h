#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace swell::sim {
constexpr unsigned kMostWaves = 32;  ///< of a workgroup

/// A stretch of one wave's life between two releases or barriers: a count, times kMostWaves, plus the wave's index.
using Moment = uint32_t;
/// For each wave of a workgroup, the latest moment that is known to be over.
using Moments = std::array<Moment, kMostWaves>;

void raiseTo(Moments& moments, const Moments& other);

/// Moments for any number of workgroups. It is a tree whose nodes never change, so that copies share them: in a chain
/// of workgroups that each hear from the one before, a link costs the depth of the tree and not its size.
class VectorClock {
 public:
  /// Null if nothing is known of the workgroup.
  const Moments* find(uint32_t workgroup) const;
  void raise(uint32_t workgroup, const Moments& moments);
  void join(const VectorClock& other) {
    if (other.root_ && other.root_ != root_) root_ = joined(root_, other.root_);
  }
  bool empty() const { return !root_; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  static Tree joined(const Tree& first, const Tree& second);
  static Tree only(uint32_t workgroup, const Moments& moments);

  Tree root_;
};
}  // namespace swell::sim
