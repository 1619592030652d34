#pragma once

#include "frontend/device_library.h"
#include "support/error.h"
#include "support/options.h"

namespace swell {
Language languageOf(std::string_view fileName, const SourceOptions& source);

struct ClangMessage {
  Error text;
  bool isWarning = false;
};

struct FrontEndOutcome {
  std::string bitcode;  ///< empty after an error, which is then among the messages
  std::vector<ClangMessage> messages;
  DeviceLibrary deviceLibrary;
};

/// Has the installed clang turn OpenCL C or HIP into bitcode for options.cpu. With options.runsOptimiser, that is as
/// the front end leaves it. Without, LLVM has linked the device library and optimised it.
FrontEndOutcome runFrontEnd(std::string_view text, const std::string& fileName, const SourceOptions& source,
                            const Options& options);
}  // namespace swell
