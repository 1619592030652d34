// gfx950's conversions with a scale or with stochastic rounding. The mnemonic spells each out:
//
//   v_cvt_[scalef32_][sr_][pk_|pk32_|2xpk16_]TO_FROM    result <- values, [seed], [scale], [old]
//
// Widening multiplies by the power of two of the scale's exponent, and narrowing divides by it. Where the narrow side
// is less than a dword, op_sel says which part of it: bits 0 and 1 for the source, and 2 and 3 for the result.
#include <algorithm>
#include <bit>
#include <cmath>

#include "isa/operand_shapes.h"
#include "sim/float_formats.h"
#include "sim/semantics/bits.h"
#include "sim/semantics/handlers.h"
#include "sim/wave.h"

namespace swell::sim {
namespace {
constexpr unsigned kMostDwords = 32;

TinyFloat tinyFormatOf(Element element) { return TinyFloat(unsigned(element) - unsigned(Element::Fp6)); }
ByteFloat byteFormatOf(Element element) { return element == Element::Fp8 ? ByteFloat::Fp8Ocp : ByteFloat::Bf8Ocp; }

unsigned fractionBitsOf(Element element) {
  switch (element) {
    case Element::F16: return 10;
    case Element::Bf16: return 7;
    case Element::Fp8:
    case Element::Fp6: return 3;
    case Element::Fp4: return 1;
    default: return 2;
  }
}

float valueOf(uint32_t bits, Element element) {
  switch (element) {
    case Element::F32: return std::bit_cast<float>(bits);
    case Element::F16: return halfToFloat(uint16_t(bits));
    case Element::Bf16: return bf16ToFloat(uint16_t(bits));
    case Element::Fp8:
    case Element::Bf8: return byteFloatToFloat(uint8_t(bits), byteFormatOf(element));
    default: return tinyFloatToFloat(bits, tinyFormatOf(element));
  }
}

uint32_t bitsFor(double value, Element element, Rounding rounding, Mode mode) {
  const bool saturates = mode.has(Mode::kSaturatesF16);
  switch (element) {
    case Element::F32: return std::bit_cast<uint32_t>(static_cast<float>(value));
    case Element::F16: return toHalf(value, rounding);
    case Element::Bf16: return toBf16(value, rounding);
    case Element::Fp8:
    case Element::Bf8:
      return toByteFloat(saturates ? std::clamp(value, -0x1p64, 0x1p64) : value, byteFormatOf(element), rounding,
                         saturates);
    default: return toTinyFloat(value, tinyFormatOf(element), rounding);
  }
}

/// Adds the highest random bits below the last digit that `element` keeps, for the rest to be cut off.
double nudged(double value, uint32_t random, Element element) {
  if (!std::isfinite(value) || value == 0) return value;
  const unsigned dropped = 23 - fractionBitsOf(element);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) + (uint64_t{random >> (32 - dropped)} << 29));
}

/// One lane's part of an operand, as a string of bits.
class Bits {
 public:
  Bits(const Wave& wave, const MachineOperand& operand, unsigned lane) {
    dwords_[0] = static_cast<uint32_t>(wave.laneValue(operand, lane));
    for (unsigned at = 1; at < operand.dwords; ++at) dwords_[at] = wave.row(operand.reg + at)[lane];
  }
  uint32_t dword(unsigned at) const { return dwords_[at]; }
  uint32_t get(unsigned first, unsigned width) const { return uint32_t(pairAt(first) >> first % 32 & lowBits(width)); }
  void set(unsigned first, unsigned width, uint32_t value) {
    const uint64_t pair = (pairAt(first) & ~(lowBits(width) << first % 32)) | uint64_t{value} << first % 32;
    dwords_[first / 32] = static_cast<uint32_t>(pair);
    dwords_[first / 32 + 1] = static_cast<uint32_t>(pair >> 32);
  }

 private:
  uint64_t pairAt(unsigned bit) const { return uint64_t{dwords_[bit / 32 + 1]} << 32 | dwords_[bit / 32]; }
  uint32_t dwords_[kMostDwords + 1] = {};
};

/// What the mnemonic says, which a step keeps in its `shape`.
struct Conversion {
  Element from, to;
  unsigned count;         ///< of elements
  unsigned valueSources;  ///< two hold the elements in turn
  bool isStochastic, isScaled;

  explicit Conversion(const Step& step)
      : from(step.shape.a),
        to(step.shape.sum),
        count(step.shape.depth),
        valueSources(step.shape.blocks),
        isStochastic(writtenSourceCount(*step.info) > valueSources + step.info->has(Trait::Scaled)),
        isScaled(step.info->has(Trait::Scaled)) {}
};

double scaleOf(uint32_t bits) {
  const int exponent = bits >> 23 & 0xff;
  return exponent == 0xff ? NAN : std::ldexp(1.0, exponent - 127);
}

void convertLane(Wave& wave, const MachineInst& inst, const Conversion& conversion, unsigned lane) {
  const auto [from, to, count, valueSources, isStochastic, isScaled] = conversion;
  const auto dwordAt = [&](unsigned place) { return static_cast<uint32_t>(wave.laneValue(inst.sources[place], lane)); };
  const unsigned fromBits = bitsOf(from), toBits = bitsOf(to), opSel = vop3OpSel(inst);
  const unsigned readBits = fromBits * count / valueSources, writtenBits = toBits * count;
  const unsigned firstRead = readBits < 32 ? (opSel & 3) * readBits % 32 : 0;
  const unsigned firstWritten = writtenBits < 32 ? (opSel >> 2) * 8 / writtenBits * writtenBits : 0;
  const double scale = isScaled ? scaleOf(dwordAt(valueSources + isStochastic)) : 1;
  uint32_t random = isStochastic ? dwordAt(valueSources) : 0;

  const Bits sources[] = {{wave, inst.sources[0], lane}, {wave, inst.sources[valueSources - 1], lane}};
  Bits result(wave, inst.results[0], lane);
  for (unsigned at = 0; at < count; ++at, random = nextRandom(random)) {
    const unsigned mods = fromBits >= 16 ? inst.sources[at % valueSources].mods : 0;
    double value = valueOf(sources[at % valueSources].get(firstRead + at / valueSources * fromBits, fromBits), from);
    if (from == Element::F32 && wave.mode.flushesInputs(true) && std::fabs(value) < 0x1p-126) value *= 0;
    if (mods & OperandMod::Abs) value = std::fabs(value);
    if (mods & OperandMod::Neg) value = -value;
    value = fromBits < toBits ? value * scale : value / scale;
    if (isStochastic) value = nudged(value, random, to);
    const Rounding rounding = isStochastic ? Rounding::TowardZero : Rounding::NearestEven;
    result.set(firstWritten + at * toBits, toBits, bitsFor(value, to, rounding, wave.mode));
  }
  for (unsigned at = 0; at < inst.results[0].dwords; ++at) wave.row(inst.results[0].reg + at)[lane] = result.dword(at);
}

void runConversion(Wave& wave, const Step& step) {
  const Conversion conversion(step);
  for (const unsigned lane : LanesOf(wave.exec())) convertLane(wave, step.inst, conversion, lane);
}
}  // namespace

Handler prepareSmallFloatConversion(Step& step, const Target& target) {
  if (!step.info->has(Trait::Scaled) && !step.is(Op::VCvtSrF16F32) && !step.is(Op::VCvtSrBf16F32)) return nullptr;
  std::string_view name = asmName(step.inst.op, target);
  const auto takeLast = [&] {
    const std::string_view part = name.substr(name.rfind('_') + 1);
    name.remove_suffix(part.size() + 1);
    return part;
  };
  step.shape.a = elementNamed(takeLast());
  step.shape.sum = elementNamed(takeLast());
  const std::string_view packing = takeLast();
  step.shape.depth = packing == "pk" ? 2 : 1;
  if (packing == "pk32" || packing == "2xpk16") step.shape.depth = 32;
  const unsigned fillsDwords = bitsOf(step.shape.a) * step.shape.depth / 32;
  step.shape.blocks = fillsDwords > step.inst.sources[0].dwords ? 2 : 1;
  return runConversion;
}
}  // namespace swell::sim
