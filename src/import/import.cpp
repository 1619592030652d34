#include "import/import.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

#include "import/module_facts.h"
#include "import/read_module.h"

namespace swell {
namespace {
/// The features in a function's attributes that are choices. The others only repeat what its chip has.
constexpr std::string_view kChosenFeatures[] = {"wavefrontsize32", "wavefrontsize64", "xnack", "sramecc", "cumode"};

template <class Work>
void blaming(const Function& function, Work work) {
  try {
    work();
  } catch (Error& error) {
    if (error.function.empty()) error.function = function.description();
    throw;
  }
}

std::string chosenFeatures(llvm::StringRef all) {
  std::string chosen;
  while (!all.empty()) {
    const auto [feature, rest] = all.split(',');
    if (llvm::is_contained(kChosenFeatures, std::string_view(feature.substr(1))))
      chosen += (chosen.empty() ? "" : ",") + feature.str();
    all = rest;
  }
  return chosen;
}

Target chooseTarget(const llvm::Module& source, const Options& options) {
  std::string cpu = options.cpu, features;
  llvm::Attribute lastFeatures;
  const llvm::Function* waveSizeAsker = nullptr;
  unsigned askedWaveSize = 0;
  for (const llvm::Function& function : source) {
    if (function.isDeclaration()) continue;
    const llvm::StringRef written = function.getFnAttribute("target-cpu").getValueAsString();
    if (cpu.empty()) cpu = written;
    if (const llvm::StringRef chip = llvm::StringRef(cpu).split(':').first; !written.empty() && written != chip)
      fail("function '{}' was built for {}, but the target is {}", function.getName().str(), written.str(), chip.str());
    const llvm::Attribute attribute = function.getFnAttribute("target-features");
    if (attribute == lastFeatures) continue;
    lastFeatures = attribute;
    const std::string chosen = chosenFeatures(attribute.getValueAsString());
    if (chosen.size() > features.size()) features = chosen;
    for (const unsigned size : {32, 64}) {
      if (chosen.find(format("+wavefrontsize{}", size)) == std::string::npos) continue;
      if (waveSizeAsker && askedWaveSize != size)
        fail("functions '{}' and '{}' were built for different wave sizes", waveSizeAsker->getName().str(),
             function.getName().str());
      waveSizeAsker = &function;
      askedWaveSize = size;
    }
  }
  if (cpu.empty()) fail("the module names no chip; choose one with -mcpu");
  if (waveSizeAsker && options.features.find(format("+wavefrontsize{}", 96 - askedWaveSize)) != std::string::npos)
    fail("function '{}' was built for waves of {} lanes, but -mattr asks for {}", waveSizeAsker->getName().str(),
         askedWaveSize, 96 - askedWaveSize);
  const Target target =
      findTarget(cpu, features + (features.empty() || options.features.empty() ? "" : ",") + options.features);
  if (target.isR600() == source.getTargetTriple().isAMDGCN())
    fail("the module is for '{}', which does not include {}", source.getTargetTriple().str(), target.name);
  return target;
}

void describeModule(const llvm::Module& source, Module& module) {
  switch (source.getTargetTriple().getOS()) {
    case llvm::Triple::AMDHSA: module.operatingSystem = OperatingSystem::Hsa; break;
    case llvm::Triple::AMDPAL: module.operatingSystem = OperatingSystem::Pal; break;
    case llvm::Triple::Mesa3D: module.operatingSystem = OperatingSystem::Mesa; break;
    default: module.operatingSystem = OperatingSystem::Unknown;
  }
  if (const auto* flag =
          llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(source.getModuleFlag("amdhsa_code_object_version")))
    module.codeObjectVersion = unsigned(flag->getLimitedValue(~0U) / 100);
  if (module.options.codeObjectVersion) module.codeObjectVersion = module.options.codeObjectVersion;
  if (module.operatingSystem == OperatingSystem::Hsa && module.codeObjectVersion != 5 && module.codeObjectVersion != 6)
    fail("code object version {} is not supported; 5 and 6 are", module.codeObjectVersion);
  if (!llvm::StringRef(source.getModuleInlineAsm()).trim().empty()) fail("module-level assembly is not supported");
  if (const llvm::NamedMDNode* const formats = source.getNamedMetadata("llvm.printf.fmts"))
    for (const llvm::MDNode* const node : formats->operands())
      if (const auto* text =
              node->getNumOperands() ? llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0)) : nullptr)
        module.printfFormats.push_back(text->getString().str());
}

void listFunctions(ModuleFacts& facts) {
  for (const llvm::Function& source : facts.source) {
    const bool isEntry = conventionOf(source.getCallingConv()) != CallingConvention::Callable;
    const bool isOnlyForInlining = source.hasLocalLinkage() || source.hasAvailableExternallyLinkage();
    if (source.isDeclaration() || (!isEntry && isOnlyForInlining && source.materialized_use_empty())) continue;
    Function& function = facts.module.functions.emplace_back();
    function.module = &facts.module;
    function.name = source.hasName() ? source.getName().str() : format("__unnamed_{}", facts.functions.size() + 1);
    facts.functionEntries[&source] = uint32_t(facts.functions.size());
    facts.functions.push_back({.source = &source, .function = &function});
    blaming(function, [&] { describeFunction(facts, facts.functions.back()); });
  }
  for (FunctionFacts& callee : facts.functions)
    for (const llvm::Use& use : callee.source->materialized_uses())
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser()); call && call->isCallee(&use))
        if (const auto caller = facts.functionEntries.find(call->getFunction()); caller != facts.functionEntries.end())
          callee.callers.push_back(caller->second);
}

/// A function needs the inputs that it reads and those that its callees need. The `amdgpu-no-*` hints play no part.
void findNeededInputs(ModuleFacts& facts) {
  // Code that only a pointer leads to may come from another module, and read anything that a call can pass.
  uint32_t anyInput = 0;
  using enum KernelInput;
  for (const KernelInput input : {DispatchPointer, QueuePointer, DispatchId, WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ,
                                  WorkItemIdX, WorkItemIdY, WorkItemIdZ, ImplicitArgPointer})
    anyInput |= bit(input);
  std::vector<uint32_t> grown;
  for (uint32_t at = 0; at < facts.functions.size(); ++at) {
    FunctionFacts& entry = facts.functions[at];
    if (llvm::is_contained(entry.callees, kUnknownCallee)) entry.usedInputs |= anyInput;
    if (!entry.callers.empty()) grown.push_back(at);
  }
  while (!grown.empty()) {
    const FunctionFacts& callee = facts.functions[grown.back()];
    grown.pop_back();
    for (const uint32_t caller : callee.callers) {
      uint32_t& inputs = facts.functions[caller].usedInputs;
      if (callee.usedInputs & ~inputs) grown.push_back(caller);
      inputs |= callee.usedInputs;
    }
  }
  for (const FunctionFacts& entry : facts.functions) {
    entry.function->signature.neededInputs = entry.usedInputs;
    for (size_t at = 0; at < entry.callees.size(); ++at) {
      Signature& signature = entry.function->signatures[at];
      if (signature.convention != CallingConvention::Callable) continue;
      signature.neededInputs =
          entry.callees[at] == kUnknownCallee ? anyInput : facts.functions[entry.callees[at]].usedInputs;
    }
  }
}

Target importSource(const SourceModule& read, Module& module) {
  const llvm::Module& source = *read.module;
  const Target target = chooseTarget(source, module.options);
  describeModule(source, module);
  ModuleFacts facts{source, source.getDataLayout(),  module,
                    target, read.hasUsableDebugInfo, source.getMDKindID("amdgpu.noclobber")};
  listFunctions(facts);
  importSymbols(facts);
  layOutLds(facts);
  for (FunctionFacts& entry : facts.functions) blaming(*entry.function, [&] { importBody(facts, entry); });
  findNeededInputs(facts);
  for (FunctionFacts& entry : facts.functions)
    if (entry.function->isKernel()) addHiddenArguments(facts, entry);
  return target;
}
}  // namespace

Target importModule(std::string_view bytes, std::string_view fileName, Module& module) {
  return blamingFile(fileName, [&] { return importSource(readModule(bytes, module.options), module); });
}
}  // namespace swell
