#include "object/link.h"

#include <algorithm>

#include "object/bytes.h"
#include "object/elf_writer.h"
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

class Linker : ElfWriter {
 public:
  Linker(const Contents& contents, const Target& target)
      : ElfWriter(contents, target),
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
    writeSegments();
    return finish(elf::kShared, segments_.size());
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

  void layOut() {
    using S = elf::Section;
    uint64_t estimate = 2 * kPageBytes + contents_.metadata.size() + 2 * symbols_.names.size() + 64 * symbols_.count();
    for (const Contents::Section& section : contents_.sections) {
      pageBytes_ = std::max(pageBytes_, section.alignBytes);
      estimate += section.bytes.size();
    }
    file_.reserve(estimate);
    file_.resize(sizeof(elf::Header) + kSegmentCount * sizeof(elf::Segment));
    const uint32_t notes = addNote();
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
    addContent(Contents::Constants);
    closeSegment(0, 0);
    addContent(Contents::Code);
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
    addContent(Contents::Data);
    addContent(Contents::Zeros);
    closeSegment(sections_[dynamicSection_].offset, elf::Segment::Writable);
    addSegmentFor(elf::Segment::Dynamic, elf::Segment::Writable, dynamicSection_);
    addSegmentFor(elf::Segment::Note, 0, notes);

    if (!contents_.lines.rows.empty()) addDebugSections();
    symbolSection_ = addSymbolSection(".symtab", S::Symbols, 0, symbols_,
                                      addSection(".strtab", {.type = S::Strings, .alignment = 1}, symbols_.names));
  }

  uint64_t gotEntry(uint32_t symbol) const {
    return sections_[gotSection_].address + uint64_t{8} * uses_[symbol].gotSlot;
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

  void writeSegments() {
    const uint64_t tableBytes = (segments_.size() + 1) * sizeof(elf::Segment), start = sizeof(elf::Header);
    segments_.insert(segments_.begin(),
                     {elf::Segment::Headers, elf::Segment::Readable, start, start, start, tableBytes, tableBytes, 8});
    for (size_t at = 0; at < segments_.size(); ++at)
      storeBytes(file_, start + at * sizeof(elf::Segment), segments_[at]);
  }

  uint32_t gotSlots_ = 0, absoluteFixups_ = 0, relocations_ = 0;
  std::vector<Use> uses_;
  SymbolTable dynamicSymbols_, symbols_;

  std::vector<elf::Segment> segments_;
  uint64_t pageBytes_ = kPageBytes;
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
