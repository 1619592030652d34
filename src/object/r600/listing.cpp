#include "object/r600/listing.h"

#include <algorithm>
#include <cstring>

#include "isa/r600/decode.h"
#include "isa/r600/print.h"
#include "object/r600/elf_layout.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
class Lister {
 public:
  explicit Lister(const ObjectFile& object)
      : object_(object), relocatedText_(object.relocatedText()), isRelocated_(object.text.size()) {
    for (const Relocation& relocation : object.relocations) isRelocated_[relocation.offsetBytes] = true;
  }

  std::string list() {
    for (const TextSymbol& symbol : object_.symbols) {
      try {
        symbol.isKernel ? listKernel(symbol) : listConstant(symbol);
      } catch (Error& error) {
        error.function = format("kernel '{}'", symbol.name);
        throw;
      }
    }
    return std::move(out_);
  }

 private:
  uint32_t dwordAt(size_t offset) const {
    uint32_t dword = 0;
    std::memcpy(&dword, relocatedText_.data() + offset, sizeof dword);
    return dword;
  }

  std::string nameOfAddress(uint32_t address) const {
    const auto after = std::upper_bound(object_.symbols.begin(), object_.symbols.end(), address,
                                        [](uint32_t at, const TextSymbol& symbol) { return at < symbol.offsetBytes; });
    if (after == object_.symbols.begin()) return format(".text+{}", address);
    const TextSymbol& symbol = after[-1];
    return address == symbol.offsetBytes ? symbol.name : format("{}+{}", symbol.name, address - symbol.offsetBytes);
  }

  void openSymbol(const TextSymbol& symbol) {
    out_ += "\t.text\n";
    if (symbol.binding != TextSymbol::Binding::Local) {
      append(out_, "\t.{}\t{}\n", symbol.binding == TextSymbol::Binding::Weak ? "weak" : "globl", symbol.name);
    }
    if (symbol.isKernel) out_ += "\t.p2align\t8\n";
    append(out_, "\t.type\t{},@{}\n{}:\n", symbol.name, symbol.isKernel ? "function" : "object", symbol.name);
  }

  void listConstant(const TextSymbol& symbol) {
    openSymbol(symbol);
    const size_t end = size_t{symbol.offsetBytes} + symbol.sizeBytes;
    size_t offset = symbol.offsetBytes;
    for (; offset + 4 <= end; offset += 4) {
      const uint32_t dword = dwordAt(offset);
      append(out_, "\t.long\t{}\n", isRelocated_[offset] ? nameOfAddress(dword) : format("0x{:x}", dword));
    }
    for (; offset < end; ++offset) append(out_, "\t.byte\t{}\n", uint8_t(object_.text[offset]));
    append(out_, "\t.size\t{}, {}\n", symbol.name, symbol.sizeBytes);
  }

  void listKernel(const TextSymbol& kernel) {
    out_ += "\t.section\t.AMDGPU.config,\"\",@progbits\n";
    for (const uint32_t word : elf::wordsOf(kernel.config)) append(out_, "\t.long\t{}\n", word);
    openSymbol(kernel);
    const Program program = decodeProgram(object_.bytesOf(kernel));
    for (const Step& step : program) append(out_, "\t{}\n", print(step.inst));
    for (const Step& step : program) {
      if (!step.fetches.empty()) append(out_, "\tFetch clause starting at {}:\n", step.inst.address);
      for (const FetchInst& fetch : step.fetches) append(out_, "\t  {}\n", print(fetch));
    }
    for (const Step& step : program) {
      if (!step.groups.empty()) append(out_, "\tALU clause starting at {}:\n", step.inst.address);
      size_t offset = kernel.offsetBytes + size_t{step.inst.address} * kWordBytes;
      for (const Group& group : step.groups) {
        listGroup(group, offset);
        offset += size_t{group.words()} * kWordBytes;
      }
    }
    append(out_, "\t.size\t{}, {}\n\t;SQ_PGM_RESOURCES:STACK_SIZE = {}\n", kernel.name, kernel.sizeBytes,
           kernel.config.stackEntries);
  }

  void listGroup(const Group& group, size_t offset) {
    for (unsigned slot = 0; slot < kSlots; ++slot) {
      if (group.uses(slot)) append(out_, "\t  {}\n", print(group.slots[slot], group.usedSlots >> slot == 1));
    }
    offset += size_t{group.instructionCount()} * kWordBytes;
    for (unsigned at = 0; at < group.literalCount; at += 2, offset += kWordBytes) {
      append(out_, "\t{}, {}\n", literalAt(offset), literalAt(offset + 4));
    }
  }

  std::string literalAt(size_t offset) const {
    return isRelocated_[offset] ? "@" + nameOfAddress(dwordAt(offset)) : printLiteral(dwordAt(offset));
  }

  const ObjectFile& object_;
  std::string relocatedText_;
  std::vector<bool> isRelocated_;  ///< for each byte of the text: whether a relocated dword starts there
  std::string out_;
};
}  // namespace

std::string listObjectFile(const ObjectFile& object) { return Lister(object).list(); }
}  // namespace swell::r600
