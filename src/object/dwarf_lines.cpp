#include "object/dwarf_lines.h"

#include <algorithm>
#include <utility>

#include "object/dwarf_encoding.h"
#include "object/dwarf_scopes.h"

namespace swell {
namespace {
using namespace dwarf;

enum Opcode : uint8_t { Extended, Copy, AdvancePc, AdvanceLine, SetFile, SetColumn, ConstAddPc = 8, FixedAdvancePc };
enum ExtendedOpcode : uint8_t { EndSequence = 1, SetAddress };
enum Content : uint8_t { Path = 1, DirectoryIndex };

class ProgramReader {
 public:
  ProgramReader(LineTable& table, std::string_view lineStrings, std::string_view strings)
      : table_(table), lineStrings_(lineStrings), strings_(strings), firstFile_(table.files.size()) {}

  void read(ByteReader unit) {
    const auto version = unit.read<uint16_t>();
    if (version < 2 || version > 5)
      fail("the line table is of DWARF version {}; versions 2 to 5 are supported", version);
    if (version == 5) unit.skip(2);
    ByteReader header(unit.take(unit.read<uint32_t>()), "the line table's header");
    stepBytes_ = header.read<uint8_t>();
    header.skip(version >= 4 ? 2 : 1);
    lineBase_ = header.read<int8_t>();
    lineRange_ = header.read<uint8_t>();
    firstSpecial_ = header.read<uint8_t>();
    if (!lineRange_ || !firstSpecial_) fail("the line table's header is damaged");
    operandCounts_ = header.take(firstSpecial_ - 1);
    version == 5 ? readDescribedFiles(header) : readListedFiles(header);
    while (!unit.atEnd()) step(unit);
  }

 private:
  struct Entry {
    std::string_view path;
    uint64_t directory = 0;
  };

  /// The first directory is where the compiler ran, which a relative name leaves out.
  void addFile(const Entry& file, const std::vector<Entry>& directories) {
    const bool isWhole = !file.directory || file.directory >= directories.size() || file.path.starts_with('/');
    table_.files.push_back(isWhole ? std::string(file.path)
                                   : format("{}/{}", directories[file.directory].path, file.path));
  }

  void readListedFiles(ByteReader& header) {
    std::vector<Entry> directories(1);
    for (std::string_view path; !(path = header.readString()).empty();) directories.push_back({path});
    fileBase_ = 1;
    for (std::string_view path; !(path = header.readString()).empty();) {
      addFile({path, readLeb(header)}, directories);
      readLeb(header);
      readLeb(header);
    }
  }

  Entry readValue(ByteReader& header, uint64_t form) const {
    const auto stringIn = [&](std::string_view section) {
      return Entry{ByteReader(section, "the line table's names").skip(header.read<uint32_t>()).readString()};
    };
    switch (form) {
      case String: return {header.readString()};
      case LineStringOffset: return stringIn(lineStrings_);
      case StringOffset: return stringIn(strings_);
      case Unsigned: return {{}, readLeb(header)};
      case Data1: return {{}, header.read<uint8_t>()};
      case Data2: return {{}, header.read<uint16_t>()};
      case Data4: return {{}, header.read<uint32_t>()};
      case Data8: return {{}, header.read<uint64_t>()};
      case Data16: return {header.take(16)};
      case Block: return {header.take(readLeb(header))};
      default: fail("the line table has a value of the unknown form {}", form);
    }
  }

  std::vector<Entry> readEntries(ByteReader& header) const {
    std::vector<std::pair<uint64_t, uint64_t>> fields(header.read<uint8_t>());
    for (auto& [content, form] : fields) {
      content = readLeb(header);
      form = readLeb(header);
    }
    std::vector<Entry> entries(std::min<uint64_t>(readLeb(header), header.left()));
    for (Entry& entry : entries)
      for (const auto& [content, form] : fields) {
        const Entry value = readValue(header, form);
        if (content == Path) entry.path = value.path;
        if (content == DirectoryIndex) entry.directory = value.directory;
      }
    return entries;
  }

  void readDescribedFiles(ByteReader& header) {
    const std::vector<Entry> directories = readEntries(header);
    for (const Entry& file : readEntries(header)) addFile(file, directories);
  }

  void addRow(bool isEnd) {
    const uint64_t file = uint64_t{state_.file} - fileBase_;
    const bool hasPosition = !isEnd && file < table_.files.size() - firstFile_;
    const LineRow row = hasPosition ? LineRow{state_.address, uint32_t(firstFile_ + file), state_.line, state_.column}
                                    : LineRow{state_.address};
    // Of the rows for one address, the last counts.
    if (isInSequence_ && table_.rows.back().address == row.address) table_.rows.pop_back();
    table_.rows.push_back(row);
    isInSequence_ = !isEnd;
    if (isEnd) state_ = kStart;
  }

  void stepExtended(ByteReader operation) {
    const auto opcode = operation.read<uint8_t>();
    if (opcode == EndSequence) addRow(true);
    if (opcode == SetAddress)
      state_.address = operation.left() == 4 ? operation.read<uint32_t>() : operation.read<uint64_t>();
  }

  void step(ByteReader& program) {
    const unsigned opcode = program.read<uint8_t>();
    if (opcode >= firstSpecial_) {
      state_.address += (opcode - firstSpecial_) / lineRange_ * stepBytes_;
      state_.line += static_cast<uint32_t>(lineBase_) + (opcode - firstSpecial_) % lineRange_;
      return addRow(false);
    }
    switch (opcode) {
      case Extended: return stepExtended({program.take(readLeb(program)), "the line table"});
      case Copy: return addRow(false);
      case AdvancePc: state_.address += readLeb(program) * stepBytes_; break;
      case AdvanceLine: state_.line += static_cast<uint32_t>(readLeb(program, true)); break;
      case SetFile: state_.file = static_cast<uint32_t>(readLeb(program)); break;
      case SetColumn: state_.column = static_cast<uint32_t>(readLeb(program)); break;
      case ConstAddPc: state_.address += (255 - firstSpecial_) / lineRange_ * stepBytes_; break;
      case FixedAdvancePc: state_.address += program.read<uint16_t>(); break;
      default:
        for (auto left = static_cast<uint8_t>(operandCounts_[opcode - 1]); left; --left) readLeb(program);
    }
  }

  static constexpr LineRow kStart{0, 1, 1, 0};
  LineTable& table_;
  std::string_view lineStrings_, strings_, operandCounts_;
  size_t firstFile_;
  unsigned fileBase_ = 0, stepBytes_ = 1, lineRange_ = 1, firstSpecial_ = 1;
  int lineBase_ = 0;
  LineRow state_ = kStart;
  bool isInSequence_ = false;
};

constexpr int kStepBytes = 4, kLineBase = -5, kLineRange = 14, kFirstSpecial = 13;

void appendRows(std::string& out, const LineTable& table, uint64_t codeBytes) {
  LineRow state{0, 0, 1, 0};
  for (const LineRow& row : table.rows) {
    if (row.file != state.file) appendLeb(out += SetFile, row.file + 1);
    if (row.column != state.column) appendLeb(out += SetColumn, row.column);
    int64_t lines = int64_t{row.line} - state.line,
            steps = static_cast<int64_t>(row.address - state.address) / kStepBytes;
    if (lines < kLineBase || lines >= kLineBase + kLineRange)
      appendLeb(out += AdvanceLine, std::exchange(lines, 0), true);
    if (kFirstSpecial + (steps + 1) * kLineRange > 256) appendLeb(out += AdvancePc, std::exchange(steps, 0));
    out += static_cast<char>(kFirstSpecial + steps * kLineRange + lines - kLineBase);
    state = row;
  }
  appendLeb(out += AdvancePc, static_cast<int64_t>(codeBytes - state.address) / kStepBytes);
  out += {Extended, 1, EndSequence};
}

void writeLineProgram(DebugSections& out, const LineTable& table, uint64_t codeAddress, uint64_t codeBytes) {
  // The parameters, how many operands each standard opcode has, and an empty list of directories.
  std::string header{
      kStepBytes, 1, 1, static_cast<char>(kLineBase), kLineRange, kFirstSpecial, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0};
  for (const std::string& file : table.files) (header += file.empty() ? "<unknown>" : file).append(4, '\0');
  std::string unit;
  appendBytes(unit, kWrittenVersion);
  unit += withLength(header + '\0');
  unit += {Extended, 9, SetAddress};
  refer(out, DebugSections::Lines, unit, DebugSections::Code);
  appendBytes(unit, codeAddress);
  appendRows(unit, table, codeBytes);
  out.lines = withLength(unit);
}
}  // namespace

LineTable readLineTable(const DebugContents& sections) {
  LineTable table;
  std::map<uint64_t, uint32_t> firstFiles;
  for (ByteReader reader(sections.lines, "the line table"); !reader.atEnd();) {
    firstFiles[sections.lines.size() - reader.left()] = uint32_t(table.files.size());
    ProgramReader(table, sections.lineStrings, sections.strings)
        .read({reader.take(reader.read<uint32_t>()), "the line table"});
  }
  // The end of one sequence comes before the start of another at the same address.
  std::sort(table.rows.begin(), table.rows.end(), [](const LineRow& left, const LineRow& right) {
    return left.address != right.address ? left.address < right.address : left.line < right.line;
  });
  readScopes(table, sections, firstFiles);
  return table;
}

DebugSections writeLineTable(const LineTable& table, uint64_t codeAddress, uint64_t codeBytes) {
  DebugSections out;
  writeCompilationUnit(out, table, codeAddress, codeBytes);
  writeLineProgram(out, table, codeAddress, codeBytes);
  return out;
}
}  // namespace swell
