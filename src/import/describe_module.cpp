#include <llvm/IR/Constants.h>

#include "import/module_facts.h"

namespace swell {
namespace {
/// The features in a function's attributes that are choices. The others only repeat what its chip has.
constexpr std::string_view kChosenFeatures[] = {"wavefrontsize32", "wavefrontsize64", "xnack", "sramecc", "cumode"};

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

}  // namespace

TargetChoice chooseTarget(const llvm::Module& source, const std::string& chipOfTriple, const Options& options) {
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
  if (cpu.empty()) cpu = chipOfTriple;
  if (const llvm::StringRef chip = llvm::StringRef(cpu).split(':').first;
      !chipOfTriple.empty() && !chipOfTriple.ends_with("-generic") && chip != chipOfTriple)
    fail("the module's triple is that of {}, but the target is {}", chipOfTriple, chip.str());
  if (cpu.empty()) fail("the module names no chip; choose one with -mcpu");
  if (waveSizeAsker && options.features.find(format("+wavefrontsize{}", 96 - askedWaveSize)) != std::string::npos)
    fail("function '{}' was built for waves of {} lanes, but -mattr asks for {}", waveSizeAsker->getName().str(),
         askedWaveSize, 96 - askedWaveSize);
  const Target target =
      findTarget(cpu, features + (features.empty() || options.features.empty() ? "" : ",") + options.features);
  if (target.isR600() == source.getTargetTriple().isAMDGCN())
    fail("the module is for '{}', which does not include {}", source.getTargetTriple().str(), target.name);
  if (target.isR600() && options.leavesUnlinked) fail("{} has no linker, so -c cannot be used", target.name);
  return {target, cpu, features};
}

unsigned codeObjectVersionOf(const llvm::Module& source, const Options& options) {
  if (options.codeObjectVersion) return options.codeObjectVersion;
  const auto* const flag =
      llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(source.getModuleFlag("amdhsa_code_object_version"));
  return flag ? unsigned(flag->getLimitedValue(~0U) / 100) : 6;
}

void describeModule(const llvm::Module& source, Module& module) {
  switch (source.getTargetTriple().getOS()) {
    case llvm::Triple::AMDHSA: module.operatingSystem = OperatingSystem::Hsa; break;
    case llvm::Triple::AMDPAL: module.operatingSystem = OperatingSystem::Pal; break;
    case llvm::Triple::Mesa3D: module.operatingSystem = OperatingSystem::Mesa; break;
    default: module.operatingSystem = OperatingSystem::Unknown;
  }
  module.codeObjectVersion = codeObjectVersionOf(source, module.options);
  if (module.operatingSystem == OperatingSystem::Hsa && (module.codeObjectVersion < 4 || module.codeObjectVersion > 6))
    fail("code object version {} is not supported; 4 to 6 are", module.codeObjectVersion);
  if (!llvm::StringRef(source.getModuleInlineAsm()).trim().empty()) fail("module-level assembly is not supported");
  if (const llvm::NamedMDNode* const formats = source.getNamedMetadata("llvm.printf.fmts"))
    for (const llvm::MDNode* const node : formats->operands())
      if (const auto* text =
              node->getNumOperands() ? llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0)) : nullptr)
        module.printfFormats.push_back(text->getString().str());
}
}  // namespace swell
