#pragma once

#include <string>
#include <string_view>
#include "support/interrupts.h"

namespace swell {
/// The folder that holds `path`, with a slash at its end.
std::string folderOf(std::string_view path);

bool isFolder(const std::string& path);
bool isRegularFile(const std::string& path);

/// As writeFile, after making the folders that lead to it.
void writeCreatingFolders(const std::string& path, std::string_view bytes);

/// What follows the last slash.
std::string_view nameInFolder(std::string_view path);

/// A private folder under TMPDIR. It goes with all that it holds, also if the program is interrupted.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  InterruptsDeferred untilRemoved_;
  std::string path_;
};
}  // namespace swell
