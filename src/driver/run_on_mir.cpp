#include "driver/run_on_mir.h"

#include "driver/pipeline.h"
#include "ir/mir/print.h"
#include "ir/mir/read.h"

namespace swell {
std::string runOnMir(std::string_view text, const Options& options, std::string& log) {
  MirFile file(text, options);
  log += runNamedPasses(file.module, file.target);
  return file.module.functions.empty() && !file.embeddedIr.empty() ? format("--- |\n{}...\n", file.embeddedIr)
                                                                   : printMir(file.module, file.target);
}
}  // namespace swell
