#pragma once

#include <string>
#include <string_view>

// The module of LLVM IR at the top of a MIR file. It matters only for the functions' calling conventions and
// attributes, so Swell handles it as text.
namespace swell {
struct Module;
struct Target;

/// An indented module that declares each symbol, and defines each function with an empty body.
std::string describeAsIr(const Module& module, const Target& target);

/// Gives the module's functions the conventions and attributes that `ir` has for them.
void applyEmbeddedIr(std::string_view ir, Module& module);

/// The value of the first `"key"="value"` in `text`, or nothing.
std::string_view attributeValue(std::string_view text, std::string_view key);
}  // namespace swell
