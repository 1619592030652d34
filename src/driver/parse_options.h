#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/source_options.h"
#include "sim/simulate.h"
#include "support/options.h"

// One table of flags serves the commands, the C API, --help, the manual page and the shells' completion.
namespace swell {
enum class Command : uint8_t { Compile, Run, Info, Disasm, Asm, Opt, Exec };
std::string_view nameOf(Command command);

/// The library hands results back in memory, so there a flag that names an output file takes no value.
enum class Caller : uint8_t { Program, Library };

struct InfoOptions {
  bool asJson = false, asLaunchFile = false;
  std::string kernel;
  unsigned workgroupSize = 0, dynamicLdsBytes = 0;
};

/// What a command line, or the flags of a call of the library, ask for.
struct Request {
  Options compiler;  ///< its `cpu` is the first of `cpus`
  std::vector<std::string> cpus;
  bool bundles = false, addsAssembly = false;
  std::string compilingFlag;  ///< one that was given, of those that mean nothing for a finished code object
  SourceOptions source;
  sim::Options simulator;
  std::string outFolder = ".";
  bool showsCycles = false, makesReport = false, showsAddresses = false;
  InfoOptions info;

  // Only for the program.
  std::vector<std::string> inputs, libraryFlags;
  std::string output, assemblyPath, statisticsPath, reportPath, findingsPath;
  bool wantsHelp = false;
};

enum class FlagGroup : uint8_t { Output, Target, Source, Code, Inspection, Simulation, Listing, General };

struct FlagDescription {
  std::string_view spelling;   ///< with its usual dashes
  std::string_view valueName;  ///< empty for a switch; choices stand between bars
  FlagGroup group;
  uint8_t commands;  ///< a bit for each Command
  std::string_view help;

  bool belongsTo(Command command) const { return commands >> static_cast<unsigned>(command) & 1; }
};
std::vector<FlagDescription> flagsOf(Command command);

/// Takes llc's spellings: one dash or two, and a value after "=" or as the next word.
/// Throws an Error for an unknown flag or a bad value.
Request parseRequest(Command command, std::span<const std::string> words, Caller caller);
/// Makes the request compile as `--sanitize` does.
void compileForSanitizer(Request& request);
}  // namespace swell
