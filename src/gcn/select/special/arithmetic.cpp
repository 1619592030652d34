#include "gcn/select/special/families.h"

namespace swell {
namespace {
constexpr Reg kWaveIdRegister = Reg::Ttmp0 + 8;
constexpr uint32_t kWaveIdField = 5 << 16 | 25;  // as s_bfe_u32 takes it

Type genericTypeOf(OperandType type) {
  switch (type) {
    case OperandType::F16: return Type::F16;
    case OperandType::F32: return Type::F32;
    case OperandType::F64: return Type::F64;
    default: return Type::None;
  }
}

void selectVectorAlu(Selector& selector, const Inst& inst) {
  const Op op = hardwareOp(inst);
  const OpInfo& row = info(op);
  SmallVector<Operand, 4> sources;
  for (unsigned place = 0; place < row.sourceCount; ++place) {
    Operand source = inst.source(place);
    const Type type = genericTypeOf(row.sources[place].type);
    if (type != Type::None && row.sources[place].takes(Accepts::FloatMods)) {
      const Operand modified = withFloatMods(selector, source, type);
      // A dot product has no abs.
      if (!row.has(Trait::Dot) || !(modified.mods & OperandMod::Abs)) source = modified;
    }
    if (row.has(Trait::Packed)) source.mods |= OperandMod::HighFromHigh;
    sources.push_back(source);
  }
  Modifiers mods{.clamp = inst.mods.clamp};
  if (row.has(Trait::TruthTable)) mods.truthTable = inst.source(row.sourceCount).id() & 0xff;
  selector.valu(op, {inst.result()}, sources, mods);
}

/// Each bit of op_sel stands on the operand in its place, whatever it selects.
void selectConversionOfPart(Selector& selector, const Inst& inst) {
  const Op op = hardwareOp(inst);
  const OpInfo& row = info(op);
  const unsigned opSel = inst.source(row.sourceCount).id();
  SmallVector<Operand, 4> sources;
  for (unsigned place = 0; place < row.sourceCount; ++place) {
    Operand source = inst.source(place);
    if (row.sources[place].type == OperandType::F32 && row.sources[place].takes(Accepts::FloatMods))
      source = withFloatMods(selector, source, Type::F32);
    // The manual allows no SGPR, and what it says of constants holds only for some operands.
    source = selector.toVector(source);
    if (place < 3 && opSel >> place & 1) source.mods |= OperandMod::High;
    sources.push_back(source);
  }
  const Operand place = selector.vectorPlaceFor(inst.result());
  selector.emit(op, {place}, sources)->result().mods = opSel & 8 ? OperandMod::High : 0;
  deliver(selector, inst.result(), place);
}

void selectMixedSignDot(Selector& selector, const Inst& inst) {
  const auto factor = [&](unsigned signPlace) {
    const unsigned sign = inst.source(signPlace).bits ? OperandMod::Neg : 0;
    return inst.source(signPlace + 1).withMods(OperandMod::HighFromHigh | sign);
  };
  selector.valu(hardwareOp(inst), {inst.result()},
                {factor(0), factor(2), inst.source(4).withMods(OperandMod::HighFromHigh)},
                {.clamp = inst.source(5).bits != 0});
}

void selectFromFp8(Selector& selector, const Inst& inst) {
  const Op op = hardwareOp(inst);
  const bool isPair = inst.result().dwords == 2;
  const unsigned piece = inst.source(1).id() & (isPair ? 1 : 3), byte = isPair ? 2 * piece : piece;
  Operand source = inst.source(0);
  const bool needsSdwa = byte || (!isPair && selector.target.hasFp8WithoutSdwaBug);
  if (needsSdwa && hasEncoding(op, Encoding::Sdwa, selector.target)) {
    const auto select = SdwaSelect(isPair ? unsigned(SdwaSelect::Word1) : byte);
    selector.valu(op, {inst.result()}, {source}, {.sdwa = {SdwaSelect::Dword, select, SdwaSelect::Dword, 0}},
                  Encoding::Sdwa);
    return;
  }
  // The two bits of op_sel name the byte.
  if (byte) source = source.withMods((byte & 2 ? OperandMod::High : 0) | (byte & 1 ? OperandMod::HighFromHigh : 0));
  selector.valu(op, {inst.result()}, {source});
}

void selectToFp8(Selector& selector, const Inst& inst) {
  const Op op = hardwareOp(inst);
  const bool isPair = info(op).sources[1].type == OperandType::F32;
  const unsigned byte = inst.source(3).id() << (isPair ? 1 : 0);
  const Operand second = isPair ? withFloatMods(selector, inst.source(1), Type::F32) : inst.source(1);
  const Operand old = selector.toVector(inst.source(2)).withMods(byte & 1 ? OperandMod::High : 0);
  const Operand place = selector.vectorPlaceFor(inst.result());
  Inst* const convert = selector.valu(op, {place}, {withFloatMods(selector, inst.source(0), Type::F32), second, old});
  if (byte & 2) convert->result().mods = OperandMod::High;
  deliver(selector, inst.result(), place);
}
}  // namespace

void selectArithmeticIntrinsic(Selector& selector, const Inst& inst) {
  switch (intrinsicOf(inst)) {
    case Intrinsic::VectorAlu: return selectVectorAlu(selector, inst);
    case Intrinsic::MixedSignDot: return selectMixedSignDot(selector, inst);
    case Intrinsic::ConvertFromFp8: return selectFromFp8(selector, inst);
    case Intrinsic::ConvertToFp8: return selectToFp8(selector, inst);
    case Intrinsic::ConvertPart: return selectConversionOfPart(selector, inst);
    case Intrinsic::ScalarAlu: selector.salu(hardwareOp(inst), {inst.result()}, {inst.source(0)}); return;
    case Intrinsic::MaskedCountLow: selector.valu(Op::VMbcntLoU32B32, {inst.result()}, inst.sources()); return;
    case Intrinsic::MaskedCountHigh:
      // No lane of a wave of 32 has a bit of the upper half below it.
      if (selector.target.waveSize == 32) return selector.copy(inst.result(), inst.source(1));
      selector.valu(Op::VMbcntHiU32B32, {inst.result()}, inst.sources());
      return;
    default: selector.salu(Op::SBfeU32, {inst.result()}, {Operand::ofReg(kWaveIdRegister), Operand::c32(kWaveIdField)});
  }
}
}  // namespace swell
