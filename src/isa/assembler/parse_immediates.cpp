#include <bit>

#include "isa/assembler/inst_parser.h"
#include "isa/immediates.h"

namespace swell {
namespace {
using namespace syntax;

bool acceptCall(Scanner& scanner, std::string_view name) {
  return scanner.acceptWord(name) && (scanner.expect("("), true);
}

/// Reads "NAME(VALUE)" items as long as `readItem` knows one. False if there is none.
template <class ReadItem>
bool parseItems(Scanner& scanner, ReadItem readItem) {
  if (!readItem()) return false;
  for (scanner.expect(")"); !scanner.atLineEnd(); scanner.expect(")")) {
    if (!scanner.accept("&") && !scanner.accept("|")) scanner.accept(",");
    if (!readItem()) scanner.refuseExpecting("another field of the operand");
  }
  return true;
}

bool parseWaitCounts(InstParser& parser, uint16_t& bits) {
  const WaitCounts limits = waitCountLimits(parser.target);
  WaitCounts counts;
  const auto read = [&](std::string_view name, uint8_t& count, uint8_t limit) {
    return acceptCall(parser.scanner, name) && (count = uint8_t(parser.parseUnsigned(limit)), true);
  };
  const bool isNamed = parseItems(parser.scanner, [&] {
    return read("vmcnt", counts.vm, limits.vm) || read("expcnt", counts.exp, limits.exp) ||
           read("lgkmcnt", counts.lgkm, limits.lgkm);
  });
  bits = packWaitCounts(counts, parser.target);
  return isNamed;
}

bool parseDependencyWait(InstParser& parser, uint16_t& bits) {
  bits = DependencyWait{}.pack();
  return parseItems(parser.scanner, [&] {
    for (const Word& counter : dependencyCounters()) {
      if (!acceptCall(parser.scanner, counter.text)) continue;
      const int shift = std::countr_zero(counter.value);
      bits = uint16_t((bits & ~counter.value) | parser.parseUnsigned(counter.value >> shift) << shift);
      return true;
    }
    return false;
  });
}

bool parseAluDelay(InstParser& parser, uint16_t& bits) {
  AluDelay delay;
  const auto read = [&](std::string_view name, uint8_t& field, Words words) {
    return acceptCall(parser.scanner, name) && (field = uint8_t(parser.parseWord(words, "the name of a delay")), true);
  };
  const bool isNamed = parseItems(parser.scanner, [&] {
    return read("instid0", delay.first, aluDelays()) || read("instskip", delay.skip, aluDelaySkips()) ||
           read("instid1", delay.second, aluDelays());
  });
  bits = delay.pack();
  return isNamed;
}

uint16_t parseGprIndexModes(InstParser& parser) {
  unsigned bits = 0;
  for (bool more = !parser.scanner.lookingAt(")"); more; more = parser.scanner.accept(","))
    bits |= parser.parseWord(gprIndexModes(), "SRC0, SRC1, SRC2 or DST");
  return uint16_t(bits);
}

uint16_t parseHwreg(InstParser& parser) {
  Scanner& scanner = parser.scanner;
  HwregField field;
  field.id = uint8_t(scanner.lookingAt("HW_REG_")
                         ? parser.parseWord(hardwareRegisters(), "a hardware register of the target", "HW_REG_")
                         : parser.parseUnsigned(63));
  if (scanner.accept(",")) {
    field.offset = uint8_t(parser.parseUnsigned(31));
    scanner.expect(",");
    field.size = uint8_t(parseInteger(scanner, parser.scope, 1, 32));
  }
  return field.pack();
}

uint16_t parseMessage(InstParser& parser) {
  Scanner& scanner = parser.scanner;
  unsigned bits =
      scanner.lookingAt("MSG_") ? parser.parseWord(messages(), "a message of the target") : parser.parseUnsigned(255);
  if (scanner.accept(",")) bits |= parser.parseUnsigned(7) << 4;
  if (scanner.accept(",")) bits |= parser.parseUnsigned(3) << 8;
  return uint16_t(bits);
}

/// A lane reads from ((lane & keep) | set) ^ flip.
uint16_t maskSwizzle(unsigned keep, unsigned set, unsigned flip) { return uint16_t(keep | set << 5 | flip << 10); }

uint16_t parseLanePattern(Scanner& scanner) {
  const size_t start = scanner.position();
  const std::string pattern = scanner.takeString();
  if (pattern.size() != 5 || pattern.find_first_not_of("01pi") != pattern.npos)
    scanner.refuseAt(start, "expected five of 0, 1, p and i");
  unsigned bits = 0;
  for (const char letter : pattern)
    bits = bits << 1 | maskSwizzle(letter == 'p' || letter == 'i', letter == '1', letter == 'i');
  return uint16_t(bits);
}

uint16_t parseSwizzleArguments(InstParser& parser) {
  enum Mode : uint8_t { Quad, Pattern, Broadcast, Swap, Reverse };
  static constexpr Word kModes[] = {
      {"QUAD_PERM", Quad}, {"BITMASK_PERM", Pattern}, {"BROADCAST", Broadcast}, {"SWAP", Swap}, {"REVERSE", Reverse}};
  Scanner& scanner = parser.scanner;
  const auto next = [&](unsigned most) { return scanner.expect(","), parser.parseUnsigned(most); };
  const unsigned mode = parser.parseWord(kModes, "a kind of swizzle");
  if (mode == Pattern) return scanner.expect(","), parseLanePattern(scanner);
  if (mode == Quad) {
    unsigned bits = 0x8000;
    for (unsigned lane = 0; lane < 4; ++lane) bits |= next(3) << 2 * lane;
    return uint16_t(bits);
  }
  const unsigned groupSize = next(mode == Swap ? 16 : 32);
  if (!std::has_single_bit(groupSize)) scanner.refuse("the size of a group must be a power of two");
  if (mode == Broadcast) return maskSwizzle(32 - groupSize, next(groupSize - 1), 0);
  return maskSwizzle(31, 0, mode == Swap ? groupSize : groupSize - 1);
}

uint16_t closed(Scanner& scanner, uint16_t bits) { return scanner.expect(")"), bits; }
}  // namespace

uint16_t parseImmediate(InstParser& parser, OperandType type) {
  Scanner& scanner = parser.scanner;
  const Op op = parser.inst.op;
  uint16_t bits = 0;
  if (op == Op::SWaitcnt && parseWaitCounts(parser, bits)) return bits;
  if (op == Op::SWaitcntDepctr && parseDependencyWait(parser, bits)) return bits;
  if (op == Op::SDelayAlu && parseAluDelay(parser, bits)) return bits;
  if ((op == Op::SSetGprIdxOn || op == Op::SSetGprIdxMode) && acceptCall(scanner, "gpr_idx"))
    return closed(scanner, parseGprIndexModes(parser));
  if (type == OperandType::Hwreg && acceptCall(scanner, "hwreg")) return closed(scanner, parseHwreg(parser));
  if (type == OperandType::Message && acceptCall(scanner, "sendmsg")) return closed(scanner, parseMessage(parser));
  return static_cast<uint16_t>(parseInteger(scanner, parser.scope, INT16_MIN, UINT16_MAX));
}

uint16_t parseSwizzle(InstParser& parser) {
  if (!acceptCall(parser.scanner, "swizzle")) return uint16_t(parser.parseUnsigned(UINT16_MAX));
  return closed(parser.scanner, parseSwizzleArguments(parser));
}
}  // namespace swell
