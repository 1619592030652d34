#include "gcn/emit/sum_resources.h"

#include <algorithm>

#include <utility>
#include "ir/module.h"
#include "ir/register_budget.h"
#include "target/target.h"

namespace swell {
namespace {
bool addRegisters(Resources& caller, const Resources& callee) {
  bool grew = false;
  for (const auto count : {&Resources::sgprs, &Resources::vgprs, &Resources::agprs}) {
    grew |= callee.*count > caller.*count;
    caller.*count = std::max(caller.*count, callee.*count);
  }
  for (const auto flag : {&Resources::usesVcc, &Resources::usesFlatScratch, &Resources::hasDynamicStack}) {
    grew |= callee.*flag && !(caller.*flag);
    caller.*flag |= callee.*flag;
  }
  return grew;
}

bool mayCallStranger(const Function& function) {
  const auto isOpen = [&](SymbolId callee) {
    const Symbol& symbol = function.module->symbols[index(callee)];
    return !symbol.isDefined || symbol.binding == Symbol::Binding::Weak;
  };
  return function.resources.hasIndirectCall || std::ranges::any_of(function.resources.callees, isOpen);
}

Resources resourcesOfStranger(const Target& target) {
  const RegisterBudget most = budgetOfStranger(target);
  return {.sgprs = most.sgprs,
          .vgprs = most.vgprs,
          .agprs = most.agprs,
          .usesVcc = true,
          .usesFlatScratch = true,
          .hasDynamicStack = true};
}

/// Before code object version 5, a kernel cannot leave the size of its stack to the runtime.
void fixStackSizes(Module& module) {
  constexpr uint32_t kAssumedStackBytes = 16384;
  for (Function& function : module.functions)
    if (function.isKernel() && std::exchange(function.resources.hasDynamicStack, false))
      function.resources.scratchBytes += kAssumedStackBytes;
}

class CallGraph {
 public:
  explicit CallGraph(Module& module) : nodes_(module.symbols.size() + 1) {
    const auto anyAddressTaken = static_cast<uint32_t>(module.symbols.size());
    for (Function& function : module.functions) {
      const uint32_t self = index(function.symbol);
      nodes_[self].resources = &function.resources;
      for (const SymbolId callee : function.resources.callees)
        if (module.symbols[index(callee)].function) addCall(self, index(callee));
      if (function.resources.hasIndirectCall) addCall(self, anyAddressTaken);
      if (module.symbols[self].isAddressTaken && !function.isKernel()) addCall(anyAddressTaken, self);
    }
    nodes_[anyAddressTaken].resources = &ofAddressTaken_;
  }

  void sumStacks() {
    for (uint32_t root = 0; root < nodes_.size(); ++root) {
      if (nodes_[root].callees.empty() || nodes_[root].state != State::Unvisited) continue;
      for (std::vector<uint32_t> path{root}; !path.empty();) step(path);
    }
  }

  void sumRegisters() {
    std::vector<uint32_t> grown;
    for (uint32_t at = 0; at < nodes_.size(); ++at)
      if (!nodes_[at].callers.empty()) grown.push_back(at);
    while (!grown.empty()) {
      const Node& callee = nodes_[grown.back()];
      grown.pop_back();
      for (const uint32_t caller : callee.callers)
        if (addRegisters(*nodes_[caller].resources, *callee.resources)) grown.push_back(caller);
    }
  }

 private:
  enum class State : uint8_t { Unvisited, Open, Done };
  struct Node {
    Resources* resources = nullptr;
    std::vector<uint32_t> callees, callers;
    uint32_t nextCallee = 0, deepestCalleeBytes = 0;
    State state = State::Unvisited;
  };

  void addCall(uint32_t caller, uint32_t callee) {
    nodes_[caller].callees.push_back(callee);
    nodes_[callee].callers.push_back(caller);
  }

  void step(std::vector<uint32_t>& path) {
    Node& node = nodes_[path.back()];
    node.state = State::Open;
    if (node.nextCallee == node.callees.size()) {
      node.resources->scratchBytes += node.deepestCalleeBytes;
      node.state = State::Done;
      return path.pop_back();
    }
    const Node& callee = nodes_[node.callees[node.nextCallee]];
    if (callee.state == State::Unvisited) return path.push_back(node.callees[node.nextCallee]);
    node.resources->hasDynamicStack |= callee.state == State::Open;
    node.deepestCalleeBytes = std::max(node.deepestCalleeBytes, callee.resources->scratchBytes);
    ++node.nextCallee;
  }

  std::vector<Node> nodes_;
  Resources ofAddressTaken_;
};
}  // namespace

void sumResources(Module& module, const Target& target) {
  const auto calls = [](const Function& function) {
    return function.resources.hasDynamicStack || !function.resources.callees.empty();
  };
  if (std::none_of(module.functions.begin(), module.functions.end(), calls)) return;
  if (module.options.leavesUnlinked)
    for (Function& function : module.functions)
      if (mayCallStranger(function)) addRegisters(function.resources, resourcesOfStranger(target));
  CallGraph graph(module);
  graph.sumStacks();
  graph.sumRegisters();
  if (module.codeObjectVersion == 4) fixStackSizes(module);
}
}  // namespace swell
