#include "object/elf_writer.h"

namespace swell {
namespace {
using Contents = ObjectContents;

bool isRelativeToPlace(uint32_t type) {
  using Type = elf::Relocation;
  return type == Type::Rel32 || type == Type::Rel64 || type == Type::Rel32Lo || type == Type::Rel32Hi;
}

/// A linker refuses a fixed distance to a symbol that the loader might find in another code object.
void protectNearSymbols(Contents& contents) {
  for (const Contents::Fixup& fixup : contents.fixups) {
    Contents::Symbol& symbol = contents.symbols[fixup.symbol];
    const bool isExported = symbol.section != Contents::Undefined && symbol.binding != elf::Symbol::Local;
    if (isRelativeToPlace(fixup.type) && isExported && symbol.visibility == elf::Symbol::DefaultVisibility)
      symbol.visibility = elf::Symbol::Protected;
  }
}

/// The table of symbols starts with one for each section, through which relocations reach places without a name.
class RelocatableWriter : ElfWriter {
 public:
  RelocatableWriter(const Contents& contents, const Target& target)
      : ElfWriter(contents, target),
        symbols_(contents, [&](uint32_t at) { return !contents.symbols[at].name.empty(); }) {
    givesAddresses_ = false;
  }

  std::string write() {
    file_.resize(sizeof(elf::Header));
    for (const Contents::SectionId id : {Contents::Code, Contents::Constants, Contents::Data, Contents::Zeros})
      addContent(id);
    addNote();
    const DebugSections debug = contents_.lines.rows.empty() ? DebugSections{} : addDebugSections();
    const auto patchable = uint32_t(sections_.size());
    relocations_.resize(patchable);
    const uint32_t table = addSymbols();
    for (const Contents::Fixup& fixup : contents_.fixups) relocate(fixup);
    for (const DebugSections::Reference& reference : debug.references) relocate(reference);
    for (uint32_t section = 1; section < patchable; ++section) addRelocations(section, table);
    return finish(elf::kRelocatable, 0);
  }

 private:
  uint32_t addSymbols() {
    const auto ofSections = uint32_t(relocations_.size() - 1);
    const uint32_t names = addSection(".strtab", {.type = elf::Section::Strings, .alignment = 1}, symbols_.names);
    symbols_.firstOwn += ofSections;
    symbols_.firstGlobal += ofSections;
    const uint32_t table = addSymbolSection(".symtab", elf::Section::Symbols, 0, symbols_, names);
    for (uint16_t section = 1; section <= ofSections; ++section)
      storeEntry(table, section, elf::Symbol{.type = elf::Symbol::OfSection, .section = section});
    writeSymbols(symbols_, table);
    entries_.resize(contents_.symbols.size());
    for (uint32_t at = 0; at < symbols_.members.size(); ++at) entries_[symbols_.members[at]] = symbols_.firstOwn + at;
    return table;
  }

  void relocate(const Contents::Fixup& fixup) {
    elf::Relocation relocation{fixup.offset, fixup.type, entries_[fixup.symbol], fixup.addend};
    if (!relocation.symbol) {
      const Contents::Symbol& label = contents_.symbols[fixup.symbol];
      if (!isDefined(fixup.symbol) || fixup.type == elf::Relocation::GotRel32Lo ||
          fixup.type == elf::Relocation::GotRel32Hi)
        fail("a temporary label must be defined, and cannot be reached through the GOT");
      relocation.symbol = contentSections_[label.section];
      relocation.addend += int64_t(label.offset);
    }
    appendBytes(relocations_[contentSections_[fixup.section]], relocation);
  }

  void relocate(const DebugSections::Reference& reference) {
    const uint32_t section = firstDebugSection_ + reference.from;
    ByteReader place = ByteReader(file_, "debug information").skip(sections_[section].offset + reference.offset);
    const elf::Relocation relocation = reference.to == DebugSections::Code
                                           ? elf::Relocation{reference.offset, elf::Relocation::Abs64,
                                                             contentSections_[Contents::Code], place.read<int64_t>()}
                                           : elf::Relocation{reference.offset, elf::Relocation::Abs32,
                                                             firstDebugSection_ + reference.to, place.read<uint32_t>()};
    appendBytes(relocations_[section], relocation);
  }

  void addRelocations(uint32_t section, uint32_t table) {
    if (relocations_[section].empty()) return;
    addSection(".rela" + nameOf(section),
               {.type = elf::Section::Relocations,
                .flags = elf::Section::NamesSection,
                .link = table,
                .info = section,
                .alignment = 8,
                .entryBytes = sizeof(elf::Relocation)},
               relocations_[section]);
  }

  SymbolTable symbols_;
  std::vector<uint32_t> entries_;         ///< of each symbol in the table, or 0
  std::vector<std::string> relocations_;  ///< by the section that they patch
};
}  // namespace

std::string writeObjectFile(ObjectContents contents, const Target& target, ObjectKind kind) {
  if (kind == ObjectKind::Linked) return linkObject(contents, target);
  protectNearSymbols(contents);
  return RelocatableWriter(contents, target).write();
}
}  // namespace swell
