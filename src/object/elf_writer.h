#pragma once

#include "object/bytes.h"
#include "object/dwarf_lines.h"
#include "object/link.h"

namespace swell {
/// Appends a name to a table of names, and returns its offset.
uint32_t addString(std::string& table, std::string_view text);

/// The entries of a symbol table, locals first, as ELF demands.
struct SymbolTable {
  std::vector<uint32_t> members, nameOffsets;
  std::string names = std::string(1, '\0');
  uint32_t firstOwn = 1;  ///< the entry of the first member
  uint32_t firstGlobal = 1;

  template <class Predicate>
  SymbolTable(const ObjectContents& contents, Predicate isMember) {
    for (const bool wantsLocal : {true, false})
      for (uint32_t at = 0; at < contents.symbols.size(); ++at) {
        const ObjectContents::Symbol& symbol = contents.symbols[at];
        if ((symbol.binding == elf::Symbol::Local) != wantsLocal || !isMember(at)) continue;
        members.push_back(at);
        nameOffsets.push_back(addString(names, symbol.name));
        firstGlobal += wantsLocal;
      }
  }
  uint64_t count() const { return members.size() + firstOwn; }
};

/// What writing a linked and a relocatable object have in common. Each `add` appends a section and returns its number.
class ElfWriter {
 protected:
  ElfWriter(const ObjectContents& contents, const Target& target) : contents_(contents), target_(target) {}

  /// With `bytes`, or else `sizeBytes` of zeros.
  uint32_t addSection(std::string_view name, elf::Section section, std::string_view bytes = {});
  void addContent(ObjectContents::SectionId id);
  uint32_t addNote();
  uint32_t addSymbolSection(std::string_view name, uint32_t type, uint64_t flags, const SymbolTable& table,
                            uint32_t names);
  /// In the order of DebugSections::Id, from `firstDebugSection_`.
  DebugSections addDebugSections();

  std::string nameOf(uint32_t section) const { return &sectionNames_[sections_[section].name]; }
  bool isDefined(uint32_t symbol) const { return contents_.symbols[symbol].section != ObjectContents::Undefined; }
  uint64_t addressOf(uint32_t symbol) const;
  template <class T>
  void storeEntry(uint32_t section, uint64_t at, const T& entry) {
    storeBytes(file_, sections_[section].offset + at * sizeof entry, entry);
  }
  void writeSymbols(const SymbolTable& table, uint32_t section);
  /// Adds the sections' names and their table, and fills in the header, for which the file's start has been left free.
  std::string finish(uint16_t type, size_t segmentCount);

  const ObjectContents& contents_;
  const Target& target_;
  std::string file_;
  std::vector<elf::Section> sections_ = std::vector<elf::Section>(1);
  uint32_t contentSections_[ObjectContents::Undefined] = {}, firstDebugSection_ = 0;
  bool givesAddresses_ = true;
  uint64_t addressShift_ = 0;  ///< of the next section in memory, against its place in the file

 private:
  std::string sectionNames_ = std::string(1, '\0');
};
}  // namespace swell
