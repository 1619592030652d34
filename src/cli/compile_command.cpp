#include <cstdio>

#include "cli/commands.h"
#include "driver/compile.h"
#include "driver/parse_options.h"
#include "support/error.h"
#include "support/files.h"

namespace swell {
int compileCommand(Arguments arguments) {
  const CompilerCommandLine line = parseCompilerFlags(arguments);
  if (line.inputs.size() != 1) fail("swell compile takes one input file, not {}", line.inputs.size());
  if (line.output.empty()) fail("name the output with -o FILE, or with -o - for standard output");
  if (!line.options.runPasses.empty()) fail("-run-pass is a flag of swell opt");
  std::string log, output;
  try {
    output = compile(readFile(line.inputs[0]), displayName(line.inputs[0]), line.options, log);
  } catch (const Error&) {
    std::fputs(log.c_str(), stderr);
    throw;
  }
  std::fputs(log.c_str(), stderr);
  writeFile(line.output, output);
  return 0;
}
}  // namespace swell
