#include <algorithm>

#include "isa/hardware_registers.h"
#include "isa/immediates.h"
#include "isa/op_info.h"
#include "sim/address_map.h"
#include "sim/engine.h"
#include "sim/semantics/handlers.h"
#include "sim/workgroup.h"

namespace swell::sim {
namespace {
constexpr unsigned kDebugTrap = 3, kMostVgprBlocks = 8;

void doNothing(Wave&, const Step&) {}

void runWait(Wave& wave, const Step& step) { wave.waits.wait(step.waitRequest); }

void jumpBy(Wave& wave, const Step& step) { wave.pc += static_cast<uint32_t>(4 * step.inst.sources[0].constant); }

void runBranch(Wave& wave, const Step& step) {
  bool isTaken = false;  // also where the condition is a debugger's
  switch (step.inst.op) {
    case Op::SBranch: isTaken = true; break;
    case Op::SCbranchScc0: isTaken = !wave.scc(); break;
    case Op::SCbranchScc1: isTaken = wave.scc(); break;
    case Op::SCbranchVccz: isTaken = !wave.mask(Reg::Vcc); break;
    case Op::SCbranchVccnz: isTaken = wave.mask(Reg::Vcc); break;
    case Op::SCbranchExecz: isTaken = !wave.exec(); break;
    case Op::SCbranchExecnz: isTaken = wave.exec(); break;
    default: break;
  }
  if (isTaken) jumpBy(wave, step);
}

/// The function after a shader may start just where the shader ends, so a jump there is not a return to the epilog.
void trackShader(Wave& wave) {
  const Dispatch& dispatch = wave.engine.dispatch;
  const bool isInside = wave.pc >= dispatch.entryAddress && wave.pc < dispatch.shaderEndAddress;
  const bool isAtEpilog = wave.pc == dispatch.shaderEndAddress && !dispatch.object.functionAt(wave.pc);
  wave.epilogAddress = isInside || isAtEpilog ? dispatch.shaderEndAddress : 0;
}

/// s_getpc, s_setpc, s_swappc and s_call.
void runJump(Wave& wave, const Step& step) {
  const Dispatch& dispatch = wave.engine.dispatch;
  const uint64_t next = dispatch.module.base() + wave.pc;
  if (step.is(Op::SCallB64)) {
    jumpBy(wave, step);
  } else if (!step.is(Op::SGetpcB64)) {
    const uint64_t destination = wave.scalarValue(step.inst.sources[0]);
    if (destination - dispatch.module.base() > dispatch.module.image().size() || destination % 4)
      fault("jumps to 0x{:x}, which is not in the code", destination);
    wave.pc = static_cast<uint32_t>(destination - dispatch.module.base());
  }
  if (step.inst.resultCount) wave.setScalars(step.inst.results[0].reg, 2, next);
  if (dispatch.shaderEndAddress) trackShader(wave);
}

void runEnd(Wave& wave, const Step&) {
  const Packet& packet = wave.engine.dispatch.packet;
  // From gfx10 on, the hardware expects an export only of a shader that has outputs.
  const bool owesExport =
      wave.target.needsPixelExport || !packet.shader.exports.empty() || !packet.shader.survivors.empty();
  if (packet.isShader && packet.shader.isPixelShader && owesExport && !wave.hasFinalExport)
    fault("ends a pixel shader that has made no export with 'done', which hangs the hardware");
  wave.workgroup.endWave(wave);
}

void runTrap(Wave&, const Step& step) {
  if ((step.immediate() & 0xff) != kDebugTrap) throw Fault{.message = "traps", .isTrap = true};
}

void runHalt(Wave&, const Step& step) {
  if (step.is(Op::SSendmsghalt) || step.immediate() & 1) fault("halts the wave, and nothing will wake it");
}

void runKill(Wave& wave, const Step& step) {
  if (step.immediate() & 1) wave.workgroup.endWave(wave);
}

void runTrapReturn(Wave&, const Step&) { fault("returns from a trap handler, but the wave is in none"); }
void runCodeEnd(Wave&, const Step&) { fault("is the padding after the code, which no wave may reach"); }

void runSleep(Wave& wave, const Step&) { wave.yields = wave.engine.hasPolled = true; }

void signalBarrier(Wave& wave) {
  if (wave.hasSignalledBarrier) fault("signals the barrier a second time before it has completed");
  wave.hasSignalledBarrier = true;
  wave.workgroup.settleBarrier();
}

void awaitBarrier(Wave& wave) {
  if (!wave.hasBarrierCompleted && wave.workgroup.waves.size() > 1) wave.state = Wave::State::AtBarrier;
  wave.hasBarrierCompleted = false;
}

[[noreturn]] void runNamedBarrier(Wave&, const Step&) {
  fault("names a barrier other than the workgroup's, which the simulator does not have");
}

void readBarrierState(Wave& wave, const Step& step) {
  const Workgroup& workgroup = wave.workgroup;
  const auto signals = static_cast<uint32_t>(std::ranges::count(workgroup.waves, true, &Wave::hasSignalledBarrier));
  wave.setScalars(step.inst.results[0].reg, 1, signals << 16 | workgroup.liveWaves << 4 | 1);
  wave.waits.issue(Counter::Scalar, Stream::Unordered, step, true);
}

void runBarrier(Wave& wave, const Step& step) {
  if (!step.is(Op::SBarrier) && static_cast<int16_t>(wave.scalarValue(step.inst.sources[0])) != -1)
    runNamedBarrier(wave, step);
  if (step.is(Op::SGetBarrierState)) return readBarrierState(wave, step);
  if (step.is(Op::SBarrierSignalIsfirst))
    wave.setScc(std::ranges::none_of(wave.workgroup.waves, &Wave::hasSignalledBarrier));
  if (!step.is(Op::SBarrierWait)) signalBarrier(wave);
  if (step.is(Op::SBarrierWait) || step.is(Op::SBarrier)) awaitBarrier(wave);
}

void runMessage(Wave& wave, const Step& step) {
  const bool hasLongMessages = hasOp(wave.target, Op::SSendmsgRtnB32);
  const unsigned message = step.immediate() & (hasLongMessages ? 0xff : 0xf);
  if (wave.target.canReleaseVgprs && message == Message::DeallocateVgprs) {
    wave.waits.checkScratchStoresAreDone();
    wave.vgprLimit = 0;
  } else if (message == Message::Interrupt) {
    wave.engine.interrupt();
  } else {
    fault("sends a message that the simulator does not know");
  }
}

void runMessageWithReply(Wave& wave, const Step& step) {
  const unsigned message = static_cast<uint8_t>(wave.scalarValue(step.inst.sources[0]));
  if (message != Message::GetDoorbell && message != Message::GetRealTime)
    fault("sends a message that the simulator does not know");
  wave.setScalars(step.inst.results[0].reg, step.inst.results[0].dwords,
                  message == Message::GetRealTime ? wave.engine.readClock(wave) : 0);
  wave.waits.issue(Counter::Scalar, Stream::Unordered, step, true);
}

/// All of a wave's registers are on unit 0 of one compute unit.
uint32_t readHardwareRegister(const Wave& wave, unsigned id) {
  const uint32_t status = uint32_t{!wave.exec()} << 9 | uint32_t{!wave.mask(Reg::Vcc)} << 10;
  switch (hardwareRegisterNumbered(id, wave.target)) {
    case HardwareRegister::Mode: return wave.mode.bits;
    case HardwareRegister::Status: return status;
    case HardwareRegister::StatusWithScc: return status | uint32_t{wave.scc()};
    case HardwareRegister::TrapStatus: return wave.trapStatus;
    case HardwareRegister::WavePlace: return wave.index;
    case HardwareRegister::ChipPlace: return 0;
    case HardwareRegister::MemoryBases: return kLdsAperture >> 48 << 16 | kScratchAperture >> 48;
    case HardwareRegister::FlatScratchLow: return wave.scalar(Reg::FlatScratch);
    case HardwareRegister::FlatScratchHigh: return wave.scalar(Reg::FlatScratchHi);
    case HardwareRegister::CyclesLow: return static_cast<uint32_t>(wave.engine.readClock(wave));
    case HardwareRegister::CyclesHigh: return static_cast<uint32_t>(wave.engine.readClock(wave) >> 32);
    case HardwareRegister::Other: break;
  }
  fault("reads hardware register {}, which the simulator does not have", id);
}

void insertField(uint32_t& bits, HwregField field, uint64_t value) {
  const uint64_t mask = lowBits(field.size) << field.offset;
  bits = static_cast<uint32_t>((bits & ~mask) | (value << field.offset & mask));
}

void runGetreg(Wave& wave, const Step& step) {
  const HwregField field = HwregField::unpack(step.immediate());
  wave.setScalars(step.inst.results[0].reg, 1,
                  readHardwareRegister(wave, field.id) >> field.offset & lowBits(field.size));
}

uint32_t& writableRegister(Wave& wave, unsigned id) {
  switch (hardwareRegisterNumbered(id, wave.target)) {
    case HardwareRegister::Mode: return wave.mode.bits;
    case HardwareRegister::TrapStatus: return wave.trapStatus;
    case HardwareRegister::FlatScratchLow: return wave.scalar(Reg::FlatScratch);
    case HardwareRegister::FlatScratchHigh: return wave.scalar(Reg::FlatScratchHi);
    default: fault("writes hardware register {}, which the simulator does not have", id);
  }
}

void runSetreg(Wave& wave, const Step& step) {
  const HwregField field = step.is(Op::SRoundMode)    ? kRoundModeField
                           : step.is(Op::SDenormMode) ? kDenormalModeField
                                                      : HwregField::unpack(step.immediate(1));
  insertField(writableRegister(wave, field.id), field, wave.scalarValue(step.inst.sources[0]));
  if (!wave.target.hasGprIndexMode) wave.mode.bits &= ~(Mode::kIndexesRegisters | Mode::kSkipsVectors);
}

void runSetVectorSkip(Wave& wave, const Step& step) {
  const bool skips = wave.scalarValue(step.inst.sources[0]) >> (wave.scalarValue(step.inst.sources[1]) & 31) & 1;
  wave.mode.bits = (wave.mode.bits & ~Mode::kSkipsVectors) | (skips ? Mode::kSkipsVectors : 0);
}

void runGprIndex(Wave& wave, const Step& step) {
  constexpr HwregField kIndex{.offset = 0, .size = 8}, kIndexedOperands{.offset = 12, .size = 4};
  const bool turnsOn = step.is(Op::SSetGprIdxOn);
  if (turnsOn) wave.mode.bits |= Mode::kIndexesRegisters;
  if (step.is(Op::SSetGprIdxOff)) wave.mode.bits &= ~Mode::kIndexesRegisters;
  if (turnsOn || step.is(Op::SSetGprIdxIdx))
    insertField(wave.scalar(Reg::M0), kIndex, wave.scalarValue(step.inst.sources[0]));
  if (turnsOn || step.is(Op::SSetGprIdxMode))
    insertField(wave.scalar(Reg::M0), kIndexedOperands, step.immediate(turnsOn));
}

void runAllocVgpr(Wave& wave, const Step& step) {
  Engine& engine = wave.engine;
  const uint32_t block = engine.dispatch.packet.isShader ? engine.dispatch.packet.shader.dynamicVgprBlock : 0;
  if (!block) fault("needs a shader launched with 'dynamic_vgpr_block'");
  const uint64_t blocks = std::max<uint64_t>((wave.scalarValue(step.inst.sources[0]) + block - 1) / block, 1);
  const bool isInjected = engine.faultsLeft.allocVgprFailures > 0;
  engine.faultsLeft.allocVgprFailures -= isInjected;
  wave.setScc(!isInjected && blocks <= kMostVgprBlocks);
  if (!wave.scc()) return;
  const auto limit = static_cast<uint32_t>(blocks * block);
  for (unsigned index = limit; index < wave.vgprLimit; ++index)
    fillWithGarbage({reinterpret_cast<uint8_t*>(wave.row(vgpr(index)).lanes), sizeof(Row)}, wave.clock + index);
  wave.vgprLimit = limit;
}

// clang-format off
Handler handlerOf(Step& step, const Target& target) {
  using enum Op;
  if (step.info->has(Trait::Wait) && !step.is(SWaitcntDepctr)) {
    step.waitRequest = waitRequestOf(step, target);
    return runWait;
  }
  switch (step.inst.op) {
    case SNop: case SDelayAlu: case SClause: case SWaitcntDepctr: case SSetprio: case SWakeup: case SIcacheInv:
    case SIncperflevel: case SDecperflevel: case STtracedata: case STtracedataImm: case SInstPrefetch: case SWaitEvent:
    case SVersion: return doNothing;
    case SGetpcB64: case SSetpcB64: case SSwappcB64: case SCallB64: return runJump;
    case SEndpgm: case SEndpgmSaved: case SEndpgmOrderedPsDone: return runEnd;
    case STrap: return runTrap;
    case SSethalt: case SSendmsghalt: return runHalt;
    case SSetkill: return runKill;
    case SRfeB64: case SRfeRestoreB64: return runTrapReturn;
    case SCodeEnd: return runCodeEnd;
    case SSetvskip: return runSetVectorSkip;
    case SSleep: case SSleepVar: return runSleep;
    case SBarrier: case SBarrierSignal: case SBarrierSignalIsfirst: case SBarrierWait: case SGetBarrierState:
      return runBarrier;
    case SBarrierInit: case SBarrierJoin: case SBarrierLeave: return runNamedBarrier;
    case SSendmsg: return runMessage;
    case SSendmsgRtnB32: case SSendmsgRtnB64: return runMessageWithReply;
    case SGetregB32: return runGetreg;
    case SSetregB32: case SSetregImm32B32: case SRoundMode: case SDenormMode: return runSetreg;
    case SSetGprIdxOn: case SSetGprIdxOff: case SSetGprIdxIdx: case SSetGprIdxMode: return runGprIndex;
    case SAllocVgpr: return runAllocVgpr;
    default: return step.info->has(Trait::Branch) ? runBranch : nullptr;
  }
}
// clang-format on
}  // namespace

Handler prepareControl(Step& step, const Target& target) {
  const Handler handler = handlerOf(step, target);
  step.hasEffect = handler != doNothing || !step.reads.empty();
  step.needsCare = handler && handler != doNothing && handler != runWait && handler != runBranch;
  return handler;
}
}  // namespace swell::sim
