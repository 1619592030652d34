#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_operands.h"
#include "sim/semantics/lane_rows.h"

// Most vector instructions take whole registers, with at most a change of sign, write whole registers, and run in the
// default mode. That is known when they are decoded, so they go straight to the loop of their operation, and are spared
// the questions that lane_operands.cpp asks of each operand.
namespace swell::sim {
namespace {
constexpr unsigned kSources = std::size(PlainForm{}.sources);
constexpr unsigned kSignMods = OperandMod::Abs | OperandMod::Neg;

bool isPlain(const MachineInst& inst, const LaneOperation& operation) {
  if (inst.mods.clamp || inst.mods.omod || operation.denormals == Denormals::Flushed) return false;
  if (isNarrow(operation.result) || (operation.result != LaneType::Bit && isScalar(inst.results[0].reg))) return false;
  if (info(inst.op).has(Trait::Dot | Trait::TruthTable) || inst.results[0].mods) return false;
  if (operation.sources[kSources] != LaneType::None) return false;
  for (unsigned index = 0; index < kSources && operation.sources[index] != LaneType::None; ++index) {
    const LaneType type = operation.sources[index];
    const unsigned allowedMods = isNarrow(type) || type == LaneType::Bit ? 0 : kSignMods;
    if (type >= LaneType::Pair || inst.sources[index].mods & ~allowedMods) return false;
  }
  return true;
}

uint32_t denormalFieldOf(LaneType type) {
  if (!isFloat(type)) return 0;
  return type == LaneType::F32 ? Mode::kKeepsF32Denormals : Mode::kKeepsAllDenormals & ~Mode::kKeepsF32Denormals;
}

uint32_t modeThatBearsOn(const LaneOperation& operation) {
  uint32_t bits = Mode::kRoundingMask | Mode::kSaturatesF16 | denormalFieldOf(operation.result);
  for (const LaneType type : operation.sources) bits |= denormalFieldOf(type);
  return bits;
}

uint32_t offsetOf(Reg reg) { return (number(reg) - number(vgpr(0))) * uint32_t{sizeof(Row)}; }

PlainForm formOf(const MachineInst& inst, const LaneOperation& operation) {
  using enum PlainForm::Source;
  const OpInfo& row = info(inst.op);
  PlainForm form{.condition = row.condition, .writesExec = operation.hasFlag && row.has(Trait::WritesExec)};
  for (unsigned index = 0; index < kSources && operation.sources[index] != LaneType::None; ++index) {
    const MachineOperand& source = inst.sources[index];
    const LaneType type = operation.sources[index];
    const PlainForm::Source unmodified = Wave::isVector(source) ? Rows : isWide(type) ? WideScalar : Scalar;
    form.sources[index] = source.mods ? Signed : type == LaneType::Bit ? Mask : unmodified;
    if (Wave::isVector(source)) form.sourceOffsets[index] = offsetOf(source.reg);
  }
  if (operation.result != LaneType::Bit) {
    form.resultRows = isWide(operation.result) ? 2 : 1;
    form.resultOffset = offsetOf(inst.results[0].reg);
  }
  if (operation.hasFlag) form.mask = maskResultOf(inst, operation);
  return form;
}

/// One instruction, or one half of a pair, between reading its sources and writing its results.
template <unsigned LaneCount>
class PlainEvaluation {
 public:
  SWELL_INLINE PlainEvaluation(Wave& wave, const Step& step, unsigned half, uint64_t exec)
      : inst_(half ? step.second : step.inst), operation_(*step.operations[half]), form_(step.forms[half]) {
    lanes_.count = exec == lowBits(LaneCount) ? LaneCount : lanesToCompute(exec);
    lanes_.context.mode = wave.mode;
    lanes_.context.hasIeeeModeBit = wave.target.hasIeeeModeBit;
    lanes_.context.hasOcpFp8 = wave.target.hasOcpFp8;
    lanes_.context.condition = form_.condition;
#pragma clang loop unroll(full)
    for (unsigned index = 0; index < kSources; ++index) {
      const bool isInRows = form_.sources[index] == PlainForm::Source::Rows;
      const Row* const rows = isInRows ? rowsAt(wave, form_.sourceOffsets[index]) : makeRows(wave, index);
      lanes_.low[index] = rows[0].lanes;
      lanes_.high[index] = reinterpret_cast<const uint32_t*>(rows + 1);
    }
    operation_.computeUsually(lanes_);
  }

  SWELL_INLINE void commit(Wave& wave, uint64_t exec) const {
    Row* const rows = rowsAt(wave, form_.resultOffset);
    const unsigned resultRows = form_.resultRows;
    if (resultRows > 0) write(rows[0], lanes_.resultLow, exec);
    if (resultRows > 1) write(rows[1], lanes_.resultHigh, exec);
    if (form_.mask == Reg::None && !form_.writesExec) return;
    const uint64_t flags = gatherBits(lanes_.flags, LaneCount) & exec;
    if (form_.mask != Reg::None) wave.setScalars(form_.mask, LaneCount / 32, flags);
    if (form_.writesExec) wave.setScalars(Reg::Exec, LaneCount / 32, flags);
  }

 private:
  SWELL_INLINE static Row* rowsAt(Wave& wave, uint32_t offsetBytes) {
    return reinterpret_cast<Row*>(reinterpret_cast<uint8_t*>(wave.vectors.data()) + offsetBytes);
  }

  SWELL_INLINE static void write(Row& to, const Row& from, uint64_t exec) {
    if (exec != lowBits(LaneCount)) return blendLanes(to, from, exec);
    for (unsigned first = 0; first < LaneCount; first += kLaneGroup) groupAt(to, first) = groupAt(from, first);
  }

  SWELL_INLINE const Row* makeRows(const Wave& wave, unsigned index) {
    const MachineOperand& source = inst_.sources[index];
    const PlainForm::Source kind = form_.sources[index];
    Row* const rows = spare_[index];
    if (kind == PlainForm::Source::Signed) {
      applySign(wave, source, operation_.sources[index], rows);
    } else if (const uint64_t value = wave.scalarValue(source); kind == PlainForm::Source::Mask) {
      spreadBits(rows[0], value, LaneCount);
    } else {
      fillLanes(rows[0], static_cast<uint32_t>(value), LaneCount);
      if (kind == PlainForm::Source::WideScalar) fillLanes(rows[1], static_cast<uint32_t>(value >> 32), LaneCount);
    }
    return rows;
  }

  SWELL_INLINE static void applySign(const Wave& wave, const MachineOperand& source, LaneType type, Row* rows) {
    const unsigned top = isWide(type);
    for (unsigned dword = 0; dword <= top; ++dword) {
      const uint32_t sign = dword == top ? 0x80000000 : 0;
      const uint32_t kept = source.mods & OperandMod::Abs ? ~sign : UINT32_MAX;
      const uint32_t flipped = source.mods & OperandMod::Neg ? sign : 0;
      if (!Wave::isVector(source))
        fillLanes(rows[dword], static_cast<uint32_t>(wave.scalarValue(source) >> 32 * dword), LaneCount);
      const Row& from = Wave::isVector(source) ? wave.row(source.reg + dword) : rows[dword];
      for (unsigned first = 0; first < LaneCount; first += kLaneGroup)
        groupAt(rows[dword], first) = (groupAt(from, first) & kept) ^ flipped;
    }
  }

  const MachineInst& inst_;
  const LaneOperation& operation_;
  const PlainForm& form_;
  Lanes lanes_;
  Row spare_[kSources][2];  ///< for a source that is not simply registers
};

template <unsigned LaneCount, unsigned Halves>
SWELL_WIDE_VECTORS void runPlain(Wave& wave, const Step& step) {
  if ((wave.mode.bits ^ Mode::kKeepsAllDenormals) & step.relevantMode) return step.runInGeneral(wave, step);
  const uint64_t exec = wave.scalarPair(Reg::Exec) & lowBits(LaneCount);
  const PlainEvaluation<LaneCount> first(wave, step, 0, exec);
  if constexpr (Halves == 2) {
    const PlainEvaluation<LaneCount> second(wave, step, 1, exec);
    first.commit(wave, exec);
    second.commit(wave, exec);
  } else {
    first.commit(wave, exec);
  }
}
}  // namespace

Handler preparePlainOperation(Step& step, const Target& target) {
  if (!hostHasWideVectors() || !step.isValu() || step.hasDpp() || step.inst.encoding == Encoding::Sdwa) return nullptr;
  for (unsigned half = 0; half <= step.hasSecond; ++half) {
    const MachineInst& inst = half ? step.second : step.inst;
    if (!isPlain(inst, *step.operations[half])) return nullptr;
    step.forms[half] = formOf(inst, *step.operations[half]);
    step.relevantMode |= modeThatBearsOn(*step.operations[half]);
  }
  step.runInGeneral = evaluatingHandler(step);
  if (target.waveSize == 32) return step.hasSecond ? runPlain<32, 2> : runPlain<32, 1>;
  return step.hasSecond ? runPlain<64, 2> : runPlain<64, 1>;
}
}  // namespace swell::sim
