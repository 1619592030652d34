#include <llvm/IR/IRBuilder.h>

#include "import/prepare/prepare.h"
#include "support/error.h"

namespace swell {
namespace {
struct Entry {
  std::pair<uint64_t, unsigned> rank;  ///< the priority, and the place in the list
  llvm::Constant* function;
};

/// By rising priority. The list is erased.
std::vector<Entry> takeList(llvm::Module& module, llvm::StringRef name) {
  std::vector<Entry> entries;
  llvm::GlobalVariable* const list = module.getNamedGlobal(name);
  if (!list || !list->hasInitializer()) return entries;
  for (unsigned at = 0; const llvm::Constant* const member = list->getInitializer()->getAggregateElement(at); ++at) {
    const auto* const priority = llvm::dyn_cast_or_null<llvm::ConstantInt>(member->getAggregateElement(0U));
    llvm::Constant* const function = member->getAggregateElement(1);
    if (priority && function && !function->isNullValue())
      entries.push_back({{priority->getLimitedValue(), at}, function->stripPointerCasts()});
  }
  list->eraseFromParent();
  for (const Entry& entry : entries) entry.function->removeDeadConstantUsers();
  std::ranges::sort(entries, {}, &Entry::rank);
  return entries;
}

/// `kind` is "init" or "fini".
void makeKernel(llvm::Module& module, const std::string& kind, std::span<const Entry> entries) {
  if (entries.empty()) return;
  const std::string name = "amdgcn.device." + kind;
  // LLVM has been here, and left a kernel that walks a table of the linker's.
  if (llvm::Function* const earlier = module.getFunction(name); earlier && earlier->use_empty())
    earlier->eraseFromParent();
  if (module.getNamedValue(name))
    fail("the name '{}' is needed for the kernel that runs global constructors or destructors", name);
  llvm::FunctionType* const type =
      llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), /*isVarArg=*/false);
  llvm::Function* const kernel = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name, module);
  kernel->setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  kernel->addFnAttr("device-" + kind);
  kernel->addFnAttr("amdgpu-flat-work-group-size", "1,1");
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", kernel));
  for (const Entry& entry : entries) builder.CreateCall(type, entry.function);
  builder.CreateRetVoid();
}
}  // namespace

void gatherConstructors(llvm::Module& module) {
  makeKernel(module, "init", takeList(module, "llvm.global_ctors"));
  std::vector<Entry> destructors = takeList(module, "llvm.global_dtors");
  std::ranges::reverse(destructors);
  makeKernel(module, "fini", destructors);
}
}  // namespace swell
