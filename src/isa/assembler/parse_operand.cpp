#include "isa/assembler/parse_operand.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "isa/inline_constants.h"

namespace swell {
namespace {
using Kind = MachineOperand::Kind;

struct RegisterFile {
  std::string_view prefix;
  Reg first;
  unsigned count;
};
constexpr RegisterFile kFiles[] = {
    {"v", vgpr(0), 256}, {"s", sgpr(0), 106}, {"acc", agpr(0), 256}, {"a", agpr(0), 256}, {"ttmp", Reg::Ttmp0, 16}};

bool acceptSpecialRegister(InstParser& parser, MachineOperand& operand) {
  const std::string word(parser.scanner.peekWord());
  for (const uint8_t dwords : {1, 2})
    if (const syntax::Word* found =
            findWord(syntax::specialRegisters(), dwords == 1 ? word : word + "_lo", parser.target.generation)) {
      operand = {.kind = Kind::Register, .dwords = dwords, .reg = Reg(found->value)};
      return parser.scanner.takeWord(), true;
    }
  return false;
}

bool acceptRegister(InstParser& parser, MachineOperand& operand) {
  Scanner& scanner = parser.scanner;
  const size_t start = scanner.position();
  for (const RegisterFile& file : kFiles) {
    scanner.rewind(start);
    if (!scanner.accept(file.prefix)) continue;
    unsigned first = 0, last = 0;
    if (scanner.accept("[")) {
      last = first = parser.parseUnsigned(file.count - 1);
      if (scanner.accept(":"))
        last = unsigned(parseInteger(scanner, parser.scope, first, std::min(first + 32, file.count) - 1));
      scanner.expect("]");
    } else {
      const bool isAttached = scanner.position() == start + file.prefix.size();
      std::string_view digits = scanner.peekWord();
      if (digits.ends_with(".l") || digits.ends_with(".h")) digits.remove_suffix(2);
      if (!isAttached || digits.empty() || digits.find_first_not_of("0123456789") != digits.npos) continue;
      if (std::from_chars(digits.data(), digits.data() + digits.size(), first).ec != std::errc() || first >= file.count)
        scanner.refuseAt(start, format("there is no register {}{}", file.prefix, digits));
      scanner.accept(digits);
      last = first;
    }
    operand = {.kind = Kind::Register, .dwords = uint8_t(last - first + 1), .reg = file.first + first};
    if (!scanner.acceptWord(".l") && scanner.acceptWord(".h")) operand.mods = OperandMod::High;
    return true;
  }
  scanner.rewind(start);
  return acceptSpecialRegister(parser, operand);
}

bool acceptCall(Scanner& scanner, std::string_view name) {
  return scanner.acceptWord(name) && (scanner.expect("("), true);
}

MachineOperand parseBare(InstParser& parser, WrittenConstant& constant, bool isBetweenBars) {
  Scanner& scanner = parser.scanner;
  MachineOperand operand;
  if (scanner.acceptWord("off") || acceptRegister(parser, operand)) return operand;
  operand = {.kind = Kind::Constant, .dwords = 1, .isLiteral = acceptCall(scanner, "lit")};
  constant.position = scanner.position();
  const bool isNegative = scanner.accept("-");
  if (double real = 0; scanner.acceptFloat(real)) {
    constant.real = isNegative ? -real : real;
  } else {
    scanner.rewind(constant.position);
    constant.value = isBetweenBars ? parseTerm(scanner, parser.scope) : parseExpression(scanner, parser.scope);
  }
  if (operand.isLiteral) scanner.expect(")");
  return operand;
}

/// A minus sign that is a modifier, and not the start of a number.
bool acceptNegation(InstParser& parser) {
  Scanner& scanner = parser.scanner;
  const size_t start = scanner.position();
  if (!scanner.accept("-")) return false;
  const size_t after = scanner.position();
  MachineOperand ignored;
  const bool isModifier = scanner.peek() == '|' || scanner.peekWord() == "abs" || acceptRegister(parser, ignored);
  scanner.rewind(isModifier ? after : start);
  return isModifier;
}

/// Rounds to the nearest number of a binary format; nothing if it is too large.
std::optional<uint64_t> roundedBits(double real, int exponentBits, int fractionBits) {
  const int bias = (1 << (exponentBits - 1)) - 1;
  const int exponent = std::max(real == 0 ? -bias : std::ilogb(real), 1 - bias);
  const auto significand = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::fabs(real), fractionBits - exponent)));
  // The significand's leading bit, and any carry out of it, adds to the exponent.
  const uint64_t magnitude = (uint64_t(exponent + bias - 1) << fractionBits) + significand;
  if (magnitude >> fractionBits >= (1U << exponentBits) - 1) return std::nullopt;
  return uint64_t{std::signbit(real)} << (exponentBits + fractionBits) | magnitude;
}

std::optional<uint64_t> floatBits(double real, OperandType type) {
  using enum OperandType;
  if (is64Bit(type)) return std::bit_cast<uint64_t>(real);
  if (type != Bf16 && type != V2Bf16)
    return is16Bit(type) || type == V2F16 ? roundedBits(real, 5, 10) : roundedBits(real, 8, 23);
  // The hardware's 1/(2 pi) is cut off, not rounded.
  return roundedBits(real, 8, 23) == kInlineF32[kInlineFloatCount - 1] ? kInlineF32[kInlineFloatCount - 1] >> 16
                                                                       : roundedBits(real, 8, 7);
}
}  // namespace

MachineOperand parseOperand(InstParser& parser, WrittenConstant& constant) {
  Scanner& scanner = parser.scanner;
  const bool extends = acceptCall(scanner, "sext"), spellsNeg = acceptCall(scanner, "neg");
  const bool negates = spellsNeg || acceptNegation(parser);
  const bool spellsAbs = acceptCall(scanner, "abs"), hasBars = !spellsAbs && scanner.accept("|");
  MachineOperand operand = parseBare(parser, constant, hasBars);
  if (hasBars) scanner.expect("|");
  for (const bool isOpen : {spellsAbs, spellsNeg, extends})
    if (isOpen) scanner.expect(")");
  if (extends) operand.mods |= OperandMod::Sext;
  if (negates) operand.mods |= OperandMod::Neg;
  if (spellsAbs || hasBars) operand.mods |= OperandMod::Abs;
  return operand;
}

void convertConstant(InstParser& parser, const WrittenConstant& constant, OperandType type, MachineOperand& operand) {
  const unsigned width = constantBits(type);
  if (constant.real) {
    const std::optional<uint64_t> bits = floatBits(*constant.real, type);
    if (!bits) parser.scanner.refuseAt(constant.position, format("this number is too large for {} bits", width));
    operand.constant = *bits;
    return;
  }
  const int64_t number = constant.value.number;
  const auto fits = [&](unsigned bits) { return number >= -(int64_t{1} << (bits - 1)) && number < int64_t{1} << bits; };
  operand.constant = static_cast<uint64_t>(number) & ~uint64_t{0} >> (64 - width);
  if (width < 64 && !fits(width))
    parser.scanner.refuseAt(constant.position, format("{} does not fit in {} bits", number, width));
  const bool isLiteral = operand.isLiteral || !isInlineConstant(operand.constant, type);
  operand.fillsLiteral = isLiteral && width == 16 && number < 0;
  if (width < 64 || !isLiteral || !fits(32)) return;
  // For a 64-bit operand, a 32-bit number is the literal itself.
  operand.constant = literalValue(static_cast<uint32_t>(number), type);
  operand.isLiteral = operand.isLiteral || type != OperandType::F64;
}
}  // namespace swell
