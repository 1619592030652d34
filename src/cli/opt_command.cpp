#include <cstdio>

#include "cli/commands.h"
#include "driver/parse_options.h"
#include "driver/run_on_mir.h"
#include "support/error.h"
#include "support/files.h"

namespace swell {
int optCommand(Arguments arguments) {
  const CompilerCommandLine line = parseCompilerFlags(arguments);
  if (line.inputs.size() != 1) fail("swell opt takes one input file, not {}", line.inputs.size());
  if (line.output.empty()) fail("name the output with -o FILE, or with -o - for standard output");
  if (line.options.runPasses.empty()) fail("name the passes with -run-pass=NAME[,NAME], or with -run-pass=none");
  const std::string text = readFile(line.inputs[0]);
  std::string log;
  const std::string output =
      blamingFile(displayName(line.inputs[0]), [&] { return runOnMir(text, line.options, log); });
  std::fputs(log.c_str(), stderr);
  writeFile(line.output, output);
  return 0;
}
}  // namespace swell
