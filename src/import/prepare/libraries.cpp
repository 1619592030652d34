#include "import/prepare/libraries.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/MemoryBuffer.h>

#include "import/module_facts.h"
#include "import/prepare/move_symbols.h"
#include "support/demangle.h"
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

constexpr llvm::StringRef kMangledGenericSpace = "U3AS0", kSpeltGenericSpace = " AS0";

std::string withoutGenericSpace(std::string text) {
  for (size_t at = text.find(kSpeltGenericSpace); at != text.npos; at = text.find(kSpeltGenericSpace, at))
    text.erase(at, kSpeltGenericSpace.size());
  return text;
}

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

bool Libraries::openFor(Library& library, llvm::StringRef part) {
  if (library.module) return true;
  if (!library.names.contains(part)) return false;
  library.module = blamingFile(library.path, [&] { return &readLibrary(source_, library.bytes, options_); });
  library.module->setModuleIdentifier(library.path);
  for (const llvm::Function& function : *library.module)
    if (function.getName().contains(kMangledGenericSpace))
      library.namesWithGenericSpace.emplace_back(function.getName());
  return true;
}

llvm::GlobalValue* Libraries::find(llvm::StringRef name) {
  if (libraries_.empty()) mapFiles();
  for (Library& library : libraries_) {
    if (!openFor(library, name)) continue;
    if (llvm::GlobalValue* const found = findShared(*library.module, name); found && !found->isDeclaration())
      return found;
  }
  return nullptr;
}

/// A qualifier renumbers a name's back-references, so the names are compared as the source would spell them.
std::string Libraries::spellingWithAddressSpace(llvm::StringRef name) {
  llvm::StringRef parameters = name;
  unsigned length = 0;
  if (!parameters.consume_front("_Z") || parameters.consumeInteger(10, length) || length > parameters.size()) return "";
  const llvm::StringRef stem = name.drop_back(parameters.size() - length);
  const std::string wanted = demangled(name);
  for (Library& library : libraries_) {
    if (!openFor(library, stem)) continue;
    for (const std::string& candidate : library.namesWithGenericSpace)
      if (candidate.starts_with(stem) && withoutGenericSpace(demangled(candidate)) == wanted) return candidate;
  }
  return "";
}
}  // namespace swell
