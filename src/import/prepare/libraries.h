#pragma once

#include <llvm/IR/Module.h>

#include "import/read/read_module.h"

namespace swell {
/// The files of Options::libraries, and after them what Swell supplies itself. Reading even the outline of a large
/// library takes longer than compiling a kernel, so a file is only opened for a name that occurs in it.
class Libraries {
 public:
  Libraries(SourceModule& source, const Options& options) : source_(source), options_(options) {}

  /// The first definition of that name that has not been moved out, or null.
  llvm::GlobalValue* find(llvm::StringRef name);
  /// ROCm's compilers write the generic address space into a mangled name, and clang 22 leaves it out. This is the
  /// library's name for a built-in that `find` does not know, or empty.
  std::string spellingWithAddressSpace(llvm::StringRef name);

 private:
  struct Library {
    llvm::StringRef bytes, names;
    std::string path;
    llvm::Module* module = nullptr;
    std::vector<std::string> namesWithGenericSpace;
  };
  void mapFiles();
  /// Reads the library if `part` is in one of its names. False if it is still unread.
  bool openFor(Library& library, llvm::StringRef part);

  SourceModule& source_;
  const Options& options_;
  std::vector<Library> libraries_;
  std::string ownText_;
};
}  // namespace swell
