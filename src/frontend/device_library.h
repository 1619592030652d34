#pragma once

#include <string>

#include "frontend/source_options.h"
#include "support/options.h"
#include "target/target.h"

// Where the libraries and headers that source code expects are installed.
namespace swell {
struct DeviceLibrary {
  std::string path;                ///< a folder of ROCm's bitcode files, or one file such as libclc's, or nothing
  std::vector<std::string> files;  ///< what to link for this chip and these flags
};

inline unsigned codeObjectVersionFor(const Options& options) {
  return options.codeObjectVersion ? options.codeObjectVersion : 6;
}

/// As named, or else for source code as found. Throws an Error if the one that was named cannot serve.
DeviceLibrary findDeviceLibrary(const SourceOptions& source, Language language, const Target& target,
                                unsigned codeObjectVersion);

/// The prefix that holds include/hip/hip_runtime.h, or nothing.
std::string findHipInstallation();
}  // namespace swell
