#include <algorithm>
#include <cstring>

#include "object/r600/elf_layout.h"
#include "object/r600/object_file.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) fail("damaged R600 object file: {} is cut short", what);
  return bytes.substr(offset, size);
}

template <class T>
T readAt(std::string_view bytes, uint64_t offset, std::string_view what) {
  T item;
  std::memcpy(&item, slice(bytes, offset, sizeof item, what).data(), sizeof item);
  return item;
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : bytes_(bytes), header_(readAt<Elf32_Ehdr>(bytes, 0, "the header")) {}

  ObjectFile read() {
    if (!isObjectFile(bytes_) || header_.e_machine != elf::kMachineAmdgpu) fail("not an object file for an AMD GPU");
    if (header_.e_flags != elf::kFlagsCypress) {
      fail("the object file is for chip 0x{:x}, but cypress is the only R600 chip that Swell knows", header_.e_flags);
    }
    for (unsigned at = 1; at < header_.e_shnum; ++at) {
      const std::string_view name = stringAt(header_.e_shstrndx, section(at).sh_name);
      if (name == ".text") text_ = at;
      if (name == ".rel.text") relocations_ = at;
      if (name == ".AMDGPU.config") config_ = at;
      if (section(at).sh_type == SHT_SYMTAB) symbols_ = at;
    }
    object_.text = contentOf(text_);
    readSymbols();
    readConfigs();
    readRelocations();
    return std::move(object_);
  }

 private:
  Elf32_Shdr section(unsigned at) const {
    if (at >= header_.e_shnum) fail("damaged R600 object file: there is no section {}", at);
    return readAt<Elf32_Shdr>(bytes_, header_.e_shoff + uint64_t{at} * sizeof(Elf32_Shdr), "the table of sections");
  }
  std::string_view contentOf(unsigned at) const {
    return at ? slice(bytes_, section(at).sh_offset, section(at).sh_size, "a section") : std::string_view();
  }
  std::string_view stringAt(unsigned table, uint32_t offset) const {
    const std::string_view strings = contentOf(table);
    const size_t end = strings.find('\0', offset);
    return slice(strings, offset, end - offset, "a name");
  }
  Elf32_Sym symbolAt(size_t at) const {
    return readAt<Elf32_Sym>(contentOf(symbols_), at * sizeof(Elf32_Sym), "the table of symbols");
  }

  void readSymbols() {
    const size_t count = contentOf(symbols_).size() / sizeof(Elf32_Sym);
    std::vector<std::pair<uint32_t, uint32_t>> offsetsAndEntries;
    for (uint32_t at = 1; at < count; ++at) {
      const Elf32_Sym symbol = symbolAt(at);
      const unsigned type = ELF32_ST_TYPE(symbol.st_info);
      const bool isWanted = text_ && symbol.st_shndx == text_ && (type == STT_FUNC || type == STT_OBJECT);
      if (isWanted) offsetsAndEntries.emplace_back(symbol.st_value, at);
    }
    std::sort(offsetsAndEntries.begin(), offsetsAndEntries.end());
    positionOfEntry_.assign(count, Relocation::kText);
    for (const auto& [offset, entry] : offsetsAndEntries) {
      const Elf32_Sym symbol = symbolAt(entry);
      slice(object_.text, offset, symbol.st_size, "a symbol");
      const unsigned binding = std::min<unsigned>(ELF32_ST_BIND(symbol.st_info), STB_WEAK);
      positionOfEntry_[entry] = uint32_t(object_.symbols.size());
      object_.symbols.push_back({.name = std::string(stringAt(section(symbols_).sh_link, symbol.st_name)),
                                 .offsetBytes = offset,
                                 .sizeBytes = symbol.st_size,
                                 .isKernel = ELF32_ST_TYPE(symbol.st_info) == STT_FUNC,
                                 .binding = TextSymbol::Binding(binding),
                                 .visibility = uint8_t(ELF32_ST_VISIBILITY(symbol.st_other))});
    }
  }

  void readConfigs() {
    size_t offset = 0;
    for (TextSymbol& symbol : object_.symbols) {
      if (!symbol.isKernel) continue;
      const auto words = readAt<elf::ConfigWords>(contentOf(config_), offset, ".AMDGPU.config");
      if (words[0] != elf::kProgramResources || words[4] != elf::kLdsAllocation) {
        fail(".AMDGPU.config does not describe '{}' as a compute kernel", symbol.name);
      }
      symbol.config = elf::configOf(words);
      offset += sizeof words;
    }
  }

  void readRelocations() {
    const std::string_view table = contentOf(relocations_);
    for (size_t offset = 0; offset < table.size(); offset += sizeof(Elf32_Rel)) {
      const auto relocation = readAt<Elf32_Rel>(table, offset, "a relocation");
      const unsigned type = ELF32_R_TYPE(relocation.r_info), entry = ELF32_R_SYM(relocation.r_info);
      if (type != elf::kRelocationAbs32) fail("relocation type {} is not supported for R600", type);
      slice(object_.text, relocation.r_offset, 4, "a relocated dword");
      const Elf32_Sym symbol = symbolAt(entry);
      if (symbol.st_shndx != text_ || (positionOfEntry_[entry] == Relocation::kText && symbol.st_value)) {
        fail("the code refers to '{}', which is not in .text", stringAt(section(symbols_).sh_link, symbol.st_name));
      }
      object_.relocations.push_back({relocation.r_offset, positionOfEntry_[entry]});
    }
  }

  std::string_view bytes_;
  Elf32_Ehdr header_;
  unsigned text_ = 0, relocations_ = 0, config_ = 0, symbols_ = 0;  ///< sections; 0 if absent
  std::vector<uint32_t> positionOfEntry_;
  ObjectFile object_;
};
}  // namespace

bool isObjectFile(std::string_view bytes) {
  return bytes.size() > EI_CLASS && bytes.starts_with(ELFMAG) && bytes[EI_CLASS] == ELFCLASS32;
}

ObjectFile readObjectFile(std::string_view bytes) { return Reader(bytes).read(); }

std::string ObjectFile::relocatedText() const {
  std::string relocated = text;
  for (const Relocation& relocation : relocations) {
    if (relocation.symbol == Relocation::kText) continue;
    const uint32_t address =
        readAt<uint32_t>(text, relocation.offsetBytes, ".text") + symbols[relocation.symbol].offsetBytes;
    std::memcpy(relocated.data() + relocation.offsetBytes, &address, sizeof address);
  }
  return relocated;
}
}  // namespace swell::r600
