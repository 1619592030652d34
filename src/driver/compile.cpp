#include "driver/compile.h"

#include <optional>

#include "driver/optimise_module.h"
#include "driver/pipeline.h"
#include "gcn/emit/list_variables.h"
#include "gcn/emit/sum_resources.h"
#include "gcn/emit/write_object.h"
#include "import/import.h"
#include "ir/mir/print.h"
#include "ir/module.h"
#include "ir/text/print.h"
#include "opt/calls/inline_calls.h"
#include "r600/check_calls.h"
#include "r600/write_module.h"
#include "support/parallel.h"

namespace swell {
namespace {
/// Lets the next function have the memory.
void dropInstructions(Function& function) {
  function.blocks = std::vector<Block>();
  function.values = std::vector<Value>();
  function.arena.release();
}

class Compilation {
 public:
  Compilation(const Options& options, std::string& log, std::string* assembly)
      : log_(log), assembly_(assembly), stopwatch_(options.timesPasses) {
    module_.options = options;
#ifdef SWELL_ALWAYS_VERIFY
    module_.options.verifies = true;
#endif
  }

  std::string run(std::span<const Input> inputs) {
    importer_.emplace(inputs, module_);
    stopwatch_.lap("llvm-reader");
    importer_->start();
    target_ = importer_->target();
    stopwatch_.lap("import");
    compileFunctions();
    stopwatch_.restart();
    std::string output = write();
    stopwatch_.lap("write");
    log_ += stopwatch_.report();
    return output;
  }

 private:
  struct Report {
    std::string log;
    Stopwatch stopwatch;
  };

  bool writesGenericText() const { return module_.options.fileType == FileType::GenericText; }
  bool stopsEarly() const {
    return writesGenericText() || !module_.options.stopAfter.empty() || !module_.options.stopBefore.empty();
  }

  void compileFunctions() {
    const PassList passes = compilationPasses(module_.options, target_);
    if (optimises()) importAndOptimise();
    const size_t count = module_.functions.size();
    code_.resize(module_.functions.size());
    std::vector<Report> reports(count, {{}, Stopwatch(module_.options.timesPasses)});
    inlineCallsIfNeeded();
    const auto collectReports = [&] {
      for (const Report& report : reports) {
        log_ += report.log;
        stopwatch_.add(report.stopwatch);
      }
    };
    try {
      forEachInParallel(count, module_.options.threads, [&](size_t at) { compileFunction(passes, at, reports[at]); });
    } catch (const Error&) {
      collectReports();
      throw;
    }
    collectReports();
  }

  bool optimises() const { return module_.options.runsOptimiser && module_.options.stopAfter != "import"; }

  /// Inlining needs every body at once.
  void importAll() {
    for (size_t at = 0; at < module_.functions.size(); ++at) importer_->complete(at);
    if (target_.isR600()) r600::checkCalls(module_);
    stopwatch_.lap("import");
  }

  void importAndOptimise() {
    importAll();
    optimiseModule(module_, target_, log_, stopwatch_);
  }

  /// The R600 family has no calls.
  void inlineCallsIfNeeded() {
    if (!target_.isR600() || optimises()) return;
    importAll();
    for (Function& function : module_.functions)
      if (function.isKernel()) inlineCalls(function, [](const Function&) { return true; }, InlinedFrames::Shared);
    stopwatch_.lap("inline");
  }

  void compileFunction(const PassList& passes, size_t at, Report& report) {
    report.stopwatch.restart();
    if (!optimises()) importer_->complete(at);
    report.stopwatch.lap("import");
    Function& function = module_.functions[at];
    if (target_.isR600() && !function.isKernel()) return;
    runPasses(passes, function, target_, report.log, report.stopwatch);
    if (stopsEarly()) return;
    try {
      const bool writesText = assembly_ || module_.options.fileType == FileType::Assembly;
      if (!target_.isR600()) code_[at] = encodeFunction(function, target_, writesText);
    } catch (Error& error) {
      if (error.function.empty()) error.function = function.description();
      throw;
    }
    dropInstructions(function);
    report.stopwatch.lap("encode");
  }

  std::string write() {
    if (stopsEarly()) return writesGenericText() ? printGenericText(module_, target_) : printMir(module_, target_);
    const bool asText = module_.options.fileType == FileType::Assembly;
    if (!target_.isR600()) sumResources(module_, target_);
    if (!target_.isR600() && module_.options.sanitizes) listVariables(module_);
    if (assembly_) *assembly_ = writeText();
    if (asText) return writeText();
    return target_.isR600() ? r600::writeCodeObject(module_) : writeCodeObject(module_, code_, target_);
  }

  std::string writeText() {
    return target_.isR600() ? r600::writeAssembly(module_) : writeAssembly(module_, code_, target_);
  }

  std::string& log_;
  std::string* assembly_;
  Stopwatch stopwatch_;
  Module module_;
  std::optional<ModuleImporter> importer_;
  Target target_;
  std::vector<EncodedFunction> code_;
};

bool skipsTeardown = false;

}  // namespace

std::string compile(std::span<const Input> inputs, const Options& options, std::string& log, std::string* assembly) {
  auto compilation = std::make_unique<Compilation>(options, log, assembly);
  std::string output = blamingFile(namesOf(inputs), [&] { return compilation->run(inputs); });
  if (skipsTeardown) {
    // Only the last is left, and it stays reachable, so that a leak checker takes it for meant.
    static const Compilation* volatile abandoned;
    delete abandoned;
    abandoned = compilation.release();
  }
  return output;
}

std::string compile(std::string_view bytes, std::string_view fileName, const Options& options, std::string& log,
                    std::string* assembly) {
  return compile({{Input{bytes, std::string(fileName)}}}, options, log, assembly);
}

void skipTeardown() { skipsTeardown = true; }
}  // namespace swell
