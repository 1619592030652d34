#include <cstdio>
#include <new>
#include <vector>

#include "cli/commands.h"
#include "support/error.h"

namespace swell {
namespace {
struct Command {
  std::string_view name;
  int (*run)(Arguments);
};
constexpr Command kCommands[] = {
    {"compile", compileCommand}, {"opt", optCommand}, {"run", runCommand},
    {"disasm", disasmCommand},   {"asm", asmCommand},
};

int dispatch(Arguments words) {
  if (words.empty()) fail("name a command: compile, opt, run, disasm or asm");
  for (const Command& command : kCommands)
    if (command.name == words[0]) return command.run(words.subspan(1));
  fail("unknown command '{}'", words[0]);
}
}  // namespace
}  // namespace swell

int main(int count, char** words) {
  try {
    return swell::dispatch(std::vector<std::string>(words + 1, words + count));
  } catch (const swell::Error& error) {
    std::fputs(error.render().c_str(), stderr);
  } catch (const std::bad_alloc&) {
    std::fputs("swell: error: out of memory\n", stderr);
  }
  return 1;
}
