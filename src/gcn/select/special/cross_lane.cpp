#include "gcn/select/special/families.h"
#include "gcn/select/special/whole_wave.h"
#include "isa/inline_constants.h"
#include "isa/operand_shapes.h"

namespace swell {
namespace {
bool isLiteral(const Operand& operand) {
  return operand.isConstant() && !isInlineConstant(operand.bits, OperandType::B32);
}

/// A scalar source of a vector instruction that has no room for a literal.
Operand sgprOrInline(Selector& selector, Operand operand) {
  return operand.isConstant() && !isLiteral(operand) ? operand : selector.toSgpr(operand);
}

Operand laneIndex(Selector& selector, Operand lane) {
  return lane.isConstant() ? Operand::c32(lane.bits % selector.target.waveSize) : selector.toSgpr(lane);
}

void selectReadLane(Selector& selector, const Inst& inst) {
  if (!selector.isVector(inst.source(0))) return selector.copy(inst.result(), inst.source(0));
  const Operand place = scalarPlaceFor(selector, inst.result());
  selector.emit(Op::VReadlaneB32, {place}, {inst.source(0), laneIndex(selector, inst.source(1))});
  deliver(selector, inst.result(), place);
}

void selectWriteLane(Selector& selector, const Inst& inst) {
  const Operand old = selector.toVector(inst.source(2)), value = sgprOrInline(selector, inst.source(0));
  Operand lane = laneIndex(selector, inst.source(1));
  // M0 is the one lane selector that does not take the constant bus.
  if (selector.target.constantBusLimit == 1 && value.isValue() && lane.isValue() && !(value == lane)) {
    selector.setM0(lane);
    lane = Operand::ofReg(Reg::M0);
  }
  selector.emit(Op::VWritelaneB32, {inst.result()}, {value, lane, old});
}

/// The mask of the active lanes for which `boolean` holds.
void emitBallot(Selector& selector, Operand result, Operand boolean) {
  const Operand none = selector.constantMask(false);
  const Inst* const producer = selector.producer(boolean);
  const bool isCompare =
      producer && (producer->is(Generic::ICmp) || producer->is(Generic::FCmp) || producer->is(Generic::FClass));
  if (!boolean.isValue()) {
    const bool isTrue = boolean.isConstant() && boolean.bits;
    selector.salu(selector.forMask(Op::SMovB32, Op::SMovB64), {result}, {isTrue ? selector.exec() : none});
  } else if (isCompare && !isScalarCompare(selector, *producer)) {
    const Operand place = scalarPlaceFor(selector, result);
    emitCompare(selector, *producer, place, Polarity::Plain);
    deliver(selector, result, place);
  } else if (isCompare) {
    const bool holds = setScc(selector, boolean);
    selector.salu(selector.forMask(Op::SCselectB32, Op::SCselectB64), {result},
                  {holds ? selector.exec() : none, holds ? none : selector.exec()});
  } else {
    selector.salu(selector.forMask(Op::SAndB32, Op::SAndB64), {result}, {selector.mask(boolean), selector.exec()});
  }
}

void selectUpdateDpp(Selector& selector, const Inst& inst) {
  constexpr unsigned kAll = 0xf;
  if (!isValidDppControl(inst.source(2).id(), selector.target))
    fail("{} has no DPP control {}", selector.target.name, inst.source(2).id());
  const Operand old = inst.source(0), source = selector.toVector(inst.source(1));
  DppControl control{inst.source(2).id(), inst.source(3).id(), inst.source(4).id(), inst.source(5).id()};
  const bool writesAllRows = control.rowMask == kAll && control.bankMask == kAll;
  // Bound control gives zero to just the lanes that would keep the old value.
  if (writesAllRows && old.isConstant(0)) control.boundControl = 1;
  const bool keepsOld = !old.isUndef() && !(writesAllRows && control.boundControl);
  Inst* const move = keepsOld
                         ? selector.emit(Op::VMovB32, {inst.result()}, {source, keptInResult(selector.toVector(old))})
                         : selector.emit(Op::VMovB32, {inst.result()}, {source});
  move->encoding = Encoding::Dpp16;
  move->mods.dpp = control;
}

void selectMoveDpp8(Selector& selector, const Inst& inst) {
  Inst* const move = selector.emit(Op::VMovB32, {inst.result()}, {selector.toVector(inst.source(0))});
  move->encoding = Encoding::Dpp8;
  move->mods.control = inst.source(1).id();
}

/// The arguments are old, source, one selector or two, fetch inactive and bound control. The last two go in op_sel.
void selectPermlane(Selector& selector, const Inst& inst, Op op) {
  const bool isPerLane = info(op).sources[1].takes(Accepts::Vgpr);
  SmallVector<Operand, 4> sources;
  sources.push_back(selector.toVector(inst.source(1)));
  sources.push_back(isPerLane ? selector.toVector(inst.source(2)) : selector.toScalar(inst.source(2)));
  if (!isPerLane) {
    const bool literalIsTaken = isLiteral(sources[1]) && !(sources[1] == inst.source(3));
    sources.push_back(literalIsTaken ? sgprOrInline(selector, inst.source(3)) : selector.toScalar(inst.source(3)));
  }
  sources.push_back(selector.toVector(inst.source(0)));
  for (const unsigned flag : {0, 1})
    if (inst.source(inst.sourceCount - 2 + flag).bits) sources[flag].mods = OperandMod::High;
  selector.emit(op, {inst.result()}, sources);
}

void selectLaneSwap(Selector& selector, const Inst& inst) {
  const Operand first = selector.newVector(), second = selector.newVector();
  Inst* const swap = selector.emit(
      hardwareOp(inst), {first, second},
      {selector.toVector(inst.source(1)).withFlags(OperandFlag::Tied), selector.toVector(inst.source(0))});
  swap->mods.fetchInactive = inst.source(2).bits;
  swap->mods.dpp.boundControl = inst.source(3).bits != 0;
  selector.pack(inst.result(), {first, second});
}

void selectDsPermute(Selector& selector, const Inst& inst, Op op) {
  Operand address = inst.source(0);
  int32_t offset = 0;
  // Only the bits that name a lane count, so the sum may wrap.
  if (const Inst* const add = selector.producer(address, Generic::Add); add && add->source(1).isConstant()) {
    address = add->source(0);
    offset = int32_t(add->source(1).bits & 0xffff);
  }
  selector.emit(op, {inst.result()}, {selector.toVector(address), selector.toVector(inst.source(1))})->mods.offset =
      offset;
}

/// Of a uniform I32: `expandWaveReductions` has made loops of the others.
void selectWaveReduce(Selector& selector, const Inst& inst) {
  const Operand value = selector.toScalar(inst.source(0));
  const auto operation = static_cast<Generic>(inst.source(1).bits);
  if (operation != Generic::Add && operation != Generic::Xor) return selector.copy(inst.result(), value);
  Operand count = selector.salu(selector.forMask(Op::SBcnt1I32B32, Op::SBcnt1I32B64), {selector.exec()});
  if (operation == Generic::Xor) count = selector.salu(Op::SAndB32, {count, Operand::c32(1)});
  selector.salu(Op::SMulI32, {inst.result()}, {value, count});
}

void selectSetInactive(Selector& selector, const Inst& inst) {
  const Operand active = selector.newMask();
  selector.emit(selector.forMask(Op::SMovB32, Op::SMovB64), {active}, {selector.exec()});
  // Any move that brought the other lanes' value into a VGPR would miss those very lanes.
  Operand other = inst.source(1).isUndef() ? Operand::c32(0) : inst.source(1);
  if (!selector.isVector(other) && (!other.isConstant() || isLiteral(other))) {
    const Operand filled = selector.newVector();
    widenLanes(*selector.valu(Op::VMovB32, {filled}, {other}), LaneScope::WaveAlone);
    other = filled;
  }
  widenLanes(*selector.emit(Op::VCndmaskB32, {inst.result()}, {other, selector.toVector(inst.source(0)), active}),
             LaneScope::WaveAlone);
}

void selectWideComputation(Selector& selector, const Inst& inst, LaneScope scope) {
  if (!selector.isVector(inst.source(0))) return selector.copy(inst.result(), inst.source(0));
  const Operand wide = selector.newVector();
  widenLanes(*selector.emit(Op::VMovB32, {wide}, {inst.source(0)}), scope);
  selector.valu(Op::VMovB32, {inst.result()}, {wide});
}
}  // namespace

void selectCrossLane(Selector& selector, const Inst& inst) {
  const Operand result = inst.result(), first = inst.source(0);
  switch (intrinsicOf(inst)) {
    case Intrinsic::ReadFirstLane:
      return selector.copy(result, selector.isVector(result) ? selector.toScalar(first) : first);
    case Intrinsic::ReadLane: return selectReadLane(selector, inst);
    case Intrinsic::WriteLane: return selectWriteLane(selector, inst);
    case Intrinsic::Ballot: return emitBallot(selector, result, first);
    case Intrinsic::InverseBallot: return selector.copy(selector.maskResult(result), first);
    case Intrinsic::UpdateDpp: return selectUpdateDpp(selector, inst);
    case Intrinsic::MoveDpp8: return selectMoveDpp8(selector, inst);
    case Intrinsic::Permlane16: return selectPermlane(selector, inst, Op::VPermlane16B32);
    case Intrinsic::PermlaneX16: return selectPermlane(selector, inst, Op::VPermlanex16B32);
    case Intrinsic::Permlane16Var: return selectPermlane(selector, inst, Op::VPermlane16VarB32);
    case Intrinsic::PermlaneX16Var: return selectPermlane(selector, inst, Op::VPermlanex16VarB32);
    case Intrinsic::Permlane64:
      if (selector.target.waveSize == 32) return selector.copy(result, first);
      selector.valu(Op::VPermlane64B32, {result}, {first});
      return;
    case Intrinsic::PermlaneSwap: return selectLaneSwap(selector, inst);
    case Intrinsic::DsSwizzle:
      selector.emit(Op::DsSwizzleB32, {result}, {selector.toVector(first)})->mods.offset =
          uint16_t(inst.source(1).bits);
      return;
    case Intrinsic::DsPermute: return selectDsPermute(selector, inst, Op::DsPermuteB32);
    case Intrinsic::DsBpermute: return selectDsPermute(selector, inst, Op::DsBpermuteB32);
    case Intrinsic::DsBpermuteFromAll: return selectDsPermute(selector, inst, Op::DsBpermuteFiB32);
    case Intrinsic::WaveReduce: return selectWaveReduce(selector, inst);
    case Intrinsic::SetInactive:
    case Intrinsic::SetInactiveChainArg: return selectSetInactive(selector, inst);
    case Intrinsic::StrictWwm: return selectWideComputation(selector, inst, LaneScope::Wave);
    case Intrinsic::StrictWqm:
    case Intrinsic::Wqm: return selectWideComputation(selector, inst, LaneScope::Quads);
    case Intrinsic::SoftWqm: return selector.copy(result, first);
    default: {
      const Operand votes = selector.newMask();
      emitBallot(selector, votes, first);
      selector.salu(selector.forMask(Op::SWqmB32, Op::SWqmB64), {selector.maskResult(result)}, {votes});
    }
  }
}
}  // namespace swell
