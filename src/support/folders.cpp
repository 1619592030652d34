#include "support/folders.h"

#include <sys/stat.h>

#include <ftw.h>
#include <cstdio>
#include <cstdlib>
#include "support/error.h"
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

std::string_view nameInFolder(std::string_view path) { return path.substr(path.rfind('/') + 1); }

TemporaryFolder::TemporaryFolder() {
  const char* const parent = std::getenv("TMPDIR");
  path_ = format("{}/swell-XXXXXX", parent && *parent ? parent : "/tmp");
  if (!::mkdtemp(path_.data())) fail("cannot make a temporary folder in '{}'", folderOf(path_));
}

TemporaryFolder::~TemporaryFolder() {
  constexpr int kOpenFolders = 8;
  ::nftw(
      path_.c_str(), [](const char* path, const struct stat*, int, FTW*) { return std::remove(path), 0; }, kOpenFolders,
      FTW_DEPTH | FTW_PHYS);
}
}  // namespace swell
