#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include <llvm/ADT/DenseSet.h>
#include "ir/module.h"
#include "target/target.h"

namespace swell {
/// A function that is compiled.
struct FunctionFacts {
  const llvm::Function* source = nullptr;
  Function* function = nullptr;
  std::vector<uint32_t> callers;  ///< entries of ModuleFacts::functions, by direct calls
  bool usesDynamicLds = false;

  // Found while its body is imported.
  uint32_t usedInputs = 0;
  /// For each of Function::signatures, the entry of the callee, or kUnknownCallee.
  std::vector<uint32_t> callees;
};
constexpr uint32_t kUnknownCallee = ~0U;

/// What the import of every function shares.
struct ModuleFacts {
  const llvm::Module& source;
  const llvm::DataLayout& layout;
  Module& module;
  const Target& target;
  bool keepsLocations = false;
  unsigned unclobberedKind = 0;  ///< the number of `!amdgpu.noclobber`

  std::vector<FunctionFacts> functions;
  llvm::DenseMap<const llvm::Function*, uint32_t> functionEntries{0};
  llvm::DenseMap<const llvm::GlobalValue*, SymbolId> symbols{0};
  /// By variable and kernel. A variable that callable functions use has one address, under a null kernel.
  llvm::DenseMap<std::pair<const llvm::GlobalVariable*, const llvm::Function*>, uint32_t> ldsAddresses{0};
  llvm::DenseMap<const llvm::GlobalVariable*, uint32_t> ldsNumbers{0};  ///< as Intrinsic::LdsVariable has them
  llvm::DenseSet<const llvm::GlobalVariable*> homelessLds{0};  ///< the variables that no kernel of the module reaches
  llvm::DenseMap<const llvm::Metadata*, uint32_t> sourceFiles{0}, sourceRoutines{0};

  uint64_t sizeOf(llvm::Type* type) const;
};

/// A chip, with what the module said of it.
struct TargetChoice {
  Target target;
  std::string cpu, features;
};
TargetChoice chooseTarget(const llvm::Module& source, const std::string& chipOfTriple, const Options& options);
unsigned codeObjectVersionOf(const llvm::Module& source, const Options& options);
/// Fills in the operating system, the code object version and the formats of printf.
void describeModule(const llvm::Module& source, Module& module);

/// Fills in the symbols of the functions, which are the first, in their order.
void importFunctionSymbols(ModuleFacts& facts);
/// Adds a symbol for each declared function whose address is taken, and for each variable outside LDS, with its initial
/// bytes.
void importOtherSymbols(ModuleFacts& facts);
/// Gives each LDS variable its address, and each kernel its size.
void layOutLds(ModuleFacts& facts);

/// Fills in the convention and the attributes, and for a kernel its explicit arguments.
void describeFunction(const ModuleFacts& facts, FunctionFacts& entry);
/// Needs: Signature::neededInputs.
void addHiddenArguments(const ModuleFacts& facts, FunctionFacts& entry);
CallingConvention conventionOf(unsigned llvmConvention);
/// Where the address of the buffer for OpenCL's printf lies among the hidden arguments.
unsigned printfBufferOffset(unsigned codeObjectVersion);

void importBody(ModuleFacts& facts, FunctionFacts& entry);

bool isAddressTaken(const llvm::Function& function);
[[noreturn]] void failUndefined(const llvm::GlobalValue& value);
/// As LLVM IR spells it.
std::string spellingOf(const llvm::Type& type);
}  // namespace swell
