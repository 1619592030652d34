#include "ir/call_sites.h"

#include <algorithm>

namespace swell {
Function* calleeOf(const Module& module, const Inst& call) {
  const Operand& callee = call.source(0);
  if (callee.kind != Operand::Kind::Symbol) return nullptr;
  const Symbol& symbol = module.symbols[callee.id()];
  return module.options.leavesUnlinked && symbol.binding == Symbol::Binding::Weak ? nullptr : symbol.function;
}

bool matchesDefinition(const Inst& call, const Function& callee) {
  const Signature& signature = callee.signature;
  const auto fits = [](const Parameter& parameter, const Operand& operand) {
    return parameter.dwords == operand.dwords;
  };
  return signature.convention == CallingConvention::Callable && !callee.blocks.empty() &&
         std::ranges::equal(signature.parameters, call.sources().subspan(1), fits) &&
         std::ranges::equal(signature.results, call.results(), fits);
}
}  // namespace swell
