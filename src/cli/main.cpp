#include <cstdio>
#include <new>

#include "cli/cc/launch.h"
#include "cli/cc/stand_in.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/manual.h"
#include "driver/compile.h"
#include "frontend/hip_header.h"
#include "support/error.h"
#include "support/files.h"
#include "support/suggest.h"
#include "swell/swell.h"

namespace swell {
namespace {
using Words = std::span<const std::string>;

std::string textOf(std::string_view topic) {
  if (topic == "targets") return targetList();
  if (topic == "hip-header") return std::string(hipHeader());
  if (topic == "man") return manualPage();
  if (topic == "markdown") return markdownReference();
  if (topic == "bash") return bashCompletion();
  if (topic == "zsh") return zshCompletion();
  if (topic == "fish") return fishCompletion();
  std::vector<std::string_view> known;
  for (const Explained& each : printTopics()) known.push_back(each.name);
  fail("'swell print' has no '{}'{}", topic, suggestionFor(topic, known));
}

bool asksForHelp(std::string_view word) { return word == "--help" || word == "-help" || word == "-h"; }

int show(std::string_view text) { return writeFile("-", text), 0; }

int dispatch(Words words) {
  if (words.empty()) return std::fputs(programHelp().c_str(), stderr), 1;
  if (words[0] == "--version" || words[0] == "-version") return show(format("swell {}\n", swell_version()));
  const CommandDescription& command = commandNamed(asksForHelp(words[0]) ? "help" : words[0]);
  const Words rest = words.subspan(1);
  if (command.command) {
    const Request request = parseRequest(*command.command, rest, Caller::Program);
    return request.wantsHelp ? show(commandHelp(command)) : execute(*command.command, request);
  }
  if (command.name == "cc" && !rest.empty() && !asksForHelp(rest[0])) return cc::launch(rest);
  if (rest.empty() && command.name == "help") return show(programHelp());
  if (rest.size() != 1) fail("usage: swell {} {}; see 'swell {} --help'", command.name, command.operands, command.name);
  if (asksForHelp(rest[0])) return show(commandHelp(command));
  return show(command.name == "help" ? commandHelp(commandNamed(rest[0])) : textOf(rest[0]));
}
}  // namespace
}  // namespace swell

int main(int count, char** words) {
  swell::skipTeardown();
  try {
    if (count > 0 && swell::cc::isLinkersName(words[0]))
      return swell::cc::standInForLinker(std::vector<std::string>(words, words + count));
    return swell::dispatch(std::vector<std::string>(words + 1, words + count));
  } catch (const swell::Error& error) {
    std::fputs(error.render().c_str(), stderr);
  } catch (const std::bad_alloc&) {
    std::fputs("swell: error: out of memory\n", stderr);
  }
  return 1;
}
