// A call of printf leaves a record in a buffer: the number of its format, and then its arguments, each in whole dwords.
// The formats go into the metadata as "NUMBER:COUNT:SIZE:...:FORMAT", and the runtime prints after the kernel.
#include <llvm/IR/IRBuilder.h>

#include "import/prepare/prepare.h"
#include "support/error.h"

namespace swell {
namespace {
std::optional<std::string> literalAt(const llvm::Value* pointer, const llvm::DataLayout& layout) {
  if (!pointer->getType()->isPointerTy()) return {};
  llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  const auto* const variable = llvm::dyn_cast<llvm::GlobalVariable>(
      pointer->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
  if (!variable || !variable->isConstant() || !variable->hasInitializer()) return {};
  if (variable->getInitializer()->isNullValue()) return "";
  const auto* const data = llvm::dyn_cast<llvm::ConstantDataArray>(variable->getInitializer());
  if (!data || !data->isString()) return {};
  return data->getAsString().substr(offset.getLimitedValue()).split('\0').first.str();
}

/// The letter of each conversion that takes an argument.
std::string conversionsIn(llvm::StringRef pattern) {
  std::string letters;
  for (size_t at = pattern.find('%'); at != pattern.npos; at = pattern.find('%', at + 1)) {
    const size_t start = at;
    at = pattern.find_first_of("%cdiouxXaAeEfFgGsp", at + 1);
    if (at == pattern.npos) break;
    letters.append(pattern.slice(start, at).count('*'), 'd');
    if (pattern[at] != '%') letters += pattern[at];
  }
  return letters;
}

std::string escaped(llvm::StringRef pattern) {
  constexpr llvm::StringRef kSpecial = "\a\b\f\n\r\v:";
  constexpr const char* kEscapes[] = {"\\a", "\\b", "\\f", "\\n", "\\r", "\\v", "\\72"};
  std::string text;
  for (const char letter : pattern) {
    const size_t special = kSpecial.find(letter);
    text += special == kSpecial.npos ? std::string(1, letter) : kEscapes[special];
  }
  return text;
}

/// What goes into the record for one argument. Runtimes take integers and floats of 4 and 8 bytes.
llvm::Value* recordedValue(llvm::IRBuilder<>& builder, llvm::Value* argument, char conversion,
                           const llvm::DataLayout& layout) {
  llvm::Type* const type = argument->getType();
  if (conversion == 's') {
    std::string text = literalAt(argument, layout).value_or("(not a literal)");
    text.resize(llvm::alignTo(text.size() + 1, 4));
    return llvm::ConstantDataArray::getString(builder.getContext(), text, /*AddNull=*/false);
  }
  if (type->isFPOrFPVectorTy() && type->getScalarSizeInBits() < 32)
    return builder.CreateFPExt(argument, type->getWithNewType(builder.getFloatTy()));
  if (type->isIntOrIntVectorTy() && type->getScalarSizeInBits() < 32)
    return builder.CreateIntCast(argument, type->getWithNewBitWidth(32), conversion == 'd' || conversion == 'i');
  return argument;
}

void lower(llvm::CallInst& call, llvm::NamedMDNode& formats) {
  llvm::Module& module = *call.getModule();
  const llvm::DataLayout& layout = module.getDataLayout();
  const bool isUndefined =
      call.arg_empty() || llvm::isa<llvm::UndefValue, llvm::ConstantPointerNull>(call.getArgOperand(0));
  const std::optional<std::string> pattern = isUndefined ? "" : literalAt(call.getArgOperand(0), layout);
  if (!pattern)
    throw Error{.message = "the format of printf must be a string literal",
                .function = format("function '{}'", call.getFunction()->getName().str())};

  llvm::IRBuilder<> builder(&call);
  const unsigned number = formats.getNumOperands() + 1;
  llvm::SmallVector<llvm::Value*, 8> record = {builder.getInt32(number)};
  const auto bytesOf = [&](const llvm::Value* value) {
    return llvm::alignTo(layout.getTypeAllocSize(value->getType()).getFixedValue(), 4);
  };
  uint64_t bytes = 4;
  std::string sizes;
  for (const char conversion : conversionsIn(*pattern)) {
    if (record.size() >= call.arg_size()) break;
    record.push_back(recordedValue(builder, call.getArgOperand(record.size()), conversion, layout));
    bytes += bytesOf(record.back());
    append(sizes, "{}:", bytesOf(record.back()));
  }
  const std::string entry = format("{}:{}:{}{}", number, record.size() - 1, sizes, escaped(*pattern));
  formats.addOperand(llvm::MDNode::get(module.getContext(), llvm::MDString::get(module.getContext(), entry)));

  const llvm::FunctionCallee allocate =
      module.getOrInsertFunction("__printf_alloc", builder.getPtrTy(1), builder.getInt32Ty());
  llvm::Value* const place = builder.CreateCall(allocate, builder.getInt32(uint32_t(bytes)));
  llvm::Value* const isFull = builder.CreateIsNull(place);
  if (!call.use_empty()) call.replaceAllUsesWith(builder.CreateSExt(isFull, call.getType()));

  llvm::BasicBlock* const before = call.getParent();
  llvm::BasicBlock* const writing = before->splitBasicBlock(&call);
  llvm::BasicBlock* const after = writing->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateCondBr(isFull, after, writing);
  builder.SetInsertPoint(writing->getTerminator());
  uint64_t offset = 0;
  for (llvm::Value* const value : record) {
    builder.CreateAlignedStore(value, builder.CreatePtrAdd(place, builder.getInt64(offset)), llvm::Align(4));
    offset += bytesOf(value);
  }
  call.eraseFromParent();
}
}  // namespace

void lowerPrintf(llvm::Module& module) {
  llvm::Function* const printf = module.getFunction("printf");
  // OpenMP has a printf of its own in its runtime.
  if (!printf || !printf->isDeclaration() || !printf->isVarArg() || !printf->getReturnType()->isIntegerTy() ||
      module.getModuleFlag("openmp"))
    return;
  std::vector<llvm::CallInst*> calls;
  for (llvm::User* const user : printf->materialized_users())
    if (auto* const call = llvm::dyn_cast<llvm::CallInst>(user);
        call && call->getCalledFunction() == printf && !call->isNoBuiltin())
      calls.push_back(call);

  for (llvm::CallInst* const call : calls) lower(*call, *module.getOrInsertNamedMetadata("llvm.printf.fmts"));
}
}  // namespace swell
