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

 private:
  struct Library {
    llvm::StringRef bytes, names;
    std::string path;
    llvm::Module* module = nullptr;
  };
  void mapFiles();

  SourceModule& source_;
  const Options& options_;
  std::vector<Library> libraries_;
  std::string ownText_;
};
}  // namespace swell
