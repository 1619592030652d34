#include "ir/operand_rules.h"

#include "isa/chip_quirks.h"
#include "isa/inline_constants.h"
#include "isa/op_info.h"

namespace swell {
namespace {
bool isAccumulator(const Function& function, const Operand& operand) {
  return operand.isValue() ? function[operand.value()].bank == Bank::Accumulator : isAgpr(operand.reg);
}

/// What the encoding leaves of what the place accepts at best.
unsigned acceptedKinds(const OpInfo& row, Encoding encoding, unsigned place, const Target& target) {
  const OperandInfo& operand = row.sources[place];
  const unsigned kinds = operand.accepts & (target.hasAgprs ? ~0U : ~unsigned{Accepts::Agpr});
  if (!row.isVectorAlu() || operand.type == OperandType::Mask || !operand.takes(Accepts::Vgpr)) return kinds;
  switch (encoding) {
    case Encoding::Default: return target.hasLongLiterals ? kinds : kinds & ~unsigned{Accepts::Literal};
    case Encoding::Short:
    case Encoding::DualFirst:
    case Encoding::DualSecond: return place == 0 ? kinds : kinds & (Accepts::Vgpr | Accepts::Agpr);
    case Encoding::Sdwa: return kinds & (target.hasScalarSdwa ? Accepts::Sgpr | Accepts::Vgpr : Accepts::Vgpr);
    case Encoding::LongDpp16:
    case Encoding::LongDpp8: return place == 2 ? kinds & ~unsigned{Accepts::Literal} : unsigned{Accepts::Vgpr};
    default: return Accepts::Vgpr;
  }
}

bool isSameScalar(const Operand& a, const Operand& b) { return a.withMods(0) == b.withMods(0); }
}  // namespace

bool needsLiteral(const Operand& operand, const OperandInfo& place, const Target& target) {
  if (!operand.isConstant()) return operand.kind == Operand::Kind::Symbol || operand.kind == Operand::Kind::Frame;
  if (isField(place.type)) return false;
  const bool onlyLiteral = place.takes(Accepts::Literal) && !place.takes(Accepts::Inline);
  return onlyLiteral || !isInlineConstant(operand.bits, constantType(place.type, target.maskDwords()));
}

bool fitsAsLiteral(const Operand& operand, const OperandInfo& place, const Target& target) {
  return !operand.isConstant() || fitsLiteral(operand.bits, constantType(place.type, target.maskDwords()));
}

bool acceptsSource(const Function& function, Op op, Encoding encoding, unsigned place, const Operand& source,
                   const Target& target) {
  const OpInfo& row = info(op);
  const OperandInfo& operand = row.sources[place];
  if (isField(operand.type)) return !source.isValue() && !source.isReg();
  const unsigned kinds = acceptedKinds(row, encoding, place, target);
  if (source.isUndef() || source.isBlock()) return true;
  if (source.isOff()) return kinds & Accepts::Off;
  if (function.isVector(source)) return kinds & (isAccumulator(function, source) ? Accepts::Agpr : Accepts::Vgpr);
  if (source.isValue() || source.isReg()) return kinds & Accepts::Sgpr;
  if (!needsLiteral(source, operand, target)) {
    const bool hasEqualHalves = uint16_t(source.bits) == uint16_t(source.bits >> 16);
    return kinds & Accepts::Inline && (hasEqualHalves || !repeatsInlineConstant(op, place, target));
  }
  return kinds & Accepts::Literal && fitsAsLiteral(source, operand, target);
}

unsigned constantBusLimit(Op op, const Target& target) {
  const bool isWideShift = op == Op::VLshlrevB64 || op == Op::VLshrrevB64 || op == Op::VAshrrevI64;
  return isWideShift ? 1 : target.constantBusLimit;
}

bool acceptsSources(const Function& function, Op op, Encoding encoding, std::span<const Operand> sources,
                    const Target& target) {
  const OpInfo& row = info(op);
  const Operand* literal = nullptr;
  unsigned busReads = row.has(Trait::ReadsVcc) + (row.has(Trait::ReadsM0) && row.isVectorAlu());
  for (unsigned place = 0; place < row.sourceCount && place < sources.size(); ++place) {
    const Operand& source = sources[place];
    if (!acceptsSource(function, op, encoding, place, source, target)) return false;
    if (source.isValue() || source.isReg()) {
      if (function.isVector(source) || source.isReg(Reg::Null) || (op == Op::VWritelaneB32 && source.isReg(Reg::M0)))
        continue;
      bool isRepeated = false;
      for (unsigned earlier = 0; earlier < place; ++earlier) isRepeated |= isSameScalar(sources[earlier], source);
      busReads += !isRepeated;
    } else if (needsLiteral(source, row.sources[place], target)) {
      if (literal && !isSameScalar(*literal, source)) return false;
      busReads += !literal;
      literal = &source;
    }
  }
  return !row.isVectorAlu() || busReads <= constantBusLimit(op, target);
}
}  // namespace swell
