#pragma once

#include <cstdint>
#include <string_view>

// The parts of 64-bit ELF that AMDGPU code objects use.
namespace swell::elf {
constexpr std::string_view kMagic = "\177ELF";
constexpr uint8_t kClass32 = 1, kClass64 = 2, kLittleEndian = 1;
constexpr uint8_t kAbiNone = 0, kAbiHsa = 64, kAbiPal = 65, kAbiMesa = 66;
/// The header's ABI version is the code object's version less this.
constexpr unsigned kVersionBias = 2;
constexpr uint16_t kRelocatable = 1, kShared = 3, kAmdgpu = 224;
/// In the header's flags, after the chip: two bits each, numbered like Setting.
constexpr unsigned kXnackShift = 8, kSrameccShift = 10;
/// Code for a generic chip says which version of that chip's definition it follows.
constexpr uint32_t kGenericVersion1 = 1U << 24;

struct Header {
  char magic[4];
  uint8_t fileClass, byteOrder, identVersion, abi, abiVersion, padding[7];
  uint16_t type, machine;
  uint32_t version;
  uint64_t entry, segmentsOffset, sectionsOffset;
  uint32_t flags;
  uint16_t headerBytes, segmentBytes, segmentCount, sectionBytes, sectionCount, sectionNames;
};

struct Segment {
  enum : uint32_t { Load = 1, Dynamic = 2, Note = 4, Headers = 6 };
  enum : uint32_t { Executable = 1, Writable = 2, Readable = 4 };
  uint32_t type, flags;
  uint64_t offset, address, physicalAddress, fileBytes, memoryBytes, alignment;
};

struct Section {
  enum : uint32_t {
    Bits = 1,
    Symbols,
    Strings,
    Relocations,
    Hash,
    Dynamic,
    Note,
    Zeros,
    ShortRelocations,
    DynamicSymbols = 11
  };
  enum : uint64_t { Writable = 1, Allocated = 2, Executable = 4, NamesSection = 0x40, Compressed = 0x800 };
  uint32_t name, type;
  uint64_t flags, address, offset, sizeBytes;
  uint32_t link, info;
  uint64_t alignment, entryBytes;
};

struct Symbol {
  enum : uint8_t { NoType, Object, Function, OfSection, File };
  enum : uint8_t { Local, Global, Weak };
  enum : uint8_t { DefaultVisibility = 0, Hidden = 2, Protected = 3 };
  static constexpr uint16_t kUndefined = 0, kFirstReserved = 0xff00;
  uint32_t name;
  uint8_t type : 4, binding : 4;
  uint8_t visibility;
  uint16_t section;
  uint64_t value, sizeBytes;
};

struct Relocation {
  enum : uint32_t {
    None = 0,
    Abs32Lo = 1,
    Abs32Hi = 2,
    Abs64 = 3,
    Rel32 = 4,
    Rel64 = 5,
    Abs32 = 6,
    GotRel32Lo = 8,
    GotRel32Hi = 9,
    Rel32Lo = 10,
    Rel32Hi = 11,
    Relative64 = 13,
    Rel16 = 14
  };
  uint64_t offset;
  uint32_t type, symbol;
  int64_t addend;
};

struct DynamicEntry {
  enum : uint64_t {
    End = 0,
    Hash = 4,
    Strings = 5,
    Symbols = 6,
    Relocations = 7,
    RelocationsBytes,
    RelocationBytes,
    StringsBytes,
    SymbolBytes
  };
  uint64_t tag, value;
};

struct Note {
  static constexpr uint32_t kMetadata = 32;
  static constexpr std::string_view kOwner{"AMDGPU\0", 7};
  uint32_t ownerBytes, contentBytes, type;
};

static_assert(sizeof(Header) == 64 && sizeof(Segment) == 56 && sizeof(Section) == 64 && sizeof(Symbol) == 24);
}  // namespace swell::elf
