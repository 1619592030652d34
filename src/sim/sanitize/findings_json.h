#pragma once

#include <span>
#include <string>

#include "sim/sanitize/findings.h"

namespace swell::sim {
/// An object on one line, as docs/sanitizer.md describes it. It is safe inside an HTML script.
std::string toJson(const Finding& finding);
std::string toJson(std::span<const Finding> findings);
}  // namespace swell::sim
