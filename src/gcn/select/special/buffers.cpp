#include <algorithm>
#include <bit>

#include "gcn/select/special/families.h"
#include "isa/inline_constants.h"

namespace swell {
namespace {
/// The first three sources of a buffer instruction, and the fields that go with them.
struct BufferAddress {
  Operand vector, descriptor, scalarOffset;
  Modifiers mods;
};

Operand scalarOffsetFor(Selector& selector, Operand offset) {
  if (offset.isOff() || offset.isUndef()) offset = Operand::c32(0);
  const bool takesConstants = selector.target.bufferOffsetTakesConstants;
  if (offset.isConstant() && takesConstants && isInlineConstant(offset.bits, OperandType::B32)) return offset;
  return offset.isConstant(0) ? Operand::ofReg(Reg::Null) : sgprOrDivergent(selector, offset);
}

/// The instruction takes what it can of the constant. The rest, a round number that neighbours share, goes with the
/// vector offset rather than the scalar one, which the range check does not see.
BufferAddress bufferAddress(Selector& selector, Operand descriptor, Operand index, Operand offset, Operand scalarOffset,
                            Modifiers mods) {
  uint32_t constant = mods.offset;
  if (!offset.isValue()) {
    constant += offset.isConstant() ? offset.id() : 0;
    offset = Operand::off();
  }
  mods.offset = int32_t(constant) < 0 ? 0 : int32_t(constant) & selector.target.maxBufferOffset;
  if (const uint32_t rest = constant - mods.offset)
    offset = offset.isOff() ? Operand::c32(rest) : emitAdd(selector, offset, Operand::c32(rest));
  mods.idxen = !index.isOff();
  mods.offen = !offset.isOff();
  Operand vector = mods.idxen ? index : offset;
  if (!vector.isOff())
    vector = mods.idxen && mods.offen ? selector.packVector({index, offset}) : selector.toVector(vector);
  return {vector, sgprOrDivergent(selector, descriptor), scalarOffsetFor(selector, scalarOffset), mods};
}

void selectBufferAccess(Selector& selector, const Inst& inst) {
  const BufferAddress address =
      bufferAddress(selector, inst.source(0), inst.source(1), inst.source(2), inst.source(3), inst.mods);
  std::vector<Operand> sources{address.vector, address.descriptor, address.scalarOffset};
  if (intrinsicOf(inst) == Intrinsic::BufferLoadToLds) {
    selector.setM0(inst.source(4));
    sources.push_back(implicitReg(Reg::M0));
  } else if (intrinsicOf(inst) != Intrinsic::BufferLoad) {
    sources.push_back(inst.source(4));
  }
  emitDescribedAccess(selector, inst, std::move(sources), 3, address.mods)->mods.lds =
      intrinsicOf(inst) == Intrinsic::BufferLoadToLds;
}

void selectGlobalLoadToLds(Selector& selector, const Inst& inst) {
  // The instruction's offset moves both addresses, so each takes what it lacks.
  const FlatAddress address = globalAddress(selector, inst.source(0), inst.mods.offset);
  Operand base = selector.toScalar(inst.source(1));
  if (const int32_t missing = inst.mods.offset - address.offset) base = emitAdd(selector, base, Operand::c32(missing));
  selector.setM0(base);
  Inst* const load = selector.emit(hardwareOp(inst), {}, {address.vector, address.scalar});
  load->mods = inst.mods;
  load->mods.offset = address.offset;
  load->memory = inst.memory;
}

void selectTransposingLdsRead(Selector& selector, const Inst& inst) {
  Operand address = inst.source(0);
  int32_t offset = 0;
  const Inst* const sum = selector.producer(address);
  const bool isSum = sum && (sum->is(Generic::Add) || (sum->is(Generic::Or) && sum->has(InstFlag::Disjoint)));
  if (isSum && sum->source(1).isConstant() && sum->source(1).bits <= UINT16_MAX) {
    address = sum->source(0);
    offset = int32_t(sum->source(1).bits);
  }
  Inst* const read = selector.emit(hardwareOp(inst), {inst.result()}, {selector.toVector(address)});
  read->mods.offset = offset;
  read->memory = inst.memory;
}

void selectTransposingLoad(Selector& selector, const Inst& inst) {
  if (inst.memory.space == AddressSpace::Local) return selectTransposingLdsRead(selector, inst);
  const FlatAddress address = globalAddress(selector, inst.source(0), 0);
  Inst* const load = selector.emit(hardwareOp(inst), {inst.result()}, {address.vector, address.scalar});
  load->mods.offset = address.offset;
  load->memory = inst.memory;
}

void loadThroughVectorUnit(Selector& selector, const Inst& inst) {
  constexpr Op kLoads[] = {Op::BufferLoadDword, Op::BufferLoadDwordx2, Op::BufferLoadDwordx3, Op::BufferLoadDwordx4};
  const unsigned dwords = inst.result().dwords;
  SmallVector<Operand, 4> pieces;
  for (unsigned at = 0; at < dwords; at += 4) {
    Modifiers mods = inst.mods;
    mods.offset += int32_t(4 * at);
    const BufferAddress address = bufferAddress(selector, inst.source(0), {}, inst.source(1), {}, mods);
    pieces.push_back(selector.newVector(std::min(dwords - at, 4U)));
    const Op op = kLoads[pieces.back().dwords - 1];
    Inst* const load = selector.emit(op, {pieces.back()}, {address.vector, address.descriptor, address.scalarOffset});
    load->mods = address.mods;
    load->memory = inst.memory;
  }
  selector.pack(inst.result(), pieces);
}

Op scalarLoadOf(const Inst& inst, const Target& target) {
  constexpr Op kLoads[] = {Op::SBufferLoadDword, Op::SBufferLoadDwordx2, Op::SBufferLoadDwordx4, Op::SBufferLoadDwordx8,
                           Op::SBufferLoadDwordx16};
  const unsigned dwords = inst.result().dwords;
  return dwords == 3 && hasOp(target, Op::SBufferLoadDwordx3) ? Op::SBufferLoadDwordx3
                                                              : kLoads[std::bit_width(dwords - 1)];
}

void selectScalarBufferLoad(Selector& selector, const Inst& inst) {
  const Op op = scalarLoadOf(inst, selector.target);
  if (!selector.isUniform(inst.source(0)) || !selector.isUniform(inst.source(1)))
    return loadThroughVectorUnit(selector, inst);
  Operand offset = inst.source(1);
  Modifiers mods = inst.mods;
  if (offset.isConstant() && offset.bits + mods.offset <= uint64_t(selector.target.maxScalarOffset)) {
    mods.offset += int32_t(offset.bits);
    offset = Operand::off();
  } else {
    if (mods.offset) offset = emitAdd(selector, offset, Operand::c32(mods.offset));
    offset = selector.toSgpr(offset);
    mods.offset = 0;
  }
  const unsigned dwords = info(op).results[0].dwords;
  const Operand result = inst.result();
  const Operand place = dwords == result.dwords ? scalarPlaceFor(selector, result) : selector.newScalar(dwords);
  Inst* const load = selector.emit(op, {place}, {selector.toSgpr(inst.source(0)), offset});
  load->mods = mods;
  load->memory = inst.memory;
  deliver(selector, result, place.part(0, result.dwords));
}
}  // namespace

void selectBuffer(Selector& selector, const Inst& inst) {
  switch (intrinsicOf(inst)) {
    case Intrinsic::GlobalLoadToLds: return selectGlobalLoadToLds(selector, inst);
    case Intrinsic::TransposingLoad: return selectTransposingLoad(selector, inst);
    case Intrinsic::ScalarBufferLoad: return selectScalarBufferLoad(selector, inst);
    default: return selectBufferAccess(selector, inst);
  }
}
}  // namespace swell
