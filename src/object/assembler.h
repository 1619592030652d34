#pragma once

#include <map>
#include <optional>

#include "isa/assembler/expression.h"
#include "object/link.h"

namespace swell {
/// One reading of the text, which assemble.cpp and assemble_directives.cpp share. The text is read twice: the first
/// reading finds the labels, and the second looks ahead to them.
class Assembler final : SymbolScope {
 public:
  Assembler(std::string_view text, std::optional<Target> target, std::string_view features, ObjectKind kind,
            const Assembler* earlier)
      : scanner_(text), target_(target), features_(features), kind_(kind), earlier_(earlier) {}

  void read();
  std::string link();

 private:
  using SectionId = ObjectContents::SectionId;
  struct Name {
    uint32_t symbol = Quantity::kNone;
    std::optional<Quantity> value;  ///< from .set
  };

  Quantity lookUp(const std::string& name) override;
  uint32_t symbolNamed(const std::string& name);
  uint32_t symbolHere();
  void define(uint32_t symbol, SectionId section, uint64_t offset);
  const Target& target();
  uint64_t offset() const { return contents_.sections[section_].size(); }
  void emit(std::string_view bytes, uint64_t times = 1);
  /// Appends a number, or leaves a fixup where it is an address.
  void emitValue(const Quantity& value, unsigned bytes, size_t position);
  int64_t parseNumber(int64_t least, int64_t most) { return parseInteger(scanner_, *this, least, most); }
  /// A number that may come from labels and later lines; 0 in the first reading if it does.
  uint64_t parseLateNumber(uint64_t most);

  void readStatement();
  void readInstruction();
  void readDirective();

  void readTarget();
  void readSection();
  void readAlignment(unsigned fillBytes);
  void readData(unsigned bytes);
  void readStrings(bool endsWithZero);
  void readFill();
  void readSymbolType();
  void readCommon();
  void readAssignment(const std::string& name);
  void readFile();
  void readLocation();
  void readKernelDescriptor();
  void readMetadata(std::string_view end);

  Scanner scanner_;
  std::optional<Target> target_;
  std::string_view features_;
  ObjectKind kind_;
  const Assembler* earlier_;
  ObjectContents contents_;
  std::map<std::string, Name> names_;
  std::map<int64_t, uint32_t> files_;
  SectionId section_ = ObjectContents::Code;
  bool isInDroppedSection_ = false;  ///< one that is not loaded
  size_t statementStart_ = 0;
};
}  // namespace swell
