#include "object/link.h"

#include <algorithm>

#include "object/bytes.h"
#include "object/dwarf_lines.h"
#include "object/padding.h"

namespace swell {
namespace {
using Contents = ObjectContents;
using Type = elf::Relocation;
constexpr uint64_t kPageBytes = 4096;
constexpr uint32_t kNoSlot = ~0U;

uint32_t hashOf(std::string_view name) {
  uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + static_cast<uint8_t>(letter);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

uint32_t addString(std::string& table, std::string_view text) {
  const auto offset = static_cast<uint32_t>(table.size());
  (table += text) += '\0';
  return offset;
}

/// The entries of one of the two symbol tables, locals first, as ELF demands.
struct SymbolTable {
  std::vector<uint32_t> members, nameOffsets;
  std::string names = std::string(1, '\0');
  uint32_t firstGlobal = 1;

  template <class Predicate>
  SymbolTable(const Contents& contents, Predicate isMember) {
    for (const bool wantsLocal : {true, false})
      for (uint32_t at = 0; at < contents.symbols.size(); ++at) {
        const Contents::Symbol& symbol = contents.symbols[at];
        if ((symbol.binding == elf::Symbol::Local) != wantsLocal || !isMember(at)) continue;
        members.push_back(at);
        nameOffsets.push_back(addString(names, symbol.name));
        firstGlobal += wantsLocal;
      }
  }
  uint64_t count() const { return members.size() + 1; }
};

class Linker {
 public:
  Linker(const Contents& contents, const Target& target)
      : contents_(contents),
        target_(target),
        uses_(findUses()),
        dynamicSymbols_(contents,
                        [&](uint32_t at) { return isExported(contents.symbols[at]) || uses_[at].needsLoader; }),
        symbols_(contents, [&](uint32_t at) { return !contents.symbols[at].name.empty(); }) {}

  std::string link() {
    layOut();
    for (uint32_t at = 0; at < dynamicSymbols_.members.size(); ++at)
      uses_[dynamicSymbols_.members[at]].dynamicIndex = at + 1;
    for (uint32_t at = 0; at < uses_.size(); ++at)
      if (uses_[at].gotSlot != kNoSlot) leaveToLoader(Type::Abs64, gotEntry(at), at, 0);
    for (const Contents::Fixup& fixup : contents_.fixups) apply(fixup);
    writeSymbols(dynamicSymbols_, dynamicSymbolSection_);
    writeSymbols(symbols_, symbolSection_);
    writeHash();
    writeDynamic();
    writeHeaders();
    return std::move(file_);
  }

 private:
  struct Use {
    uint32_t gotSlot = kNoSlot, dynamicIndex = 0;
    bool needsLoader = false;  ///< a dynamic relocation names it
  };
  static constexpr unsigned kSegmentCount = 6, kDynamicEntries = 9;

  static bool isExported(const Contents::Symbol& symbol) { return symbol.binding != elf::Symbol::Local; }
  static bool usesGot(uint32_t type) { return type == Type::GotRel32Lo || type == Type::GotRel32Hi; }
  static bool isAbsolute(uint32_t type) {
    return type == Type::Abs32Lo || type == Type::Abs32Hi || type == Type::Abs32 || type == Type::Abs64;
  }
  bool isDefined(uint32_t symbol) const { return contents_.symbols[symbol].section != Contents::Undefined; }

  std::vector<Use> findUses() {
    std::vector<Use> uses(contents_.symbols.size());
    for (const Contents::Fixup& fixup : contents_.fixups) {
      Use& use = uses[fixup.symbol];
      if (usesGot(fixup.type) && use.gotSlot == kNoSlot) use.gotSlot = gotSlots_++;
      absoluteFixups_ += isAbsolute(fixup.type);
      use.needsLoader |= !isDefined(fixup.symbol) || (isAbsolute(fixup.type) && fixup.type != Type::Abs64);
    }
    return uses;
  }

  /// Appends `bytes`, or else `sizeBytes` of zeros, and returns the section's number.
  uint32_t addSection(std::string_view name, elf::Section section, std::string_view bytes = {}) {
    section.name = addString(sectionNames_, name);
    file_.resize(roundUp(file_.size(), section.alignment));
    section.offset = file_.size();
    if (section.flags & elf::Section::Allocated) section.address = section.offset + addressShift_;
    if (!bytes.empty()) section.sizeBytes = bytes.size();
    file_ += bytes;
    if (section.type != elf::Section::Zeros) file_.resize(section.offset + section.sizeBytes);
    sections_.push_back(section);
    return static_cast<uint32_t>(sections_.size() - 1);
  }

  void addContent(Contents::SectionId id, std::string_view name, uint64_t flags) {
    const Contents::Section& section = contents_.sections[id];
    contentSections_[id] = addSection(name,
                                      {.type = id == Contents::Zeros ? elf::Section::Zeros : elf::Section::Bits,
                                       .flags = elf::Section::Allocated | flags,
                                       .sizeBytes = section.size(),
                                       .alignment = section.alignBytes},
                                      section.bytes);
  }

  /// Ends the segment that starts at `start` in the file. The next one lies a page further on in memory, so that the
  /// two share none.
  void closeSegment(uint64_t start, uint32_t flags) {
    const uint64_t address = start + addressShift_, end = sections_.back().address + sections_.back().sizeBytes;
    if (end > address)
      segments_.push_back({elf::Segment::Load, elf::Segment::Readable | flags, start, address, address,
                           file_.size() - start, end - address, pageBytes_});
    addressShift_ += pageBytes_;
  }

  void addSegmentFor(uint32_t type, uint32_t flags, uint32_t at) {
    const elf::Section& section = sections_[at];
    segments_.push_back({type, elf::Segment::Readable | flags, section.offset, section.address, section.address,
                         section.sizeBytes, section.sizeBytes, section.alignment});
  }

  std::string note() const {
    std::string bytes;
    if (contents_.metadata.empty()) return bytes;
    appendBytes(bytes, elf::Note{uint32_t(elf::Note::kOwner.size()), uint32_t(contents_.metadata.size()),
                                 elf::Note::kMetadata});
    for (const std::string_view part : {elf::Note::kOwner, std::string_view(contents_.metadata)}) {
      bytes += part;
      bytes.resize(roundUp(bytes.size(), 4));
    }
    return bytes;
  }

  void layOut() {
    using S = elf::Section;
    uint64_t estimate = 2 * kPageBytes + contents_.metadata.size() + 2 * symbols_.names.size() + 64 * symbols_.count();
    for (const Contents::Section& section : contents_.sections) {
      pageBytes_ = std::max(pageBytes_, section.alignBytes);
      estimate += section.bytes.size();
    }
    file_.reserve(estimate);
    file_.resize(sizeof(elf::Header) + kSegmentCount * sizeof(elf::Segment));
    const uint32_t notes = addSection(".note", {.type = S::Note, .flags = S::Allocated, .alignment = 4}, note());
    dynamicNameSection_ =
        addSection(".dynstr", {.type = S::Strings, .flags = S::Allocated, .alignment = 1}, dynamicSymbols_.names);
    dynamicSymbolSection_ =
        addSymbolSection(".dynsym", S::DynamicSymbols, S::Allocated, dynamicSymbols_, dynamicNameSection_);
    hashSection_ = addSection(".hash", {.type = S::Hash,
                                        .flags = S::Allocated,
                                        .sizeBytes = 8 + 8 * dynamicSymbols_.count(),
                                        .link = dynamicSymbolSection_,
                                        .alignment = 4,
                                        .entryBytes = 4});
    if (const uint64_t count = gotSlots_ + absoluteFixups_)
      relocationSection_ = addSection(".rela.dyn", {.type = S::Relocations,
                                                    .flags = S::Allocated,
                                                    .sizeBytes = count * sizeof(Type),
                                                    .link = dynamicSymbolSection_,
                                                    .alignment = 8,
                                                    .entryBytes = sizeof(Type)});
    addContent(Contents::Constants, ".rodata", 0);
    closeSegment(0, 0);
    addContent(Contents::Code, ".text", S::Executable);
    closeSegment(sections_.back().offset, elf::Segment::Executable);
    dynamicSection_ = addSection(".dynamic", {.type = S::Dynamic,
                                              .flags = S::Allocated | S::Writable,
                                              .sizeBytes = kDynamicEntries * sizeof(elf::DynamicEntry),
                                              .link = dynamicNameSection_,
                                              .alignment = 8,
                                              .entryBytes = sizeof(elf::DynamicEntry)});
    if (gotSlots_)
      gotSection_ = addSection(
          ".got",
          {.type = S::Bits, .flags = S::Allocated | S::Writable, .sizeBytes = uint64_t{8} * gotSlots_, .alignment = 8});
    addContent(Contents::Data, ".data", S::Writable);
    addContent(Contents::Zeros, ".bss", S::Writable);
    closeSegment(sections_[dynamicSection_].offset, elf::Segment::Writable);
    addSegmentFor(elf::Segment::Dynamic, elf::Segment::Writable, dynamicSection_);
    addSegmentFor(elf::Segment::Note, 0, notes);

    if (!contents_.lines.rows.empty()) addDebugSections();
    symbolSection_ = addSymbolSection(".symtab", S::Symbols, 0, symbols_,
                                      addSection(".strtab", {.type = S::Strings, .alignment = 1}, symbols_.names));
    constexpr std::string_view kOwnName{".shstrtab", sizeof ".shstrtab"};
    addSection(kOwnName.data(), {.type = S::Strings, .alignment = 1}, sectionNames_ + std::string(kOwnName));
  }

  uint32_t addSymbolSection(std::string_view name, uint32_t type, uint64_t flags, const SymbolTable& table,
                            uint32_t names) {
    return addSection(name, {.type = type,
                             .flags = flags,
                             .sizeBytes = table.count() * sizeof(elf::Symbol),
                             .link = names,
                             .info = table.firstGlobal,
                             .alignment = 8,
                             .entryBytes = sizeof(elf::Symbol)});
  }

  void addDebugSections() {
    const elf::Section code = sections_[contentSections_[Contents::Code]];
    const DebugSections debug = writeLineTable(contents_.lines, code.address, code.sizeBytes);
    constexpr elf::Section kPlain{.type = elf::Section::Bits, .alignment = 1};
    addSection(".debug_abbrev", kPlain, debug.abbreviations);
    addSection(".debug_info", kPlain, debug.info);
    addSection(".debug_line", kPlain, debug.lines);
  }

  uint64_t addressOf(uint32_t at) const {
    const Contents::Symbol& symbol = contents_.symbols[at];
    return isDefined(at) ? sections_[contentSections_[symbol.section]].address + symbol.offset : 0;
  }
  uint64_t gotEntry(uint32_t symbol) const {
    return sections_[gotSection_].address + uint64_t{8} * uses_[symbol].gotSlot;
  }

  template <class T>
  void storeEntry(uint32_t section, uint64_t at, const T& entry) {
    storeBytes(file_, sections_[section].offset + at * sizeof entry, entry);
  }

  void leaveToLoader(uint32_t type, uint64_t place, uint32_t symbol, int64_t addend) {
    const bool isRelative = type == Type::Abs64 && isDefined(symbol);
    storeEntry(relocationSection_, relocations_++,
               isRelative ? Type{place, Type::Relative64, 0,
                                 static_cast<int64_t>(addressOf(symbol) + static_cast<uint64_t>(addend))}
                          : Type{place, type, uses_[symbol].dynamicIndex, addend});
  }

  void apply(const Contents::Fixup& fixup) {
    const elf::Section& section = sections_[contentSections_[fixup.section]];
    const uint64_t place = section.address + fixup.offset, inFile = section.offset + fixup.offset;
    if (isAbsolute(fixup.type)) return leaveToLoader(fixup.type, place, fixup.symbol, fixup.addend);
    if (!usesGot(fixup.type) && !isDefined(fixup.symbol))
      fail("the symbol '{}' is not defined", contents_.symbols[fixup.symbol].name);
    const uint64_t distance = (usesGot(fixup.type) ? gotEntry(fixup.symbol) : addressOf(fixup.symbol)) +
                              static_cast<uint64_t>(fixup.addend) - place;
    if (fixup.type == Type::Rel64) return storeBytes(file_, inFile, distance);
    const bool isHigh = fixup.type == Type::Rel32Hi || fixup.type == Type::GotRel32Hi;
    storeBytes(file_, inFile, static_cast<uint32_t>(isHigh ? distance >> 32 : distance));
  }

  void writeSymbols(const SymbolTable& table, uint32_t section) {
    for (size_t at = 0; at < table.members.size(); ++at) {
      const uint32_t member = table.members[at];
      const Contents::Symbol& symbol = contents_.symbols[member];
      const auto home = static_cast<uint16_t>(isDefined(member) ? contentSections_[symbol.section] : 0);
      storeEntry(section, at + 1,
                 elf::Symbol{table.nameOffsets[at], symbol.type, symbol.binding, symbol.visibility, home,
                             addressOf(member), symbol.sizeBytes});
    }
  }

  /// The two counts, a bucket for each symbol, and the chains.
  void writeHash() {
    const auto count = static_cast<uint32_t>(dynamicSymbols_.count());
    std::vector<uint32_t> words(2 + 2 * size_t{count});
    words[0] = words[1] = count;
    for (uint32_t at = 1; at < count; ++at) {
      uint32_t& bucket = words[2 + hashOf(contents_.symbols[dynamicSymbols_.members[at - 1]].name) % count];
      words[2 + count + at] = bucket;
      bucket = at;
    }
    for (size_t at = 0; at < words.size(); ++at) storeEntry(hashSection_, at, words[at]);
  }

  void writeDynamic() {
    using E = elf::DynamicEntry;
    const elf::Section &names = sections_[dynamicNameSection_], &relocations = sections_[relocationSection_];
    const E entries[kDynamicEntries] = {{E::Symbols, sections_[dynamicSymbolSection_].address},
                                        {E::SymbolBytes, sizeof(elf::Symbol)},
                                        {E::Strings, names.address},
                                        {E::StringsBytes, names.sizeBytes},
                                        {E::Hash, sections_[hashSection_].address},
                                        {E::Relocations, relocations.address},
                                        {E::RelocationsBytes, relocations.sizeBytes},
                                        {E::RelocationBytes, sizeof(Type)},
                                        {E::End, 0}};
    for (size_t at = 0; at < (relocationSection_ ? kDynamicEntries : 5); ++at)
      storeEntry(dynamicSection_, at, entries[at]);
  }

  void writeHeaders() {
    const uint64_t tableBytes = (segments_.size() + 1) * sizeof(elf::Segment), start = sizeof(elf::Header);
    segments_.insert(segments_.begin(),
                     {elf::Segment::Headers, elf::Segment::Readable, start, start, start, tableBytes, tableBytes, 8});
    for (size_t at = 0; at < segments_.size(); ++at)
      storeBytes(file_, start + at * sizeof(elf::Segment), segments_[at]);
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
                       .type = elf::kShared,
                       .machine = elf::kAmdgpu,
                       .version = 1,
                       .segmentsOffset = start,
                       .sectionsOffset = file_.size(),
                       .flags = target_.elfMachine | features,
                       .headerBytes = sizeof(elf::Header),
                       .segmentBytes = sizeof(elf::Segment),
                       .segmentCount = uint16_t(segments_.size()),
                       .sectionBytes = sizeof(elf::Section),
                       .sectionCount = uint16_t(sections_.size()),
                       .sectionNames = uint16_t(sections_.size() - 1)};
    elf::kMagic.copy(header.magic, sizeof header.magic);
    storeBytes(file_, 0, header);
    for (const elf::Section& section : sections_) appendBytes(file_, section);
  }

  const Contents& contents_;
  const Target& target_;
  uint32_t gotSlots_ = 0, absoluteFixups_ = 0, relocations_ = 0;
  std::vector<Use> uses_;
  SymbolTable dynamicSymbols_, symbols_;

  std::string file_, sectionNames_ = std::string(1, '\0');
  std::vector<elf::Section> sections_ = std::vector<elf::Section>(1);
  std::vector<elf::Segment> segments_;
  uint64_t pageBytes_ = kPageBytes, addressShift_ = 0;
  uint32_t contentSections_[Contents::Undefined] = {};
  uint32_t dynamicNameSection_ = 0, dynamicSymbolSection_ = 0, hashSection_ = 0, relocationSection_ = 0;
  uint32_t dynamicSection_ = 0, gotSection_ = 0, symbolSection_ = 0;
};
}  // namespace

uint64_t ObjectContents::align(SectionId id, uint64_t alignBytes) {
  constexpr uint64_t kMaxAlignBytes = uint64_t{1} << 24;
  if (alignBytes > kMaxAlignBytes)
    fail("an alignment of {} bytes is beyond the limit of {}", alignBytes, kMaxAlignBytes);
  Section& section = sections[id];
  section.alignBytes = std::max(section.alignBytes, alignBytes);
  const uint64_t size = roundUp(section.size(), alignBytes);
  if (id == Zeros) return section.zeroBytes = size;
  section.bytes.resize(id == Code ? std::min(size, roundUp(section.size(), 4)) : size);
  while (section.size() < size) appendBytes(section.bytes, kNopWord);
  return size;
}

std::string linkObject(const ObjectContents& contents, const Target& target) { return Linker(contents, target).link(); }
}  // namespace swell
