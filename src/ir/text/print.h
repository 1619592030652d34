#pragma once

#include <string>

namespace swell {
class Function;
struct Module;
struct Target;

/// The text form of generic IR, which docs/generic-ir.md describes and `readGenericText` reads.
std::string printGenericText(const Module& module, const Target& target);
std::string printGenericText(const Function& function);
}  // namespace swell
