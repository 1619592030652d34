#pragma once

#include <string>
#include <vector>

namespace swell {
/// What the user asked of clang and the device library.
struct SourceOptions {
  std::string language;  ///< empty: as the file's name says
  std::string clang, deviceLibrary;
  bool linksDeviceLibrary = true;
  std::vector<std::string> clangFlags;
};
}  // namespace swell
