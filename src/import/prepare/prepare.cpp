#include "import/prepare/prepare.h"

#include "import/module_facts.h"
#include "import/prepare/fold_controls.h"
#include "support/options.h"
#include "target/target.h"

namespace swell {
namespace {
/// Optimised IR has no dead code, so looking for it there would only take time.
bool needsWalk(const llvm::Module& module, const Options& options) {
  if (!options.libraries.empty() || options.isWholeProgram || module.getFunction("__printf_alloc")) return true;
  if (llvm::any_of(module.globals(),
                   [](const llvm::GlobalVariable& x) { return isControl(x) && !x.materialized_use_empty(); }))
    return true;
  return options.runsOptimiser &&
         llvm::any_of(module, [](const llvm::Function& x) { return x.isDiscardableIfUnused(); });
}

/// The linker could otherwise choose another object's copy, which may need more registers than a kernel here has.
void keepInlineFunctionsToItself(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const bool isCallable = conventionOf(function.getCallingConv()) == CallingConvention::Callable;
    if (isCallable && function.hasLinkOnceODRLinkage() && !isAddressTaken(function))
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}
}  // namespace

void prepareModule(SourceModule& source, const Target& target, const Options& options) {
  llvm::Module& module = *source.module;
  resolveAliases(module, options);
  gatherConstructors(module);
  if (module.getTargetTriple().getOS() == llvm::Triple::AMDHSA) lowerPrintf(module);
  if (needsWalk(module, options)) guarded(source, options, [&] { keepReached(source, target, options); });
  if (options.leavesUnlinked) keepInlineFunctionsToItself(module);
  pinRoundedOperations(module);
}
}  // namespace swell
