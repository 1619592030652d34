#include <llvm/IR/IRBuilder.h>

#include "import/module_facts.h"
#include "import/prepare/prepare.h"

namespace swell {
namespace {
void takePlaceOf(llvm::GlobalAlias& alias, llvm::GlobalObject& object) {
  object.takeName(&alias);
  object.setLinkage(alias.getLinkage());
  object.setVisibility(alias.getVisibility());
}

llvm::Function* makeForwarder(llvm::Function& callee) {
  llvm::Function* const forwarder = llvm::Function::Create(callee.getFunctionType(), llvm::GlobalValue::ExternalLinkage,
                                                           callee.getAddressSpace(), "", callee.getParent());
  forwarder->setCallingConv(callee.getCallingConv());
  forwarder->setAttributes(callee.getAttributes());
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(callee.getContext(), "", forwarder));
  llvm::CallInst* const call =
      builder.CreateCall(&callee, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(forwarder->args())));
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  return forwarder;
}

bool canBeForwardedTo(const llvm::Function& function) {
  return !function.isVarArg() && conventionOf(function.getCallingConv()) == CallingConvention::Callable;
}
}  // namespace

void resolveAliases(llvm::Module& module, const Options& options) {
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    llvm::Constant* replacement = alias.getAliasee();
    llvm::GlobalObject* const object = alias.getAliaseeObject();
    auto* const function = llvm::dyn_cast_or_null<llvm::Function>(object);
    const bool isExported = !alias.hasLocalLinkage() && replacement->stripPointerCastsAndAliases() == object &&
                            alias.getType() == object->getType();
    if (isExported && object->hasLocalLinkage() && !(options.leavesUnlinked && alias.isInterposable())) {
      takePlaceOf(alias, *object);
    } else if (isExported && options.leavesUnlinked && function && canBeForwardedTo(*function)) {
      llvm::Function* const forwarder = makeForwarder(*function);
      takePlaceOf(alias, *forwarder);
      // Another object may replace a weak alias.
      if (alias.isInterposable()) replacement = forwarder;
    }
    alias.replaceAllUsesWith(replacement);
    alias.eraseFromParent();
  }
}
}  // namespace swell
