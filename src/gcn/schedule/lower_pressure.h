#pragma once

#include <vector>

#include "gcn/schedule/block_graph.h"

namespace swell {
/// Looks for an order of a block that needs fewer registers, from the bottom up: a node that frees as many as it takes
/// goes as late as it can, which puts loads and addresses just before their first use.
class PressureLowerer {
 public:
  /// Which node goes next when every one that could would raise the pressure.
  enum class Fallback : uint8_t {
    SourceOrder,  ///< suits code whose author has minded the pressure
    LeastGrowth,  ///< then the one that has waited longest; suits values that many share, as in a matrix product
    DepthFirst,   ///< suits independent trees that the source has written level by level
  };

  const std::vector<uint32_t>& order(const BlockGraph& graph, Fallback fallback);

  /// The most that is live at once in an order of the graph's nodes.
  Pressure peakOf(const BlockGraph& graph, std::span<const uint32_t> order, Pressure onEntry);

 private:
  struct State {
    uint32_t waitingSuccessors = 0;
    int32_t growth = 0;        ///< the weighted change of pressure if it went next
    int32_t sharedGrowth = 0;  ///< the same, with each dword that it would bring to life shared among its readers
    uint32_t readyAs = 0;      ///< how many became ready before it
    bool isPlaced = false;
  };
  void prepare();
  void orderRegion(uint32_t start, uint32_t end);
  bool isGate(uint32_t node) const;
  void passGate();
  void offer(uint32_t node);
  void place(uint32_t node);
  uint32_t takeFrom(std::vector<uint32_t>& stack);
  uint32_t takeCheapest();

  const BlockGraph* graph_ = nullptr;
  Fallback fallback_ = Fallback::SourceOrder;
  uint32_t regionStart_ = 0, gate_ = 0, placeAt_ = 0;
  std::vector<State> states_;
  std::vector<char> isLive_;
  std::vector<uint64_t> cheapest_;  ///< a heap of ready nodes, by shared growth and then by `readyAs`
  std::vector<uint32_t> becameReady_;
  std::vector<uint32_t> order_, harmless_, ready_, readsLeft_;
};
}  // namespace swell
