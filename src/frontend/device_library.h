#pragma once

#include <string>

#include "frontend/source_options.h"
#include "target/target.h"

// Where the libraries and headers that source code expects are installed.
namespace swell {
/// A folder of ROCm's bitcode files or one file of libclc's, as named or found; or nothing.
/// Throws an Error if the one that was named cannot serve.
std::string findDeviceLibrary(const SourceOptions& source, bool isHip, const Target& target,
                              unsigned codeObjectVersion);

/// The prefix that holds include/hip/hip_runtime.h, or nothing.
std::string findHipInstallation();
}  // namespace swell
