#include "driver/pipeline.h"

#include <algorithm>
#include <cstdlib>

#include "analysis/verify.h"
#include "driver/stages.h"
#include "ir/mir/print.h"
#include "ir/module.h"
#include "ir/text/print.h"
#include "support/suggest.h"
#include "target/target.h"

namespace swell {
namespace {
void add(PassList& list, std::span<const Pass> stage) {
  for (const Pass& pass : stage) list.push_back(&pass);
}

PassList allPasses(std::span<const Pass> backEnd) {
  PassList list;
  add(list, genericPasses());
  add(list, backEnd);
  return list;
}

size_t positionOf(const PassList& passes, const std::string& wanted) {
  const size_t comma = wanted.find(',');
  const std::string_view name = std::string_view(wanted).substr(0, comma);
  long earlierRuns = comma == std::string::npos ? 0 : std::strtol(wanted.c_str() + comma + 1, nullptr, 10);
  std::vector<std::string_view> known;
  for (size_t at = 0; at < passes.size(); ++at) {
    if (passes[at]->name == name && earlierRuns-- == 0) return at;
    known.push_back(passes[at]->name);
  }
  fail("unknown pass '{}'{}", wanted, suggestionFor(wanted, known));
}

void verifyAfter(std::string_view pass, const Function& function, const Target& target) {
  try {
    verifyFunction(function, target);
  } catch (Error& error) {
    error.notes.push_back(format("found after pass '{}'", pass));
    throw;
  }
}

std::string dump(const Function& function, const Target& target) {
  const bool asGenericText = function.module->options.fileType == FileType::GenericText && !function.isSelected;
  return asGenericText ? printGenericText(function) : printMir(function, target);
}
}  // namespace

PassList compilationPasses(const Options& options, const Target& target) {
  PassList passes = allPasses(target.isR600() ? r600Passes() : gcnPasses());
  if (!options.stopAfter.empty()) {
    passes.resize(options.stopAfter == "import" || options.stopAfter == "optimize"
                      ? 0
                      : positionOf(passes, options.stopAfter) + 1);
  } else if (!options.stopBefore.empty()) {
    passes.resize(positionOf(passes, options.stopBefore));
  } else if (options.fileType == FileType::GenericText) {
    passes.clear();
  }
  if (options.fileType == FileType::GenericText && !passes.empty() && !meet(passes.back()->leaves, kAnyGeneric))
    fail("-filetype=gir needs generic code, but pass '{}' leaves machine code", passes.back()->name);
  if (!options.optimises())
    std::erase_if(passes, [](const Pass* pass) { return pass->when == Pass::When::Optimising; });
  return passes;
}

PassList namedPasses(const Options& options) {
  PassList known, chosen;
  add(known, standAlonePasses());
  add(known, optimiserPasses());
  for (const Pass* const pass : allPasses(gcnPasses())) known.push_back(pass);
  for (const std::string& name : options.runPasses)
    if (name != "none") chosen.push_back(known[positionOf(known, name)]);
  return chosen;
}

void closePass(std::string_view name, const Function& function, const Target& target, std::string& log,
               Stopwatch& stopwatch) {
  const Options& options = function.module->options;
  stopwatch.lap(name);
  if (options.printsAfterAll) append(log, "# *** IR Dump After {} ***:\n{}", name, dump(function, target));
  if (options.verifies && !(target.isR600() && function.isSelected)) verifyAfter(name, function, target);
}

void runPasses(const PassList& passes, Function& function, const Target& target, std::string& log,
               Stopwatch& stopwatch) {
  try {
    for (const Pass* const pass : passes) {
      stopwatch.restart();
      checkStageBefore(*pass, function);
      pass->run(function, target);
      SWELL_CHECK(function.mirExtras || meet(stageOf(function), pass->leaves));
      closePass(pass->name, function, target, log, stopwatch);
    }
  } catch (Error& error) {
    if (error.function.empty()) error.function = function.description();
    throw;
  }
  for (const std::string& remark : function.remarks) append(log, "remark: in {}: {}\n", function.description(), remark);
}

std::string runNamedPasses(Module& module, const Target& target) {
  const PassList passes = namedPasses(module.options);
  Stopwatch stopwatch(module.options.timesPasses);
  std::string log;
  // The passes trust their input, so text is verified whatever the options say.
  for (const Function& function : module.functions) {
    try {
      verifyFunction(function, target);
    } catch (Error& error) {
      error.function = function.description();
      throw;
    }
  }
  for (Function& function : module.functions) runPasses(passes, function, target, log, stopwatch);
  return log + stopwatch.report();
}
}  // namespace swell
