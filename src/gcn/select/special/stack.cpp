#include <bit>

#include "gcn/select/special/families.h"
#include "ir/calling_convention.h"

namespace swell {
namespace {
/// How far a lane's bytes are shifted to give what the stack pointer counts.
unsigned stackScale(const Target& target) {
  return target.hasArchitectedScratch ? 0 : std::countr_zero(target.waveSize);
}

Operand readStackPointer(Selector& selector) {
  const Operand pointer = Operand::ofReg(kStackPointer), address = selector.newScalar();
  const unsigned scale = stackScale(selector.target);
  Inst* const read = scale ? selector.emit(Op::SLshrB32, {address}, {pointer, Operand::c32(scale)})
                           : selector.emit(Op::SMovB32, {address}, {pointer});
  read->flags |= InstFlag::Pinned;
  return address;
}

void writeStackPointer(Selector& selector, Operand address) {
  const Operand pointer = Operand::ofReg(kStackPointer);
  const unsigned scale = stackScale(selector.target);
  Inst* const write = scale ? selector.salu(Op::SLshlB32, {pointer}, {address, Operand::c32(scale)})
                            : selector.salu(Op::SMovB32, {pointer}, {address});
  write->flags |= InstFlag::Pinned;
}

Operand alignUp(Selector& selector, Operand amount, uint32_t alignBytes) {
  if (amount.isConstant()) return Operand::c32((amount.bits + alignBytes - 1) & -alignBytes);
  const Operand raised = selector.salu(Op::SAddI32, {amount, Operand::c32(alignBytes - 1)});
  return selector.salu(Op::SAndB32, {raised, Operand::c32(-alignBytes)});
}
}  // namespace

void selectStack(Selector& selector, const Inst& inst) {
  if (inst.is(Generic::Intrinsic)) {
    if (intrinsicOf(inst) == Intrinsic::StackRestore) return writeStackPointer(selector, inst.source(0));
    return selector.copy(inst.result(), readStackPointer(selector));
  }
  Operand start = readStackPointer(selector);
  if (inst.source(1).bits > kStackAlignBytes) start = alignUp(selector, start, inst.source(1).id());
  const Operand bytes = alignUp(selector, inst.source(0), kStackAlignBytes);
  writeStackPointer(selector, selector.salu(Op::SAddI32, {start, bytes}));
  selector.copy(inst.result(), start);
}
}  // namespace swell
