#include "sim/r600/wave.h"

#include <algorithm>

#include "isa/r600/print.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
uint64_t lowBits(uint64_t count) { return count >= kLanes ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }
}  // namespace

Wave::Wave(const Dispatch& dispatch, std::span<uint8_t> lds, const std::array<uint32_t, 3>& workgroup,
           uint32_t firstItem, uint64_t seed)
    : dispatch_(dispatch),
      lds_(lds),
      registers_(size_t{std::max(dispatch.kernel.config.registers, kWorkgroupIdRegister + 1)} * kChannels),
      stack_(lowBits(dispatch.packet.workgroupSize() - firstItem), dispatch.kernel.config.stackEntries),
      numberOnChip_(uint32_t(sim::scramble(seed) % (uint64_t{kEngines} * kWavesInEngine))) {
  sim::fillWithGarbage({reinterpret_cast<uint8_t*>(oldValues_.data()), sizeof oldValues_}, ~seed);
  sim::fillWithGarbage({reinterpret_cast<uint8_t*>(registers_.data()), registers_.size() * sizeof(Lanes)}, seed);
  forEachLane(stack_.active, [&](unsigned lane) {
    uint32_t item = firstItem + lane;
    for (unsigned axis = 0; axis < 3; ++axis) {
      registerAt(kWorkItemIdRegister, axis)[lane] = item % dispatch.packet.block[axis];
      item /= dispatch.packet.block[axis];
      registerAt(kWorkgroupIdRegister, axis)[lane] = workgroup[axis];
    }
  });
  if (dispatch.kernel.program.empty()) fail("the kernel has no code");
}

void Wave::step() {
  const Step& now = current();
  try {
    if (!isInClause_) return runFlow(now.inst);
    now.groups.empty() ? fetch(now.fetches[placeInClause_]) : runGroup(now.groups[placeInClause_]);
    if (++placeInClause_ == now.groups.size() + now.fetches.size()) leaveClause(now.inst);
  } catch (Error& error) {
    error.message = format("at {}: {}", describeNext(), error.message);
    throw;
  }
}

std::string Wave::describeNext() const {
  const Step& now = current();
  if (!isInClause_) return format("{} ({})", address_, print(now.inst));
  if (now.groups.empty()) {
    return format("{} ({})", now.inst.address + 2 * placeInClause_, print(now.fetches[placeInClause_]));
  }
  uint32_t address = now.inst.address;
  for (uint32_t at = 0; at < placeInClause_; ++at) address += now.groups[at].words();
  const Group& group = now.groups[placeInClause_];
  std::string text;
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if (group.uses(slot))
      append(text, "{}{}", text.empty() ? "" : " ", print(group.slots[slot], group.usedSlots >> slot == 1));
  }
  return format("{} ({})", address, text);
}

void Wave::runFlow(const FlowInst& inst) {
  if (runsAluClause(inst.op) || inst.op == FlowOp::FetchClause) {
    if (inst.op == FlowOp::AluPushBefore || inst.op == FlowOp::AluBreak) stack_.push();
    activeAfterClause_ = stack_.active;
    placeInClause_ = 0;
    isInClause_ = true;
    if (!stack_.active) leaveClause(inst);
    return;
  }
  bool jumps = false;
  switch (inst.op) {
    case FlowOp::MemRat:
    case FlowOp::MemRatCacheless: writeRat(inst.rat); break;
    case FlowOp::WaitAck:
      // Its address field is the number of writes that may stay outstanding.
      if (oldValuesDelivery_ == Delivery::Awaitable && !inst.address) oldValuesDelivery_ = Delivery::Arrived;
      break;
    case FlowOp::Pop: stack_.pop(inst.popCount); break;
    case FlowOp::Push:
    case FlowOp::Else:
    case FlowOp::Jump:
      if (inst.op == FlowOp::Else) stack_.invert();
      jumps = !stack_.active;
      if (jumps) stack_.pop(inst.popCount);
      if (!jumps && inst.op == FlowOp::Push) stack_.push();
      break;
    case FlowOp::LoopStart:
      jumps = !stack_.active;
      if (!jumps) stack_.enterLoop();
      break;
    case FlowOp::LoopBreak:
      stack_.breakActiveLanes();
      jumps = stack_.unwindEmptyLoop();
      break;
    case FlowOp::EndLoop: jumps = stack_.repeatLoop(); break;
    default: break;
  }
  goTo(inst, jumps ? inst.address : address_ + 1);
}

void Wave::leaveClause(const FlowInst& inst) {
  isInClause_ = false;
  stack_.active = activeAfterClause_;
  if (inst.op == FlowOp::AluPopAfter) stack_.pop(1);
  if (inst.op == FlowOp::AluPop2After) stack_.pop(2);
  if (inst.op == FlowOp::AluBreak) {
    // The lanes that the clause turned off leave the loop.
    stack_.invert();
    stack_.breakActiveLanes();
    stack_.pop(1);
  }
  goTo(inst, address_ + 1);
}

void Wave::goTo(const FlowInst& from, uint32_t address) {
  if (from.endsProgram) {
    if (!stack_.isEmpty()) fail("the program ends with masks on the branch stack");
    state = State::Ended;
  } else if (address >= dispatch_.kernel.program.size()) {
    fail("control leaves the control-flow program, for address {}", address);
  } else {
    address_ = address;
  }
}
}  // namespace swell::r600
