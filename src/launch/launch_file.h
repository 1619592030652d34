#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "launch/compare.h"
#include "launch/json.h"
#include "launch/launch.h"
#include "launch/npy.h"

namespace swell::sim {
/// Gives the bytes of the files that a launch file names, or throws an Error.
class FileSource {
 public:
  virtual ~FileSource() = default;
  virtual std::string read(const std::string& name) = 0;
};

/// An array of a launch, and what is to happen to it afterwards.
struct LaunchArray {
  std::string role;  ///< such as "argument 2"
  Array array;
  std::string saveAs;  ///< a relative path that stays inside its folder, or nothing
  std::optional<Array> expected;
  Tolerance tolerance;
};

/// A launch with the memory that it points to.
struct LoadedLaunch {
  LoadedLaunch() = default;
  LoadedLaunch(LoadedLaunch&&) = default;

  Launch launch;
  std::list<LaunchArray> arrays;
};

/// The launches of a launch file, still as JSON, so that only one's arrays need be in memory at a time.
std::vector<Json> splitLaunchFile(std::string_view text);
/// Throws an Error, with its line and column, for whatever docs/launch-files.md does not allow.
LoadedLaunch loadLaunch(const Json& json, FileSource& files);
}  // namespace swell::sim
