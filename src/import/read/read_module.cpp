#include "import/read/read_module.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include "import/read/check_nesting.h"
#include "import/read/newer_text.h"
#include "import/read/triple.h"
#include "support/crash_guard.h"
#include "support/error.h"
#include "support/options.h"
#include "target/target.h"

namespace swell {
namespace {
using ModuleSlot = std::unique_ptr<llvm::Module>;
constexpr unsigned kMostUnknownFields = 16;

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

auto layoutChooser(const Options& options) {
  return [&options](llvm::StringRef written, llvm::StringRef layout) -> std::optional<std::string> {
    const llvm::Triple triple = chooseTriple(written, options);
    if (!triple.isAMDGPU()) return {};
    // The alignments of a module for another kind of machine, under -mtriple, are not this one's.
    return chooseLayout(
        triple, llvm::Triple(written).getArch() == triple.getArch() || written.starts_with("amdgpu") ? layout : "");
  };
}

/// The lexer no longer knows one word of LLVM 20's.
void respellOlderText(std::string& text) {
  constexpr std::string_view kOld = "cc: DW_CC_LLVM_OpenCLKernel,", kNew = "cc: DW_CC_LLVM_DeviceKernel,";
  static_assert(kOld.size() == kNew.size());
  for (size_t at = text.find("!DISubroutineType("); (at = text.find(kOld, at)) != text.npos; ++at)
    kNew.copy(&text[at], kNew.size());
}

std::optional<Error> tryToParse(const std::string& text, ModuleSlot& module, llvm::LLVMContext& context,
                                const Options& options) {
  llvm::SourceMgr buffers;
  buffers.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  buffers.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  llvm::SMDiagnostic problem;
  module = std::make_unique<llvm::Module>("", context);
  llvm::LLParser parser(text, buffers, problem, module.get(), nullptr, context);
  if (!parser.Run(/*UpgradeDebugInfo=*/false, layoutChooser(options))) return {};
  return Error{.message = problem.getMessage().str(),
               .line = unsigned(std::max(problem.getLineNo(), 0)),
               .column = unsigned(problem.getColumnNo() + 1)};
}

/// Only text that needs it pays for respelling: that whose triple shows it to be newer, or that fails as it is.
void parseText(std::string_view bytes, ModuleSlot& module, llvm::LLVMContext& context, const Options& options) {
  std::string text = plainText(bytes);
  if (text.find('\0') != text.npos) fail("the file is neither LLVM bitcode nor LLVM IR text");
  checkNesting(text);
  respellOlderText(text);
  constexpr size_t kHeadBytes = 2048;
  const bool isNewer = llvm::StringRef(text).take_front(kHeadBytes).contains("triple = \"amdgpu");
  if (!isNewer && !tryToParse(text, module, context, options)) return;
  text = respellNewerText(text);
  for (unsigned dropped = 0; const std::optional<Error> error = tryToParse(text, module, context, options); ++dropped) {
    llvm::StringRef field = error->message;
    if (dropped == kMostUnknownFields || !field.consume_front("invalid field '")) throw *error;
    text = withoutDebugField(text, field.drop_back());
  }
}

void check(llvm::Error error) {
  if (error) fail("invalid or truncated bitcode: {}", llvm::toString(std::move(error)));
}

ModuleSlot parseOutline(std::string_view bitcode, llvm::LLVMContext& context, const Options& options) {
  auto lazy =
      llvm::getLazyBitcodeModule({bitcode, ""}, context, false, false, llvm::ParserCallbacks(layoutChooser(options)));
  check(lazy.takeError());
  return std::move(*lazy);
}

/// Function by function, since reading the module in one go runs the verifier an extra time, and lets it print.
void parseBitcode(std::string_view bytes, ModuleSlot& module, llvm::LLVMContext& context, const Options& options) {
  module = parseOutline(bytes, context, options);
  check(module->materializeMetadata());
  for (llvm::Function& function : *module) check(function.materialize());
  // What is left are the declarations of intrinsics that older releases spelt differently.
  for (llvm::Function& function : llvm::make_early_inc_range(*module))
    if (function.isDeclaration() && function.materialized_use_empty()) function.eraseFromParent();
}

/// Bitcode that fails is likelier new than damaged if a later release, or a fork, wrote it.
void blameProducer(Error& error, const std::string& producer) {
  llvm::StringRef version = producer;
  unsigned release = 0;
  if (!version.consume_front("LLVM") || version.consumeInteger(10, release)) return;
  const std::string wayRound =
      "have that toolchain write text, with -S -emit-llvm or with its llvm-dis, and compile the text";
  if (release > LLVM_VERSION_MAJOR) {
    error = {.message =
                 format("the bitcode is from {}, and Swell reads bitcode up to LLVM {}", producer, LLVM_VERSION_MAJOR),
             .notes = {wayRound}};
  } else if (version.contains("git")) {
    error.notes.push_back(format("it is from {}; if that is a fork, such as ROCm's, {}", producer, wayRound));
  }
}

/// Returns whether the debug information is sound too.
bool verify(const llvm::Module& module) {
  bool hasBrokenDebugInfo = false;
  if (!llvm::verifyModule(module, nullptr, &hasBrokenDebugInfo)) return !hasBrokenDebugInfo;
  std::string report;
  llvm::raw_string_ostream stream(report);
  llvm::verifyModule(module, &stream, &hasBrokenDebugInfo);
  const auto [claim, rest] = llvm::StringRef(report).split('\n');
  Error error{.message = "invalid LLVM IR: " + claim.str()};
  if (const llvm::StringRef culprit = rest.split('\n').first.trim(); !culprit.empty())
    error.notes.push_back(culprit.take_front(200).str());
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() || !llvm::verifyFunction(function)) continue;
    const bool isKernel = function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
    error.function = format("{} '{}'", isKernel ? "kernel" : "function", function.getName().str());
    break;
  }
  throw error;
}

void setTriple(SourceModule& source, llvm::Module& module, const Options& options) {
  const std::string written = options.triple.empty() ? module.getTargetTriple().str() : options.triple;
  const llvm::Triple triple = chooseTriple(written, options);
  if (!triple.isAMDGPU()) fail("the module is for '{}', which is no AMD GPU", triple.str());
  if (source.chipOfTriple.empty()) source.chipOfTriple = chipInTriple(written);
  module.setTargetTriple(triple);
}

void readInput(SourceModule& source, ModuleSlot& module, const Input& input, const Options& options) {
  std::string producer;
  try {
    guarded(source, options, [&] {
      if (isBitcode(input.bytes)) {
        producer = llvm::expectedToOptional(llvm::getBitcodeProducerString({input.bytes, ""})).value_or("");
        parseBitcode(input.bytes, module, *source.context, options);
      } else {
        parseText(input.bytes, module, *source.context, options);
      }
      module->setModuleIdentifier(input.name);
      setTriple(source, *module, options);
      source.hasUsableDebugInfo &= verify(*module);
    });
  } catch (Error& error) {
    blameProducer(error, producer);
    error.file = input.name;
    throw;
  }
}
}  // namespace

bool isBitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xc0\xde") || bytes.starts_with("\xde\xc0\x17\x0b");
}

SourceModule::SourceModule() = default;
SourceModule::SourceModule(SourceModule&&) noexcept = default;

SourceModule::~SourceModule() {
  // Until they are linked, the modules refer to each other.
  if (donors.empty()) return;
  if (module) module->dropAllReferences();
  for (const ModuleSlot& donor : donors)
    if (donor) donor->dropAllReferences();
}

void guarded(SourceModule& source, const Options& options, llvm::function_ref<void()> work) {
  if (!options.guardsReader) return work();
  if (survives(work)) return;
  for (ModuleSlot& donor : source.donors) std::ignore = donor.release();
  std::ignore = source.module.release();
  std::ignore = source.context.release();
  fail("the file is damaged, or nests too deep: LLVM's reader breaks down on it");
}

SourceModule readModules(std::span<const Input> inputs, const Options& options) {
  keepLlvmFromExiting();
  if (!options.cpu.empty()) findTarget(options.cpu);
  SourceModule source;
  source.context = std::make_unique<llvm::LLVMContext>();
  source.context->setDiagnosticHandler(std::make_unique<SilentHandler>());
  readInput(source, source.module, inputs[0], options);
  for (const Input& input : inputs.subspan(1)) readInput(source, source.donors.emplace_back(), input, options);
  return source;
}

llvm::Module& readLibrary(SourceModule& source, std::string_view bytes, const Options& options) {
  ModuleSlot& library = source.donors.emplace_back();
  if (isBitcode(bytes)) {
    library = parseOutline(bytes, *source.context, options);
  } else {
    parseText(bytes, library, *source.context, options);
  }
  return *library;
}
}  // namespace swell
