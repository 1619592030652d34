#include "object/elf_writer.h"

namespace swell {
uint32_t addString(std::string& table, std::string_view text) {
  const auto offset = static_cast<uint32_t>(table.size());
  (table += text) += '\0';
  return offset;
}

uint32_t ElfWriter::addSection(std::string_view name, elf::Section section, std::string_view bytes) {
  section.name = addString(sectionNames_, name);
  file_.resize(roundUp(file_.size(), section.alignment));
  section.offset = file_.size();
  if (givesAddresses_ && section.flags & elf::Section::Allocated) section.address = section.offset + addressShift_;
  if (!bytes.empty()) section.sizeBytes = bytes.size();
  file_ += bytes;
  if (section.type != elf::Section::Zeros) file_.resize(section.offset + section.sizeBytes);
  sections_.push_back(section);
  return static_cast<uint32_t>(sections_.size() - 1);
}

void ElfWriter::addContent(ObjectContents::SectionId id) {
  using S = elf::Section;
  constexpr std::pair<std::string_view, uint64_t> kKinds[] = {
      {".rodata", 0}, {".text", S::Executable}, {".data", S::Writable}, {".bss", S::Writable}};
  const ObjectContents::Section& section = contents_.sections[id];
  contentSections_[id] = addSection(kKinds[id].first,
                                    {.type = id == ObjectContents::Zeros ? S::Zeros : S::Bits,
                                     .flags = S::Allocated | kKinds[id].second,
                                     .sizeBytes = section.size(),
                                     .alignment = section.alignBytes},
                                    section.bytes);
}

uint32_t ElfWriter::addNote() {
  std::string bytes;
  if (!contents_.metadata.empty()) {
    appendBytes(bytes, elf::Note{uint32_t(elf::Note::kOwner.size()), uint32_t(contents_.metadata.size()),
                                 elf::Note::kMetadata});
    for (const std::string_view part : {elf::Note::kOwner, std::string_view(contents_.metadata)}) {
      bytes += part;
      bytes.resize(roundUp(bytes.size(), 4));
    }
  }
  return addSection(".note", {.type = elf::Section::Note, .flags = elf::Section::Allocated, .alignment = 4}, bytes);
}

uint32_t ElfWriter::addSymbolSection(std::string_view name, uint32_t type, uint64_t flags, const SymbolTable& table,
                                     uint32_t names) {
  return addSection(name, {.type = type,
                           .flags = flags,
                           .sizeBytes = table.count() * sizeof(elf::Symbol),
                           .link = names,
                           .info = table.firstGlobal,
                           .alignment = 8,
                           .entryBytes = sizeof(elf::Symbol)});
}

DebugSections ElfWriter::addDebugSections() {
  const elf::Section code = sections_[contentSections_[ObjectContents::Code]];
  DebugSections debug = writeLineTable(contents_.lines, code.address, code.sizeBytes);
  constexpr elf::Section kPlain{.type = elf::Section::Bits, .alignment = 1};
  firstDebugSection_ = addSection(".debug_abbrev", kPlain, debug.abbreviations);
  addSection(".debug_info", kPlain, debug.info);
  addSection(".debug_line", kPlain, debug.lines);
  return debug;
}

uint64_t ElfWriter::addressOf(uint32_t symbol) const {
  const ObjectContents::Symbol& entry = contents_.symbols[symbol];
  return isDefined(symbol) ? sections_[contentSections_[entry.section]].address + entry.offset : 0;
}

void ElfWriter::writeSymbols(const SymbolTable& table, uint32_t section) {
  for (size_t at = 0; at < table.members.size(); ++at) {
    const uint32_t member = table.members[at];
    const ObjectContents::Symbol& symbol = contents_.symbols[member];
    const auto home = static_cast<uint16_t>(isDefined(member) ? contentSections_[symbol.section] : 0);
    storeEntry(section, table.firstOwn + at,
               elf::Symbol{table.nameOffsets[at], symbol.type, symbol.binding, symbol.visibility, home,
                           addressOf(member), symbol.sizeBytes});
  }
}

std::string ElfWriter::finish(uint16_t type, size_t segmentCount) {
  constexpr std::string_view kOwnName{".shstrtab", sizeof ".shstrtab"};
  addSection(kOwnName.data(), {.type = elf::Section::Strings, .alignment = 1}, sectionNames_ + std::string(kOwnName));
  file_.resize(roundUp(file_.size(), 8));

  const bool isForHsa = contents_.abi == elf::kAbiHsa;
  // Outside HSA, each feature has one bit, for "on or any".
  const auto isPossible = [](Setting setting) { return unsigned{setting == Setting::On || setting == Setting::Any}; };
  const unsigned features =
      isForHsa ? unsigned(target_.xnack) << elf::kXnackShift | unsigned(target_.sramecc) << elf::kSrameccShift
               : (isPossible(target_.xnack) | isPossible(target_.sramecc) << 1) << elf::kXnackShift;
  elf::Header header{.fileClass = elf::kClass64,
                     .byteOrder = elf::kLittleEndian,
                     .identVersion = 1,
                     .abi = contents_.abi,
                     .abiVersion = uint8_t(isForHsa ? contents_.version - elf::kVersionBias : 0),
                     .type = type,
                     .machine = elf::kAmdgpu,
                     .version = 1,
                     .segmentsOffset = segmentCount ? sizeof(elf::Header) : 0,
                     .sectionsOffset = file_.size(),
                     .flags = target_.elfMachine | features | (target_.isGeneric() ? elf::kGenericVersion1 : 0),
                     .headerBytes = sizeof(elf::Header),
                     .segmentBytes = sizeof(elf::Segment),
                     .segmentCount = uint16_t(segmentCount),
                     .sectionBytes = sizeof(elf::Section),
                     .sectionCount = uint16_t(sections_.size()),
                     .sectionNames = uint16_t(sections_.size() - 1)};
  elf::kMagic.copy(header.magic, sizeof header.magic);
  storeBytes(file_, 0, header);
  for (const elf::Section& section : sections_) appendBytes(file_, section);
  return std::move(file_);
}
}  // namespace swell
