#include "driver/compile.h"

#include "driver/pipeline.h"
#include "driver/sum_resources.h"
#include "import/import.h"
#include "ir/mir/print.h"
#include "ir/module.h"
#include "object/r600/write_module.h"
#include "object/write_object.h"
#include "r600/inline_calls.h"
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
  }

  std::string run(std::string_view bytes, std::string_view fileName) {
    target_ = importModule(bytes, fileName, module_);
    if (target_.isR600()) r600::inlineCalls(module_);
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

  bool writesMir() const { return !module_.options.stopAfter.empty() || !module_.options.stopBefore.empty(); }

  void compileFunctions() {
    const PassList passes = compilationPasses(module_.options, target_);
    const size_t count = module_.functions.size();
    code_.resize(count);
    std::vector<Report> reports(count, {{}, Stopwatch(module_.options.timesPasses)});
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

  void compileFunction(const PassList& passes, size_t at, Report& report) {
    Function& function = module_.functions[at];
    if (target_.isR600() && !function.isKernel()) return;
    runPasses(passes, function, target_, report.log, report.stopwatch);
    if (writesMir()) return;
    try {
      if (!target_.isR600()) code_[at] = encodeFunction(function, target_);
    } catch (Error& error) {
      if (error.function.empty()) error.function = function.description();
      throw;
    }
    dropInstructions(function);
    report.stopwatch.lap("encode");
  }

  std::string write() {
    if (writesMir()) return printMir(module_, target_);
    const bool asText = module_.options.fileType == FileType::Assembly;
    if (!target_.isR600()) sumResources(module_);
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
  Target target_;
  std::vector<EncodedFunction> code_;
};
}  // namespace

std::string compile(std::string_view bytes, std::string_view fileName, const Options& options, std::string& log,
                    std::string* assembly) {
  return blamingFile(fileName, [&] { return Compilation(options, log, assembly).run(bytes, fileName); });
}
}  // namespace swell
