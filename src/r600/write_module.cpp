#include "r600/write_module.h"

#include <algorithm>
#include <cstring>

#include "ir/module.h"
#include "object/r600/elf_layout.h"
#include "object/r600/listing.h"
#include "object/r600/object_file.h"

namespace swell::r600 {
namespace {
/// Far more than a kernel's constants need, and little enough to hold in memory.
constexpr uint64_t kMaxTextBytes = uint64_t{1} << 30;

class Linker {
 public:
  explicit Linker(const Module& module) : module_(module), positions_(module.symbols.size(), kAbsent) {}

  ObjectFile link() {
    for (const Function& function : module_.functions) {
      if (!function.isKernel()) continue;
      TextSymbol& symbol = place(function.symbol, elf::kKernelAlignBytes);
      symbol.isKernel = true;
      symbol.config = {function.resources.vgprs, function.resources.branchStackEntries,
                       (function.kernel.ldsBytes + 3) / 4};
    }
    for (uint32_t at = 0; at < module_.symbols.size(); ++at) {
      const Symbol& symbol = module_.symbols[at];
      if (symbol.kind == Symbol::Kind::Constant && symbol.isDefined)
        place(SymbolId(at), std::max(symbol.alignBytes, 4U));
    }
    for (uint32_t at = 0; at < module_.symbols.size(); ++at) {
      if (positions_[at] != kAbsent) relocate(module_.symbols[at], object_.symbols[positions_[at]].offsetBytes);
    }
    return std::move(object_);
  }

 private:
  static constexpr uint32_t kAbsent = 0xffffffff;

  TextSymbol& place(SymbolId id, uint64_t alignBytes) {
    const Symbol& symbol = module_.symbols[index(id)];
    const uint64_t offset = (object_.text.size() + alignBytes - 1) / alignBytes * alignBytes;
    if (symbol.sizeBytes > kMaxTextBytes || offset + symbol.sizeBytes > kMaxTextBytes) {
      fail("with '{}', the code and constants take more than {} bytes", symbol.name, kMaxTextBytes);
    }
    object_.text.resize(offset);
    object_.text += symbol.bytes;
    object_.text.resize(offset + symbol.sizeBytes);
    constexpr uint8_t kVisibilities[] = {STV_DEFAULT, STV_HIDDEN, STV_PROTECTED};
    positions_[index(id)] = uint32_t(object_.symbols.size());
    return object_.symbols.emplace_back(TextSymbol{.name = symbol.name,
                                                   .offsetBytes = uint32_t(offset),
                                                   .sizeBytes = uint32_t(symbol.sizeBytes),
                                                   .binding = TextSymbol::Binding(symbol.binding),
                                                   .visibility = kVisibilities[unsigned(symbol.visibility)]});
  }

  void relocate(const Symbol& user, uint32_t userOffset) {
    for (const DataRelocation& relocation : user.relocations) {
      const uint32_t target = positions_[index(relocation.symbol)];
      if (target == kAbsent) {
        fail("'{}' needs the address of '{}', but on R600 only constants that the module defines have one", user.name,
             module_.symbols[index(relocation.symbol)].name);
      }
      const uint32_t offset = userOffset + uint32_t(relocation.offsetBytes), addend = uint32_t(relocation.addend);
      std::memcpy(object_.text.data() + offset, &addend, sizeof addend);
      object_.relocations.push_back({offset, target});
    }
  }

  const Module& module_;
  std::vector<uint32_t> positions_;  ///< of each of the module's symbols among the object's
  ObjectFile object_;
};
}  // namespace

std::string writeCodeObject(const Module& module) { return writeObjectFile(Linker(module).link()); }
std::string writeAssembly(const Module& module) { return listObjectFile(Linker(module).link()); }
}  // namespace swell::r600
