#include "gcn/select/special/families.h"
#include "ir/module.h"
#include "isa/immediates.h"

namespace swell {
namespace {
constexpr uint32_t kWorkgroupBarrier = ~0U;
constexpr uint32_t kTrapAbort = 2, kTrapDebug = 3;

Operand field(const Operand& constant) { return Operand::c32(constant.bits & 0xffff); }

void selectScalarControl(Selector& selector, const Inst& inst) {
  const Op op = hardwareOp(inst);
  const Operand immediate = field(inst.source(0));
  const Operands sources = std::span(&immediate, inst.sourceCount - 1);
  if (inst.resultCount == 0) {
    selector.emit(op, {}, sources);
    return;
  }
  const Operand result = inst.result();
  const bool lacksSign = op == Op::SGetpcB64 && selector.target.getPcLacksSign;
  const Operand place = lacksSign ? selector.newScalar(2) : scalarPlaceFor(selector, result);
  selector.emit(op, {place}, sources)->flags |= InstFlag::Pinned;
  if (lacksSign) return selector.pack(result, {place.low(), selector.salu(Op::SSextI32I16, {place.high()})});
  deliver(selector, result, place);
}

bool isOneWave(const Selector& selector) {
  return selector.function.attributes.maxWorkgroupSize <= selector.target.waveSize;
}

void emitBarrierHalf(Selector& selector, Op op, Operand barrier) {
  if (barrier.isConstant(kWorkgroupBarrier) && isOneWave(selector)) {
    selector.emit(Pseudo::WaveBarrier, {}, {});
  } else {
    selector.emit(op, {}, {op == Op::SBarrierWait ? field(barrier) : barrier});
  }
}

void selectBarrier(Selector& selector) {
  if (isOneWave(selector)) {
    selector.emit(Pseudo::WaveBarrier, {}, {});
  } else if (hasOp(selector.target, Op::SBarrier)) {
    selector.emit(Op::SBarrier, {}, {});
  } else {
    for (const Op half : {Op::SBarrierSignal, Op::SBarrierWait})
      emitBarrierHalf(selector, half, Operand::c32(kWorkgroupBarrier));
  }
}

/// A barrier has a signed number, which some intrinsics give in 16 bits.
Operand barrierOf(const Inst& inst) { return Operand::c32(int16_t(inst.source(0).bits)); }

void selectSignalIsFirst(Selector& selector, const Inst& inst) {
  // Outside a workgroup the instruction does nothing, and a lone wave is the first.
  Emitter::keepScc(selector.emit(Op::SCmpEqU32, {}, {Operand::c32(0), Operand::c32(0)}));
  Emitter::keepScc(selector.emit(Op::SBarrierSignalIsfirst, {}, {barrierOf(inst), implicitReg(Reg::Scc)}));
  selector.emit(selector.forMask(Op::SCselectB32, Op::SCselectB64), {selector.maskResult(inst.result())},
                {selector.constantMask(true), selector.constantMask(false)});
}

/// The resource is the instruction's offset plus bits 16 to 21 of M0.
void selectGws(Selector& selector, const Inst& inst, Op op) {
  SmallVector<Operand, 2> sources;
  if (info(op).sourceCount) sources.push_back(selector.toVector(inst.source(0)));
  const Operand resource = inst.sources().back();
  if (resource.isConstant()) {
    selector.setM0(Operand::c32(0));
  } else {
    selector.salu(Op::SLshlB32, {Operand::ofReg(Reg::M0)}, {resource, Operand::c32(16)});
  }
  Inst* const operation = selector.emit(op, {}, sources);
  operation->mods.offset = resource.isConstant() ? uint16_t(resource.bits) : 0;
  operation->mods.gds = true;
  operation->memory.space = AddressSpace::Region;
}

void selectCounter(Selector& selector, const Inst& inst, Op op) {
  const Operand address = inst.source(0);
  const bool fitsOffset = address.isConstant() && address.bits <= UINT16_MAX;
  selector.setM0(fitsOffset ? Operand::c32(0) : address);
  Inst* const counter = selector.emit(op, {inst.result()}, {});
  counter->mods.offset = fitsOffset ? int32_t(address.bits) : 0;
  counter->memory = inst.memory;
  counter->memory.space = AddressSpace::Local;
}

void selectSetRegister(Selector& selector, const Inst& inst) {
  const Operand value = inst.source(1);
  if (value.isConstant()) {
    selector.emit(Op::SSetregImm32B32, {}, {value, field(inst.source(0))});
  } else {
    selector.emit(Op::SSetregB32, {}, {selector.toSgpr(value), field(inst.source(0))});
  }
}

/// Ends the wave if any lane gets here.
void emitEndOfWave(Selector& selector) {
  Emitter::keepScc(selector.emit(selector.forMask(Op::SCmpEqU32, Op::SCmpEqU64), {},
                                 {selector.exec(), selector.constantMask(false)}));
  selector.emit(Pseudo::EarlyTerminate, {}, {implicitReg(Reg::Scc)});
}

/// On gfx11 s_trap does nothing while the wave is privileged, so the wave reports the abort to its queue, and halts.
void emitAbortMessage(Selector& selector) {
  constexpr uint32_t kDoorbellMask = 0x3ff, kQueueWaveAbort = 0x400, kFatalHalt = 5;
  const Operand doorbell = selector.newScalar();
  selector.emit(Op::SSendmsgRtnB32, {doorbell}, {Operand::c32(Message::GetDoorbell)});
  const Operand queue = selector.salu(Op::SAndB32, {doorbell, Operand::c32(kDoorbellMask)});
  selector.salu(Op::SOrB32, {Operand::ofReg(Reg::M0)}, {queue, Operand::c32(kQueueWaveAbort)});
  selector.emit(Op::SSendmsg, {}, {Operand::c32(Message::Interrupt)});
  selector.emit(Op::SSethalt, {}, {Operand::c32(kFatalHalt)});
}

bool hasTrapHandler(const Selector& selector) {
  return selector.function.module->operatingSystem == OperatingSystem::Hsa;
}

void selectTrap(Selector& selector, const Inst& inst) {
  if (!hasTrapHandler(selector)) return emitEndOfWave(selector);
  SmallVector<Operand, 2> sources;
  sources.push_back(Operand::c32(kTrapAbort));
  if (inst.sourceCount) sources.push_back(implicitOperand(selector.toSgpr(inst.source(0)).fixedTo(sgpr(0))));
  selector.emit(Op::STrap, {}, sources);
  if (selector.target.hasIgnoredTrapBug) emitAbortMessage(selector);
}

void emitWithM0(Selector& selector, Op op, Operands sources, Operand m0) {
  if (!m0.isUndef()) selector.setM0(m0);
  selector.emit(op, {}, sources);
}
}  // namespace

void selectWaveControl(Selector& selector, const Inst& inst) {
  using enum Intrinsic;
  switch (intrinsicOf(inst)) {
    case ScalarControl:
    case ScalarRead: return selectScalarControl(selector, inst);
    case Barrier: return selectBarrier(selector);
    case BarrierSignal: return emitBarrierHalf(selector, Op::SBarrierSignal, barrierOf(inst));
    case BarrierWait: return emitBarrierHalf(selector, Op::SBarrierWait, barrierOf(inst));
    case BarrierSignalIsFirst: return selectSignalIsFirst(selector, inst);
    case WaveBarrier: selector.emit(Pseudo::WaveBarrier, {}, {}); return;
    case SchedBarrier: selector.emit(Pseudo::SchedBarrier, {}, inst.sources()); return;
    case SchedGroupBarrier: selector.emit(Pseudo::SchedGroupBarrier, {}, inst.sources()); return;
    case IglpOpt: selector.emit(Pseudo::IglpOpt, {}, inst.sources()); return;
    case GwsInit: return selectGws(selector, inst, Op::DsGwsInit);
    case GwsBarrier: return selectGws(selector, inst, Op::DsGwsBarrier);
    case GwsSemaV: return selectGws(selector, inst, Op::DsGwsSemaV);
    case GwsSemaBr: return selectGws(selector, inst, Op::DsGwsSemaBr);
    case GwsSemaP: return selectGws(selector, inst, Op::DsGwsSemaP);
    case GwsSemaReleaseAll: return selectGws(selector, inst, Op::DsGwsSemaReleaseAll);
    case DsAppend: return selectCounter(selector, inst, Op::DsAppend);
    case DsConsume: return selectCounter(selector, inst, Op::DsConsume);
    case SendMessage: return emitWithM0(selector, Op::SSendmsg, {field(inst.source(0))}, inst.source(1));
    case SendMessageHalt: return emitWithM0(selector, Op::SSendmsghalt, {field(inst.source(0))}, inst.source(1));
    case TraceData: return emitWithM0(selector, Op::STtracedata, {}, inst.source(0));
    case SetRegister: return selectSetRegister(selector, inst);
    case SleepVariable: selector.salu(Op::SSleepVar, {}, {inst.source(0)}); return;
    case Trap: return selectTrap(selector, inst);
    case DebugTrap:
      if (hasTrapHandler(selector)) selector.emit(Op::STrap, {}, {Operand::c32(kTrapDebug)});
      return;
    default: return emitEndOfWave(selector);
  }
}
}  // namespace swell
