#include "import/prepare/libraries.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/MemoryBuffer.h>

#include "import/module_facts.h"
#include "import/prepare/move_symbols.h"
#include "support/error.h"
#include "support/options.h"

namespace swell {
namespace {
/// For libclc, which lacks it. The runtime's buffer starts with the bytes that are taken, and those that it has in all.
constexpr llvm::StringRef kOwnLibrary = R"(
define ptr addrspace(1) @__printf_alloc(i32 %bytes) {
entry:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %slot = getelementptr i8, ptr addrspace(4) %hidden, i64 OFFSET
  %buffer = load ptr addrspace(1), ptr addrspace(4) %slot
  %sizeSlot = getelementptr i8, ptr addrspace(1) %buffer, i64 4
  %size = load i32, ptr addrspace(1) %sizeSlot
  %first = load atomic i32, ptr addrspace(1) %buffer syncscope("agent") monotonic, align 4
  br label %measure
measure:
  %taken = phi i32 [ %first, %entry ], [ %seen, %claim ]
  %end = add i32 %taken, %bytes
  %fits = icmp ule i32 %end, %size
  br i1 %fits, label %claim, label %full
claim:
  %swap = cmpxchg ptr addrspace(1) %buffer, i32 %taken, i32 %end syncscope("agent") monotonic monotonic
  %seen = extractvalue { i32, i1 } %swap, 0
  %isOurs = extractvalue { i32, i1 } %swap, 1
  br i1 %isOurs, label %done, label %measure
done:
  %start = add i32 %taken, 8
  %record = getelementptr i8, ptr addrspace(1) %buffer, i32 %start
  ret ptr addrspace(1) %record
full:
  ret ptr addrspace(1) null
})";

/// Bitcode has its symbols' names side by side in one table.
llvm::StringRef namesIn(llvm::StringRef bytes) {
  if (!isBitcode(bytes)) return bytes;
  const auto contents = llvm::expectedToOptional(llvm::getBitcodeFileContents({bytes, ""}));
  if (!contents || contents->Mods.empty()) fail("the library is not valid bitcode");
  return contents->Mods[0].getStrtab();
}
}  // namespace

void Libraries::mapFiles() {
  for (const std::string& path : options_.libraries) {
    auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!file) throw Error{.message = "cannot read the file: " + file.getError().message(), .file = path};
    const llvm::StringRef bytes = source_.libraryFiles.emplace_back(std::move(*file))->getBuffer();
    libraries_.push_back({bytes, blamingFile(path, [&] { return namesIn(bytes); }), path});
  }
  constexpr std::string_view kBlank = "OFFSET";
  ownText_ = kOwnLibrary;
  ownText_.replace(ownText_.find(kBlank), kBlank.size(),
                   std::to_string(printfBufferOffset(codeObjectVersionOf(*source_.module, options_))));
  libraries_.push_back({ownText_, "__printf_alloc"});
}

llvm::GlobalValue* Libraries::find(llvm::StringRef name) {
  if (libraries_.empty()) mapFiles();
  for (Library& library : libraries_) {
    if (!library.module && !library.names.contains(name)) continue;
    if (!library.module) {
      library.module = blamingFile(library.path, [&] { return &readLibrary(source_, library.bytes, options_); });
      library.module->setModuleIdentifier(library.path);
    }
    if (llvm::GlobalValue* const found = findShared(*library.module, name); found && !found->isDeclaration())
      return found;
  }
  return nullptr;
}
}  // namespace swell
