#pragma once

#include <string>
#include <string_view>

#include <span>
#include "support/input.h"
#include "support/options.h"

namespace swell {
/// Compiles LLVM IR, as text or bitcode, to what the options ask for: a code object, assembly or MIR.
/// Appends dumps, remarks and timings to `log`, even where it then throws an Error. Safe from many threads.
/// `assembly` receives the text of a code object as well.
std::string compile(std::string_view bytes, std::string_view fileName, const Options& options, std::string& log,
                    std::string* assembly = nullptr);

/// The same for several inputs, which are linked first.
std::string compile(std::span<const Input> inputs, const Options& options, std::string& log,
                    std::string* assembly = nullptr);

/// For a program that compiles one module at a time and then ends: the last `compile` leaves its memory unfreed.
void skipTeardown();
}  // namespace swell
