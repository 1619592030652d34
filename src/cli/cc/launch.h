#pragma once

#include <span>
#include <string>

namespace swell::cc {
/// `swell cc`, with the words after those two. Returns the compiler's exit status.
int launch(std::span<const std::string> words);
}  // namespace swell::cc
