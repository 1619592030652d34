#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "object/elf.h"
#include "object/line_table.h"
#include "target/target.h"

namespace swell {
/// What goes into a code object, before anything has an address. The compiler and the assembler each make one.
struct ObjectContents {
  enum SectionId : uint8_t { Constants, Code, Data, Zeros, Undefined };
  struct Section {
    std::string bytes;
    uint64_t zeroBytes = 0;  ///< only in Zeros, which has no `bytes`
    uint64_t alignBytes = 4;
    uint64_t size() const { return bytes.size() + zeroBytes; }
  };
  struct Symbol {
    std::string name;  ///< empty for one that the file does not list
    SectionId section = Undefined;
    uint8_t type = elf::Symbol::NoType, binding = elf::Symbol::Local, visibility = elf::Symbol::DefaultVisibility;
    uint64_t offset = 0, sizeBytes = 0;
  };
  struct Fixup {
    SectionId section = Code;
    uint64_t offset = 0;
    uint32_t type = 0;  ///< of elf::Relocation
    uint32_t symbol = 0;
    int64_t addend = 0;
  };

  uint8_t abi = elf::kAbiHsa;
  unsigned version = 6;
  Section sections[Undefined];
  std::vector<Symbol> symbols;
  std::vector<Fixup> fixups;
  std::string metadata;
  LineTable lines;  ///< addresses count from the start of the code

  /// Pads the section to a multiple of `alignBytes`, code with s_nop, and returns its size.
  uint64_t align(SectionId section, uint64_t alignBytes);
};

/// A shared object in which only addresses are left for the loader to fill in.
std::string linkObject(const ObjectContents& contents, const Target& target);

enum class ObjectKind : uint8_t { Linked, Relocatable };
/// That, or an object for a linker.
std::string writeObjectFile(ObjectContents contents, const Target& target, ObjectKind kind);
}  // namespace swell
