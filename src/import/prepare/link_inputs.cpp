#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>

#include "import/prepare/move_symbols.h"
#include "import/prepare/prepare.h"
#include "support/demangle.h"
#include "support/error.h"

namespace swell {
namespace {
/// Of two symbols with one name, the stronger stays.
enum class Strength : uint8_t { WeakReference, Declared, OnlyForInlining, Discardable, Weak, Strong };

Strength strengthOf(const llvm::GlobalValue& symbol) {
  if (symbol.hasExternalWeakLinkage()) return Strength::WeakReference;
  if (symbol.isDeclaration()) return Strength::Declared;
  if (symbol.hasAvailableExternallyLinkage()) return Strength::OnlyForInlining;
  if (symbol.hasLinkOnceLinkage()) return Strength::Discardable;
  return symbol.isWeakForLinker() ? Strength::Weak : Strength::Strong;
}

/// For lists such as `llvm.used`. `later` gets the members of both.
void prependMembers(const llvm::GlobalValue& earlier, llvm::GlobalVariable& later) {
  std::vector<llvm::Constant*> members;
  llvm::Type* const type = later.getValueType()->getArrayElementType();
  if (!earlier.hasAppendingLinkage() || earlier.getValueType()->getArrayElementType() != type)
    fail("the lists named '{}' differ in type", later.getName().str());
  for (const llvm::GlobalVariable* const list : {llvm::cast<llvm::GlobalVariable>(&earlier), &std::as_const(later)})
    for (unsigned at = 0; llvm::Constant* const member = list->getInitializer()->getAggregateElement(at); ++at)
      members.push_back(member);
  later.replaceInitializer(llvm::ConstantArray::get(llvm::ArrayType::get(type, members.size()), members));
}

void checkAgreement(const llvm::Module& module, const llvm::Module& donor) {
  if (donor.getTargetTriple().getArch() != module.getTargetTriple().getArch() ||
      donor.getDataLayout() != module.getDataLayout())
    fail("its triple or its data layout differs from that of '{}'", module.getModuleIdentifier());
  const auto version = [](const llvm::Module& x) { return x.getModuleFlag("amdhsa_code_object_version"); };
  if (version(module) && version(donor) && version(module) != version(donor))
    fail("it is for another code object version than '{}'", module.getModuleIdentifier());
}

/// A format starts with the number that the code knows it by, or with 0 if that is its hash.
void joinPrintfFormats(llvm::Module& module, const llvm::Module& donor) {
  const llvm::NamedMDNode* const added = donor.getNamedMetadata("llvm.printf.fmts");
  if (!added) return;
  llvm::NamedMDNode& formats = *module.getOrInsertNamedMetadata("llvm.printf.fmts");
  const auto isNumbered = [](const llvm::MDNode* node) {
    const auto* const text =
        node->getNumOperands() ? llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0)) : nullptr;
    return text && !text->getString().starts_with("0:");
  };
  if (llvm::any_of(formats.operands(), isNumbered) && llvm::any_of(added->operands(), isNumbered))
    fail("LLVM has numbered the formats of printf in two inputs alike; link them before it optimises them");
  for (const llvm::MDNode* const node : added->operands()) formats.addOperand(const_cast<llvm::MDNode*>(node));
}

class InputLinker {
 public:
  explicit InputLinker(llvm::Module& module) : module_(module) {}

  void add(llvm::Module& donor) {
    checkAgreement(module_, donor);
    joinPrintfFormats(module_, donor);
    if (!donor.getModuleInlineAsm().empty()) module_.appendModuleInlineAsm(donor.getModuleInlineAsm());
    for (llvm::GlobalValue* const symbol : llvm::to_vector(llvm::make_pointer_range(donor.global_values())))
      add(*symbol);
    donor.dropAllReferences();
  }

 private:
  void add(llvm::GlobalValue& symbol) {
    llvm::GlobalValue* const earlier = symbol.hasLocalLinkage() ? nullptr : findShared(module_, symbol.getName());
    if (earlier && symbol.hasAppendingLinkage()) {
      prependMembers(*earlier, llvm::cast<llvm::GlobalVariable>(symbol));
    } else if (earlier && strengthOf(symbol) <= strengthOf(*earlier)) {
      if (strengthOf(symbol) == Strength::Strong)
        fail("'{}' is defined in '{}' too", demangled(symbol.getName()),
             definers_.try_emplace(symbol.getName(), &module_).first->second->getModuleIdentifier());
      return redirect(symbol, *earlier);
    }
    if (!symbol.hasLocalLinkage()) definers_[symbol.getName()] = symbol.getParent();
    moveInto(module_, symbol);
  }

  llvm::Module& module_;
  llvm::StringMap<const llvm::Module*> definers_;
};
}  // namespace

void linkInputs(SourceModule& source) {
  InputLinker linker(*source.module);
  for (const std::unique_ptr<llvm::Module>& donor : source.donors)
    blamingFile(donor->getModuleIdentifier(), [&] { linker.add(*donor); });
}
}  // namespace swell
