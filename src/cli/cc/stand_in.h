// The program under the names of lld, by which clang calls it during `swell cc`.
#pragma once

#include "cli/cc/words.h"

namespace swell::cc {
constexpr std::string_view kLinkersNames[] = {"lld", "ld.lld"};
bool isLinkersName(std::string_view path);

/// Compiles the bitcode that lld would, and leaves any other link to the real lld. Returns the exit status.
int standInForLinker(Words command);
}  // namespace swell::cc
