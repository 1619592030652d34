#include "support/folders.h"

#include <sys/stat.h>

#include "support/files.h"

namespace swell {
namespace {
mode_t typeOf(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}
}  // namespace

std::string folderOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == path.npos ? "./" : std::string(path.substr(0, slash + 1));
}

bool isFolder(const std::string& path) { return typeOf(path) == S_IFDIR; }

bool isRegularFile(const std::string& path) { return typeOf(path) == S_IFREG; }

void writeCreatingFolders(const std::string& path, std::string_view bytes) {
  // A folder that cannot be made shows as the failure to write the file.
  for (size_t slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1))
    ::mkdir(path.substr(0, slash).c_str(), 0777);
  writeFile(path, bytes);
}
}  // namespace swell
