#include "api/build.h"

#include "driver/compile.h"
#include "frontend/front_end.h"
#include "object/code_object.h"
#include "object/offload_bundle.h"
#include "target/features.h"

namespace swell {
namespace {
constexpr std::string_view kElfMagic = "\177ELF";

/// Whole programs come from source, so a symbol that is left over would only fail later, when the code is loaded.
void checkDefined(std::string_view code, const std::string& deviceLibrary) {
  if (isR600Object(code)) return;
  for (const ObjectSymbol& symbol : readCodeObject(code).symbols) {
    if (symbol.isDefined) continue;
    const std::string note =
        deviceLibrary.empty() ? "no device library was linked; install ROCm's or libclc, or name one with --device-lib"
                              : format("the device library is {}; --device-lib names another", deviceLibrary);
    throw Error{.message = format("'{}' is used, but defined nowhere", symbol.name), .notes = {note}};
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

std::string compileFor(const std::string& cpu, const Input& input, const Request& request, Result& result) {
  Options options = request.compiler;
  options.cpu = cpu;
  if (request.cpus.size() < 2 || cpu == request.cpus.front())
    for (const std::string_view feature : unknownFeatures(options.features))
      result.add({.message = format("'{}' is not a recognized feature for this target (ignoring feature)", feature)},
                 SWELL_WARNING);
  std::string& log = result.parts[SWELL_LOG];
  std::string* const assembly = request.addsAssembly ? &result.parts[SWELL_ASSEMBLY] : nullptr;
  if (languageOf(input.name, request.source) == "ir") return compile(input.bytes, input.name, options, log, assembly);
  FrontEndOutcome front = runFrontEnd(input.bytes, input.name, request.source, options);
  if (front.bitcode.empty()) relay(front.messages, result);
  for (ClangMessage& warning : front.messages) result.add(std::move(warning.text), SWELL_WARNING);
  std::string output = compile(front.bitcode, input.name, options, log, assembly);
  if (makesObject(options)) checkDefined(output, front.deviceLibrary);
  return output;
}

std::string buildBundle(const Input& input, const Request& request, Result& result) {
  if (!makesObject(request.compiler) || request.addsAssembly)
    fail("an offload bundle holds only code objects; assembly and MIR are for one -mcpu, without --bundle");
  for (const std::string& cpu : request.cpus)
    if (findTarget(cpu).isR600()) fail("an offload bundle cannot hold code for {}", cpu);
  std::vector<std::string> objects;
  for (const std::string& cpu : request.cpus.empty() ? std::vector<std::string>(1) : request.cpus) {
    try {
      objects.push_back(compileFor(cpu, input, request, result));
    } catch (Error& error) {
      if (request.cpus.size() > 1) error.notes.push_back(format("while compiling for {}", cpu));
      throw;
    }
  }
  std::vector<BundleEntry> entries;
  for (const std::string& object : objects) entries.push_back({targetId(readCodeObject(object).target), object});
  return writeOffloadBundle(entries);
}

/// What either leaves open, such as xnack, does not count against a match.
bool suits(const Target& code, const Target& wanted) {
  const auto agree = [](Setting a, Setting b) { return a == b || a == Setting::Any || b == Setting::Any; };
  return code.name == wanted.name && agree(code.xnack, wanted.xnack) && agree(code.sramecc, wanted.sramecc);
}

std::string_view chooseEntry(const std::vector<BundleEntry>& entries, const std::string& cpu) {
  if (entries.empty()) fail("the offload bundle holds no code for an AMD GPU");
  std::string held;
  for (const BundleEntry& entry : entries) append(held, fmt::runtime(held.empty() ? "{}" : ", {}"), entry.targetId);
  if (cpu.empty() && entries.size() > 1) fail("the offload bundle holds code for {}; choose with -mcpu", held);
  if (cpu.empty()) return entries.front().code;
  const Target wanted = findTarget(cpu);
  for (const BundleEntry& entry : entries)
    if (entry.targetId.substr(0, entry.targetId.find(':')) == wanted.name && suits(findTarget(entry.targetId), wanted))
      return entry.code;
  fail("the offload bundle holds code for {}, but not for {}", held, cpu);
}

bool isCompiled(std::string_view bytes) { return bytes.starts_with(kElfMagic) || isOffloadBundle(bytes); }

/// Anything else is taken for a damaged code object, which is the likelier mistake.
bool looksCompilable(const Input& input, const Request& request) {
  if (isCompiled(input.bytes)) return false;
  if (!request.source.language.empty() || languageOf(input.name, request.source) != "ir") return true;
  return input.name.ends_with(".ll") || input.name.ends_with(".bc") || input.bytes.starts_with("BC\xc0\xde") ||
         input.bytes.find("define ") != std::string_view::npos;
}
}  // namespace

void build(const Input& input, const Request& request, Result& result) {
  if (isCompiled(input.bytes)) fail("the file is compiled already; 'swell compile' takes LLVM IR, OpenCL C or HIP");
  if (request.addsAssembly && !makesObject(request.compiler)) fail("--assembly goes only with a code object");
  result.parts[SWELL_OUTPUT] = request.bundles || request.cpus.size() > 1
                                   ? buildBundle(input, request, result)
                                   : compileFor(request.compiler.cpu, input, request, result);
}

std::string_view codeObjectIn(std::string_view bytes, const Request& request) {
  const std::string& cpu = request.compiler.cpu;
  if (isOffloadBundle(bytes)) return chooseEntry(readOffloadBundle(bytes), cpu);
  if (cpu.empty()) return bytes;
  const Target wanted = findTarget(cpu),
               actual = isR600Object(bytes) ? findTarget("cypress") : readCodeObject(bytes).target;
  if (!suits(actual, wanted)) fail("the code object is for {}, but -mcpu asks for {}", targetId(actual), cpu);
  return bytes;
}

std::string codeObjectFrom(const Input& input, const Request& request, Result& result) {
  if (looksCompilable(input, request)) return compileFor(request.compiler.cpu, input, request, result);
  if (isCompiled(input.bytes) && !request.compilingFlag.empty())
    fail("the file is compiled already, so {} can have no effect", request.compilingFlag);
  return std::string(codeObjectIn(input.bytes, request));
}
}  // namespace swell
