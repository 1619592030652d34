// The scheduler mixes the instructions of different calls, so a scope gets an entry for each run of its code, inside
// the entry for a run of its parent's. That needs no lists of ranges.
#include "object/dwarf_scopes.h"

#include <algorithm>

#include "object/dwarf_encoding.h"

namespace swell {
namespace {
using namespace dwarf;

enum Entry : char { End, Unit, Routine, WholeFunction, InlinedCall };
enum Tag : char { CompileUnit = 0x11, InlinedSubroutine = 0x1d, Subprogram = 0x2e };
enum Attribute : char {
  Name = 0x03,
  LineProgram = 0x10,
  LowPc = 0x11,
  HighPc = 0x12,
  Inline = 0x20,
  Origin = 0x31,
  CallColumn = 0x57,
  CallFile = 0x58,
  CallLine = 0x59
};
constexpr char kAddressBytes = 8, kLeaf = 0, kParent = 1;
// clang-format off
constexpr char kAbbreviationBytes[] = {
    Unit, CompileUnit, kParent, Name, String, LineProgram, SectionOffset, LowPc, Address, HighPc, Data8, 0, 0,
    Routine, Subprogram, kLeaf, Name, String, Inline, Data1, 0, 0,
    WholeFunction, Subprogram, kParent, Origin, Reference4, LowPc, Address, HighPc, Data4, 0, 0,
    InlinedCall, InlinedSubroutine, kParent, Origin, Reference4, LowPc, Address, HighPc, Data4,
        CallFile, Unsigned, CallLine, Unsigned, CallColumn, Unsigned, 0, 0,
    End};
// clang-format on
constexpr std::string_view kAbbreviations(kAbbreviationBytes, sizeof kAbbreviationBytes);

class UnitWriter {
 public:
  UnitWriter(DebugSections& out, const LineTable& table, uint64_t codeAddress)
      : out_(out), table_(table), codeAddress_(codeAddress) {}

  std::string write(uint64_t codeBytes) {
    appendBytes(unit_, kWrittenVersion);
    refer(out_, DebugSections::Info, unit_, DebugSections::Abbreviations);
    appendBytes(unit_, uint32_t{0});
    unit_ += {kAddressBytes, Unit};
    (unit_ += table_.files.front()) += '\0';
    refer(out_, DebugSections::Info, unit_, DebugSections::Lines);
    appendBytes(unit_, uint32_t{0});
    appendAddress(0);
    appendBytes(unit_, codeBytes);
    for (const SourceScope& scope : table_.scopes) addRoutine(scope.name);
    for (const LineRow& row : table_.rows) moveTo(row.scope, row.address);
    moveTo(0, codeBytes);
    return withLength(unit_ += End);
  }

 private:
  struct Run {
    uint32_t scope;
    uint64_t start;
    size_t sizeField;
  };

  void appendAddress(uint64_t offset) {
    refer(out_, DebugSections::Info, unit_, DebugSections::Code);
    appendBytes(unit_, codeAddress_ + offset);
  }

  void addRoutine(const std::string& name) {
    if (!routines_.try_emplace(name, uint32_t(sizeof(uint32_t) + unit_.size())).second) return;
    (unit_ += Routine) += name.c_str();
    unit_ += {'\0', 1};
  }

  void open(uint32_t number, uint64_t address) {
    const SourceScope& scope = table_.scopes[number - 1];
    unit_ += scope.parent ? InlinedCall : WholeFunction;
    appendBytes(unit_, routines_.at(scope.name));
    appendAddress(address);
    open_.push_back({number, address, unit_.size()});
    appendBytes(unit_, uint32_t{0});
    if (scope.parent)
      for (const uint32_t field : {scope.file + 1, scope.line, scope.column}) appendLeb(unit_, field);
  }

  void moveTo(uint32_t scope, uint64_t address) {
    std::vector<uint32_t> chain;
    for (; scope; scope = table_.scopes[scope - 1].parent) chain.push_back(scope);
    std::reverse(chain.begin(), chain.end());
    const size_t kept = std::ranges::mismatch(open_, chain, {}, &Run::scope).in1 - open_.begin();
    for (; open_.size() > kept; open_.pop_back()) {
      storeBytes(unit_, open_.back().sizeField, uint32_t(address - open_.back().start));
      unit_ += End;
    }
    for (size_t at = kept; at < chain.size(); ++at) open(chain[at], address);
  }

  DebugSections& out_;
  const LineTable& table_;
  const uint64_t codeAddress_;
  std::string unit_;
  std::map<std::string_view, uint32_t> routines_;  ///< the offset of each one's entry
  std::vector<Run> open_;
};

class UnitReader {
 public:
  UnitReader(LineTable& table, std::string_view unit)
      : table_(table), size_(unit.size()), unit_(unit, "the table of calls") {}

  void read(std::string_view abbreviations, const std::map<uint64_t, uint32_t>& firstFiles) {
    if (unit_.read<uint16_t>() != kWrittenVersion) return;
    const size_t start = std::min<size_t>(unit_.read<uint32_t>(), abbreviations.size());
    if (!abbreviations.substr(start).starts_with(kAbbreviations)) return;
    unit_.skip(2).readString();
    const auto program = firstFiles.find(unit_.read<uint32_t>());
    if (program == firstFiles.end()) return;
    firstFile_ = program->second;
    nextRow_ =
        std::ranges::lower_bound(table_.rows, unit_.read<uint64_t>(), {}, &LineRow::address) - table_.rows.begin();
    for (unit_.skip(sizeof(uint64_t)); readEntry();) continue;
  }

 private:
  struct Run {
    uint32_t scope;
    uint64_t end;
  };

  uint32_t currentScope() const { return open_.empty() ? 0 : open_.back().scope; }

  void passRowsBefore(uint64_t address) {
    for (; nextRow_ < table_.rows.size() && table_.rows[nextRow_].address < address; ++nextRow_)
      table_.rows[nextRow_].scope = currentScope();
  }

  void open(bool isInlined) {
    const auto routine = routines_.find(unit_.read<uint32_t>());
    const auto start = unit_.read<uint64_t>();
    const uint64_t end = start + unit_.read<uint32_t>();
    if (routine == routines_.end() || isInlined == open_.empty()) fail("the table of calls is damaged");
    SourceScope scope{std::string(routine->second), currentScope()};
    if (isInlined) {
      const uint64_t file = firstFile_ + readLeb(unit_) - 1;
      if (file >= table_.files.size()) fail("the table of calls names a file that the line table lacks");
      scope.file = uint32_t(file);
      scope.line = uint32_t(readLeb(unit_));
      scope.column = uint32_t(readLeb(unit_));
    }
    passRowsBefore(start);
    table_.scopes.push_back(std::move(scope));
    open_.push_back({uint32_t(table_.scopes.size()), end});
  }

  /// Returns whether the unit goes on.
  bool readEntry() {
    const size_t offset = sizeof(uint32_t) + size_ - unit_.left();
    const char entry = unit_.read<char>();
    switch (entry) {
      case End:
        if (open_.empty()) return false;
        passRowsBefore(open_.back().end);
        open_.pop_back();
        return true;
      case Routine:
        routines_[offset] = unit_.readString();
        unit_.skip(1);
        return true;
      case WholeFunction:
      case InlinedCall: open(entry == InlinedCall); return true;
      default: fail("the table of calls is damaged");
    }
  }

  LineTable& table_;
  const size_t size_;
  ByteReader unit_;
  uint32_t firstFile_ = 0;
  size_t nextRow_ = 0;
  std::map<size_t, std::string_view> routines_;
  std::vector<Run> open_;
};
}  // namespace

void writeCompilationUnit(DebugSections& out, const LineTable& table, uint64_t codeAddress, uint64_t codeBytes) {
  out.abbreviations = kAbbreviations;
  out.info = UnitWriter(out, table, codeAddress).write(codeBytes);
}

void readScopes(LineTable& table, const DebugContents& sections, const std::map<uint64_t, uint32_t>& firstFiles) {
  if (sections.abbreviations.find(kAbbreviations) == std::string_view::npos) return;
  for (ByteReader reader(sections.info, "the table of calls"); !reader.atEnd();)
    UnitReader(table, reader.take(reader.read<uint32_t>())).read(sections.abbreviations, firstFiles);
}
}  // namespace swell
