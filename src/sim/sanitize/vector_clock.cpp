#include "sim/sanitize/vector_clock.h"

#include <algorithm>

namespace swell::sim {
namespace {
constexpr unsigned kChildren = 8;
using SharedMoments = std::shared_ptr<const Moments>;

SharedMoments latestOf(const SharedMoments& first, const SharedMoments& second) {
  if (!first || !second || first == second) return first ? first : second;
  Moments latest = *first;
  raiseTo(latest, *second);
  if (latest == *first) return first;
  return latest == *second ? second : std::make_shared<const Moments>(latest);
}
}  // namespace

/// It holds its workgroup 0 itself. Workgroup n is number (n - 1) / kChildren of child (n - 1) % kChildren.
struct VectorClock::Node {
  SharedMoments moments;
  std::array<Tree, kChildren> children;

  bool operator==(const Node&) const = default;
};

void raiseTo(Moments& moments, const Moments& other) {
  for (unsigned wave = 0; wave < kMostWaves; ++wave) moments[wave] = std::max(moments[wave], other[wave]);
}

const Moments* VectorClock::find(uint32_t workgroup) const {
  const Node* node = root_.get();
  for (; node && workgroup; workgroup = (workgroup - 1) / kChildren)
    node = node->children[(workgroup - 1) % kChildren].get();
  return node ? node->moments.get() : nullptr;
}

void VectorClock::raise(uint32_t workgroup, const Moments& moments) { root_ = joined(root_, only(workgroup, moments)); }

VectorClock::Tree VectorClock::only(uint32_t workgroup, const Moments& moments) {
  const auto node = std::make_shared<Node>();
  if (workgroup) {
    node->children[(workgroup - 1) % kChildren] = only((workgroup - 1) / kChildren, moments);
  } else {
    node->moments = std::make_shared<const Moments>(moments);
  }
  return node;
}

VectorClock::Tree VectorClock::joined(const Tree& first, const Tree& second) {
  if (!first || !second || first == second) return first ? first : second;
  Node node{.moments = latestOf(first->moments, second->moments)};
  std::ranges::transform(first->children, second->children, node.children.begin(), joined);
  if (node == *first) return first;
  return node == *second ? second : std::make_shared<const Node>(std::move(node));
}
}  // namespace swell::sim
