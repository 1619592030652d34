#include "object/code_object.h"

#include <algorithm>

#include "object/bytes.h"

namespace swell {
namespace {
template <class T>
const T* findNamed(const std::vector<T>& items, std::string_view name) {
  const auto found = std::find_if(items.begin(), items.end(), [&](const T& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}
}  // namespace

const LoadedKernel* CodeObject::findKernel(std::string_view name) const { return findNamed(kernels, name); }
const LoadedShader* CodeObject::findShader(std::string_view name) const { return findNamed(shaders, name); }
const ObjectSymbol* CodeObject::findSymbol(std::string_view name) const { return findNamed(symbols, name); }

const ObjectSymbol* CodeObject::functionAt(uint64_t address) const {
  auto after = std::partition_point(symbols.begin(), symbols.end(),
                                    [&](const ObjectSymbol& symbol) { return symbol.address <= address; });
  while (after != symbols.begin())
    if (--after; after->isFunction && after->isDefined)
      return address - after->address < after->sizeBytes ? &*after : nullptr;
  return nullptr;
}

Target CodeObject::targetOf(const LoadedKernel& kernel) const {
  return withCuMode(withWaveSize(target, kernel.waveSize), !kernel.descriptor.wgpMode);
}

std::string CodeObject::relocatedImage(uint64_t base) const {
  std::string loaded = image;
  for (const Relocation& relocation : relocations) {
    if (!relocation.undefinedSymbol.empty())
      fail("the code object needs the undefined symbol '{}'", relocation.undefinedSymbol);
    const uint64_t address = base + static_cast<uint64_t>(relocation.addend);
    if (relocation.kind == Relocation::Kind::Abs64) {
      storeBytes(loaded, relocation.address, address);
    } else {
      storeBytes(loaded, relocation.address,
                 static_cast<uint32_t>(relocation.kind == Relocation::Kind::Abs32Hi ? address >> 32 : address));
    }
  }
  return loaded;
}
}  // namespace swell
