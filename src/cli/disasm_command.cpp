#include "cli/commands.h"
#include "object/disassemble.h"
#include "object/r600/listing.h"
#include "object/r600/object_file.h"
#include "support/error.h"
#include "support/files.h"

namespace swell {
namespace {
constexpr std::string_view kHelp = R"(usage: swell disasm CODE [--addresses] [-o OUT]

Prints a code object's instructions as text that assembles to the same bytes. "-" is standard input.

  --addresses  add each instruction's address and encoding as a comment
  -o OUT       write to OUT instead of standard output

example: swell disasm kernel.co
)";
}  // namespace

int disasmCommand(Arguments arguments) {
  std::string input, output = "-";
  bool showsAddresses = false;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    if (word == "--help" || word == "-h") return writeFile("-", kHelp), 0;
    if (word == "--addresses") {
      showsAddresses = true;
    } else if (word == "-o") {
      if (++at == arguments.size()) fail("'-o' needs a file name");
      output = arguments[at];
    } else if (word.size() > 1 && word[0] == '-') {
      fail("unknown flag '{}'; see 'swell disasm --help'", word);
    } else {
      if (!input.empty()) fail("'swell disasm' takes one code object, but got '{}' and '{}'", input, word);
      input = word;
    }
  }
  if (input.empty()) fail("no code object given; see 'swell disasm --help'");

  const std::string file = readFile(input);
  writeFile(output, blamingFile(displayName(input), [&] {
              return isR600Object(file) ? r600::listObjectFile(r600::readObjectFile(file))
                                        : disassemble(readCodeObject(file), showsAddresses);
            }));
  return 0;
}
}  // namespace swell
