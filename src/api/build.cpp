#include "api/build.h"

#include <algorithm>
#include "driver/compile.h"
#include "frontend/front_end.h"
#include "object/code_object.h"
#include "object/offload_bundle.h"
#include "support/demangle.h"
#include "support/folders.h"
#include "target/features.h"

namespace swell {
namespace {
constexpr std::string_view kElfMagic = "\177ELF";

/// In a whole program, a symbol that is left over would only fail later, when the code is loaded.
void checkDefined(std::string_view code, const std::string& deviceLibrary) {
  if (isR600Object(code)) return;
  for (const ObjectSymbol& symbol : readCodeObject(code).symbols) {
    if (symbol.isDefined) continue;
    const std::string note =
        deviceLibrary.empty() ? "no device library was linked; install ROCm's or libclc, or name one with --device-lib"
                              : format("the device library is {}; --device-lib names another", deviceLibrary);
    throw Error{.message = format("'{}' is used, but defined nowhere", demangled(symbol.name)), .notes = {note}};
  }
}

bool makesObject(const Options& options) {
  return options.fileType == FileType::Object && options.stopAfter.empty() && options.stopBefore.empty();
}

/// Passes on what clang said, and throws the last of its errors.
void relay(std::vector<ClangMessage>& messages, Result& result) {
  while (!messages.empty() && messages.back().isWarning) messages.pop_back();
  for (ClangMessage& message : messages) {
    if (&message == &messages.back()) throw std::move(message.text);
    result.add(std::move(message.text), message.isWarning ? SWELL_WARNING : SWELL_ERROR);
  }
}

/// Clang's part. The result's `bitcode` is never empty.
FrontEndOutcome translate(const Input& input, const SourceOptions& source, const Options& options, Result& result) {
  FrontEndOutcome front =
      blamingFile(input.name, [&] { return runFrontEnd(input.bytes, input.name, source, options); });
  if (front.bitcode.empty()) relay(front.messages, result);
  for (ClangMessage& warning : front.messages) result.add(std::move(warning.text), SWELL_WARNING);
  return front;
}

/// Bitcode that is handed out, and code for the R600 family, come from LLVM's optimiser unless --optimize is given.
bool swellOptimises(const SourceOptions& source, const Options& options) {
  if (source.usesLlvmOptimiser || !options.optimises() || options.cpu.empty()) return false;
  return options.runsOptimiser || !(source.stopsAfterClang || findTarget(options.cpu).isR600());
}

DeviceLibrary libraryForIr(const SourceOptions& source, const Options& options) {
  if (source.deviceLibrary.empty() || !source.linksDeviceLibrary) return {};
  if (isRegularFile(source.deviceLibrary)) return {source.deviceLibrary, {source.deviceLibrary}};
  if (options.cpu.empty()) fail("a folder for --device-lib needs -mcpu, which chooses among its files");
  return findDeviceLibrary(source, Language::Ir, findTarget(options.cpu, options.features),
                           codeObjectVersionFor(options));
}

std::string compileFor(const std::string& cpu, std::span<const Input> inputs, const Request& request, Result& result) {
  Options options = request.compiler;
  options.cpu = cpu;
  if (request.cpus.size() < 2 || cpu == request.cpus.front())
    for (const std::string_view feature : unknownFeatures(options.features))
      result.add({.message = format("'{}' is not a recognized feature for this target (ignoring feature)", feature)},
                 SWELL_WARNING);
  SourceOptions source = request.source;
  source.isPartOfProgram = options.leavesUnlinked || inputs.size() > 1;

  const auto isSource = [&](const Input& input) { return languageOf(input.name, source) != Language::Ir; };
  if (std::ranges::any_of(inputs, isSource)) options.runsOptimiser = swellOptimises(source, options);

  std::vector<Input> modules(inputs.begin(), inputs.end());
  std::deque<FrontEndOutcome> translations;
  for (Input& module : modules)
    if (isSource(module)) module.bytes = translations.emplace_back(translate(module, source, options, result)).bitcode;
  if (source.stopsAfterClang) {
    if (inputs.size() != 1 || translations.empty() || request.cpus.size() > 1 || request.bundles)
      fail("-emit-llvm takes one file of OpenCL C or HIP, for one chip");
    return translations[0].bitcode;
  }
  const DeviceLibrary library = translations.empty() ? libraryForIr(source, options) : translations[0].deviceLibrary;
  options.libraries = library.files;
  options.isWholeProgram |= !translations.empty() && !options.leavesUnlinked;

  std::string output = compile(modules, options, result.parts[SWELL_LOG],
                               request.addsAssembly ? &result.parts[SWELL_ASSEMBLY] : nullptr);
  if (options.isWholeProgram && !options.leavesUnlinked && makesObject(options)) checkDefined(output, library.path);
  return output;
}

std::string buildBundle(std::span<const Input> inputs, const Request& request, Result& result) {
  if (!makesObject(request.compiler) || request.addsAssembly)
    fail("an offload bundle holds only code objects; assembly and MIR are for one -mcpu, without --bundle");
  for (const std::string& cpu : request.cpus)
    if (findTarget(cpu).isR600()) fail("an offload bundle cannot hold code for {}", cpu);
  std::vector<std::string> objects;
  for (const std::string& cpu : request.cpus.empty() ? std::vector<std::string>(1) : request.cpus) {
    try {
      objects.push_back(compileFor(cpu, inputs, request, result));
    } catch (Error& error) {
      if (request.cpus.size() > 1) error.notes.push_back(format("while compiling for {}", cpu));
      throw;
    }
  }
  std::vector<BundleEntry> entries;
  for (const std::string& object : objects) entries.push_back({targetId(readCodeObject(object).target), object});
  return writeOffloadBundle(entries);
}

bool isCompiled(std::string_view bytes) { return bytes.starts_with(kElfMagic) || isOffloadBundle(bytes); }

/// Anything else is taken for a damaged code object, which is the likelier mistake.
bool looksCompilable(const Input& input, const Request& request) {
  if (isCompiled(input.bytes)) return false;
  if (request.source.language || languageOf(input.name, request.source) != Language::Ir) return true;
  return hasEnding(input.name, ".ll") || hasEnding(input.name, ".bc") || input.bytes.starts_with("BC\xc0\xde") ||
         input.bytes.find("define ") != std::string_view::npos;
}
}  // namespace

void buildTogether(std::span<const Input> inputs, const Request& request, Result& result) {
  for (const Input& input : inputs)
    if (isCompiled(input.bytes))
      throw Error{.message = "the file is compiled already; 'swell compile' takes LLVM IR, OpenCL C or HIP",
                  .file = input.name};
  if (request.addsAssembly && !makesObject(request.compiler)) fail("--assembly goes only with a code object");
  result.parts[SWELL_OUTPUT] = request.bundles || request.cpus.size() > 1
                                   ? buildBundle(inputs, request, result)
                                   : compileFor(request.compiler.cpu, inputs, request, result);
}

void build(const Input& input, const Request& request, Result& result) { buildTogether({&input, 1}, request, result); }

std::string codeObjectFrom(const Input& input, const Request& request, Result& result) {
  if (looksCompilable(input, request)) return compileFor(request.compiler.cpu, {&input, 1}, request, result);
  if (isCompiled(input.bytes) && !request.compilingFlag.empty())
    fail("the file is compiled already, so {} can have no effect", request.compilingFlag);
  return codeObjectIn(input.bytes, request);
}
}  // namespace swell
