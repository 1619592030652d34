#pragma once

#include <vector>

#include "ir/module.h"

namespace swell {
/// What a module's roots reach, through calls, addresses and the initial values of variables. The roots are its kernels
/// and shaders and the variables that the host can see; and, if it is left unlinked or has no kernel or shader, all
/// that it exports. Cost: linear in what is reached.
class CallGraph {
 public:
  explicit CallGraph(const Module& module);

  bool isReached(SymbolId symbol) const { return nodes_[index(symbol)].isReached; }
  /// The direct calls of it in reached code.
  uint32_t callCount(SymbolId symbol) const { return nodes_[index(symbol)].calls; }
  /// Whether it must stay even if every call of it is inlined.
  bool isNeededItself(SymbolId symbol) const { return nodes_[index(symbol)].isNeededItself; }
  /// Whether it lies on a cycle of direct calls, and is the one at which the cycle is to be cut. Each cycle has one.
  bool closesCycle(SymbolId symbol) const { return nodes_[index(symbol)].closesCycle; }
  /// The reached functions, each after those that it calls, but for calls of one that closes a cycle.
  const std::vector<Function*>& bottomUp() const { return bottomUp_; }

 private:
  struct Node {
    uint32_t calls = 0;
    bool isReached = false, isOpen = false, isNeededItself = false, closesCycle = false;
  };
  struct Visit {
    SymbolId symbol;
    std::vector<SymbolId> calleesLeft;
  };
  void enter(const Module& module, SymbolId symbol);
  void addRoot(SymbolId symbol);

  std::vector<Node> nodes_;
  std::vector<Function*> bottomUp_;
  std::vector<SymbolId> roots_;
  std::vector<Visit> path_;
};

/// Deletes the functions and variables that are not reached, and renumbers the other symbols.
void dropUnreachedSymbols(Module& module, const CallGraph& graph);
}  // namespace swell
