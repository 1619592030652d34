// libFuzzer's mutator for fuzz_ir: from valid IR as text to valid IR as text.
// LLVM's FuzzMutate adds, removes and rewires instructions and blocks. It never changes a type, which is where an
// importer has most to get wrong, so a second kind of mutation replaces one word wherever it stands.
#include <llvm/AsmParser/Parser.h>
#include <llvm/FuzzMutate/IRMutator.h>
#include <llvm/FuzzMutate/Operations.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <random>

namespace {
using Words = std::vector<std::string_view>;

/// A word of a family may stand for any other.
const Words kFamilies[] = {
    {" i1 ", " i7 ", " i8 ", " i16 ", " i24 ", " i32 ", " i48 ", " i64 ", " i96 ", " i128 "},
    {"i8", "i16", "i32", "i64", "i128", "i3", "i33"},
    {"half", "bfloat", "float", "double"},
    {"<1 x", "<2 x", "<3 x", "<4 x", "<5 x", "<8 x", "<16 x", "<33 x"},
    {"addrspace(0)", "addrspace(1)", "addrspace(3)", "addrspace(4)", "addrspace(5)", "addrspace(6)", "addrspace(7)"},
    {"align 1\n", "align 2\n", "align 4\n", "align 8\n", "align 16\n"},
    {"monotonic", "acquire", "release", "acq_rel", "seq_cst"},
    {" add ", " sub ", " mul ", " udiv ", " srem ", " and ", " xor ", " shl ", " ashr "},
    {"llvm.umin", "llvm.smax", "llvm.uadd.sat", "llvm.ssub.sat", "llvm.ushl.sat"},
    {", 0\n", ", -1\n", ", 1\n", ", 31\n", ", poison\n", ", undef\n"},
};

std::string withWordReplaced(std::string text, std::minstd_rand& random) {
  const Words& family = kFamilies[random() % std::size(kFamilies)];
  const std::string_view old = family[random() % family.size()], fresh = family[random() % family.size()];
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
  return text;
}

llvm::IRMutator makeMutator() {
  std::vector<llvm::TypeGetter> types = {llvm::Type::getHalfTy, llvm::Type::getBFloatTy, llvm::Type::getFloatTy,
                                         llvm::Type::getDoubleTy};
  for (const unsigned bits : {1, 8, 16, 24, 32, 64, 128})
    types.emplace_back([=](llvm::LLVMContext& context) { return llvm::Type::getIntNTy(context, bits); });
  for (const llvm::TypeGetter& element : std::vector(types))
    for (const unsigned count : {2, 3})
      types.emplace_back(
          [=](llvm::LLVMContext& context) { return llvm::FixedVectorType::get(element(context), count); });

  std::vector<std::unique_ptr<llvm::IRMutationStrategy>> strategies;
  strategies.push_back(std::make_unique<llvm::InjectorIRStrategy>());
  strategies.push_back(std::make_unique<llvm::InstDeleterIRStrategy>());
  strategies.push_back(std::make_unique<llvm::InstModificationIRStrategy>());
  strategies.push_back(std::make_unique<llvm::InsertFunctionStrategy>());
  strategies.push_back(std::make_unique<llvm::InsertCFGStrategy>());
  strategies.push_back(std::make_unique<llvm::InsertPHIStrategy>());
  strategies.push_back(std::make_unique<llvm::SinkInstructionStrategy>());
  strategies.push_back(std::make_unique<llvm::ShuffleBlockStrategy>());
  return {std::move(types), std::move(strategies)};
}

/// Empty where the mutation has made the module invalid.
std::string mutated(const std::string& text, std::minstd_rand& random, size_t mostBytes) {
  static llvm::IRMutator mutator = makeMutator();
  const bool replacesWord = random() % 2;
  const std::string source = replacesWord ? withWordReplaced(text, random) : text;
  if (replacesWord && source == text) return {};

  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(source, problem, context);
  if (!module) return {};
  if (!replacesWord) mutator.mutateModule(*module, int(random()), mostBytes);
  if (llvm::verifyModule(*module)) return {};
  std::string result;
  llvm::raw_string_ostream(result) << *module;
  return result;
}
}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t mostBytes, unsigned seed) {
  constexpr unsigned kAttempts = 20;
  const std::string text(reinterpret_cast<const char*>(data), size);
  std::minstd_rand random(seed);
  for (unsigned attempt = 0; attempt < kAttempts; ++attempt) {
    const std::string result = mutated(text, random, mostBytes);
    if (!result.empty() && result.size() <= mostBytes) return result.copy(reinterpret_cast<char*>(data), mostBytes);
  }
  return size;
}
