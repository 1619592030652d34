#include <algorithm>

#include "object/bytes.h"
#include "object/code_object.h"

namespace swell {
namespace {
template <class Item, class Move>
void appendMoved(std::vector<Item>& all, std::vector<Item>& added, Move move) {
  for (Item& item : added) move(all.emplace_back(std::move(item)));
}
}  // namespace

void appendCodeObject(CodeObject& whole, CodeObject part) {
  if (whole.image.empty()) return void(whole = std::move(part));
  if (whole.target.name != part.target.name)
    fail("code for {} and for {} cannot be loaded together", whole.target.name, part.target.name);
  if (whole.kernels.empty()) whole.target = part.target;
  constexpr uint64_t kPageBytes = 4096;
  const uint64_t base = roundUp(whole.image.size(), kPageBytes);
  whole.image.resize(base);
  whole.image += part.image;
  appendMoved(whole.segments, part.segments, [&](LoadedSegment& segment) { segment.address += base; });
  appendMoved(whole.symbols, part.symbols, [&](ObjectSymbol& symbol) { symbol.address += base; });
  appendMoved(whole.relocations, part.relocations, [&](Relocation& relocation) {
    relocation.address += base;
    if (relocation.undefinedSymbol.empty()) relocation.addend += int64_t(base);
  });
  // Each object that uses a template's kernel has its own copy.
  std::erase_if(part.kernels, [&](const LoadedKernel& kernel) { return whole.findKernel(kernel.name); });
  appendMoved(whole.kernels, part.kernels, [&](LoadedKernel& kernel) {
    kernel.descriptorAddress += base;
    kernel.entryAddress += base;
  });
  std::ranges::move(part.printfFormats, std::back_inserter(whole.printfFormats));
  appendLineTable(whole.lines, part.lines, base);
}
}  // namespace swell
