#include "cli/commands.h"
#include "driver/parse_options.h"
#include "object/assemble.h"
#include "support/error.h"
#include "support/files.h"

namespace swell {
namespace {
constexpr std::string_view kHelp = R"(usage: swell asm IN.s [-mcpu=TARGET] [-mattr=FEATURES] -o OUT

Assembles text in LLVM's syntax into a code object that needs no linker. "-" is standard input or output.

  -mcpu=TARGET     the chip, unless the text has .amdgcn_target
  -mattr=FEATURES  as for swell compile

example: swell compile kernel.ll -mcpu=gfx942 -filetype=asm -o kernel.s && swell asm kernel.s -o kernel.co
)";
}  // namespace

int asmCommand(Arguments arguments) {
  for (const std::string& word : arguments)
    if (word == "--help" || word == "-h") return writeFile("-", kHelp), 0;
  const CompilerCommandLine line = parseCompilerFlags(arguments);
  if (line.inputs.size() != 1) fail("swell asm takes one input file, not {}", line.inputs.size());
  if (line.output.empty()) fail("name the output with -o FILE, or with -o - for standard output");
  const std::string text = readFile(line.inputs[0]);
  writeFile(line.output, blamingFile(displayName(line.inputs[0]), [&] { return assemble(text, line.options.cpu, line.options.features); }));
  return 0;
}
}  // namespace swell
