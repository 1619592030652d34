#include "import/read/triple.h"

#include <llvm/ADT/StringExtras.h>

#include "support/options.h"
#include "support/text.h"
#include "target/target.h"

namespace swell {
llvm::Triple chooseTriple(llvm::StringRef written, const Options& options) {
  if (!options.triple.empty()) written = options.triple;
  if (written.empty())
    return llvm::Triple(!options.cpu.empty() && findTarget(options.cpu).isR600() ? "r600--" : "amdgcn-amd-amdhsa");
  if (written.starts_with("amdgpu"))
    return llvm::Triple(llvm::Triple::normalize("amdgcn-" + written.split('-').second.str()));
  return llvm::Triple(llvm::Triple::normalize(written));
}

std::string chipInTriple(llvm::StringRef triple) {
  llvm::StringRef version = triple.split('-').first;
  if (!version.consume_front("amdgpu") || version.empty()) return "";
  const auto [major, minor] = version.split('.');
  if (minor.size() == 2) return format("gfx{}{}", major.str(), minor.str());
  return format("gfx{}{}{}-generic", major.str(), minor.empty() ? "" : "-", minor.str());
}

std::string chooseLayout(const llvm::Triple& triple, llvm::StringRef written) {
  std::string layout = triple.computeDataLayout();
  // Of two entries for one type, the later holds.
  for (const llvm::StringRef entry : llvm::split(written, '-'))
    if (!entry.empty() && llvm::StringRef("ifva").contains(entry[0])) (layout += '-') += entry;
  return layout;
}
}  // namespace swell
