#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/raw_ostream.h>

#include "import/module_facts.h"
#include "import/prepare/fold_controls.h"
#include "support/demangle.h"

namespace swell {
namespace {
constexpr uint64_t kMaxInitialisedBytes = 1U << 30;
constexpr const char* kDeviceLibraryPrefixes[] = {"__ocml_",  "__ockl_",  "__oclc_", "__llvm_",
                                                  "__opencl", "__printf", "_Z"};

/// Writes a variable's initial value into its symbol.
class DataWriter {
 public:
  DataWriter(const ModuleFacts& facts, Symbol& symbol) : facts_(facts), symbol_(symbol) {}

  void write(const llvm::Constant& value, uint64_t offset) {
    if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
    if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
      const llvm::StringRef raw = data->getRawDataValues();
      std::memcpy(place(offset), raw.data(), raw.size());
    } else if (value.getType()->isAggregateType() || value.getType()->isVectorTy()) {
      writeMembers(value, offset);
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value)) {
      writeBits(integer->getValue(), offset);
    } else if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&value)) {
      writeBits(number->getValueAPF().bitcastToAPInt(), offset);
    } else {
      writeAddress(value, offset);
    }
  }

 private:
  char* place(uint64_t offset) {
    if (symbol_.sizeBytes > kMaxInitialisedBytes)
      fail("variable '{}' has {} bytes of initial data; the limit is {}", symbol_.name, symbol_.sizeBytes,
           kMaxInitialisedBytes);
    symbol_.bytes.resize(symbol_.sizeBytes);
    return symbol_.bytes.data() + offset;
  }

  void writeBits(const llvm::APInt& bits, uint64_t offset) {
    std::memcpy(place(offset), bits.getRawData(), (bits.getBitWidth() + 7) / 8);
  }

  void writeMembers(const llvm::Constant& value, uint64_t offset) {
    auto* const record = llvm::dyn_cast<llvm::StructType>(value.getType());
    for (unsigned at = 0; const llvm::Constant* const member = value.getAggregateElement(at); ++at) {
      if (record) {
        write(*member, offset + facts_.layout.getStructLayout(record)->getElementOffset(at));
      } else if (!value.getType()->isVectorTy()) {
        write(*member, offset + at * facts_.sizeOf(member->getType()));
      } else if (const uint64_t bits = facts_.layout.getTypeSizeInBits(member->getType()); bits % 8 == 0) {
        write(*member, offset + at * bits / 8);
      } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(member)) {
        for (uint64_t bit = 0, position = at * bits; bit < bits; ++bit, ++position)
          *place(offset + position / 8) |= char(integer->getValue()[unsigned(bit)] << position % 8);
      }
    }
    if (llvm::isa<llvm::ConstantExpr>(value)) refuse();
  }

  void writeAddress(const llvm::Constant& value, uint64_t offset) {
    const llvm::Value* base = &value;
    const auto* const expression = llvm::dyn_cast<llvm::ConstantExpr>(base);
    const unsigned opcode = expression ? expression->getOpcode() : 0;
    const unsigned bits = unsigned(facts_.layout.getTypeSizeInBits(value.getType()));
    if (opcode == llvm::Instruction::IntToPtr)
      if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(expression->getOperand(0)))
        return writeBits(integer->getValue().zextOrTrunc(bits), offset);
    if (opcode == llvm::Instruction::AddrSpaceCast && expression->getOperand(0)->isNullValue()) {
      const auto space = AddressSpace(value.getType()->getPointerAddressSpace());
      if (space == AddressSpace::Local || space == AddressSpace::Private)
        writeBits(llvm::APInt::getAllOnes(bits), offset);
      return;
    }
    if (opcode == llvm::Instruction::PtrToInt) base = expression->getOperand(0);
    if (!base->getType()->isPointerTy() || bits != facts_.layout.getPointerSizeInBits()) refuse();
    llvm::APInt addend(facts_.layout.getIndexTypeSizeInBits(base->getType()), 0);
    base = base->stripAndAccumulateConstantOffsets(facts_.layout, addend, /*AllowNonInbounds=*/true);
    const auto symbol = facts_.symbols.find(llvm::dyn_cast<llvm::GlobalValue>(base));
    if (symbol == facts_.symbols.end()) refuse();
    place(offset);
    symbol_.relocations.push_back({offset, symbol->second, addend.getSExtValue()});
  }

  [[noreturn]] void refuse() const {
    fail("the initial value of '{}' is neither a number nor an address in global memory", symbol_.name);
  }

  const ModuleFacts& facts_;
  Symbol& symbol_;
};

Symbol& describeSymbol(ModuleFacts& facts, const llvm::GlobalValue& source, SymbolId id) {
  facts.symbols[&source] = id;
  Symbol& symbol = facts.module.symbols[index(id)];
  symbol.name = source.hasName() ? source.getName().str() : format("__unnamed_{}", index(id) + 1);
  symbol.isDefined = !source.isDeclaration();
  if (source.isWeakForLinker()) symbol.binding = Symbol::Binding::Weak;
  if (source.hasLocalLinkage() || source.hasAvailableExternallyLinkage()) symbol.binding = Symbol::Binding::Local;
  if (source.hasHiddenVisibility()) symbol.visibility = Symbol::Visibility::Hidden;
  if (source.hasProtectedVisibility()) symbol.visibility = Symbol::Visibility::Protected;
  return symbol;
}

Symbol& addSymbol(ModuleFacts& facts, const llvm::GlobalValue& source) {
  facts.module.symbols.emplace_back();
  return describeSymbol(facts, source, SymbolId(facts.module.symbols.size() - 1));
}

void addVariable(ModuleFacts& facts, const llvm::GlobalVariable& variable) {
  const std::string name = variable.getName().str();
  if (variable.getSection() == ".amdgpu.kernel.runtime.handle") fail("OpenCL's enqueue_kernel is not supported");
  const unsigned space = variable.getAddressSpace();
  if (name.starts_with("llvm.") || space == unsigned(AddressSpace::Local)) return;
  if (variable.isDeclaration() && variable.materialized_use_empty()) return;
  if (space > unsigned(AddressSpace::Global) && space != unsigned(AddressSpace::Constant) &&
      space != unsigned(AddressSpace::Constant32))
    fail("variable '{}' is in address space {}, which cannot hold variables", name, space);
  if (variable.isThreadLocal()) fail("variable '{}' is thread-local, which is not supported", name);
  if (variable.isDeclaration() && isControl(variable) && !facts.module.options.leavesUnlinked) failUndefined(variable);
  Symbol& symbol = addSymbol(facts, variable);
  symbol.kind = variable.isConstant() ? Symbol::Kind::Constant : Symbol::Kind::Variable;
  if (variable.isDeclaration()) return;
  symbol.holdsItsBytes = variable.isConstant() && variable.hasDefinitiveInitializer();
  symbol.sizeBytes = facts.sizeOf(variable.getValueType());
  symbol.alignBytes = uint32_t(std::min<uint64_t>(facts.layout.getPreferredAlign(&variable).value(), 1U << 31));
}
}  // namespace

uint64_t ModuleFacts::sizeOf(llvm::Type* type) const {
  if (!type->isSized() || type->isScalableTy()) fail("the type {} has no fixed size", spellingOf(*type));
  return layout.getTypeAllocSize(type).getFixedValue();
}

std::string spellingOf(const llvm::Type& type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

bool isAddressTaken(const llvm::Function& function) {
  return llvm::any_of(function.materialized_uses(), [](const llvm::Use& use) {
    const auto* const call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return !call || !call->isCallee(&use);
  });
}

void failUndefined(const llvm::GlobalValue& value) {
  const llvm::StringRef name = value.getName();
  Error error{.message = format("{} '{}' is not defined", llvm::isa<llvm::Function>(value) ? "function" : "variable",
                                demangled(name))};
  if (name.starts_with("__enqueue_kernel_")) fail("OpenCL's enqueue_kernel is not supported");
  if (llvm::any_of(kDeviceLibraryPrefixes, [&](const char* prefix) { return name.starts_with(prefix); }))
    error.notes.push_back(name.starts_with("_Z")
                              ? "if it is a built-in, the device library was not linked into the module"
                              : "the device library was not linked into the module");
  throw error;
}

void importFunctionSymbols(ModuleFacts& facts) {
  for (const FunctionFacts& entry : facts.functions) {
    Symbol& symbol = describeSymbol(facts, *entry.source, entry.function->symbol);
    symbol.function = entry.function;
    symbol.isAddressTaken = isAddressTaken(*entry.source);
  }
}

void importOtherSymbols(ModuleFacts& facts) {
  for (const llvm::Function& function : facts.source)
    if (function.isDeclaration() && !function.isIntrinsic() &&
        (facts.module.options.leavesUnlinked || isAddressTaken(function)))
      addSymbol(facts, function);
  for (const llvm::GlobalVariable& variable : facts.source.globals()) addVariable(facts, variable);

  for (const llvm::GlobalVariable& variable : facts.source.globals()) {
    const SymbolId symbol = facts.symbols.lookup_or(&variable, SymbolId::None);
    if (symbol != SymbolId::None && variable.hasInitializer())
      DataWriter(facts, facts.module.symbols[index(symbol)]).write(*variable.getInitializer(), 0);
  }
}
}  // namespace swell
