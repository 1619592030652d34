#include <algorithm>
#include <map>

#include "object/bytes.h"
#include "object/code_object.h"
#include "object/dwarf_lines.h"
#include "object/elf.h"
#include "object/offload_bundle.h"
#include "object/read_metadata.h"

namespace swell {
namespace {
/// A damaged size must not exhaust the memory.
constexpr uint64_t kMaxImageBytes = uint64_t{1} << 30, kMaxGapBytes = uint64_t{1} << 25;

Target targetOf(const elf::Header& header) {
  for (Target target : allTargets()) {
    if (target.elfMachine != (header.flags & 0xff) || target.isR600()) continue;
    const auto choose = [&](Setting& setting, unsigned shift) {
      const auto stated = static_cast<Setting>(header.flags >> shift & 3);
      if (header.abi == elf::kAbiHsa && setting != Setting::Unsupported && stated != Setting::Unsupported)
        setting = stated;
    };
    choose(target.xnack, elf::kXnackShift);
    choose(target.sramecc, elf::kSrameccShift);
    return target;
  }
  fail("the code object is for a chip that Swell does not know (machine 0x{:x})", header.flags & 0xff);
}

class ObjectReader {
 public:
  explicit ObjectReader(std::string_view file) : file_(file) {}

  CodeObject read() {
    readHeader();
    sections_ = table<elf::Section>(header_.sectionsOffset, header_.sectionCount, "the table of sections");
    isLinked() ? loadSegments() : layOutSections();
    listSymbols();
    const elf::Section* lines = sectionNamed(".debug_line");
    if (lines && !(lines->flags & elf::Section::Compressed)) lineProgram_ = contentOf(*lines);
    for (const elf::Section& section : sections_) {
      if (section.type == elf::Section::Note) readNotes(contentOf(section));
      if (section.type == elf::Section::Relocations || section.type == elf::Section::ShortRelocations)
        readRelocations(section, lines);
    }
    object_.lines = readLineTable({.lines = lineProgram_,
                                   .lineStrings = contentNamed(".debug_line_str"),
                                   .strings = contentNamed(".debug_str"),
                                   .abbreviations = contentNamed(".debug_abbrev"),
                                   .info = isLinked() ? contentNamed(".debug_info") : std::string_view()});
    // A linker leaves the note of each object that it has joined.
    if (notes_.empty() || header_.abi != elf::kAbiHsa) notes_.resize(1);
    for (const std::string_view note : notes_) {
      object_.metadata = note;
      readMetadata(object_, header_.abi == elf::kAbiHsa);
    }
    return std::move(object_);
  }

  std::string_view readOnly(std::string_view sectionName) {
    header_ = ByteReader(file_, "the ELF header").read<elf::Header>();
    sections_ = table<elf::Section>(header_.sectionsOffset, header_.sectionCount, "the table of sections");
    return contentNamed(sectionName);
  }

 private:
  bool isLinked() const { return header_.type != elf::kRelocatable; }

  template <class T>
  std::vector<T> table(uint64_t offset, uint64_t count, const char* what) const {
    std::vector<T> entries;
    for (ByteReader reader = ByteReader(file_, what).skip(offset); count; --count) entries.push_back(reader.read<T>());
    return entries;
  }

  const elf::Section& section(uint64_t at) const {
    if (at >= sections_.size()) fail("the code object refers to section {}, but has {}", at, sections_.size());
    return sections_[at];
  }
  std::string_view contentOf(const elf::Section& section) const {
    return section.type == elf::Section::Zeros
               ? ""
               : ByteReader(file_, "a section").skip(section.offset).take(section.sizeBytes);
  }
  std::string_view stringAt(uint32_t strings, uint32_t offset) const {
    return ByteReader(contentOf(section(strings)), "a table of names").skip(offset).readString();
  }
  const elf::Section* sectionNamed(std::string_view name) const {
    for (const elf::Section& candidate : sections_)
      if (stringAt(header_.sectionNames, candidate.name) == name) return &candidate;
    return nullptr;
  }
  std::string_view contentNamed(std::string_view name) const {
    const elf::Section* found = sectionNamed(name);
    return found ? contentOf(*found) : "";
  }

  void readHeader() {
    if (!file_.starts_with(elf::kMagic)) fail("not a code object: it does not start like an ELF file");
    if (isR600Object(file_)) fail("this is an object for the R600 family");
    header_ = ByteReader(file_, "the ELF header").read<elf::Header>();
    if (header_.fileClass != elf::kClass64 || header_.byteOrder != elf::kLittleEndian ||
        header_.machine != elf::kAmdgpu)
      fail("not a code object: it is an ELF file for another kind of machine");
    object_.target = targetOf(header_);
    object_.version = header_.abi == elf::kAbiHsa ? header_.abiVersion + elf::kVersionBias : 0;
    if (header_.abi == elf::kAbiHsa && (object_.version < 4 || object_.version > 6))
      fail("code object version {} is not supported; versions 4 to 6 are", object_.version);
  }

  void place(const LoadedSegment& segment, std::string_view bytes) {
    if (segment.address > kMaxImageBytes || segment.sizeBytes > kMaxImageBytes - segment.address)
      fail("the code object takes more than {} bytes of memory", kMaxImageBytes);
    if (segment.address < object_.image.size() || bytes.size() > segment.sizeBytes)
      fail("the code object's segments overlap");
    if (segment.address - object_.image.size() > kMaxGapBytes)
      fail("the code object's segments lie more than {} bytes apart", kMaxGapBytes);
    if (segment.isExecutable && bytes.size() < segment.sizeBytes) fail("the file does not hold all of its code");
    object_.image.resize(segment.address);
    object_.image += bytes;
    object_.image.resize(segment.address + segment.sizeBytes);
    object_.segments.push_back(segment);
  }

  void loadSegments() {
    for (const auto& segment :
         table<elf::Segment>(header_.segmentsOffset, header_.segmentCount, "the table of segments"))
      if (segment.type == elf::Segment::Load)
        place({segment.address, segment.memoryBytes, bool(segment.flags & elf::Segment::Writable),
               bool(segment.flags & elf::Segment::Executable)},
              ByteReader(file_, "a segment").skip(segment.offset).take(segment.fileBytes));
  }

  void layOutSections() {
    for (elf::Section& section : sections_) {
      section.address = 0;
      if (!(section.flags & elf::Section::Allocated)) continue;
      section.address = roundUp(object_.image.size(), std::clamp<uint64_t>(section.alignment, 256, kMaxImageBytes));
      place({section.address, section.sizeBytes, bool(section.flags & elf::Section::Writable),
             bool(section.flags & elf::Section::Executable)},
            contentOf(section));
    }
  }

  std::vector<elf::Symbol> symbolsOf(const elf::Section& symbols) const {
    auto all = table<elf::Symbol>(symbols.offset, symbols.sizeBytes / sizeof(elf::Symbol), "a table of symbols");
    for (elf::Symbol& symbol : all)
      if (!isLinked() && symbol.section < elf::Symbol::kFirstReserved) symbol.value += section(symbol.section).address;
    return all;
  }

  void listSymbols() {
    const elf::Section* symbols = nullptr;
    for (const elf::Section& candidate : sections_)
      if (candidate.type == elf::Section::Symbols || (candidate.type == elf::Section::DynamicSymbols && !symbols))
        symbols = &candidate;
    if (!symbols) return;
    for (const elf::Symbol& symbol : symbolsOf(*symbols)) {
      if (!symbol.name || symbol.type > elf::Symbol::Function || symbol.section >= elf::Symbol::kFirstReserved)
        continue;
      const ObjectSymbol listed{std::string(stringAt(symbols->link, symbol.name)),
                                symbol.value,
                                symbol.sizeBytes,
                                symbol.type == elf::Symbol::Function,
                                symbol.section != elf::Symbol::kUndefined,
                                symbol.binding == elf::Symbol::Local};
      if (listed.isDefined && !(section(symbol.section).flags & elf::Section::Allocated)) continue;
      if (listed.isDefined && !isInImage(listed.address, listed.sizeBytes))
        fail("the symbol '{}' lies outside the code object", listed.name);
      object_.symbols.push_back(listed);
    }
    std::sort(object_.symbols.begin(), object_.symbols.end(), [](const ObjectSymbol& left, const ObjectSymbol& right) {
      return left.address != right.address ? left.address < right.address : left.name < right.name;
    });
  }

  bool isInImage(uint64_t address, uint64_t bytes) const {
    return address <= object_.image.size() && bytes <= object_.image.size() - address;
  }

  void readNotes(std::string_view notes) {
    for (ByteReader reader(notes, "a note"); !reader.atEnd();) {
      const auto note = reader.read<elf::Note>();
      const std::string_view owner = reader.take(roundUp(note.ownerBytes, 4)).substr(0, note.ownerBytes);
      const std::string_view content = reader.take(note.contentBytes);
      reader.skip(std::min<size_t>(reader.left(), -note.contentBytes % 4));
      if (note.type == elf::Note::kMetadata && owner == elf::Note::kOwner) notes_.push_back(content);
    }
  }

  void readRelocations(const elf::Section& list, const elf::Section* lines) {
    const elf::Section& patched = section(list.info);
    const bool isForLines = !isLinked() && &patched == lines;
    if (isLinked() ? list.info != 0 : !isForLines && !(patched.flags & elf::Section::Allocated)) return;
    const elf::Section& symbolTable = section(list.link);
    const std::vector<elf::Symbol> symbols = symbolsOf(symbolTable);
    for (ByteReader reader(contentOf(list), "a table of relocations"); !reader.atEnd();) {
      elf::Relocation relocation{reader.read<uint64_t>(), reader.read<uint32_t>(), reader.read<uint32_t>(), 0};
      if (relocation.type == elf::Relocation::None) continue;
      if (relocation.symbol >= symbols.size())
        fail("a relocation refers to symbol {}, but there are {}", relocation.symbol, symbols.size());
      if (!isLinked()) relocation.offset += patched.address;
      ByteReader place =
          ByteReader(isForLines ? lineProgram_ : object_.image, "the place of a relocation").skip(relocation.offset);
      const int64_t inPlace = isWide(relocation.type) ? place.read<int64_t>() : place.read<int32_t>();
      const int64_t addend = list.type == elf::Section::Relocations ? reader.read<int64_t>() : inPlace;
      const elf::Symbol& symbol = symbols[relocation.symbol];
      const uint64_t value = symbol.value + static_cast<uint64_t>(addend);
      if (isForLines) {
        isWide(relocation.type) ? storeBytes(lineProgram_, relocation.offset, value)
                                : storeBytes(lineProgram_, relocation.offset, uint32_t(value));
        continue;
      }
      const bool isUndefined = relocation.symbol && symbol.section == elf::Symbol::kUndefined;
      apply(relocation.type, relocation.offset, symbol.value, static_cast<uint64_t>(addend),
            isUndefined ? stringAt(symbolTable.link, symbol.name) : "");
    }
  }

  static bool isWide(uint32_t type) {
    return type == elf::Relocation::Abs64 || type == elf::Relocation::Rel64 || type == elf::Relocation::Relative64;
  }

  /// Does a linker's work for what does not depend on the base, and leaves the rest to the loader.
  void apply(uint32_t type, uint64_t place, uint64_t symbol, uint64_t addend, std::string_view undefined) {
    using Type = elf::Relocation;
    using Kind = Relocation::Kind;
    const auto leave = [&](Kind kind) {
      object_.relocations.push_back({kind, place, static_cast<int64_t>(symbol + addend), std::string(undefined)});
    };
    if (type == Type::Abs64 || type == Type::Relative64) return leave(Kind::Abs64);
    if (type == Type::Abs32Hi) return leave(Kind::Abs32Hi);
    if (type == Type::Abs32Lo || type == Type::Abs32 || !undefined.empty()) return leave(Kind::Abs32Lo);
    if (isLinked()) fail("the code object has a relocation of type {}, which no loader applies", type);

    const bool usesGot = type == Type::GotRel32Lo || type == Type::GotRel32Hi;
    const uint64_t distance = (usesGot ? gotEntryFor(symbol) : symbol) + addend - place;
    if (type == Type::Rel64) return storeBytes(object_.image, place, distance);
    if (type == Type::Rel16) return storeBytes(object_.image, place, static_cast<uint16_t>((distance - 4) >> 2));
    if (type == Type::Rel32Hi || type == Type::GotRel32Hi)
      return storeBytes(object_.image, place, static_cast<uint32_t>(distance >> 32));
    if (type != Type::Rel32 && type != Type::Rel32Lo && !usesGot)
      fail("the code object has a relocation of the unknown type {}", type);
    storeBytes(object_.image, place, static_cast<uint32_t>(distance));
  }

  uint64_t gotEntryFor(uint64_t symbol) {
    const auto [entry, isNew] = got_.emplace(symbol, roundUp(object_.image.size(), 8));
    if (isNew) {
      place({.address = entry->second, .sizeBytes = 8}, {});
      object_.relocations.push_back({Relocation::Kind::Abs64, entry->second, static_cast<int64_t>(symbol), {}});
    }
    return entry->second;
  }

  std::string_view file_;
  elf::Header header_{};
  std::vector<elf::Section> sections_;
  std::string lineProgram_;
  std::vector<std::string_view> notes_;
  std::map<uint64_t, uint64_t> got_;
  CodeObject object_;
};
}  // namespace

CodeObject readCodeObject(std::string_view file) {
  if (!isOffloadBundle(file)) return ObjectReader(file).read();
  CodeObject whole;
  for (const BundleEntry& entry : readOffloadBundles(file)) {
    appendCodeObject(whole, ObjectReader(entry.code).read());
    if (whole.image.size() > kMaxImageBytes) fail("the code objects take more than {} bytes of memory", kMaxImageBytes);
  }
  if (whole.image.empty()) fail("the offload bundle holds no code for an AMD GPU");
  return whole;
}

std::string_view sectionOfHostFile(std::string_view file, std::string_view name) {
  return ObjectReader(file).readOnly(name);
}

bool isHostFile(std::string_view file) {
  if (!file.starts_with(elf::kMagic) || file.size() < sizeof(elf::Header)) return false;
  const auto header = ByteReader(file, "the ELF header").read<elf::Header>();
  return header.fileClass == elf::kClass64 && header.byteOrder == elf::kLittleEndian && header.machine != elf::kAmdgpu;
}

bool isR600Object(std::string_view file) {
  if (!file.starts_with(elf::kMagic) || file.size() < offsetof(elf::Header, version)) return false;
  const auto machine = ByteReader(file, "the ELF header").skip(offsetof(elf::Header, machine)).read<uint16_t>();
  return file[offsetof(elf::Header, fileClass)] == elf::kClass32 && machine == elf::kAmdgpu;
}
}  // namespace swell
