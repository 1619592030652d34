#include "driver/optimise_module.h"

#include "driver/optimise_function.h"
#include "ir/call_sites.h"
#include "ir/generic.h"
#include "opt/calls/inlining_plan.h"
#include "opt/calls/inputs.h"
#include "support/parallel.h"

namespace swell {
namespace {
class ModuleOptimiser {
 public:
  ModuleOptimiser(Module& module, const Target& target, std::string& log, Stopwatch& stopwatch)
      : module_(module), target_(target), log_(log), stopwatch_(stopwatch), plan_(module, target) {}

  void run() {
    for (Function* const function : plan_.sharedFunctions()) prepareCallable(*function);
    optimiseKernels();
    prepareWhatDidNotMove();
    // Only now can no more copies be made of the callable functions. Finishing one may delete a call.
    const CallGraph graph(module_);
    for (Function* const function : graph.bottomUp())
      if (isCallable(*function))
        withOptimiser(*function, log_, stopwatch_, [](auto& optimiser) { optimiser.finish(); });
    dropUnreachedSymbols(module_, CallGraph(module_));
    dropUnusedInputs(module_);
    stopwatch_.lap("drop-unreached");
  }

 private:
  static bool isCallable(const Function& function) {
    return function.signature.convention == CallingConvention::Callable;
  }

  template <class Work>
  void withOptimiser(Function& function, std::string& log, Stopwatch& stopwatch, Work work) const {
    try {
      FunctionOptimiser optimiser(function, target_, log, stopwatch);
      work(optimiser);
    } catch (Error& error) {
      if (error.function.empty()) error.function = function.description();
      throw;
    }
  }

  void prepareCallable(Function& function) {
    withOptimiser(function, log_, stopwatch_, [&](auto& optimiser) { optimiser.prepare(plan_, sharedAllowance_); });
    plan_.noteOptimised(function);
  }

  void optimiseKernels() {
    struct Job {
      Function* kernel;
      std::string log;
      Stopwatch stopwatch;
    };
    std::vector<Job> jobs;
    for (Function& function : module_.functions)
      if (!isCallable(function)) jobs.push_back({&function, {}, Stopwatch(module_.options.timesPasses)});
    forEachInParallel(jobs.size(), module_.options.threads, [&](size_t at) {
      withOptimiser(*jobs[at].kernel, jobs[at].log, jobs[at].stopwatch, [&](FunctionOptimiser& optimiser) {
        uint64_t allowance = plan_.allowanceOfKernel();
        optimiser.prepare(plan_, allowance);
        optimiser.finish();
      });
    });
    for (const Job& job : jobs) {
      log_ += job.log;
      stopwatch_.add(job.stopwatch);
    }
    stopwatch_.restart();
  }

  /// A function with one call stays behind if its caller is `optnone`, or if the call does not match it.
  void prepareWhatDidNotMove() {
    std::vector<Function*> pending = plan_.sharedFunctions();
    for (Function& function : module_.functions)
      if (!isCallable(function)) pending.push_back(&function);
    while (!pending.empty()) {
      const Function& caller = *pending.back();
      pending.pop_back();
      for (const Block& block : caller.blocks) {
        for (const Inst* const inst : block.insts) {
          Function* const callee = inst->is(Generic::Call) ? calleeOf(module_, *inst) : nullptr;
          if (!callee || !isCallable(*callee) || plan_.isOptimised(*callee)) continue;
          prepareCallable(*callee);
          pending.push_back(callee);
        }
      }
    }
  }

  Module& module_;
  const Target& target_;
  std::string& log_;
  Stopwatch& stopwatch_;
  InliningPlan plan_;
  uint64_t sharedAllowance_ = plan_.sharedAllowance();
};
}  // namespace

void optimiseModule(Module& module, const Target& target, std::string& log, Stopwatch& stopwatch) {
  ModuleOptimiser(module, target, log, stopwatch).run();
}
}  // namespace swell
