#include "import/read_module.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include "import/text_outline.h"
#include "support/crash_guard.h"
#include "support/error.h"
#include "support/options.h"
#include "target/target.h"

namespace swell {
namespace {
struct SilentHandler final : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo&) override { return true; }
};

[[noreturn]] void throwInsteadOfExiting(void*, const char* reason, bool) { fail("invalid LLVM IR: {}", reason); }

void keepLlvmFromExiting() {
  [[maybe_unused]] static const bool isInstalled = [] {
    llvm::install_fatal_error_handler(throwInsteadOfExiting);
    llvm::install_bad_alloc_error_handler(throwInsteadOfExiting);
    return true;
  }();
}

llvm::Triple chooseTriple(llvm::StringRef written, const Options& options) {
  llvm::Triple triple(llvm::Triple::normalize(options.triple.empty() ? written : llvm::StringRef(options.triple)));
  if (!written.empty() || !options.triple.empty()) return triple;
  return llvm::Triple(!options.cpu.empty() && findTarget(options.cpu).isR600() ? "r600--" : "amdgcn-amd-amdhsa");
}

/// A copy for the lexer, which needs a zero after the last character, and no longer knows one word of LLVM 20's.
std::unique_ptr<llvm::MemoryBuffer> copyForLexer(std::string_view text) {
  constexpr std::string_view kOld = "cc: DW_CC_LLVM_OpenCLKernel,", kNew = "cc: DW_CC_LLVM_DeviceKernel,";
  static_assert(kOld.size() == kNew.size());
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(text.size());
  if (!copy) throw std::bad_alloc();
  text.copy(copy->getBufferStart(), text.size());
  for (size_t at = text.find("!DISubroutineType("); (at = text.find(kOld, at)) != text.npos; ++at)
    kNew.copy(copy->getBufferStart() + at, kNew.size());
  return copy;
}

template <class LayoutCallback>
void parseText(std::string_view text, SourceModule& source, LayoutCallback chooseLayout) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) fail("the text is UTF-16; LLVM IR must be UTF-8");
  if (text.find('\0') != std::string_view::npos) fail("the file is neither LLVM bitcode nor LLVM IR text");
  checkNesting(text);
  llvm::SourceMgr buffers;
  buffers.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  const unsigned buffer = buffers.AddNewSourceBuffer(copyForLexer(text), {});
  llvm::SMDiagnostic problem;
  source.module = std::make_unique<llvm::Module>("", *source.context);
  llvm::LLParser parser(buffers.getMemoryBuffer(buffer)->getBuffer(), buffers, problem, source.module.get(), nullptr,
                        *source.context);
  if (!parser.Run(/*UpgradeDebugInfo=*/false, chooseLayout)) return;
  throw Error{.message = problem.getMessage().str(),
              .line = unsigned(std::max(problem.getLineNo(), 0)),
              .column = unsigned(problem.getColumnNo() + 1)};
}

void check(llvm::Error error) {
  if (error) fail("invalid or truncated bitcode: {}", llvm::toString(std::move(error)));
}

/// Function by function, since reading the module in one go runs the verifier an extra time, and lets it print.
void parseBitcode(std::string_view bytes, SourceModule& source, llvm::DataLayoutCallbackFuncTy chooseLayout) {
  auto lazy = llvm::getLazyBitcodeModule({bytes, ""}, *source.context, false, false,
                                         llvm::ParserCallbacks(std::move(chooseLayout)));
  check(lazy.takeError());
  source.module = std::move(*lazy);
  check(source.module->materializeMetadata());
  for (llvm::Function& function : *source.module) check(function.materialize());
  // What is left are the declarations of intrinsics that older releases spelt differently.
  for (llvm::Function& function : llvm::make_early_inc_range(*source.module))
    if (function.isDeclaration() && function.materialized_use_empty()) function.eraseFromParent();
}

void verify(SourceModule& source) {
  bool hasBrokenDebugInfo = false;
  if (!llvm::verifyModule(*source.module, nullptr, &hasBrokenDebugInfo)) {
    source.hasUsableDebugInfo = !hasBrokenDebugInfo;
    return;
  }
  std::string report;
  llvm::raw_string_ostream stream(report);
  llvm::verifyModule(*source.module, &stream, &hasBrokenDebugInfo);
  const auto [claim, rest] = llvm::StringRef(report).split('\n');
  Error error{.message = "invalid LLVM IR: " + claim.str()};
  if (const llvm::StringRef culprit = rest.split('\n').first.trim(); !culprit.empty())
    error.notes.push_back(culprit.take_front(200).str());
  for (const llvm::Function& function : *source.module) {
    if (function.isDeclaration() || !llvm::verifyFunction(function)) continue;
    const bool isKernel = function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
    error.function = format("{} '{}'", isKernel ? "kernel" : "function", function.getName().str());
    break;
  }
  throw error;
}
}  // namespace

bool isBitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xc0\xde") || bytes.starts_with("\xde\xc0\x17\x0b");
}

SourceModule::SourceModule() = default;
SourceModule::SourceModule(SourceModule&&) noexcept = default;
SourceModule::~SourceModule() = default;

SourceModule readModule(std::string_view bytes, const Options& options) {
  keepLlvmFromExiting();
  if (!options.cpu.empty()) findTarget(options.cpu);
  SourceModule source;
  source.context = std::make_unique<llvm::LLVMContext>();
  source.context->setDiagnosticHandler(std::make_unique<SilentHandler>());
  const auto chooseLayout = [&](llvm::StringRef written, llvm::StringRef) -> std::optional<std::string> {
    const llvm::Triple triple = chooseTriple(written, options);
    return triple.isAMDGPU() ? std::optional(triple.computeDataLayout()) : std::nullopt;
  };
  const bool hasSurvived = survives([&] {
    if (isBitcode(bytes)) {
      parseBitcode(bytes, source, chooseLayout);
    } else {
      parseText(bytes, source, chooseLayout);
    }
    const llvm::Triple triple = chooseTriple(source.module->getTargetTriple().str(), options);
    if (!triple.isAMDGPU()) fail("the module is for '{}', which is no AMD GPU", triple.str());
    source.module->setTargetTriple(triple);
    verify(source);
  });
  if (hasSurvived) return source;
  std::ignore = source.module.release();
  std::ignore = source.context.release();
  fail("the file is damaged, or nests too deep: LLVM's reader breaks down on it");
}
}  // namespace swell
