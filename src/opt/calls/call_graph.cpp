#include "opt/calls/call_graph.h"

#include <algorithm>
#include <utility>

#include "ir/generic.h"

namespace swell {
namespace {
bool isEntryPoint(const Function& function) { return function.signature.convention != CallingConvention::Callable; }

/// Only these instructions name a symbol, as their first source.
bool namesSymbol(const Inst& inst) {
  return (inst.is(Generic::Call) || inst.is(Generic::SymbolAddress)) && inst.source(0).kind == Operand::Kind::Symbol;
}
}  // namespace

CallGraph::CallGraph(const Module& module) : nodes_(module.symbols.size()) {
  const bool isLibrary = module.options.leavesUnlinked || std::ranges::none_of(module.functions, isEntryPoint);
  for (auto at = uint32_t(module.symbols.size()); at-- > 0;) {
    const Symbol& symbol = module.symbols[at];
    const bool isExported = symbol.isDefined && symbol.binding != Symbol::Binding::Local;
    // HIP's runtime finds even a static variable by its name.
    const bool isRoot = symbol.function ? isEntryPoint(*symbol.function) || (isExported && isLibrary)
                                        : isExported || (symbol.isDefined && !symbol.holdsItsBytes);
    if (isRoot) addRoot(SymbolId(at));
  }
  while (!roots_.empty()) {
    const SymbolId root = roots_.back();
    roots_.pop_back();
    for (enter(module, root); !path_.empty();) {
      Visit& visit = path_.back();
      if (visit.calleesLeft.empty()) {
        nodes_[index(visit.symbol)].isOpen = false;
        bottomUp_.push_back(module.symbols[index(visit.symbol)].function);
        path_.pop_back();
        continue;
      }
      const SymbolId callee = visit.calleesLeft.back();
      visit.calleesLeft.pop_back();
      Node& node = nodes_[index(callee)];
      ++node.calls;
      node.closesCycle |= node.isOpen;
      enter(module, callee);
    }
  }
}

void CallGraph::addRoot(SymbolId symbol) {
  if (!std::exchange(nodes_[index(symbol)].isNeededItself, true)) roots_.push_back(symbol);
}

void CallGraph::enter(const Module& module, SymbolId id) {
  if (std::exchange(nodes_[index(id)].isReached, true)) return;
  const Symbol& symbol = module.symbols[index(id)];
  for (const DataRelocation& relocation : symbol.relocations) addRoot(relocation.symbol);
  if (!symbol.function) return;
  nodes_[index(id)].isOpen = true;
  Visit& visit = path_.emplace_back(Visit{id});
  for (const Block& block : symbol.function->blocks) {
    for (const Inst* const inst : block.insts) {
      if (!namesSymbol(*inst)) continue;
      if (inst->is(Generic::Call)) {
        visit.calleesLeft.push_back(inst->source(0).symbol());
      } else {
        addRoot(inst->source(0).symbol());
      }
    }
  }
}

void dropUnreachedSymbols(Module& module, const CallGraph& graph) {
  std::vector<SymbolId> renamed(module.symbols.size(), SymbolId::None);
  std::vector<Symbol> symbols;
  for (uint32_t at = 0; at < renamed.size(); ++at) {
    if (!graph.isReached(SymbolId(at))) continue;
    renamed[at] = SymbolId(symbols.size());
    symbols.push_back(std::move(module.symbols[at]));
  }
  for (Symbol& symbol : symbols)
    for (DataRelocation& relocation : symbol.relocations) relocation.symbol = renamed[index(relocation.symbol)];
  std::deque<Function> functions;
  for (Function& old : module.functions) {
    if (!graph.isReached(old.symbol)) continue;
    Function& function = functions.emplace_back(std::move(old));
    function.symbol = renamed[index(function.symbol)];
    symbols[index(function.symbol)].function = &function;
    for (const Block& block : function.blocks)
      for (Inst* const inst : block.insts)
        if (namesSymbol(*inst))
          inst->source(0).bits += uint64_t{index(renamed[inst->source(0).id()])} - inst->source(0).id();
  }
  module.symbols = std::move(symbols);
  module.functions = std::move(functions);
}
}  // namespace swell
