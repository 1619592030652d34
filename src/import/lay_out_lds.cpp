#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

#include <tuple>

#include "import/module_facts.h"
#include "support/demangle.h"

namespace swell {
namespace {
struct Variable {
  const llvm::GlobalVariable* source;
  uint64_t sizeBytes, alignBytes;
  uint32_t position;              ///< in the module
  std::vector<uint32_t> kernels;  ///< those that can reach a use
  bool isUsedByCallee = false;

  bool isDynamic() const { return sizeBytes == 0; }
  /// Whether several kernels must agree on its address.
  bool isShared() const { return isUsedByCallee && kernels.size() != 1; }
};

/// For the sanitizer. A wide one takes in the overrun of a whole workgroup of 256, each by one dword.
constexpr uint64_t kWideGapBytes = 1024, kNarrowGapBytes = 64;

/// Clang puts the function's name first: "blur.tile" in OpenCL, and "blur(float*)::tile" in HIP.
std::string nameInSource(const llvm::GlobalVariable& variable) {
  const std::string name = demangled(variable.getName());
  if (const size_t scope = name.rfind("::"); scope != name.npos) return name.substr(scope + 2);
  return name.substr(name.find('.') + 1);
}

bool takesLdsFromLaunch(const FunctionFacts& kernel) {
  return kernel.usesDynamicLds || llvm::any_of(kernel.source->args(), [](const llvm::Argument& argument) {
           const llvm::Type* const type = argument.getType();
           return type->isPointerTy() && type->getPointerAddressSpace() == unsigned(AddressSpace::Local);
         });
}

/// A variable that callable functions use has one address in all the kernels that reach them, so no table is needed.
class LdsLayout {
 public:
  LdsLayout(ModuleFacts& facts, uint64_t gapBytes)
      : facts_(facts),
        gapBytes_(gapBytes),
        ends_(facts.functions.size()),
        largest_(ends_.size()),
        listed_(ends_.size()) {}

  /// Returns false if the gaps leave a kernel too little room.
  bool run() {
    std::vector<Variable> variables;
    for (const llvm::GlobalVariable& source : facts_.source.globals())
      if (source.getAddressSpace() == unsigned(AddressSpace::Local))
        variables.push_back(describe(source, uint32_t(variables.size())));
    const auto rank = [](const Variable& v) {
      return std::tuple(v.isDynamic(), !v.isShared(), ~v.alignBytes, ~v.sizeBytes, v.position);
    };
    std::sort(variables.begin(), variables.end(),
              [&](const Variable& a, const Variable& b) { return rank(a) < rank(b); });
    std::vector<std::vector<const Variable*>> owned(ends_.size());
    for (const Variable& variable : variables) {
      if (variable.isDynamic()) break;
      facts_.ldsNumbers[variable.source] = variable.position + 1;
      if (variable.isShared()) {
        placeShared(variable);
      } else {
        for (const uint32_t kernel : variable.kernels) owned[kernel].push_back(&variable);
      }
    }
    for (uint32_t kernel = 0; kernel < ends_.size(); ++kernel) placeOwn(kernel, owned[kernel]);
    placeDynamic(variables);
    if (gapBytes_ && !hasRoom()) return false;
    for (uint32_t at = 0; at < ends_.size(); ++at) finish(at);
    return true;
  }

 private:
  Variable describe(const llvm::GlobalVariable& source, uint32_t position) {
    const uint64_t size = std::min<uint64_t>(facts_.sizeOf(source.getValueType()), uint64_t{1} << 40);
    const uint64_t declared =
        facts_.layout.getValueOrABITypeAlignment(source.getAlign(), source.getValueType()).value();
    // More alignment lets neighbouring accesses merge.
    Variable variable{&source, size, std::max(declared, std::min<uint64_t>(std::bit_ceil(size), 16)), position};
    findKernels(variable);
    if (variable.kernels.empty()) facts_.homelessLds.insert(&source);
    if (!variable.kernels.empty() && source.hasInitializer() && !llvm::isa<llvm::UndefValue>(source.getInitializer()))
      fail("LDS variable '{}' has an initial value, which the hardware cannot give it", demangled(source.getName()));
    return variable;
  }

  void findKernels(Variable& variable) {
    llvm::SmallDenseSet<uint32_t, 8> users, kernels;
    const auto noteUser = [&](uint32_t entry) {
      if (!users.insert(entry).second) return;
      variable.isUsedByCallee |= isCallable(entry);
      const std::span<const uint32_t> reaching =
          isCallable(entry) ? kernelsReaching(entry) : std::span<const uint32_t>(&entry, 1);
      for (const uint32_t kernel : reaching)
        if (kernels.insert(kernel).second) variable.kernels.push_back(kernel);
    };
    llvm::SmallDenseSet<const llvm::Value*, 8> seen;
    llvm::SmallVector<const llvm::Value*, 8> constants = {variable.source};
    const llvm::BasicBlock* lastBlock = nullptr;
    while (!constants.empty()) {
      for (const llvm::User* const user : constants.pop_back_val()->materialized_users()) {
        if (const auto* inst = llvm::dyn_cast<llvm::Instruction>(user)) {
          if (std::exchange(lastBlock, inst->getParent()) == inst->getParent()) continue;
          if (const auto found = facts_.functionEntries.find(inst->getFunction());
              found != facts_.functionEntries.end())
            noteUser(found->second);
        } else if (!llvm::isa<llvm::GlobalVariable>(user) && seen.insert(user).second) {
          constants.push_back(user);
        }
      }
    }
  }

  bool isCallable(uint32_t entry) const {
    return facts_.functions[entry].function->signature.convention == CallingConvention::Callable;
  }

  /// Found for all functions at once, by a walk from each kernel.
  std::span<const uint32_t> kernelsReaching(uint32_t callable) {
    if (!kernelsReaching_.empty()) return kernelsReaching_[callable];
    const std::vector<std::vector<uint32_t>> callees = listCallees();
    kernelsReaching_.resize(callees.size());
    for (uint32_t kernel = 0; kernel < facts_.functions.size(); ++kernel) {
      if (isCallable(kernel)) continue;
      for (std::vector<uint32_t> pending = callees[kernel]; !pending.empty();) {
        const uint32_t at = pending.back();
        pending.pop_back();
        if (!kernelsReaching_[at].empty() && kernelsReaching_[at].back() == kernel) continue;
        kernelsReaching_[at].push_back(kernel);
        llvm::append_range(pending, callees[at]);
      }
    }
    return kernelsReaching_[callable];
  }

  /// An indirect call leads to one more entry, which calls every function whose address is taken.
  std::vector<std::vector<uint32_t>> listCallees() const {
    const auto anyTaken = uint32_t(facts_.functions.size());
    std::vector<std::vector<uint32_t>> callees(anyTaken + 1);
    for (uint32_t at = 0; at < anyTaken; ++at) {
      if (!isCallable(at)) continue;
      const FunctionFacts& entry = facts_.functions[at];
      for (const uint32_t caller : entry.callers) callees[caller].push_back(at);
      if (facts_.module.symbols[index(entry.function->symbol)].isAddressTaken) callees[anyTaken].push_back(at);
    }
    if (callees[anyTaken].empty()) return callees;
    const auto isIndirect = [](const llvm::Instruction& inst) {
      const auto* const call = llvm::dyn_cast<llvm::CallBase>(&inst);
      return call && !call->isInlineAsm() && !llvm::isa<llvm::Function>(call->getCalledOperand());
    };
    const auto callsIndirectly = [&](const llvm::BasicBlock& block) { return llvm::any_of(block, isIndirect); };
    for (uint32_t at = 0; at < anyTaken; ++at)
      if (llvm::any_of(*facts_.functions[at].source, callsIndirectly)) callees[at].push_back(anyTaken);
    return callees;
  }

  uint64_t sharedAddress(const Variable& variable) const {
    uint64_t address = 0;
    for (const uint32_t kernel : variable.kernels) address = std::max(address, ends_[kernel]);
    return llvm::alignTo(address, variable.alignBytes);
  }

  void placeAt(uint64_t address, const Variable& variable, uint32_t kernel) {
    facts_.ldsAddresses[{variable.source, facts_.functions[kernel].source}] = uint32_t(address);
    if (variable.isUsedByCallee) facts_.ldsAddresses[{variable.source, nullptr}] = uint32_t(address);
    ends_[kernel] = address + variable.sizeBytes + gapBytes_;
    if (facts_.module.options.sanitizes)
      listed_[kernel].push_back({nameInSource(*variable.source), uint32_t(address), uint32_t(variable.sizeBytes)});
    if (!largest_[kernel] || largest_[kernel]->sizeBytes < variable.sizeBytes) largest_[kernel] = &variable;
  }

  void placeShared(const Variable& variable) {
    const uint64_t address = sharedAddress(variable);
    for (const uint32_t kernel : variable.kernels) placeAt(address, variable, kernel);
  }

  /// Each step takes the variable that needs the least padding, so small ones fill the gaps between large ones.
  /// `variables` is sorted by alignment, and only the first that is left of each alignment is looked at.
  void placeOwn(uint32_t kernel, std::span<const Variable* const> variables) {
    llvm::SmallVector<std::span<const Variable* const>, 8> queues;
    uint64_t elementAlignBytes = 1;
    for (size_t first = 0, end = 0; first < variables.size(); first = end) {
      for (; end < variables.size() && variables[end]->alignBytes == variables[first]->alignBytes; ++end)
        elementAlignBytes =
            std::max(elementAlignBytes, facts_.layout.getABITypeAlign(variables[end]->source->getValueType()).value());
      queues.push_back(variables.subspan(first, end - first));
    }
    const auto nextAddress = [&](const auto& queue) { return llvm::alignTo(ends_[kernel], queue[0]->alignBytes); };
    while (!queues.empty()) {
      const auto best = std::ranges::min_element(queues, {}, nextAddress);
      placeAt(nextAddress(*best), *best->front(), kernel);
      if ((*best = best->subspan(1)).empty()) queues.erase(best);
    }
    ends_[kernel] = llvm::alignTo(ends_[kernel], elementAlignBytes);
  }

  /// All of a kernel's dynamic variables start where its static ones end, so that end moves up to suit each of them.
  void placeDynamic(const std::vector<Variable>& variables) {
    Variable ofCallees{nullptr, 0, 1, 0};
    for (const Variable& variable : variables) {
      if (!variable.isDynamic()) continue;
      ofCallees.alignBytes = std::max(ofCallees.alignBytes, variable.alignBytes);
      for (const uint32_t kernel : variable.kernels) {
        ends_[kernel] = llvm::alignTo(ends_[kernel], variable.alignBytes);
        facts_.functions[kernel].usesDynamicLds = true;
        if (variable.isUsedByCallee) ofCallees.kernels.push_back(kernel);
      }
    }
    const uint64_t shared = sharedAddress(ofCallees);
    for (const uint32_t kernel : ofCallees.kernels) ends_[kernel] = shared;
    for (const Variable& variable : variables) {
      if (!variable.isDynamic()) continue;
      facts_.ldsAddresses[{variable.source, nullptr}] = uint32_t(shared);
      for (const uint32_t kernel : variable.kernels)
        facts_.ldsAddresses[{variable.source, facts_.functions[kernel].source}] = uint32_t(ends_[kernel]);
    }
  }

  /// A launch may add LDS, so such a kernel gets only narrow gaps.
  bool hasRoom() const {
    for (uint32_t at = 0; at < ends_.size(); ++at) {
      const bool hasWideGaps = gapBytes_ > kNarrowGapBytes && !listed_[at].empty();
      if (ends_[at] > facts_.target.maxLdsBytes || (hasWideGaps && takesLdsFromLaunch(facts_.functions[at])))
        return false;
    }
    return true;
  }

  void finish(uint32_t kernel) const {
    Function& function = *facts_.functions[kernel].function;
    function.kernel.ldsBytes = uint32_t(ends_[kernel]);
    function.kernel.ldsVariables = listed_[kernel];
    if (ends_[kernel] <= facts_.target.maxLdsBytes) return;
    Error error{.message = format("needs {} bytes of LDS, but {} has {}", ends_[kernel], facts_.target.name,
                                  facts_.target.maxLdsBytes),
                .function = function.description()};
    if (const Variable* const largest = largest_[kernel])
      error.notes.push_back(format("the largest variable is '{}', with {} bytes", demangled(largest->source->getName()),
                                   largest->sizeBytes));
    throw error;
  }

  ModuleFacts& facts_;
  const uint64_t gapBytes_;  ///< after each variable
  std::vector<uint64_t> ends_;
  std::vector<const Variable*> largest_;
  std::vector<std::vector<LdsVariable>> listed_;
  std::vector<std::vector<uint32_t>> kernelsReaching_;
};
}  // namespace

void layOutLds(ModuleFacts& facts) {
  if (facts.module.options.sanitizes)
    for (const uint64_t gapBytes : {kWideGapBytes, kNarrowGapBytes})
      if (LdsLayout(facts, gapBytes).run()) return;
  LdsLayout(facts, 0).run();
}
}  // namespace swell
