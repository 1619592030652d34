#include "r600/check_calls.h"

#include "ir/call_sites.h"
#include "ir/generic.h"
#include "ir/module.h"

namespace swell::r600 {
namespace {
/// A control-flow instruction can address this many words, and nested calls can multiply a small module far beyond it.
constexpr uint64_t kMaxInstructions = uint64_t{1} << 22;

const Function& inlinableCalleeOf(const Module& module, const Inst& call) {
  const Operand& callee = call.source(0);
  if (callee.kind != Operand::Kind::Symbol) fail("R600 has no indirect calls");
  const Symbol& symbol = module.symbols[callee.id()];
  if (!symbol.function || symbol.function->blocks.empty()) {
    fail("calls '{}', which the module does not define; on R600 every call must be inlined", symbol.name);
  }
  if (!matchesDefinition(call, *symbol.function)) {
    fail("the call of '{}' does not match its definition", symbol.name);
  }
  return *symbol.function;
}

/// The size of each function with its calls inlined, by a depth-first walk that also finds recursion.
class InlinedSizes {
 public:
  explicit InlinedSizes(const Module& module) : module_(module), sizes_(module.symbols.size(), kUnseen) {}

  void check(const Function& kernel) {
    enter(kernel);
    while (!path_.empty()) {
      Visit& visit = path_.back();
      if (visit.callees.empty()) {
        sizes_[index(visit.function->symbol)] = visit.size;
        path_.pop_back();
        continue;
      }
      const Function& callee = *visit.callees.back();
      const uint64_t size = sizes_[index(callee.symbol)];
      if (size == kOnPath) fail("'{}' is recursive, but on R600 every call must be inlined", callee.name);
      if (size == kUnseen) {
        enter(callee);
        continue;
      }
      visit.size += size;
      visit.callees.pop_back();
      if (visit.size > kMaxInstructions)
        fail("has more than {} instructions once its calls are inlined", kMaxInstructions);
    }
  }

 private:
  static constexpr uint64_t kUnseen = ~uint64_t{0}, kOnPath = kUnseen - 1;
  struct Visit {
    const Function* function;
    std::vector<const Function*> callees;  ///< those that `size` lacks yet
    uint64_t size = 0;
  };

  void enter(const Function& function) {
    sizes_[index(function.symbol)] = kOnPath;
    Visit& visit = path_.emplace_back(Visit{&function});
    for (const Block& block : function.blocks) {
      visit.size += block.insts.size();
      for (const Inst* const inst : block.insts) {
        if (inst->is(Generic::Call)) visit.callees.push_back(&inlinableCalleeOf(module_, *inst));
      }
    }
  }

  const Module& module_;
  std::vector<uint64_t> sizes_;  ///< by symbol
  std::vector<Visit> path_;
};
}  // namespace

void checkCalls(const Module& module) {
  InlinedSizes sizes(module);
  for (const Function& function : module.functions) {
    try {
      if (function.signature.convention == CallingConvention::Callable) continue;
      if (!function.isKernel()) fail("for R600, Swell compiles only kernels");
      sizes.check(function);
    } catch (Error& error) {
      error.function = function.description();
      throw;
    }
  }
}
}  // namespace swell::r600
