#pragma once

#include <string>

// Scripts that teach a shell the commands, their flags and the values of those.
namespace swell {
std::string bashCompletion();
std::string zshCompletion();
std::string fishCompletion();
}  // namespace swell
