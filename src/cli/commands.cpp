#include "cli/commands.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include <deque>
#include "cli/exec/exec.h"
#include "cli/outcome.h"
#include "cli/terminal.h"
#include "support/error.h"
#include "support/files.h"
#include "support/folders.h"
#include "swell/swell.h"

namespace swell {
namespace {
bool isSameFile(const std::string& a, const std::string& b) {
  struct stat first{}, second{};
  return a != "-" && b != "-" && ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 &&
         S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void checkOutputs(Command command, const Request& request) {
  const bool makesCode = command == Command::Compile || command == Command::Asm;
  if (request.output.empty() && (makesCode || command == Command::Opt))
    fail("name the output with -o FILE, or with -o - for standard output");
  const Options& options = request.compiler;
  const bool makesText =
      options.fileType != FileType::Object || !options.stopAfter.empty() || !options.stopBefore.empty();
  if (makesCode && !makesText && request.output == "-" && ::isatty(STDOUT_FILENO))
    fail("a code object is not text; redirect standard output, or name a file with -o");
  if (request.addsAssembly &&
      (request.assemblyPath == request.output || isSameFile(request.assemblyPath, request.output)))
    fail("-o and --assembly name the same file");
  if (request.simulator.profiles && request.statisticsPath.empty() && !request.makesReport)
    fail("--profile needs --stats FILE to write to");
  // MIR may be rewritten in place.
  if (command == Command::Opt) return;
  for (const std::string& output :
       {request.output, request.assemblyPath, request.statisticsPath, request.reportPath, request.findingsPath})
    for (const std::string& input : request.inputs)
      if (isSameFile(input, output)) throw Error{.message = "the output would replace this input", .file = input};
}

Outcome callLibrary(Command command, std::span<const Input> inputs, std::span<const std::string> flags) {
  const auto call = [&](auto function) {
    return Outcome(
        function(inputs[0].bytes.data(), inputs[0].bytes.size(), inputs[0].name.c_str(), cStringsOf(flags).data()));
  };
  switch (command) {
    case Command::Compile: return compileTogether(inputs, flags);
    case Command::Info: return call(swell_info);
    case Command::Disasm: return call(swell_disassemble);
    case Command::Asm: return call(swell_assemble);
    default: return call(swell_opt);
  }
}

int translate(Command command, const Request& request) {
  if (command == Command::Compile && request.inputs.empty()) fail("'swell compile' needs an input file");
  if (command != Command::Compile && request.inputs.size() != 1)
    fail("'swell {}' takes one input file, not {}", nameOf(command), request.inputs.size());
  checkOutputs(command, request);
  std::deque<std::string> contents;
  std::vector<Input> inputs;
  for (const std::string& path : request.inputs)
    inputs.push_back({contents.emplace_back(readFile(path)), displayName(path)});
  const Outcome outcome = callLibrary(command, inputs, request.libraryFlags);
  outcome.print(SWELL_LOG);
  outcome.print(SWELL_MESSAGES);
  if (!outcome.succeeded()) return 1;
  if (request.addsAssembly) writeFile(request.assemblyPath, outcome[SWELL_ASSEMBLY]);
  writeFile(request.output.empty() ? "-" : request.output, outcome[SWELL_OUTPUT]);
  return 0;
}

int run(const Request& request) {
  if (request.inputs.size() != 2)
    fail("'swell run' needs a code object and a launch file: swell run CODE LAUNCH.json --out DIR");
  if (request.inputs[0] == "-" && request.inputs[1] == "-") fail("only one of the two files can be standard input");
  checkOutputs(Command::Run, request);
  const std::string code = readFile(request.inputs[0]);
  Terminal terminal;
  const swell_listener listener = terminal.listener();
  const Outcome outcome(swell_run_launch_file(code.data(), code.size(), displayName(request.inputs[0]).c_str(),
                                              cStringsOf(request.libraryFlags).data(), request.inputs[1].c_str(),
                                              &listener));
  terminal.finish();
  outcome.print(SWELL_LOG);
  if (request.showsCycles || terminal.isInteractive()) outcome.print(SWELL_SUMMARY);
  outcome.print(SWELL_MESSAGES);
  // A missed expectation leaves these, and a fault does not.
  if (!request.statisticsPath.empty() && !outcome[SWELL_OUTPUT].empty())
    writeCreatingFolders(request.statisticsPath, outcome[SWELL_OUTPUT]);
  if (!outcome[SWELL_REPORT].empty()) writeCreatingFolders(request.reportPath, outcome[SWELL_REPORT]);
  if (!request.findingsPath.empty() && !outcome[SWELL_FINDINGS].empty())
    writeCreatingFolders(request.findingsPath, outcome[SWELL_FINDINGS]);
  if (std::ferror(stdout)) throw Error{.message = "cannot write what the kernel printed", .file = "<stdout>"};
  return outcome.succeeded() ? 0 : 1;
}
}  // namespace

int execute(Command command, const Request& request) {
  if (command == Command::Exec) {
    checkOutputs(command, request);
    return execProgram(request);
  }
  return command == Command::Run ? run(request) : translate(command, request);
}
}  // namespace swell
