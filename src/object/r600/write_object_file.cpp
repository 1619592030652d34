#include <cstring>

#include "object/r600/elf_layout.h"
#include "object/r600/object_file.h"

namespace swell::r600 {
namespace {
template <class T>
void put(std::string& out, const T& item) {
  out.append(reinterpret_cast<const char*>(&item), sizeof item);
}

class Writer {
 public:
  explicit Writer(const ObjectFile& object) : object_(object) {}

  std::string write() {
    file_.reserve(object_.text.size() + 1024);
    file_.resize(sizeof(Elf32_Ehdr));
    sections_.resize(kText);
    const std::string symbols = symbolTable();
    const bool hasRelocations = !object_.relocations.empty();
    const std::string config = configs();

    addSection(
        ".text", object_.text,
        {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR, .sh_addralign = elf::kKernelAlignBytes});
    if (hasRelocations) {
      addSection(".rel.text", relocationTable(),
                 {.sh_type = SHT_REL,
                  .sh_flags = SHF_INFO_LINK,
                  .sh_info = kText,
                  .sh_addralign = 4,
                  .sh_entsize = sizeof(Elf32_Rel)});
    }
    if (!config.empty()) addSection(".AMDGPU.config", config, {.sh_type = SHT_PROGBITS, .sh_addralign = 1});
    addSection(".note.GNU-stack", "", {.sh_type = SHT_PROGBITS, .sh_addralign = 1});
    if (hasRelocations) sections_[kText + 1].sh_link = uint32_t(sections_.size());
    addSection(".symtab", symbols,
               {.sh_type = SHT_SYMTAB,
                .sh_link = kStrings,
                .sh_info = firstGlobalEntry_,
                .sh_addralign = 4,
                .sh_entsize = sizeof(Elf32_Sym)});
    const uint32_t name = addString(".strtab");
    sections_[kStrings] = placed(strings_, {.sh_name = name, .sh_type = SHT_STRTAB, .sh_addralign = 1});
    writeHeaders();
    return std::move(file_);
  }

 private:
  static constexpr uint16_t kStrings = 1, kText = 2;
  static constexpr uint32_t kTextEntry = 1;

  uint32_t addString(std::string_view text) {
    const size_t offset = strings_.size();
    strings_.append(text).push_back('\0');
    return uint32_t(offset);
  }
  void alignTo(size_t bytes) { file_.resize((file_.size() + bytes - 1) / bytes * bytes); }
  Elf32_Shdr placed(std::string_view content, Elf32_Shdr section) {
    alignTo(section.sh_addralign);
    section.sh_offset = uint32_t(file_.size());
    section.sh_size = uint32_t(content.size());
    file_ += content;
    return section;
  }
  void addSection(std::string_view name, std::string_view content, Elf32_Shdr section) {
    section.sh_name = addString(name);
    sections_.push_back(placed(content, section));
  }

  std::string symbolTable() {
    std::string table;
    put(table, Elf32_Sym{});
    put(table, Elf32_Sym{.st_info = ELF32_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = kText});
    entryOfSymbol_.resize(object_.symbols.size());
    addSymbols(table, true);
    firstGlobalEntry_ = uint32_t(table.size() / sizeof(Elf32_Sym));
    addSymbols(table, false);
    return table;
  }

  void addSymbols(std::string& table, bool areLocal) {
    for (size_t at = 0; at < object_.symbols.size(); ++at) {
      const TextSymbol& symbol = object_.symbols[at];
      if ((symbol.binding == TextSymbol::Binding::Local) != areLocal) continue;
      entryOfSymbol_[at] = uint32_t(table.size() / sizeof(Elf32_Sym));
      const unsigned type = symbol.isKernel ? STT_FUNC : STT_OBJECT;
      put(table, Elf32_Sym{addString(symbol.name), symbol.offsetBytes, symbol.sizeBytes,
                           uint8_t(ELF32_ST_INFO(unsigned(symbol.binding), type)), symbol.visibility, kText});
    }
  }

  std::string relocationTable() const {
    std::string table;
    for (const Relocation& relocation : object_.relocations) {
      const uint32_t entry = relocation.symbol == Relocation::kText ? kTextEntry : entryOfSymbol_[relocation.symbol];
      put(table, Elf32_Rel{relocation.offsetBytes, ELF32_R_INFO(entry, elf::kRelocationAbs32)});
    }
    return table;
  }

  std::string configs() const {
    std::string table;
    for (const TextSymbol& symbol : object_.symbols) {
      if (symbol.isKernel) put(table, elf::wordsOf(symbol.config));
    }
    return table;
  }

  void writeHeaders() {
    alignTo(4);
    const Elf32_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                            .e_type = ET_REL,
                            .e_machine = elf::kMachineAmdgpu,
                            .e_version = EV_CURRENT,
                            .e_shoff = uint32_t(file_.size()),
                            .e_flags = elf::kFlagsCypress,
                            .e_ehsize = sizeof(Elf32_Ehdr),
                            .e_shentsize = sizeof(Elf32_Shdr),
                            .e_shnum = uint16_t(sections_.size()),
                            .e_shstrndx = kStrings};
    std::memcpy(file_.data(), &header, sizeof header);
    for (const Elf32_Shdr& section : sections_) put(file_, section);
  }

  const ObjectFile& object_;
  std::string file_, strings_ = std::string(1, '\0');
  std::vector<Elf32_Shdr> sections_;
  std::vector<uint32_t> entryOfSymbol_;
  uint32_t firstGlobalEntry_ = 0;
};
}  // namespace

std::string writeObjectFile(const ObjectFile& object) { return Writer(object).write(); }
}  // namespace swell::r600
