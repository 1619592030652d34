#pragma once

#include <string>
#include <string_view>

namespace swell {
/// The folder that holds `path`, with a slash at its end.
std::string folderOf(std::string_view path);

bool isFolder(const std::string& path);
bool isRegularFile(const std::string& path);

/// As writeFile, after making the folders that lead to it.
void writeCreatingFolders(const std::string& path, std::string_view bytes);
}  // namespace swell
