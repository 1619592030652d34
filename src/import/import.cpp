#include "import/import.h"

#include <llvm/IR/InstrTypes.h>

#include <mutex>

#include "import/module_facts.h"
#include "import/prepare/prepare.h"
#include "import/read/read_module.h"

namespace swell {
namespace {
/// Code that only a pointer leads to may come from another module, and read anything that a call can pass.
constexpr uint32_t kAnyInput = [] {
  using enum KernelInput;
  return bit(DispatchPointer) | bit(QueuePointer) | bit(DispatchId) | bit(WorkgroupIdX) | bit(WorkgroupIdY) |
         bit(WorkgroupIdZ) | bit(WorkItemIdX) | bit(WorkItemIdY) | bit(WorkItemIdZ) | bit(ImplicitArgPointer);
}();

template <class Work>
void blaming(const Function& function, Work work) {
  try {
    work();
  } catch (Error& error) {
    if (error.function.empty()) error.function = function.description();
    throw;
  }
}

SourceModule readAndLink(std::span<const Input> inputs, const Options& options) {
  SourceModule source = readModules(inputs, options);
  linkInputs(source);
  return source;
}

bool isCompiled(const llvm::Function& source) {
  const bool isEntry = conventionOf(source.getCallingConv()) != CallingConvention::Callable;
  const bool isOnlyForInlining = source.hasLocalLinkage() || source.hasAvailableExternallyLinkage();
  return !source.isDeclaration() && (isEntry || !isOnlyForInlining || !source.materialized_use_empty());
}
}  // namespace

/// What ModuleImporter keeps out of its header.
class SourceImporter {
 public:
  SourceImporter(std::span<const Input> inputs, Module& module)
      : read_(readAndLink(inputs, module.options)),
        source_(*read_.module),
        choice_(chooseTarget(source_, read_.chipOfTriple, module.options)),
        facts_{source_,        source_.getDataLayout(),  module,
               choice_.target, read_.hasUsableDebugInfo, source_.getMDKindID("amdgpu.noclobber")} {
    prepareModule(read_, choice_.target, module.options);
  }

  const Target& target() const { return choice_.target; }

  void startModule() {
    const size_t count = llvm::count_if(source_, isCompiled);
    describeModule(source_, facts_.module);
    while (facts_.module.functions.size() < count) facts_.module.functions.emplace_back();
    facts_.module.symbols.resize(count);
    listFunctions();
    importOtherSymbols(facts_);
    prepareBodies();
  }

  /// LLVM's objects bear only one thread at a time. Going in order makes the result the same whichever comes first.
  void completeUpTo(size_t last) {
    const std::lock_guard lock(mutex_);
    for (; completed_ <= last; ++completed_) {
      if (failure_) std::rethrow_exception(failure_);
      try {
        complete(facts_.functions[completed_]);
      } catch (...) {
        failure_ = std::current_exception();
        throw;
      }
    }
  }

 private:
  void listFunctions() {
    for (const llvm::Function& source : llvm::make_filter_range(source_, isCompiled)) {
      const size_t position = facts_.functions.size();
      Function& function = facts_.module.functions[position];
      function.module = &facts_.module;
      function.symbol = SymbolId(position);
      function.name = source.hasName() ? source.getName().str() : format("__unnamed_{}", position + 1);
      facts_.functionEntries[&source] = uint32_t(facts_.functions.size());
      facts_.functions.push_back({.source = &source, .function = &function});
      blaming(function, [&] { describeFunction(facts_, facts_.functions.back()); });
    }
    for (FunctionFacts& callee : facts_.functions)
      for (const llvm::Use& use : callee.source->materialized_uses())
        if (const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser()); call && call->isCallee(&use))
          if (const auto found = facts_.functionEntries.find(call->getFunction());
              found != facts_.functionEntries.end())
            callee.callers.push_back(found->second);
    importFunctionSymbols(facts_);
  }

  /// A function needs the inputs that it reads and those that its callees need, so their bodies come first. The
  /// `amdgpu-no-*` hints play no part.
  void prepareBodies() {
    layOutLds(facts_);
    std::vector<const FunctionFacts*> grown;
    for (FunctionFacts& entry : facts_.functions) {
      if (entry.callers.empty()) continue;
      translate(entry);
      grown.push_back(&entry);
    }
    while (!grown.empty()) {
      const FunctionFacts& callee = *grown.back();
      grown.pop_back();
      for (const uint32_t at : callee.callers) {
        FunctionFacts& caller = facts_.functions[at];
        if (callee.usedInputs & ~caller.usedInputs) grown.push_back(&caller);
        caller.usedInputs |= callee.usedInputs;
      }
    }
  }

  void translate(FunctionFacts& entry) {
    blaming(*entry.function, [&] { importBody(facts_, entry); });
    if (llvm::is_contained(entry.callees, kUnknownCallee)) entry.usedInputs |= kAnyInput;
  }

  void complete(FunctionFacts& entry) {
    if (entry.callers.empty()) translate(entry);
    Function& function = *entry.function;
    function.signature.neededInputs = entry.usedInputs;
    for (const auto& [signature, callee] : llvm::zip(function.signatures, entry.callees))
      if (signature.convention == CallingConvention::Callable)
        signature.neededInputs = callee == kUnknownCallee ? kAnyInput : facts_.functions[callee].usedInputs;
    if (function.isKernel()) blaming(function, [&] { addHiddenArguments(facts_, entry); });
  }

  SourceModule read_;
  const llvm::Module& source_;
  const TargetChoice choice_;
  ModuleFacts facts_;

  std::mutex mutex_;
  size_t completed_ = 0;
  std::exception_ptr failure_;
};

ModuleImporter::ModuleImporter(std::span<const Input> inputs, Module& module)
    : importer_(std::make_unique<SourceImporter>(inputs, module)) {}

ModuleImporter::~ModuleImporter() = default;

void ModuleImporter::start() { importer_->startModule(); }

const Target& ModuleImporter::target() const { return importer_->target(); }

void ModuleImporter::complete(size_t position) { importer_->completeUpTo(position); }
}  // namespace swell
