#pragma once

#include <array>

#include "driver/parse_options.h"

namespace swell {
/// What --help, the manual page, the reference and the shells say about a command.
struct CommandDescription {
  std::string_view name;
  std::optional<Command> command;  ///< none for those that only print, and take no flags
  std::string_view operands, summary, details;
  std::array<std::string_view, 4> examples;

  std::vector<FlagDescription> flags() const { return command ? flagsOf(*command) : std::vector<FlagDescription>(); }
};
std::span<const CommandDescription> allCommands();

/// Throws an Error that suggests the closest name.
const CommandDescription& commandNamed(std::string_view name);

struct Explained {
  std::string_view name, meaning;
};
/// What `swell print` takes.
std::span<const Explained> printTopics();
std::span<const Explained> environmentVariables();
std::span<const Explained> exitStatuses();

constexpr std::string_view kProgramSummary = "compile LLVM IR for AMD GPUs, and run the code on a simulator";
}  // namespace swell
