#include "api/build.h"
#include "api/c_arguments.h"
#include "api/info.h"
#include "api/run.h"
#include "driver/run_on_generic_text.h"
#include "driver/run_on_mir.h"
#include "ir/text/read.h"
#include "object/assemble.h"
#include "object/disassemble.h"
#include "object/r600/listing.h"
#include "object/r600/object_file.h"
#include "support/default_floats.h"

namespace swell {
namespace {

/// What every call begins with.
template <class Work>
Result* serve(Command command, const swell_input* given, size_t count, const char* const* flags, Work work) {
  return collectResult([&](Result& result) {
    const DefaultFloats floats;
    const Request request = parseRequest(command, readFlags(flags), Caller::Library);
    if (!given || !count) fail("there is no input");
    std::vector<Input> inputs;
    for (const swell_input& each : std::span(given, count))
      inputs.push_back(readInput(each.data, each.size, each.name));
    try {
      blamingFile(namesOf(inputs), [&] { work(inputs, request, result); });
    } catch (const std::bad_alloc&) {
      throw Error{.message = "out of memory", .file = namesOf(inputs)};
    }
  });
}

/// A call with one input.
struct Call {
  const void* input;
  size_t size;
  const char* name;
  const char* const* flags;

  template <class Work>
  Result* operator()(Command command, Work work) const {
    const swell_input given{input, size, name};
    return serve(command, &given, 1, flags, [&](std::span<const Input> inputs, const Request& request, Result& result) {
      work(inputs[0], request, result);
    });
  }
};

void runSinglePasses(const Input& input, const Request& request, Result& result) {
  if (request.compiler.runPasses.empty()) fail("name the passes with -run-pass=NAME[,NAME], or with -run-pass=none");
  const std::string text(plainText(input.bytes));
  const auto run = isGenericText(text) ? runOnGenericText : runOnMir;
  result.parts[SWELL_OUTPUT] = run(text, request.compiler, result.parts[SWELL_LOG]);
}

void assembleText(const Input& input, const Request& request, Result& result) {
  const Options& options = request.compiler;
  result.parts[SWELL_OUTPUT] = assemble(plainText(input.bytes), options.cpu, options.features,
                                        options.leavesUnlinked ? ObjectKind::Relocatable : ObjectKind::Linked);
}

void disassembleCode(const Input& input, const Request& request, Result& result) {
  const std::string code = codeObjectIn(input.bytes, request);
  result.parts[SWELL_OUTPUT] = isR600Object(code) ? r600::listObjectFile(r600::readObjectFile(code))
                                                  : disassemble(readCodeObject(code), request.showsAddresses);
}

void describeCode(const Input& input, const Request& request, Result& result) {
  result.parts[SWELL_OUTPUT] = describe(codeObjectFrom(input, request, result), request.info);
}
}  // namespace
}  // namespace swell

using swell::Call;
using swell::Command;

const char* swell_version(void) { return SWELL_VERSION; }

const swell_chip* swell_target(size_t index) {
  constexpr size_t kMostChips = 64;
  static const std::array<swell_chip, kMostChips> chips = [] {
    std::array<swell_chip, kMostChips> list{};
    size_t at = 0;
    for (const swell::Target& target : swell::allTargets())
      list.at(at++) = {sizeof(swell_chip), target.name.data(), target.waveSize, target.maxLdsBytes};
    return list;
  }();
  return index < swell::allTargets().size() ? &chips[index] : nullptr;
}

swell_result* swell_compile(const void* input, size_t size, const char* name, const char* const* flags) {
  return Call{input, size, name, flags}(Command::Compile, swell::build);
}

swell_result* swell_compile_together(const swell_input* inputs, size_t count, const char* const* flags) {
  return swell::serve(Command::Compile, inputs, count, flags, swell::buildTogether);
}

swell_result* swell_opt(const void* input, size_t size, const char* name, const char* const* flags) {
  return Call{input, size, name, flags}(Command::Opt, swell::runSinglePasses);
}

swell_result* swell_assemble(const void* input, size_t size, const char* name, const char* const* flags) {
  return Call{input, size, name, flags}(Command::Asm, swell::assembleText);
}

swell_result* swell_disassemble(const void* input, size_t size, const char* name, const char* const* flags) {
  return Call{input, size, name, flags}(Command::Disasm, swell::disassembleCode);
}

swell_result* swell_info(const void* input, size_t size, const char* name, const char* const* flags) {
  return Call{input, size, name, flags}(Command::Info, swell::describeCode);
}

swell_result* swell_run(const void* input, size_t size, const char* name, const char* const* flags,
                        const swell_launch* launch, const swell_listener* listener) {
  return Call{input, size, name, flags}(Command::Run, [&](const auto& given, const auto& request, auto& result) {
    swell::runLaunch(given, request, launch, listener, result);
  });
}

swell_result* swell_run_launch_file(const void* input, size_t size, const char* name, const char* const* flags,
                                    const char* path, const swell_listener* listener) {
  return Call{input, size, name, flags}(Command::Run, [&](const auto& given, const auto& request, auto& result) {
    if (!path) swell::fail("the path of the launch file is NULL");
    swell::runLaunchFile(given, request, path, listener, result);
  });
}
