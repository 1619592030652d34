#pragma once

#include <span>
#include <string>
#include <string_view>

namespace swell {
struct ProcessOutcome {
  bool succeeded = false;
  std::string output, errors;
};

/// The path of the program that a shell would run for `name`, or nothing.
std::string findProgram(const std::string& name);

/// Runs the program at words[0], without a shell, and waits for it. Throws an Error if it cannot start.
ProcessOutcome runProgram(std::span<const std::string> words, std::string_view input);
/// The same with this program's standard streams. Returns the exit status as a shell reports it.
int runInForeground(std::span<const std::string> words);
/// Runs the program in this one's place.
[[noreturn]] void becomeProgram(std::span<const std::string> words);
}  // namespace swell
