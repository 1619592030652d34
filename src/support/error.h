#pragma once

#include <string>
#include <vector>

#include "support/text.h"

namespace swell {
/// Bad or unsupported input. It is thrown where it is found, and the callers that know the function and the file
/// add them on its way out. Only `cli` prints it; the C API hands it over as data.
struct Error {
  std::string message;
  std::string file;
  std::string function;  ///< such as "kernel 'blur'"
  unsigned line = 0;     ///< from 1; 0 if unknown
  unsigned column = 0;
  std::vector<std::string> notes;

  /// "FILE:LINE:COLUMN: error: in FUNCTION: MESSAGE", and a line for each note.
  std::string render() const;
};

[[noreturn]] void failWith(fmt::string_view pattern, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail(Pattern<Args...> pattern, const Args&... args) {
  failWith(pattern, fmt::make_format_args(args...));
}

/// Swell's own mistake. It is an Error too, so that a host process survives it.
[[noreturn]] void failInternally(const char* claim, const char* file, int line);

/// Runs `work`, and names `file` in an Error from it that names none yet.
template <class Work>
decltype(auto) blamingFile(std::string_view file, Work&& work) {
  try {
    return work();
  } catch (Error& error) {
    if (error.file.empty()) error.file = file;
    throw;
  }
}
}  // namespace swell

/// Holds in every build: for what would otherwise become wrong code.
#define SWELL_CHECK(claim) ((claim) ? void(0) : ::swell::failInternally(#claim, __FILE_NAME__, __LINE__))
#define SWELL_UNREACHABLE(what) ::swell::failInternally(what, __FILE_NAME__, __LINE__)
#ifdef NDEBUG
#define SWELL_ASSERT(claim) void(sizeof(!(claim)))
#else
#define SWELL_ASSERT(claim) SWELL_CHECK(claim)
#endif
