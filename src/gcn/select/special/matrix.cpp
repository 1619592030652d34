#include "gcn/select/special/families.h"
#include "isa/inline_constants.h"

namespace swell {
namespace {
/// The inline constant that every element of `tuple` equals, or Off.
Operand inlineSplat(const Selector& selector, const Operand& tuple, OperandType type) {
  const unsigned dwords = is64Bit(type) ? 2 : 1;
  uint64_t splat = 0;
  for (unsigned at = 0; at < tuple.dwords; ++at) {
    const Operand piece = selector.resolve(tuple.part(at));
    if (!piece.isConstant() && !piece.isUndef()) return Operand::off();
    if (at < dwords) splat |= piece.bits << 32 * at;
    if (piece.bits != uint32_t(splat >> 32 * (at % dwords))) return Operand::off();
  }
  const bool isInline = is16Bit(type) ? splat == 0 : isInlineConstant(splat, type);
  return isInline ? Operand::constant(splat, dwords) : Operand::off();
}

Operand accumulatorFor(Selector& selector, Op op, const Operand& tuple) {
  const Operand splat = inlineSplat(selector, tuple, info(op).results[0].type);
  return splat.isOff() || selector.target.hasMatrixConstantBug ? selector.toVector(tuple) : splat;
}

/// The index of a sparse matrix may have any integer type, of which the lowest dword counts.
Operand sparseIndexFor(Selector& selector, const Operand& index) {
  if (index.dwords) return selector.toVector(selector.resolve(index.low()));
  return selector.valu(Op::VCndmaskB32, {Operand::c32(0), Operand::c32(1), selector.mask(index)});
}

void selectMfma(Selector& selector, const Inst& inst) {
  const Op op = hardwareOp(inst);
  SmallVector<Operand, 4> sources;
  for (const unsigned place : {0, 1}) sources.push_back(selector.toVector(inst.source(place)));
  if (info(op).has(Trait::Sparse)) {
    for (const unsigned place : {3, 2}) sources.push_back(selector.toVector(inst.source(place)));
  } else {
    sources.push_back(accumulatorFor(selector, op, inst.source(2)));
  }
  for (unsigned place = 3; info(op).has(Trait::Scaled) && place < 7; place += 2) {
    const unsigned byte = inst.source(place).id();
    const unsigned mods = (byte & 1 ? OperandMod::High : 0) | (byte & 2 ? OperandMod::HighFromHigh : 0);
    sources.push_back(selector.toVector(inst.source(place + 1)).withMods(mods));
  }
  selector.emit(op, {inst.result()}, sources)->mods.matrix = inst.mods.matrix;
}

/// The arguments are [A is signed], A, [B is signed], B, C, [the index of a sparse one], [clamp or the half to use].
void selectWmma(Selector& selector, const Inst& inst) {
  const Op op = hardwareOp(inst);
  const OpInfo& row = info(op);
  const bool isInteger = row.results[0].type == OperandType::I32;
  unsigned next = 0;
  SmallVector<Operand, 4> sources;
  while (sources.size() < 2) {
    const unsigned sign = isInteger && inst.source(next++).bits ? OperandMod::Neg : 0;
    sources.push_back(selector.toVector(inst.source(next++)).withMods(OperandMod::HighFromHigh | sign));
  }
  const Operand sum = inst.source(next++);
  const bool fillsHalves = is16Bit(row.results[0].type) && selector.target.matrixUnit == MatrixUnit::WmmaWithCopies;
  if (row.has(Trait::Sparse)) {
    sources.push_back(sparseIndexFor(selector, inst.source(next++)).withMods(OperandMod::HighFromHigh));
    sources.push_back(selector.toVector(sum));
  } else if (fillsHalves) {
    // The other half of each register stays as it is.
    const unsigned half = inst.source(next).bits ? OperandMod::High : 0;
    sources.push_back(selector.toVector(sum).withMods(OperandMod::HighFromHigh | half).withFlags(OperandFlag::Tied));
  } else {
    sources.push_back(accumulatorFor(selector, op, sum).withMods(OperandMod::HighFromHigh));
  }
  selector.emit(op, {inst.result()}, sources)->mods.clamp = isInteger && inst.source(next).bits;
}
}  // namespace

void selectMatrix(Selector& selector, const Inst& inst) {
  (intrinsicOf(inst) == Intrinsic::Mfma ? selectMfma : selectWmma)(selector, inst);
}
}  // namespace swell
