#include "sim/semantics/lane_operands.h"

#include <cfenv>
#include <cmath>

#include "isa/chip_quirks.h"
#include "sim/semantics/bits.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_rows.h"

namespace swell::sim {
namespace {
bool hasDpp(const MachineInst& inst) { return inst.encoding >= Encoding::Dpp16 && inst.encoding <= Encoding::LongDpp8; }

bool flushes(LaneType type, bool isResult, const LaneOperation& operation, Mode mode, const Target& target) {
  if (!isFloat(type) || (operation.denormals == Denormals::AsMinMax && target.minMaxKeepDenormals)) return false;
  if (operation.denormals == Denormals::Flushed) return true;
  if (isResult) return mode.flushesResults(type == LaneType::F32);
  return operation.denormals != Denormals::InputsKept && mode.flushesInputs(type == LaneType::F32);
}

SWELL_INLINE void flushDenormals(LaneType type, Row& low, Row& high, unsigned count) {
  if (type == LaneType::F64) {
    for (unsigned lane = 0; lane < count; ++lane)
      if (!(high[lane] & 0x7ff00000)) low[lane] = 0, high[lane] &= 0x80000000;
    return;
  }
  const uint32_t exponent = type == LaneType::F16 ? 0x7c00 : 0x7f800000,
                 sign = type == LaneType::F16 ? 0x8000 : 0x80000000;
  for (unsigned lane = 0; lane < count; ++lane) low[lane] &= low[lane] & exponent ? UINT32_MAX : sign;
}

struct SdwaField {
  unsigned offset, width;
};
SdwaField fieldOf(SdwaSelect select) {
  const auto code = static_cast<unsigned>(select);
  return code < 4 ? SdwaField{8 * code, 8} : code < 6 ? SdwaField{16 * (code - 4), 16} : SdwaField{0, 32};
}

uint32_t rearrangePair(uint32_t bits, unsigned mods) {
  const uint32_t low = mods & OperandMod::High ? bits >> 16 : bits & 0xffff;
  const uint32_t high = mods & OperandMod::HighFromHigh ? bits >> 16 : bits & 0xffff;
  return (low | high << 16) ^ (mods & OperandMod::Neg ? 0x8000U : 0) ^ (mods & OperandMod::NegHigh ? 0x80000000 : 0);
}

uint32_t widenMixed(uint32_t bits, unsigned mods, Mode mode) {
  const bool isHalf = mods & OperandMod::HighFromHigh;
  if (isHalf && mods & OperandMod::High) bits >>= 16;
  if (mode.flushesInputs(!isHalf) && !(bits & (isHalf ? 0x7c00 : 0x7f800000))) bits &= isHalf ? 0x8000 : 0x80000000;
  return isHalf ? std::bit_cast<uint32_t>(halfToFloat(static_cast<uint16_t>(bits))) : bits;
}

/// op_sel names a byte by two bits: those of the third source and the result, or both of the only source.
uint8_t byteSelectOf(const MachineInst& inst) {
  const auto isHigh = [](const MachineOperand& operand) { return (operand.mods & OperandMod::High) != 0; };
  if (inst.sourceCount == 3) return static_cast<uint8_t>(isHigh(inst.sources[2]) + 2 * isHigh(inst.results[0]));
  return static_cast<uint8_t>(2 * isHigh(inst.sources[0]) + ((inst.sources[0].mods & OperandMod::HighFromHigh) != 0));
}

/// One instruction, or one half of a pair, between reading its sources and writing its results.
class LaneEvaluation {
 public:
  /// Reads the sources, with their modifiers, and computes the results. It changes no register.
  LaneEvaluation(const Wave& wave, const MachineInst& inst, const LaneOperation& operation);
  void commit(Wave& wave) const;

 private:
  void readSource(const Wave& wave, unsigned index);
  void applyModifiers(unsigned index, unsigned count);
  void compute();
  void finishFloatResult();
  void writeVector(Wave& wave) const;
  void writeFlags(Wave& wave) const;

  const MachineInst& inst_;
  const LaneOperation& operation_;
  const OpInfo& info_;
  const Target& target_;
  uint64_t active_;
  Lanes lanes_;
  Row low_[kMaxLaneSources], high_[kMaxLaneSources];
};

void runOne(Wave& wave, const Step& step) { LaneEvaluation(wave, step.inst, *step.operations[0]).commit(wave); }

/// Both halves read their sources before either writes.
void runTwo(Wave& wave, const Step& step) {
  const LaneEvaluation first(wave, step.inst, *step.operations[0]), second(wave, step.second, *step.operations[1]);
  first.commit(wave);
  second.commit(wave);
}
}  // namespace

uint16_t Context::roundToHalf(double value) const {
  const uint16_t bits = toHalf(value, mode.rounding(false));
  return mode.has(Mode::kSaturatesF16) && (bits & 0x7fff) == 0x7c00 && std::isfinite(value) ? bits - 1 : bits;
}

SWELL_INLINE LaneEvaluation::LaneEvaluation(const Wave& wave, const MachineInst& inst, const LaneOperation& operation)
    : inst_(inst), operation_(operation), info_(info(inst.op)), target_(wave.target) {
  const bool isScalarOnly = info_.isScalarAlu() || (operation.result != LaneType::Bit && isScalar(inst.results[0].reg));
  active_ = isScalarOnly ? 1 : wave.exec();
  lanes_.count = lanesToCompute(active_);
  lanes_.context = {.mode = wave.mode,
                    .clamps = inst.mods.clamp,
                    .hasIeeeModeBit = target_.hasIeeeModeBit,
                    .hasOcpFp8 = target_.hasOcpFp8,
                    .condition = info_.condition};
  if (info_.has(Trait::Dot))
    lanes_.context.negated =
        static_cast<uint8_t>((inst.sources[0].mods & OperandMod::Neg) | (inst.sources[1].mods & OperandMod::Neg) << 1);
  if (info_.has(Trait::OpSel)) lanes_.context.byteSelect = byteSelectOf(inst);
  if (info_.has(Trait::TruthTable)) lanes_.context.truthTable = static_cast<uint8_t>(inst.mods.truthTable);
  if (!active_) return;
  const bool mayFlush = operation.denormals == Denormals::Flushed || ~wave.mode.bits & Mode::kKeepsAllDenormals;
  const bool readsRowsAsTheyAre = inst.encoding != Encoding::Sdwa && !hasDpp(inst);
  for (unsigned index = 0; index < kMaxLaneSources && operation.sources[index] != LaneType::None; ++index) {
    const MachineOperand& source = inst.sources[index];
    const LaneType type = operation.sources[index];
    if (readsRowsAsTheyAre && Wave::isVector(source) && !source.mods && type < LaneType::Pair &&
        !(mayFlush && isFloat(type))) {
      const Row* const row = &wave.row(source.reg);
      lanes_.low[index] = row->lanes;
      lanes_.high[index] = row[isWide(type)].lanes;
    } else {
      readSource(wave, index);
    }
  }
  compute();
  if (isFloat(operation.result) && (mayFlush || inst.mods.clamp || inst.mods.omod)) finishFloatResult();
}

SWELL_INLINE void LaneEvaluation::readSource(const Wave& wave, unsigned index) {
  const MachineOperand& source = inst_.sources[index];
  const LaneType type = operation_.sources[index];
  const unsigned count = lanes_.count;
  Row &low = low_[index], &high = high_[index];
  lanes_.low[index] = low.lanes;
  lanes_.high[index] = high.lanes;
  const bool isPlain = !source.mods && inst_.encoding != Encoding::Sdwa && type < LaneType::Pair &&
                       !flushes(type, false, operation_, wave.mode, target_);

  if (type == LaneType::Bit) {
    spreadBits(low, wave.scalarValue(source), count);
  } else if (!Wave::isVector(source)) {
    const uint64_t value = wave.scalarValue(source);
    low[0] = static_cast<uint32_t>(value);
    high[0] = static_cast<uint32_t>(value >> 32);
    if (!isPlain) applyModifiers(index, 1);
    fillLanes(low, low[0], count);
    if (isWide(type)) fillLanes(high, high[0], count);
  } else if (index == 0 && hasDpp(inst_)) {
    active_ &= permuteByDpp(wave, inst_, wave.row(source.reg), low);
    if (isWide(type)) permuteByDpp(wave, inst_, wave.row(source.reg + 1), high);
    if (!isPlain) applyModifiers(index, count);
  } else {
    low = wave.row(source.reg);
    if (isWide(type)) high = wave.row(source.reg + 1);
    applyModifiers(index, count);
  }
}

SWELL_INLINE void LaneEvaluation::applyModifiers(unsigned index, unsigned count) {
  const LaneType type = operation_.sources[index];
  const unsigned mods = inst_.sources[index].mods;
  const Mode mode = lanes_.context.mode;
  Row &low = low_[index], &high = high_[index];
  if (inst_.encoding == Encoding::Sdwa && index < 2) {
    const SdwaField field = fieldOf(index ? inst_.mods.sdwa.source1 : inst_.mods.sdwa.source0);
    for (unsigned lane = 0; lane < count; ++lane)
      low[lane] = static_cast<uint32_t>(extractField(low[lane], field.offset, field.width, mods & OperandMod::Sext));
  }
  if (type == LaneType::Bytes) return;
  if (type == LaneType::Pair) {
    // Without op_sel, the elements stay in place, and a modifier is for both.
    const bool isPacked = info_.has(Trait::Packed);
    const unsigned pairMods =
        isPacked ? mods
                 : OperandMod::HighFromHigh | (mods & OperandMod::Neg ? OperandMod::Neg | OperandMod::NegHigh : 0);
    const uint32_t kept = !isPacked && mods & OperandMod::Abs ? 0x7fff7fff : UINT32_MAX;
    for (unsigned lane = 0; lane < count; ++lane) low[lane] = rearrangePair(low[lane] & kept, pairMods);
    return;
  }
  if (type == LaneType::Mixed)
    for (unsigned lane = 0; lane < count; ++lane) low[lane] = widenMixed(low[lane], mods, mode);
  if (isNarrow(type) && mods & OperandMod::High)
    for (unsigned lane = 0; lane < count; ++lane) low[lane] >>= 16;
  if (mods & (OperandMod::Abs | OperandMod::Neg)) {
    const uint32_t sign = isNarrow(type) ? 0x8000 : 0x80000000;
    const uint32_t kept = mods & OperandMod::Abs ? ~sign : UINT32_MAX, flipped = mods & OperandMod::Neg ? sign : 0;
    Row& top = isWide(type) ? high : low;
    for (unsigned lane = 0; lane < count; ++lane) top[lane] = (top[lane] & kept) ^ flipped;
  }
  if (flushes(type, false, operation_, mode, target_)) flushDenormals(type, low, high, count);
}

SWELL_INLINE void LaneEvaluation::compute() {
  constexpr int kHostModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const Mode mode = lanes_.context.mode;
  const bool isUsual =
      !mode.has(Mode::kRoundingMask | Mode::kSaturatesF16) && (!lanes_.context.clamps || isFloat(operation_.result));
  const auto loop = isUsual && hostHasWideVectors() ? operation_.computeUsually : operation_.compute;
  if (!mode.has(Mode::kRoundingMask)) return loop(lanes_);
  const LaneType rounded = isFloat(operation_.result) ? operation_.result : operation_.sources[0];
  std::fesetround(kHostModes[static_cast<unsigned>(mode.rounding(rounded == LaneType::F32))]);
  loop(lanes_);
  std::fesetround(FE_TONEAREST);
}

SWELL_INLINE void LaneEvaluation::finishFloatResult() {
  const LaneType type = operation_.result;
  const Mode mode = lanes_.context.mode;
  const bool flushesResult = flushes(type, true, operation_, mode, target_);
  // Before gfx12, the hardware ignores omod unless it may be careless with NaNs and denormals.
  const unsigned omod = !target_.hasIeeeModeBit || (flushesResult && !mode.has(Mode::kIeee)) ? inst_.mods.omod : 0;
  const bool zeroesNaN = !target_.hasIeeeModeBit || mode.has(Mode::kDx10Clamp);
  const auto adjust = [&](double value) {
    if (omod) value = value * (omod == 3 ? 0.5 : 2 * omod) + 0.0;
    if (!inst_.mods.clamp || (std::isnan(value) && !zeroesNaN)) return value;
    return value > 1 ? 1.0 : value > 0 ? value : 0.0;
  };
  if (omod || inst_.mods.clamp) {
    lanes_.low[0] = lanes_.resultLow.lanes;
    lanes_.high[0] = lanes_.resultHigh.lanes;
    for (const unsigned lane : LanesOf(active_)) {
      if (type == LaneType::F16) LaneCodec<Half>::put(lanes_, lane, adjust(LaneCodec<Half>::get(lanes_, 0, lane)));
      if (type == LaneType::F32) LaneCodec<float>::put(lanes_, lane, adjust(LaneCodec<float>::get(lanes_, 0, lane)));
      if (type == LaneType::F64) LaneCodec<double>::put(lanes_, lane, adjust(LaneCodec<double>::get(lanes_, 0, lane)));
    }
  }
  if (flushesResult || omod) flushDenormals(type, lanes_.resultLow, lanes_.resultHigh, lanes_.count);
}

SWELL_INLINE void LaneEvaluation::commit(Wave& wave) const {
  if (operation_.result != LaneType::Bit) {
    if (isScalar(inst_.results[0].reg)) {
      wave.scalar(inst_.results[0].reg) = lanes_.resultLow[0];
    } else {
      writeVector(wave);
    }
  }
  if (operation_.hasFlag) writeFlags(wave);
}

SWELL_INLINE void LaneEvaluation::writeVector(Wave& wave) const {
  const MachineOperand& result = inst_.results[0];
  Row& to = wave.row(result.reg);
  SdwaField field{0, 32};
  bool keepsRest = false, extendsSign = false;
  if (inst_.encoding == Encoding::Sdwa) {
    field = fieldOf(inst_.mods.sdwa.result);
    extendsSign = inst_.mods.sdwa.resultUnused == 1;
    keepsRest = inst_.mods.sdwa.resultUnused == 2;
  } else if (isNarrow(operation_.result) && keepsOtherHalf(inst_.op, target_)) {
    field = {result.mods & OperandMod::High ? 16U : 0U, 16};
    keepsRest = true;
  }
  if (field.width == 32) {
    writeLanes(to, lanes_.resultLow, active_);
    if (isWide(operation_.result)) writeLanes(wave.row(result.reg + 1), lanes_.resultHigh, active_);
    return;
  }
  const auto kept = static_cast<uint32_t>(keepsRest ? ~(lowBits(field.width) << field.offset) : 0);
  const auto bits = static_cast<uint32_t>(lowBits(field.width)), sign = extendsSign ? bits / 2 + 1 : 0;
  Row merged;
  for (unsigned lane = 0, count = lanes_.count; lane < count; ++lane)
    merged[lane] = (to[lane] & kept) | (((lanes_.resultLow[lane] & bits) ^ sign) - sign) << field.offset;
  writeLanes(to, merged, active_);
}

SWELL_INLINE void LaneEvaluation::writeFlags(Wave& wave) const {
  const uint64_t mask = gatherBits(lanes_.flags, lanes_.count) & active_;
  if (info_.isScalarAlu()) return wave.setScc(mask);
  if (const Reg result = maskResultOf(inst_, operation_); result != Reg::None) wave.setMask(result, mask);
  if (info_.has(Trait::WritesExec)) wave.setMask(Reg::Exec, mask);
}

Handler evaluatingHandler(const Step& step) {
  if (!hostHasWideVectors()) return step.hasSecond ? runTwo : runOne;
  return step.hasSecond ? runWidely<runTwo> : runWidely<runOne>;
}
}  // namespace swell::sim
