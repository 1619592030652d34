#include "import/prepare/move_symbols.h"

#include "support/demangle.h"
#include "support/error.h"

namespace swell {
llvm::GlobalValue* findShared(llvm::Module& module, llvm::StringRef name) {
  llvm::GlobalValue* const found = module.getNamedValue(name);
  return found && !found->hasLocalLinkage() ? found : nullptr;
}

void redirect(llvm::GlobalValue& old, llvm::Constant& replacement) {
  if (old.getType() != replacement.getType())
    fail("'{}' is in address space {} in one module, and in {} in another", demangled(old.getName()),
         old.getAddressSpace(), replacement.getType()->getPointerAddressSpace());
  old.replaceAllUsesWith(&replacement);
}

void moveInto(llvm::Module& module, llvm::GlobalValue& symbol) {
  llvm::GlobalValue* const namesake = symbol.hasLocalLinkage() ? nullptr : module.getNamedValue(symbol.getName());
  if (namesake && namesake->hasLocalLinkage()) {
    namesake->setName(symbol.getName() + ".local");
  } else if (namesake) {
    redirect(*namesake, symbol);
    namesake->eraseFromParent();
  }
  if (auto* const object = llvm::dyn_cast<llvm::GlobalObject>(&symbol)) object->setComdat(nullptr);
  if (symbol.getParent()) symbol.removeFromParent();
  if (auto* const function = llvm::dyn_cast<llvm::Function>(&symbol))
    return module.getFunctionList().push_back(function);
  if (auto* const variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol))
    return module.insertGlobalVariable(variable);
  if (auto* const alias = llvm::dyn_cast<llvm::GlobalAlias>(&symbol)) return module.insertAlias(alias);
  module.insertIFunc(llvm::cast<llvm::GlobalIFunc>(&symbol));
}
}  // namespace swell
