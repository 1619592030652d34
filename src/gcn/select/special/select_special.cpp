#include "gcn/select/special/families.h"
#include "ir/generic_traits.h"
#include "ir/module.h"

namespace swell {
namespace {
void selectSymbolAddress(Selector& selector, const Inst& inst) {
  const Operand symbol = inst.source(0), result = inst.result();
  const Operand address = result.dwords == 2 ? scalarPlaceFor(selector, result) : selector.newScalar(2);
  if (selector.function.module->symbols[symbol.id()].isDefined) {
    selector.emit(Pseudo::PcRelativeAddress, {address, deadScc()}, {symbol});
    return deliver(selector, result, address.part(0, result.dwords));
  }
  const Operand slot = selector.newScalar(2), loaded = symbol.addend() ? selector.newScalar(2) : address;
  selector.emit(Pseudo::PcRelativeAddress, {slot, deadScc()},
                {Operand::ofSymbol(symbol.symbol(), 2, 0, SymbolPart::GotRel32Lo)});
  selector.emit(Op::SLoadDwordx2, {loaded}, {slot, Operand::off()})->memory = {
      .space = AddressSpace::Constant, .alignLog2 = 3, .isInvariant = true};
  const Operand sum = symbol.addend() ? emitAdd(selector, loaded, Operand::c64(int64_t{symbol.addend()})) : loaded;
  deliver(selector, result, sum.part(0, result.dwords));
}

void selectAperture(Selector& selector, const Inst& inst) {
  const Reg base = apertureSpaceOf(inst) == AddressSpace::Local ? Reg::SharedBase : Reg::PrivateBase;
  // A 32-bit read of the register gives its lower half, which is zero.
  const Operand address = selector.newScalar(2);
  selector.emit(Op::SMovB64, {address}, {Operand::ofReg(base, 2)});
  selector.copy(inst.result(), address.high());
}

void selectIndexing(Selector& selector, const Inst& inst) {
  Operand index = inst.source(1), offset = inst.source(2);
  // The hardware's index is unsigned, so a constant can only leave a sum that does not wrap.
  const Inst* const sum = selector.producer(index, Generic::Add);
  if (sum && sum->has(InstFlag::NoUnsignedWrap | InstFlag::Disjoint) && sum->source(1).isConstant() &&
      offset.bits + sum->source(1).bits < inst.source(0).dwords) {
    index = sum->source(0);
    offset.bits += sum->source(1).bits;
  }
  index = sgprOrDivergent(selector, index);
  const Operand tuple = selector.toVector(inst.source(0));
  const Operand place = selector.vectorPlaceFor(inst.result());
  const auto results = {place, implicitReg(Reg::M0), deadScc()};
  if (inst.is(Generic::ExtractDynamic)) {
    selector.emit(Pseudo::SiIndirectSrc, results, {tuple, index, offset});
  } else {
    selector.emit(Pseudo::SiIndirectDst, results, {tuple, index, offset, selector.toVector(inst.source(3))});
  }
  deliver(selector, inst.result(), place);
}

void selectIntrinsic(Selector& selector, const Inst& inst) {
  using enum Intrinsic;
  const Intrinsic intrinsic = intrinsicOf(inst);
  const auto isAmong = [intrinsic](Intrinsic first, Intrinsic last) { return intrinsic >= first && intrinsic <= last; };
  if (isAmong(VectorAlu, ScalarAlu) || isAmong(MixedSignDot, WaveId)) return selectArithmeticIntrinsic(selector, inst);
  if (isAmong(Mfma, Wmma)) return selectMatrix(selector, inst);
  if (isAmong(BufferLoad, ScalarBufferLoad)) return selectBuffer(selector, inst);
  if (isAmong(ImageLoad, ImageAtomic)) return selectImage(selector, inst);
  if (isAmong(ReadFirstLane, WqmVote)) return selectCrossLane(selector, inst);
  if (isAmong(ScalarControl, ScalarRead) || isAmong(Barrier, EndProgram)) return selectWaveControl(selector, inst);
  if (isAmong(StackSave, StackRestore)) return selectStack(selector, inst);
  if (isAmong(Kill, InitWholeWave)) return selectShaderIntrinsic(selector, inst);
  if (intrinsic == ChainCall) return selectChainCall(selector, inst);
  fail("the intrinsic '{}' does not exist on {}", nameOf(intrinsic), selector.target.name);
}

bool intrinsicResultIsVector(const Selector& selector, const Inst& inst) {
  switch (intrinsicOf(inst)) {
    case Intrinsic::VectorAlu:
    case Intrinsic::BufferLoad:
    case Intrinsic::ImageLoad:
    case Intrinsic::MixedSignDot:
    case Intrinsic::ConvertPart:
    case Intrinsic::ConvertFromFp8:
    case Intrinsic::ConvertToFp8: return true;
    case Intrinsic::StrictWwm:
    case Intrinsic::StrictWqm:
    case Intrinsic::Wqm:
    case Intrinsic::SoftWqm: return selector.isVector(inst.source(0));
    default: return false;
  }
}
}  // namespace

bool specialResultIsVector(const Selector& selector, const Inst& inst) {
  if (inst.is(Generic::Intrinsic)) return intrinsicResultIsVector(selector, inst);
  return inst.is(Generic::ExtractDynamic) || inst.is(Generic::InsertDynamic) || inst.is(Generic::Call);
}

void selectSpecial(Selector& selector, const Inst& inst) {
  if (inst.is(Pseudo::InlineAsm)) return selectInlineAsm(selector, inst);
  switch (inst.generic()) {
    case Generic::Intrinsic: return selectIntrinsic(selector, inst);
    case Generic::SymbolAddress: return selectSymbolAddress(selector, inst);
    case Generic::Aperture: return selectAperture(selector, inst);
    case Generic::StackAllocate: return selectStack(selector, inst);
    case Generic::ExtractDynamic:
    case Generic::InsertDynamic: return selectIndexing(selector, inst);
    case Generic::Call: return selectCall(selector, inst);
    case Generic::Return: return selectReturn(selector, inst);
    default: fail("no rule selects the instruction '{}'", nameOf(inst.generic()));
  }
}
}  // namespace swell
