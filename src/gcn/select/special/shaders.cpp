#include "gcn/select/special/families.h"

namespace swell {
namespace {
/// The arguments are the target, the enabled channels, the data, done, and then the valid mask or the row.
void selectExport(Selector& selector, const Inst& inst) {
  const bool isCompressed = intrinsicOf(inst) == Intrinsic::ExportCompressed;
  if (isCompressed && !selector.target.hasCompressedExports) fail("{} has no compressed export", selector.target.name);
  const bool isRow = intrinsicOf(inst) == Intrinsic::ExportRow;
  const unsigned enabled = inst.source(1).id() & 0xf, count = isCompressed ? 2 : 4;
  Operand sources[5];
  for (unsigned at = 0; at < count; ++at)
    if (enabled & (isCompressed ? 3U << 2 * at : 1U << at)) sources[at] = selector.toVector(inst.source(2 + at));
  if (isRow) selector.setM0(inst.sources().back());
  sources[4] = implicitReg(Reg::M0);
  const bool hasValidMask = !isRow && selector.target.hasCompressedExports;
  selector.emit(Op::Exp, {}, std::span(sources, isRow ? 5 : 4))->mods.exp = {
      .target = uint8_t(inst.source(0).bits),
      .enable = uint8_t(enabled),
      .done = inst.source(2 + count).bits != 0,
      .validMask = hasValidMask && inst.sources().back().bits != 0,
      .compressed = isCompressed,
      .row = isRow};
}

void setExec(Selector& selector, Operand mask) {
  selector.salu(selector.forMask(Op::SMovB32, Op::SMovB64), {selector.exec()}, {mask})->flags |= InstFlag::Pinned;
}

/// The first lanes run, as many as a field of the input says.
void selectExecFromInput(Selector& selector, const Inst& inst) {
  constexpr uint32_t kCountBits = 7;
  const Operand field = Operand::c32(kCountBits << 16 | (inst.source(1).id() & 31));
  const Operand count = selector.salu(Op::SBfeU32, {inst.source(0), field});
  const Operand some = selector.salu(selector.forMask(Op::SBfmB32, Op::SBfmB64), {count, Operand::c32(0)});
  Emitter::keepScc(selector.emit(Op::SCmpEqU32, {}, {count, Operand::c32(selector.target.waveSize)}));
  setExec(selector,
          selector.salu(selector.forMask(Op::SCselectB32, Op::SCselectB64), {selector.constantMask(true), some}));
}

void emitKill(Selector& selector, Pseudo opcode, Operand livesOn) {
  if (livesOn.isConstant(1)) return;
  selector.emit(opcode, {implicitOperand(selector.exec()), deadScc()}, {selector.mask(livesOn)});
}
}  // namespace

void selectShaderIntrinsic(Selector& selector, const Inst& inst) {
  switch (intrinsicOf(inst)) {
    case Intrinsic::Kill: return emitKill(selector, Pseudo::Kill, inst.source(0));
    case Intrinsic::Demote: return emitKill(selector, Pseudo::Demote, inst.source(0));
    case Intrinsic::LiveMask:
    case Intrinsic::PixelIsLive: selector.emit(Pseudo::LiveMask, {selector.maskResult(inst.result())}, {}); return;
    case Intrinsic::InitExec: return setExec(selector, inst.source(0).part(0, selector.target.maskDwords()));
    case Intrinsic::InitExecFromInput: return selectExecFromInput(selector, inst);
    case Intrinsic::InitWholeWave:
      selector
          .emit(selector.forMask(Op::SOrSaveexecB32, Op::SOrSaveexecB64), {selector.maskResult(inst.result())},
                {selector.constantMask(true)})
          ->flags |= InstFlag::Pinned;
      return;
    default: return selectExport(selector, inst);
  }
}
}  // namespace swell
