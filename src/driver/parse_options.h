#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/options.h"

namespace swell {
/// A command line of `swell compile` or `swell opt`.
struct CompilerCommandLine {
  Options options;
  std::vector<std::string> inputs;
  std::string output;  ///< empty if not given
};

/// Takes llc's spellings: one dash or two, and a value after "=" or as the next word.
/// Throws an Error for an unknown flag or a bad value.
CompilerCommandLine parseCompilerFlags(std::span<const std::string> words);

/// A line for each flag, for --help.
std::string describeCompilerFlags();
}  // namespace swell
