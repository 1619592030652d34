#include "cli/commands.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <memory>

#include "cli/terminal.h"
#include "support/error.h"
#include "support/files.h"
#include "support/folders.h"
#include "swell/swell.h"

namespace swell {
namespace {
class Outcome {
 public:
  explicit Outcome(swell_result* result) : result_(result, swell_result_free) {}

  bool succeeded() const { return swell_result_ok(result_.get()); }
  std::string_view operator[](uint32_t part) const {
    size_t size = 0;
    const char* const bytes = swell_result_part(result_.get(), part, &size);
    return {bytes, size};
  }
  void print(uint32_t part) const { std::fwrite((*this)[part].data(), 1, (*this)[part].size(), stderr); }

 private:
  std::unique_ptr<swell_result, void (*)(swell_result*)> result_;
};

std::vector<const char*> libraryFlags(const Request& request) {
  std::vector<const char*> flags;
  for (const std::string& flag : request.libraryFlags) flags.push_back(flag.c_str());
  flags.push_back(nullptr);
  return flags;
}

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
      options.fileType == FileType::Assembly || !options.stopAfter.empty() || !options.stopBefore.empty();
  if (makesCode && !makesText && request.output == "-" && ::isatty(STDOUT_FILENO))
    fail("a code object is not text; redirect standard output, or name a file with -o");
  if (request.addsAssembly &&
      (request.assemblyPath == request.output || isSameFile(request.assemblyPath, request.output)))
    fail("-o and --assembly name the same file");
  // MIR may be rewritten in place.
  if (command == Command::Opt) return;
  for (const std::string& output : {request.output, request.assemblyPath, request.statisticsPath, request.reportPath})
    for (const std::string& input : request.inputs)
      if (isSameFile(input, output)) throw Error{.message = "the output would replace this input", .file = input};
}

int translate(Command command, const Request& request) {
  if (request.inputs.size() != 1)
    fail("'swell {}' takes one input file, not {}", nameOf(command), request.inputs.size());
  checkOutputs(command, request);
  const auto call = command == Command::Compile  ? swell_compile
                    : command == Command::Info   ? swell_info
                    : command == Command::Disasm ? swell_disassemble
                    : command == Command::Asm    ? swell_assemble
                                                 : swell_opt;
  const std::string input = readFile(request.inputs[0]);
  const Outcome outcome(
      call(input.data(), input.size(), displayName(request.inputs[0]).c_str(), libraryFlags(request).data()));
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
  if (request.simulator.profiles && request.statisticsPath.empty() && !request.makesReport)
    fail("--profile needs --stats FILE to write to");
  checkOutputs(Command::Run, request);
  const std::string code = readFile(request.inputs[0]);
  Terminal terminal;
  const swell_listener listener = terminal.listener();
  const Outcome outcome(swell_run_launch_file(code.data(), code.size(), displayName(request.inputs[0]).c_str(),
                                              libraryFlags(request).data(), request.inputs[1].c_str(), &listener));
  terminal.finish();
  outcome.print(SWELL_LOG);
  if (request.showsCycles || terminal.isInteractive()) outcome.print(SWELL_SUMMARY);
  outcome.print(SWELL_MESSAGES);
  // A missed expectation leaves these, and a fault does not.
  if (!request.statisticsPath.empty() && !outcome[SWELL_OUTPUT].empty())
    writeCreatingFolders(request.statisticsPath, outcome[SWELL_OUTPUT]);
  if (!outcome[SWELL_REPORT].empty()) writeCreatingFolders(request.reportPath, outcome[SWELL_REPORT]);
  if (std::ferror(stdout)) throw Error{.message = "cannot write what the kernel printed", .file = "<stdout>"};
  return outcome.succeeded() ? 0 : 1;
}
}  // namespace

int execute(Command command, const Request& request) {
  return command == Command::Run ? run(request) : translate(command, request);
}
}  // namespace swell
