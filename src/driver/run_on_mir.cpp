#include "driver/run_on_mir.h"

#include "analysis/verify.h"
#include "driver/pipeline.h"
#include "ir/mir/print.h"
#include "ir/mir/read.h"

namespace swell {
std::string runOnMir(std::string_view text, const Options& options, std::string& log) {
  MirFile file(text, options);
  // The passes trust their input, so it is verified whatever the options say.
  for (const Function& function : file.module.functions) {
    try {
      verifyFunction(function, file.target);
    } catch (Error& error) {
      error.function = function.description();
      throw;
    }
  }
  log += runNamedPasses(file.module, file.target);
  return file.module.functions.empty() && !file.embeddedIr.empty() ? format("--- |\n{}...\n", file.embeddedIr)
                                                                   : printMir(file.module, file.target);
}
}  // namespace swell
