#include "object/assemble.h"

#include <utility>

#include "isa/assembler/parse_inst.h"
#include "isa/op_info.h"
#include "object/assembler.h"
#include "object/bytes.h"

namespace swell {
namespace {
using Contents = ObjectContents;
constexpr uint64_t kMaxSectionBytes = uint64_t{1} << 28;

bool isTemporary(std::string_view name) {
  return name.starts_with(".L") || (name.find('#') != name.npos && isDigit(name[0]));
}

/// Masks and matrix operands show their wave size, so an instruction may be of either.
ParsedInst parseAtEitherWaveSize(Scanner& scanner, SymbolScope& scope, Target& target) {
  const size_t start = scanner.position();
  try {
    return parseInst(scanner, scope, target);
  } catch (const Error& first) {
    if (!target.hasWave32) throw;
    try {
      scanner.rewind(start);
      const Target other = withWaveSize(target, target.waveSize == 32 ? 64 : 32);
      const ParsedInst parsed = parseInst(scanner, scope, other);
      return target = other, parsed;
    } catch (const Error&) {
      throw first;
    }
  }
}
}  // namespace

const Target& Assembler::target() {
  if (!target_) fail("name the target with -mcpu, or with .amdgcn_target before the first instruction");
  if (target_->isR600()) fail("there is no assembler for the R600 family");
  return *target_;
}

uint32_t Assembler::symbolNamed(const std::string& name) {
  if (name.empty() || name.find('\0') != name.npos) fail("a symbol's name can neither be empty nor hold a zero byte");
  uint32_t& symbol = names_[name].symbol;
  if (symbol == Quantity::kNone) {
    symbol = static_cast<uint32_t>(contents_.symbols.size());
    contents_.symbols.push_back({.name = name});
  }
  return symbol;
}

uint32_t Assembler::symbolHere() {
  contents_.symbols.push_back({.section = section_, .offset = offset()});
  return static_cast<uint32_t>(contents_.symbols.size() - 1);
}

void Assembler::define(uint32_t symbol, SectionId section, uint64_t offset) {
  Contents::Symbol& entry = contents_.symbols[symbol];
  if (entry.section != Contents::Undefined || names_[entry.name].value) fail("'{}' is already defined", entry.name);
  entry.section = section;
  entry.offset = offset;
}

Quantity Assembler::lookUp(const std::string& name) {
  if (name == ".") return {.symbol = symbolHere(), .section = section_, .offset = int64_t(offset()), .isLate = true};
  if (const auto own = names_.find(name); own != names_.end() && own->second.value) return *own->second.value;
  const Name* ahead = earlier_ && earlier_->names_.contains(name) ? &earlier_->names_.at(name) : nullptr;
  if (ahead && ahead->value) {
    if (ahead->value->isUnknown || ahead->value->hasSymbol()) fail("'{}' must be set before it is used", name);
    return {.number = ahead->value->number, .isLate = true};
  }
  const uint32_t symbol = symbolNamed(name);
  const Contents::Symbol& entry = ahead && ahead->symbol != Quantity::kNone ? earlier_->contents_.symbols[ahead->symbol]
                                                                            : contents_.symbols[symbol];
  if (entry.section != Contents::Undefined)
    return {.symbol = symbol, .section = entry.section, .offset = int64_t(entry.offset), .isLate = true};
  if (earlier_ && isTemporary(name)) fail("the label '{}' is not defined", name.substr(0, name.find('#')));
  return {.symbol = symbol, .isLate = true, .isUnknown = !earlier_};
}

uint64_t Assembler::parseLateNumber(uint64_t most) {
  const size_t start = scanner_.position();
  const Quantity value = parseExpression(scanner_, *this);
  if (value.isUnknown) return 0;
  if (value.hasSymbol() || static_cast<uint64_t>(value.number) > most)
    scanner_.refuseAt(start, format("expected a number from 0 to {}", most));
  return static_cast<uint64_t>(value.number);
}

void Assembler::emit(std::string_view bytes, uint64_t times) {
  if (isInDroppedSection_ || bytes.empty()) return;
  Contents::Section& section = contents_.sections[section_];
  if (times > kMaxSectionBytes || section.size() + times * bytes.size() > kMaxSectionBytes)
    fail("a section can hold at most {} bytes", kMaxSectionBytes);
  const bool isZero = bytes.find_first_not_of('\0') == bytes.npos;
  if (section_ == Contents::Zeros) {
    if (!isZero) fail(".bss can only hold zeros");
    section.zeroBytes += times * bytes.size();
  } else if (isZero) {
    section.bytes.append(times * bytes.size(), '\0');
  } else {
    while (times--) section.bytes += bytes;
  }
}

void Assembler::emitValue(const Quantity& value, unsigned bytes, size_t position) {
  using Type = elf::Relocation;
  constexpr uint32_t kTypes[] = {Type::Abs32,      Type::Rel32Lo, Type::Rel32Hi, Type::GotRel32Lo,
                                 Type::GotRel32Hi, Type::Abs32Lo, Type::Abs32Hi};
  int64_t number = value.isUnknown ? 0 : value.number;
  if (value.hasSymbol() && !value.isUnknown && !isInDroppedSection_) {
    const bool isWhole = bytes == 8 && value.specifier == Specifier::None;
    if ((bytes != 4 && !isWhole) || section_ == Contents::Zeros)
      scanner_.refuseAt(position, "an address cannot stand here");
    if (kind_ == ObjectKind::Linked && value.section == Quantity::kNone &&
        (value.specifier == Specifier::Rel32Lo || value.specifier == Specifier::Rel32Hi))
      scanner_.refuseAt(position, format("the symbol '{}' is not defined", contents_.symbols[value.symbol].name));
    contents_.fixups.push_back({section_, offset(), isWhole ? Type::Abs64 : kTypes[unsigned(value.specifier)],
                                value.symbol, std::exchange(number, 0)});
  }
  if (bytes < 8 && (number >= int64_t{1} << 8 * bytes || number < -(int64_t{1} << (8 * bytes - 1))))
    scanner_.refuseAt(position, format("{} does not fit in {} bits", number, 8 * bytes));
  emit({reinterpret_cast<const char*>(&number), bytes});
}

void Assembler::readInstruction() {
  if (section_ != Contents::Code || isInDroppedSection_) fail("an instruction must be in .text");
  if (offset() % 4) fail("an instruction must start at a multiple of four bytes");
  target();
  ParsedInst parsed = parseAtEitherWaveSize(scanner_, *this, *target_);
  const Quantity& reference = parsed.reference;
  const bool isBranch = info(parsed.halves[0].op).sources[0].type == OperandType::Label;
  if (parsed.hasReference && isBranch && !reference.isUnknown) {
    const auto refuse = [&](const char* cause) { scanner_.refuseAt(parsed.referencePosition, cause); };
    if (reference.section != Contents::Code) refuse("a branch needs a label in .text");
    const auto distance = static_cast<int64_t>(static_cast<uint64_t>(reference.number) +
                                               static_cast<uint64_t>(reference.offset) - offset() - 4);
    if (distance % 4 || distance / 4 != static_cast<int16_t>(distance / 4))
      refuse("the branch cannot reach this label");
    parsed.encoded.words[0] |= static_cast<uint16_t>(distance / 4);
  }
  const bool refersByLiteral = parsed.hasReference && !isBranch;
  emit({reinterpret_cast<const char*>(parsed.encoded.words), size_t{4} * (parsed.encoded.dwords - refersByLiteral)});
  if (refersByLiteral) emitValue(reference, 4, parsed.referencePosition);
}

void Assembler::readStatement() {
  for (std::string label; !(label = acceptLabel(scanner_, *this)).empty();)
    define(symbolNamed(label), section_, offset());
  statementStart_ = scanner_.position();
  if (scanner_.atLineEnd()) return;
  const std::string word(scanner_.takeWord());
  if (!word.empty() && scanner_.accept("=")) return readAssignment(word);
  scanner_.rewind(statementStart_);
  word.starts_with('.') ? readDirective() : readInstruction();
}

void Assembler::read() {
  for (; !scanner_.atEnd(); scanner_.endLine()) {
    statementStart_ = scanner_.position();
    try {
      readStatement();
    } catch (Error& error) {
      if (error.line) throw;
      scanner_.refuseAt(statementStart_, std::move(error.message));
    }
  }
}

std::string Assembler::link() {
  std::vector<bool> isUsed(contents_.symbols.size());
  for (const Contents::Fixup& fixup : contents_.fixups) isUsed[fixup.symbol] = true;
  for (size_t at = 0; at < isUsed.size(); ++at) {
    Contents::Symbol& symbol = contents_.symbols[at];
    const bool isDefined = symbol.section != Contents::Undefined;
    if (isDefined && symbol.sizeBytes > contents_.sections[symbol.section].size() - symbol.offset)
      fail("the size of '{}' reaches beyond its section", symbol.name);
    if (kind_ == ObjectKind::Linked && isDefined && symbol.visibility == elf::Symbol::Hidden &&
        !symbol.name.ends_with(".kd"))
      symbol.binding = elf::Symbol::Local;
    if (!isDefined && symbol.binding == elf::Symbol::Local) symbol.binding = elf::Symbol::Global;
    if (isDefined ? isTemporary(symbol.name) : !isUsed[at])
      symbol = {.section = symbol.section, .offset = symbol.offset};
  }
  return writeObjectFile(std::move(contents_), target(), kind_);
}

std::string assemble(std::string_view text, std::string_view cpu, std::string_view features, ObjectKind kind) {
  const std::optional<Target> target = cpu.empty() ? std::nullopt : std::optional(findTarget(cpu, features));
  Assembler first(text, target, features, kind, nullptr), second(text, target, features, kind, &first);
  first.read();
  second.read();
  return second.link();
}
}  // namespace swell
