#pragma once

#include <span>
#include <string>

namespace swell {
/// The words after the command's name. A command returns its exit status, or throws an Error.
using Arguments = std::span<const std::string>;

int compileCommand(Arguments arguments);
int optCommand(Arguments arguments);
int runCommand(Arguments arguments);
int disasmCommand(Arguments arguments);
int asmCommand(Arguments arguments);
}  // namespace swell
