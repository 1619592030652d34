// A walk from the kernels along every reference. Each function is read, has its controls folded, and only then has its
// references followed, so what a library holds for other chips is never read. A name that the module does not define is
// looked up in the libraries, and its definition moves into the module. What the walk has not reached is erased.
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/IR/Verifier.h>

#include "import/module_facts.h"
#include "import/prepare/fold_controls.h"
#include "import/prepare/libraries.h"
#include "import/prepare/move_symbols.h"
#include "import/prepare/prepare.h"
#include "support/demangle.h"

namespace swell {
namespace {
bool isEntry(const llvm::GlobalValue& symbol) {
  const auto* const function = llvm::dyn_cast<llvm::Function>(&symbol);
  return function && conventionOf(function->getCallingConv()) != CallingConvention::Callable;
}

class Walk {
 public:
  Walk(SourceModule& source, const Target& target, const Options& options)
      : source_(source), module_(*source.module), target_(target), options_(options), libraries_(source, options) {}

  void run() {
    for (llvm::GlobalValue& symbol : module_.global_values()) {
      if (!model_ && !symbol.isDeclaration()) model_ = llvm::dyn_cast<llvm::Function>(&symbol);
      if (isRoot(symbol)) pending_.emplace_back(&symbol);
    }
    while (!pending_.empty()) {
      llvm::GlobalValue& symbol = resolve(*llvm::cast<llvm::GlobalValue>(pending_.pop_back_val()));
      if (reached_.insert(&symbol).second) visit(symbol);
    }
    for (const std::unique_ptr<llvm::Module>& donor : source_.donors) donor->dropAllReferences();
    eraseTheRest();
  }

 private:
  bool isRoot(const llvm::GlobalValue& symbol) const {
    if (symbol.isDeclaration()) return false;
    if (isEntry(symbol)) return true;
    const bool isVariable = llvm::isa<llvm::GlobalVariable>(symbol);
    return !symbol.isDiscardableIfUnused() && (isVariable || !options_.isWholeProgram);
  }

  /// The symbol of the module that `symbol`, which may be a library's, stands for.
  llvm::GlobalValue& resolve(llvm::GlobalValue& symbol) {
    const bool isOwn = symbol.getParent() == &module_;
    if (isOwn && (!symbol.isDeclaration() || reached_.contains(&symbol))) return symbol;
    if (symbol.hasLocalLinkage()) return adopt(symbol);
    llvm::GlobalValue* own = findShared(module_, symbol.getName());
    if (!own) own = &declareLike(symbol);
    if (own != &symbol) redirect(symbol, *own);
    const bool isWanted = own->isDeclaration() && own->hasName() && !own->getName().starts_with("llvm.");
    llvm::GlobalValue* const definition = isWanted ? libraries_.find(own->getName()) : nullptr;
    if (!definition) return isWanted ? resolveByOtherSpelling(*own) : *own;
    if (llvm::isa<llvm::GlobalAlias>(definition)) return replaceByAliasee(*own, *definition);
    return adopt(*definition);
  }

  llvm::GlobalValue& resolveByOtherSpelling(llvm::GlobalValue& declaration) {
    const std::string name = libraries_.spellingWithAddressSpace(declaration.getName());
    if (name.empty()) return declaration;
    llvm::GlobalValue* const known = findShared(module_, name);
    if (known)
      redirect(declaration, *known);
    else
      declaration.setName(name);
    return resolve(known ? *known : declaration);
  }

  llvm::GlobalValue& replaceByAliasee(llvm::GlobalValue& declaration, llvm::GlobalValue& alias) {
    llvm::GlobalValue& aliasee = adopt(alias);
    redirect(declaration, aliasee);
    return aliasee;
  }

  /// The reader of a library still needs the library's own declarations.
  llvm::GlobalValue& declareLike(const llvm::GlobalValue& symbol) {
    constexpr auto kLinkage = llvm::GlobalValue::ExternalLinkage;
    llvm::GlobalValue* declaration = nullptr;
    if (auto* const type = llvm::dyn_cast<llvm::FunctionType>(symbol.getValueType())) {
      llvm::Function* const function =
          llvm::Function::Create(type, kLinkage, symbol.getAddressSpace(), symbol.getName());
      if (const auto* const model = llvm::dyn_cast<llvm::Function>(&symbol))
        function->setAttributes(model->getAttributes());
      declaration = function;
    } else {
      declaration = new llvm::GlobalVariable(symbol.getValueType(), false, kLinkage, nullptr, symbol.getName(),
                                             llvm::GlobalValue::NotThreadLocal, symbol.getAddressSpace());
    }
    moveInto(module_, *declaration);
    return *declaration;
  }

  llvm::GlobalValue& adopt(llvm::GlobalValue& definition) {
    if (auto* const alias = llvm::dyn_cast<llvm::GlobalAlias>(&definition)) {
      auto* const aliasee = llvm::dyn_cast<llvm::GlobalObject>(alias->getAliasee());
      if (!aliasee) fail("the library's alias '{}' names no whole symbol", demangled(alias->getName()));
      redirect(*alias, *aliasee);
      return resolve(*aliasee);
    }
    if (auto* const function = llvm::dyn_cast<llvm::Function>(&definition)) readBody(*function);
    moveInto(module_, definition);
    adopted_.insert(&definition);
    return definition;
  }

  /// A library is built for any chip and any denormal mode. It gets those of the module.
  void readBody(llvm::Function& function) {
    if (llvm::Error error = function.materialize())
      throw Error{.message = "invalid bitcode: " + llvm::toString(std::move(error)),
                  .file = function.getParent()->getModuleIdentifier()};
    llvm::stripDebugInfo(function);
    for (const char* const name : {"target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32"}) {
      function.removeFnAttr(name);
      if (model_ && model_->hasFnAttribute(name)) function.addFnAttr(model_->getFnAttribute(name));
    }
  }

  void visit(llvm::GlobalValue& symbol) {
    followOperands(symbol);
    auto* const function = llvm::dyn_cast<llvm::Function>(&symbol);
    if (!function || function->isDeclaration()) return;

    foldControls(*function, target_.waveSize, [&](llvm::GlobalValue& control) { return &resolve(control); });
    for (llvm::Instruction& inst : llvm::instructions(*function)) followOperands(inst);
  }

  void followOperands(llvm::User& user) {
    llvm::SmallVector<llvm::User*, 8> users = {&user};
    llvm::SmallPtrSet<llvm::User*, 8> seen;
    while (!users.empty()) {
      for (llvm::Value* const operand : users.pop_back_val()->operand_values()) {
        if (auto* const symbol = llvm::dyn_cast_or_null<llvm::GlobalValue>(operand)) {
          if (!reached_.contains(symbol)) pending_.emplace_back(symbol);
        } else if (llvm::isa_and_nonnull<llvm::ConstantExpr, llvm::ConstantAggregate>(operand)) {
          if (seen.insert(llvm::cast<llvm::User>(operand)).second) users.push_back(llvm::cast<llvm::User>(operand));
        }
      }
    }
  }

  void eraseTheRest() {
    std::vector<llvm::GlobalValue*> dead;
    for (llvm::GlobalValue& symbol : module_.global_values()) {
      if (reached_.contains(&symbol)) continue;
      dead.push_back(&symbol);
      if (auto* const function = llvm::dyn_cast<llvm::Function>(&symbol)) function->dropAllReferences();
      symbol.dropAllReferences();
    }
    for (llvm::GlobalValue* const symbol : dead) {
      symbol->removeDeadConstantUsers();
      symbol->eraseFromParent();
    }
    for (llvm::GlobalValue& symbol : module_.global_values()) finish(symbol);
  }

  void finish(llvm::GlobalValue& symbol) const {
    symbol.removeDeadConstantUsers();
    const auto* const function = llvm::dyn_cast<llvm::Function>(&symbol);
    const bool isAdopted = adopted_.contains(&symbol);
    if (isAdopted && function && llvm::verifyFunction(*function))
      fail("the library's function '{}' is not valid LLVM IR", demangled(symbol.getName()));
    if (symbol.isDeclaration() || isEntry(symbol)) return;
    if (isAdopted || (function && options_.isWholeProgram)) symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
  }

  SourceModule& source_;
  llvm::Module& module_;
  const Target& target_;
  const Options& options_;
  Libraries libraries_;
  const llvm::Function* model_ = nullptr;  ///< the module's first definition
  llvm::SmallVector<llvm::WeakTrackingVH, 32> pending_;
  llvm::DenseSet<const llvm::GlobalValue*> reached_, adopted_;
};
}  // namespace

void keepReached(SourceModule& source, const Target& target, const Options& options) {
  Walk(source, target, options).run();
}
}  // namespace swell
