#include "ir/mir/parse_inst.h"

#include <algorithm>

#include "ir/mir/annotations.h"
#include "ir/mir/extras.h"
#include "ir/mir/register_names.h"
#include "ir/module.h"
#include "target/target.h"

namespace swell {
namespace {
struct OperandWord {
  char word[14];
  uint16_t flag;
};
constexpr OperandWord kOperandWords[] = {
    {"implicit", OperandFlag::Implicit},
    {"implicit-def", OperandFlag::Implicit},
    {"def", 0},
    {"dead", OperandFlag::Dead},
    {"killed", OperandFlag::Kill},
    {"undef", OperandFlag::Undef},
    {"internal", OperandFlag::Internal},
    {"early-clobber", OperandFlag::EarlyClobber},
    {"debug-use", OperandFlag::Debug},
    {"renamable", OperandFlag::Renamable},
    {"tied", OperandFlag::Tied},
};

constexpr std::string_view kTrailers[] = {
    "pre-instr-symbol ", "post-instr-symbol ",   "heap-alloc-marker ",  "pcsections ",    "mmra ",
    "cfi-type ",         "deactivation-symbol ", "debug-instr-number ", "debug-location "};
/// What follows a percent sign and is no value.
constexpr std::string_view kOtherNames[] = {"stack.",  "fixed-stack.", "const.",   "jump-table.",
                                            "subreg.", "ir.",          "ir-block."};
/// What stands for a class before instruction selection.
constexpr std::string_view kRegisterBanks[] = {"_", "sgpr", "vgpr", "agpr", "vcc"};

bool startsWithAny(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool applyWord(ParsedOperand& parsed, std::string_view word) {
  for (const OperandWord& row : kOperandWords) {
    if (row.word != word) continue;
    parsed.operand.flags |= row.flag;
    parsed.isImplicit |= row.flag == OperandFlag::Implicit;
    parsed.isDefinition |= word.ends_with("def") && word != "undef";
    return true;
  }
  if (const uint8_t mod = findModifierWord(word)) return parsed.operand.mods |= mod;
  if (!skip(word, "fixed($") || !word.ends_with(')')) return false;
  const Operand place = findRegister(word.substr(0, word.size() - 1));
  if (place.isReg()) parsed.operand = parsed.operand.fixedTo(place.reg);
  return place.isReg();
}

/// Keeps what the words before the operand have set.
void become(ParsedOperand& parsed, Operand operand) {
  operand.flags = parsed.operand.flags;
  operand.mods = parsed.operand.mods;
  if (!operand.isReg()) operand.reg = parsed.operand.reg;
  parsed.operand = operand;
}

/// "", " + 4" or " - 4".
std::optional<int64_t> parseAddend(std::string_view text) {
  text = trimmed(text);
  if (text.empty()) return 0;
  const bool isNegative = text[0] == '-';
  const std::optional<int64_t> number = parseInteger(trimmed(text.substr(1)));
  if ((!isNegative && text[0] != '+') || !number || *number < 0 || *number > INT32_MAX) return {};
  return isNegative ? -*number : *number;
}

std::string_view between(std::string_view first, std::string_view last) {
  return {first.data(), static_cast<size_t>(last.data() + last.size() - first.data())};
}
}  // namespace

ValueId MirScope::valueNamed(std::string_view name) {
  const auto [entry, isNew] = values_.try_emplace(name, ValueId(function.valueCount()));
  if (isNew) function.addValue(1);
  return entry->second;
}

void MirScope::setClass(ValueId id, std::string_view name) {
  Value& value = function[id];
  if (value.mirClass) {
    const std::string& earlier = function.mirExtras->classes[value.mirClass - 1U];
    if (earlier != name) source.reject(name, "the register's class is '{}' already", earlier);
    return;
  }
  const std::optional<Value> model = findClass(name, target);
  if (!model && std::find(std::begin(kRegisterBanks), std::end(kRegisterBanks), name) == std::end(kRegisterBanks))
    source.reject(name, "unknown register class '{}'", name);
  if (model) value = *model;
  setMirClass(function, id, name);
}

void MirScope::addBlock(std::string_view number) {
  const std::optional<int64_t> parsed = parseInteger(number);
  if (!parsed) source.reject(number, "expected the number of a block");
  if (!blocks_.try_emplace(*parsed, BlockId(function.blockCount())).second)
    source.reject(number, "there is a bb.{} already", number);
  numberNewBlock(function, function.addBlock());
}

BlockId MirScope::blockNamed(std::string_view text) const {
  std::string_view rest = text;
  const std::optional<int64_t> number = skip(rest, "%bb.") ? parseInteger(takeName(rest)) : std::nullopt;
  if (!number) source.reject(text, "expected a block, such as %bb.1");
  const auto found = blocks_.find(*number);
  if (found == blocks_.end()) source.reject(text, "there is no bb.{}", *number);
  return found->second;
}

void MirScope::parseValue(ParsedOperand& parsed, std::string_view rest) {
  const std::string_view name = takeName(rest);
  if (name.empty()) source.reject(rest, "expected the name of a virtual register");
  Operand value = Operand::ofValue(valueNamed(name), 0);
  if (const std::string_view dot = rest; skip(rest, ".")) {
    const std::string_view part = takeName(rest);
    const std::optional<DwordRange> range = findSubregister(part);
    if (!range) source.reject(part, "unknown subregister '{}'", part);
    value = value.part(range->first, range->dwords);
    if (part.ends_with("lo16") || part.ends_with("hi16")) parsed.tail = between(dot, part);
  }
  if (skip(rest, ":")) setClass(value.value(), takeName(rest));
  rest = trimmed(rest);
  if (!rest.empty() && (!rest.starts_with('(') || !rest.ends_with(')')))
    source.reject(rest, "expected a comma after the register");
  if (parsed.tail.empty()) parsed.tail = rest;
  become(parsed, value);
}

void MirScope::parseRegister(ParsedOperand& parsed, std::string_view rest) const {
  const std::string_view name = takeName(rest);
  Operand reg = findRegister(name);
  const bool isNumbered = name.size() > 4 && name.substr(1, 3) == "gpr" && name[4] >= '0' && name[4] <= '9';
  if (name.empty() || (isNumbered && !reg.isReg())) source.reject(name, "there is no register '${}'", name);
  parsed.tail = trimmed(rest);
  if (!parsed.tail.empty() && !parsed.tail.starts_with('('))
    source.reject(parsed.tail, "expected a comma after the register");
  parsed.isText = !reg.isReg();
  parsed.hasLooseClass = name.ends_with("_lo16") || name.ends_with("_hi16");
  if (parsed.isImplicit && (name == "exec" || name == "vcc")) reg.dwords = uint8_t(target.maskDwords());
  become(parsed, reg);
}

bool MirScope::parseSymbol(ParsedOperand& parsed, std::string_view rest) {
  SymbolPart part = SymbolPart::Whole;
  if (rest.starts_with("target-flags(")) {
    const std::string_view flags = takeWord(rest);
    while (flags != symbolPartWord(part) && part != SymbolPart::Abs32Hi) part = SymbolPart(unsigned(part) + 1);
    if (flags != symbolPartWord(part)) return false;
  }
  if (!skip(rest, "@")) return false;
  const std::string_view written = rest.substr(0, source.findOutside(rest, " "));
  const std::optional<int64_t> addend = parseAddend(rest.substr(written.size()));
  if (!addend || written.empty()) return false;
  const std::string name = unquote(written);
  std::vector<Symbol>& symbols = function.module->symbols;
  const auto [entry, isNew] = symbols_.try_emplace(name, SymbolId(symbols.size()));
  if (isNew) symbols.push_back({.name = name, .isDefined = false});
  become(parsed,
         Operand::ofSymbol(entry->second, part == SymbolPart::Whole ? 2 : 1, static_cast<int32_t>(*addend), part));
  return true;
}

/// llc's frame indices obey other rules than Swell's, so only those of Swell's own code are read as such.
bool MirScope::parseFrame(ParsedOperand& parsed, std::string_view rest) const {
  if (!function.hasLogicalGraph || !skip(rest, "%stack.")) return false;
  const std::optional<int64_t> object = parseInteger(takeWord(rest)), addend = parseAddend(rest);
  if (!object || !addend || static_cast<uint64_t>(*object) >= function.frame.size())
    source.reject(parsed.text, "there is no such stack object");
  become(parsed, Operand::ofFrame(static_cast<uint32_t>(*object), static_cast<int32_t>(*addend)));
  return true;
}

ParsedOperand MirScope::parseOperand(std::string_view text) {
  ParsedOperand parsed{.text = text};
  std::string_view rest = text;
  for (std::string_view after = rest; applyWord(parsed, takeWord(after)); rest = after)
    if (after.empty()) source.reject(after, "expected a register after '{}'", rest);

  std::string_view digits = rest;
  const unsigned dwords = skip(digits, "i64 ") ? 2 : 1;
  if (const std::optional<int64_t> number = parseInteger(digits)) {
    // The place decides how many of the bits count.
    become(parsed,
           {.kind = Operand::Kind::Constant, .dwords = uint8_t(dwords), .bits = static_cast<uint64_t>(*number)});
  } else if (skip(digits, "undef.")) {
    const int64_t size = parseInteger(digits).value_or(0);
    if (size < 1 || size > 32) source.reject(digits, "expected a size from 1 to 32");
    become(parsed, Operand::undef(static_cast<unsigned>(size)));
  } else if (rest.starts_with("%bb.")) {
    become(parsed, Operand::ofBlock(BlockId::None));
  } else if (rest.starts_with('%') && !startsWithAny(rest.substr(1), kOtherNames)) {
    parseValue(parsed, rest.substr(1));
  } else if (rest.starts_with('$')) {
    parseRegister(parsed, rest.substr(1));
  } else {
    parsed.isText = rest != "off" && !parseSymbol(parsed, rest) && !parseFrame(parsed, rest);
  }
  return parsed;
}

WrittenMirInst MirScope::parseInst(std::string_view line) {
  WrittenMirInst parsed{.text = line};
  const size_t comment = source.findOutside(line, ";");
  parsed.comment = line.substr(comment);
  line = trimmed(line.substr(0, comment));
  parsed.opensBraces = line.ends_with('{');
  line = trimmed(line.substr(0, line.size() - parsed.opensBraces));
  const size_t memory = source.findOutside(line, "::");
  if (memory < line.size()) parsed.memory = trimmed(line.substr(memory + 2));
  line = trimmed(line.substr(0, memory));

  if (const size_t equals = source.findOutside(line, "="); equals < line.size()) {
    for (const std::string_view text : source.splitList(line.substr(0, equals))) {
      ParsedOperand& result = parsed.operands.emplace_back(parseOperand(text));
      result.isDefinition = true;
      if (!result.operand.isValue() && text.find('$') == std::string_view::npos)
        source.reject(text, "expected a register");
    }
    parsed.operandsBeforeName = static_cast<unsigned>(parsed.operands.size());
    if (!parsed.operandsBeforeName) source.reject(line, "expected a register before '='");
    line = trimmed(line.substr(equals + 1));
  }
  const std::string_view start = line;
  for (uint32_t flag = 0; findFlagWord(parsed.name = takeWord(line), flag);) parsed.flags |= flag;
  parsed.flagWords = start.substr(0, static_cast<size_t>(parsed.name.data() - start.data()));
  std::string_view rest = parsed.name;
  if (takeName(rest).empty() || !rest.empty() || parsed.name[0] < 'A' || parsed.name[0] > 'Z')
    source.reject(parsed.name, "expected an opcode{}", parsed.name.empty() ? "" : format(", not '{}'", parsed.name));

  for (const std::string_view text : source.splitList(line)) {
    if (startsWithAny(text, kTrailers)) {
      parsed.symbols = between(text, line);
      break;
    }
    parsed.operands.push_back(parseOperand(text));
  }
  return parsed;
}

void MirScope::resolve(ParsedOperand& parsed) const {
  Operand& operand = parsed.operand;
  if (operand.isBlock()) operand.bits = index(blockNamed(parsed.text.substr(parsed.text.find("%bb."))));
  if (!operand.isValue()) return;
  const Value& value = function[operand.value()];
  if (!value.mirClass) source.reject(parsed.text, "the virtual register has no class");
  if (operand.dwords == 0) operand.dwords = value.dwords;
  if (operand.first + operand.dwords > value.dwords)
    source.reject(parsed.text, "the register has only {} dwords", value.dwords);
  const std::string& name = function.mirExtras->classes[value.mirClass - 1U];
  parsed.hasLooseClass = name.starts_with("av_") || name.starts_with("vs_") || name.starts_with("vgpr_16") ||
                         name.ends_with("_1") || name.find('_', 1) == std::string::npos || parsed.tail.starts_with('.');
}
}  // namespace swell
