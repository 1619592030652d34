#pragma once

#include "frontend/source_options.h"
#include "support/error.h"
#include "support/options.h"

namespace swell {
/// "cl", "hip" or "ir".
std::string_view languageOf(std::string_view fileName, const SourceOptions& source);

struct ClangMessage {
  Error text;
  bool isWarning = false;
};

struct FrontEndOutcome {
  std::string bitcode;  ///< empty after an error, which is then among the messages
  std::vector<ClangMessage> messages;
  std::string deviceLibrary;  ///< the one that was linked, if any
};

/// Has the installed clang turn OpenCL C or HIP into optimised bitcode for options.cpu, with the device library linked.
FrontEndOutcome runFrontEnd(std::string_view text, const std::string& fileName, const SourceOptions& source,
                            const Options& options);
}  // namespace swell
