#include "isa/immediates.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_operands.h"

namespace swell::sim {
namespace {
constexpr unsigned kNoLane = 64;

unsigned dppSource(unsigned control, unsigned lane) {
  const unsigned rowStart = lane & ~15U, inRow = lane & 15, amount = control & 15;
  if (control < Dpp::RowShiftLeft) return (lane & ~3U) | (control >> 2 * (lane & 3) & 3);
  switch (control & ~15U) {
    case Dpp::RowShiftLeft: return inRow + amount < 16 ? lane + amount : kNoLane;
    case Dpp::RowShiftRight: return inRow >= amount ? lane - amount : kNoLane;
    case Dpp::RowRotateRight: return rowStart | ((inRow - amount) & 15);
    case Dpp::RowShare: return rowStart | amount;
    case Dpp::RowXorMask: return lane ^ amount;
    default: break;
  }
  switch (control) {
    case Dpp::WaveShiftLeft1: return lane + 1;
    case Dpp::WaveRotateLeft1: return (lane + 1) & 63;
    case Dpp::WaveShiftRight1: return lane ? lane - 1 : kNoLane;
    case Dpp::WaveRotateRight1: return (lane - 1) & 63;
    case Dpp::RowMirror: return lane ^ 15;
    case Dpp::RowHalfMirror: return lane ^ 7;
    case Dpp::RowBroadcast15: return rowStart ? rowStart - 1 : kNoLane;
    case Dpp::RowBroadcast31: return lane >= 32 ? 31 : kNoLane;
    default: fault("has the DPP control 0x{:x}, which means nothing", control);
  }
}

void runReadLane(Wave& wave, const Step& step) {
  const MachineInst& inst = step.inst;
  const auto lane = step.is(Op::VReadfirstlaneB32)
                        ? wave.firstActiveLane()
                        : static_cast<unsigned>(wave.scalarValue(inst.sources[1]) % wave.laneCount);
  wave.setScalars(inst.results[0].reg, 1, wave.laneValue(inst.sources[0], lane));
}

void runWriteLane(Wave& wave, const Step& step) {
  const MachineInst& inst = step.inst;
  const auto lane = static_cast<unsigned>(wave.scalarValue(inst.sources[1]) % wave.laneCount);
  wave.row(inst.results[0].reg)[lane] = static_cast<uint32_t>(wave.laneValue(inst.sources[0], lane));
}

/// op_sel of the first source fetches inactive lanes; that of the second writes 0 for them.
void runPermlane16(Wave& wave, const Step& step) {
  const MachineInst& inst = step.inst;
  const bool isVariable = step.is(Op::VPermlane16VarB32) || step.is(Op::VPermlanex16VarB32);
  const unsigned otherRow = step.is(Op::VPermlanex16B32) || step.is(Op::VPermlanex16VarB32) ? 16 : 0;
  const uint64_t readable = inst.sources[0].mods & OperandMod::High ? wave.allLanes : wave.exec();
  const Row from = wave.row(inst.sources[0].reg);
  Row& to = wave.row(inst.results[0].reg);
  for (const unsigned lane : LanesOf(wave.exec())) {
    const uint64_t selector = isVariable ? wave.laneValue(inst.sources[1], lane)
                                         : wave.laneValue(inst.sources[lane & 8 ? 2 : 1], lane) >> 4 * (lane & 7);
    const unsigned source = ((lane & ~15U) ^ otherRow) | (selector & 15);
    if (readable & laneBit(source)) {
      to[lane] = from[source];
    } else if (inst.sources[1].mods & OperandMod::High) {
      to[lane] = 0;
    }
  }
}

void runPermlane64(Wave& wave, const Step& step) {
  if (wave.laneCount == 32) return;
  const Row from = wave.row(step.inst.sources[0].reg);
  for (const unsigned lane : LanesOf(wave.exec())) wave.row(step.inst.results[0].reg)[lane] = from[lane ^ 32];
}

/// The upper group of each two in the first register trades places with the lower group in the second.
void runLaneSwap(Wave& wave, const Step& step) {
  const unsigned group = step.is(Op::VPermlane16SwapB32) ? 16 : 32;
  const uint64_t readable = step.inst.mods.fetchInactive ? wave.allLanes : wave.exec();
  Row &first = wave.row(step.inst.results[0].reg), &second = wave.row(step.inst.sources[0].reg);
  const Row oldFirst = first, oldSecond = second;
  for (const unsigned lane : LanesOf(wave.exec())) {
    uint32_t& to = (lane & group ? first : second)[lane];
    if (readable & laneBit(lane ^ group)) {
      to = (lane & group ? oldSecond : oldFirst)[lane ^ group];
    } else if (step.inst.mods.dpp.boundControl) {
      to = 0;
    }
  }
}

void runSwap(Wave& wave, const Step& step) {
  const MachineOperand &first = step.inst.results[0], &second = step.inst.sources[0];
  const uint32_t bits = step.is(Op::VSwapB16) ? 0xffff : UINT32_MAX;
  const unsigned firstShift = first.mods & OperandMod::High ? 16 : 0,
                 secondShift = second.mods & OperandMod::High ? 16 : 0;
  for (const unsigned lane : LanesOf(wave.exec())) {
    uint32_t &a = wave.row(first.reg)[lane], &b = wave.row(second.reg)[lane];
    const uint32_t difference = (a >> firstShift ^ b >> secondShift) & bits;
    a ^= difference << firstShift;
    b ^= difference << secondShift;
  }
}
}  // namespace

uint64_t permuteByDpp(const Wave& wave, const MachineInst& inst, const Row& from, Row& to) {
  const uint64_t readable = inst.mods.fetchInactive ? wave.allLanes : wave.exec();
  const bool isDpp8 = inst.encoding == Encoding::Dpp8 || inst.encoding == Encoding::LongDpp8;
  const DppControl dpp = inst.mods.dpp;
  uint64_t writes = 0;
  for (unsigned lane = 0; lane < wave.laneCount; ++lane) {
    const unsigned source =
        isDpp8 ? (lane & ~7U) | (inst.mods.control >> 3 * (lane & 7) & 7) : dppSource(dpp.control, lane);
    const bool isValid = source < kNoLane && readable & laneBit(source);
    to[lane] = isValid ? from[source] : 0;
    const bool isEnabled = dpp.rowMask >> lane / 16 & dpp.bankMask >> (lane / 4 & 3) & 1;
    if (isDpp8 || (isEnabled && (isValid || dpp.boundControl))) writes |= laneBit(lane);
  }
  return writes;
}

// clang-format off
Handler prepareCrossLane(Step& step) {
  using enum Op;
  switch (step.inst.op) {
    case VNop: case VPipeflush: case VClrexcp: return [](Wave&, const Step&) {};
    case VReadlaneB32: case VReadfirstlaneB32: return runReadLane;
    case VWritelaneB32: return runWriteLane;
    case VPermlane16B32: case VPermlanex16B32: case VPermlane16VarB32: case VPermlanex16VarB32: return runPermlane16;
    case VPermlane64B32: return runPermlane64;
    case VPermlane16SwapB32: case VPermlane32SwapB32: return runLaneSwap;
    case VSwapB32: case VSwapB16: case VSwaprelB32: return runSwap;
    default: return nullptr;
  }
}
// clang-format on
}  // namespace swell::sim
