#include "import/builders/atomic_builder.h"

#include "isa/op_info.h"

namespace swell {
namespace {
static_assert(unsigned(Update::FMin) == unsigned(AtomicOp::FMin));

struct FloatAtomic {
  Update update;
  Type type;
  Op local, global, flat, buffer;

  Op opFor(AddressSpace space) const {
    switch (space) {
      case AddressSpace::Local: return local;
      case AddressSpace::Flat: return flat;
      case AddressSpace::Buffer: return buffer;
      default: return global;
    }
  }
};
constexpr FloatAtomic kFloatAtomics[] = {
    {Update::FAdd, Type::F32, Op::DsAddF32, Op::GlobalAtomicAddF32, Op::FlatAtomicAddF32, Op::BufferAtomicAddF32},
    {Update::FAdd, Type::F64, Op::DsAddF64, Op::GlobalAtomicAddF64, Op::FlatAtomicAddF64, Op::BufferAtomicAddF64},
    {Update::FAdd, Type::V2F16, Op::DsPkAddF16, Op::GlobalAtomicPkAddF16, Op::FlatAtomicPkAddF16,
     Op::BufferAtomicPkAddF16},
    {Update::FAdd, Type::V2Bf16, Op::DsPkAddBf16, Op::GlobalAtomicPkAddBf16, Op::FlatAtomicPkAddBf16,
     Op::BufferAtomicPkAddBf16},
    {Update::FMax, Type::F32, Op::DsMaxF32, Op::GlobalAtomicFmax, Op::FlatAtomicFmax, Op::BufferAtomicFmax},
    {Update::FMin, Type::F32, Op::DsMinF32, Op::GlobalAtomicFmin, Op::FlatAtomicFmin, Op::BufferAtomicFmin},
    {Update::FMax, Type::F64, Op::DsMaxF64, Op::GlobalAtomicMaxF64, Op::FlatAtomicMaxF64, Op::BufferAtomicMaxF64},
    {Update::FMin, Type::F64, Op::DsMinF64, Op::GlobalAtomicMinF64, Op::FlatAtomicMinF64, Op::BufferAtomicMinF64},
};

const FloatAtomic* findFloatAtomic(Update update, Type type) {
  for (const FloatAtomic& row : kFloatAtomics)
    if (row.update == update && row.type == type) return &row;
  return nullptr;
}

unsigned bitsOf(Type type) {
  if (type == Type::I8) return 8;
  return type == Type::I16 || type == Type::F16 || type == Type::Bf16 ? 16 : 32 * dwordsOf(type);
}

bool isNative(const Target& target, const MemoryAccess& memory, const AtomicUpdate& request) {
  const Update update = request.update;
  if (!existsInHardware(update) || bitsOf(request.type) < 32) return false;
  const bool isFloat = isFloatUpdate(update);
  if (target.isR600()) return !isFloat;
  if (isFloat) {
    const FloatAtomic* const row = findFloatAtomic(update, request.type);
    if (!row || !hasOp(target, row->opFor(memory.space))) return false;
    const bool addsFloats = update == Update::FAdd && request.type == Type::F32;
    const bool losesDenormals = addsFloats && target.atomicAddFlushesDenormals && !request.mayFlush;
    if (memory.space != AddressSpace::Local &&
        (losesDenormals || (target.floatAtomicsLackResults && request.isResultUsed)))
      return false;
  }
  // PCIe carries only swaps and integer additions. Some chips do the others right for their own threads all the same.
  const bool crossesBus = update == Update::Xchg || update == Update::Add;
  if (memory.space == AddressSpace::Local || crossesBus || request.isCoarseGrained) return true;
  if (request.isOnDevice) return target.servesRemoteAtomics || !isFloat;
  return target.servesRemoteAtomics && memory.scope != Scope::System;
}

Operand updatedFloat(FlowBuilder& b, Generic opcode, Type type, Operand old, Operand value) {
  if (type == Type::V2F16 || type == Type::V2Bf16) {
    const Type element = type == Type::V2F16 ? Type::F16 : Type::Bf16;
    const Operand lower = updatedFloat(b, opcode, element, old, value), oldUpper = b.lshr(old, 16);
    return b.emit(Generic::PackHalves, Type::I32,
                  {lower, updatedFloat(b, opcode, element, oldUpper, b.lshr(value, 16))});
  }
  if (type != Type::Bf16) return b.emit(opcode, type, {old, value});
  return b.convert(Generic::FConvert, type, Type::F32, b.emit(opcode, Type::F32, {b.shl(old, 16), b.shl(value, 16)}));
}

/// What memory holds after the update.
Operand updated(FlowBuilder& b, const AtomicUpdate& request, Operand old, Operand value) {
  const Extension extension = signedIf(request.update == Update::SMax || request.update == Update::SMin);
  if (request.type == Type::I8 || request.type == Type::I16) {
    old = b.extendInPlace(old, bitsOf(request.type), extension);
    value = b.extendInPlace(value, bitsOf(request.type), extension);
  }
  const Operand zero = constantLike(old, 0);
  switch (request.update) {
    case Update::Xchg: return value;
    case Update::Add: return b.add(old, value);
    case Update::Sub: return b.sub(old, value);
    case Update::And: return b.bitAnd(old, value);
    case Update::Nand: return b.bitNot(b.bitAnd(old, value));
    case Update::Or: return b.bitOr(old, value);
    case Update::Xor: return b.bitXor(old, value);
    case Update::SMax: return b.binary(Generic::SMax, old, value);
    case Update::SMin: return b.binary(Generic::SMin, old, value);
    case Update::UMax: return b.binary(Generic::UMax, old, value);
    case Update::UMin: return b.binary(Generic::UMin, old, value);
    case Update::Inc: {
      const Operand wraps = b.compare(IntPredicate::Uge, old, value);
      return b.select(wraps, zero, b.add(old, 1));
    }
    // Zero wraps to all ones, so the minimum covers both cases in which the limit is taken.
    case Update::Dec: return b.binary(Generic::UMin, b.add(old, -1), value);
    case Update::SubIfEnough:
    case Update::SubSaturating: {
      const Operand isEnough = b.compare(IntPredicate::Uge, old, value);
      return b.select(isEnough, b.sub(old, value), request.update == Update::SubIfEnough ? old : zero);
    }
    case Update::FAdd: return updatedFloat(b, Generic::FAdd, request.type, old, value);
    case Update::FSub: return updatedFloat(b, Generic::FSub, request.type, old, value);
    case Update::FMax: return updatedFloat(b, Generic::FMax, request.type, old, value);
    case Update::FMin: return updatedFloat(b, Generic::FMin, request.type, old, value);
    case Update::FMaximum: return updatedFloat(b, Generic::Maximum, request.type, old, value);
    case Update::FMinimum: return updatedFloat(b, Generic::Minimum, request.type, old, value);
  }
  return value;
}

Operand bufferAtomic(FlowBuilder& b, const AccessedPlace& address, Type type, Op op, Operand data) {
  return accessBuffer(b, Intrinsic::BufferAtomic, op, address, dwordsOf(type), data)->result();
}

Operand swapIfEqual(FlowBuilder& b, const AccessedPlace& address, Operand expected, Operand desired) {
  const Type type = integerTypeOf(expected);
  if (!address.descriptor.isOff()) {
    const Op op = type == Type::I64 ? Op::BufferAtomicCmpswapX2 : Op::BufferAtomicCmpswap;
    return bufferAtomic(b, address, type, op, b.pack(desired, expected));
  }
  Inst* const swap = b.append(Generic::CmpXchg, type, expected.dwords, {address.base, expected, desired});
  swap->memory = address.memory;
  return swap->result();
}

Operand loadPlainly(FlowBuilder& b, AccessedPlace address, unsigned bytes) {
  address.memory.ordering = Ordering::NotAtomic;
  address.memory.isVolatile = false;
  OperandList dwords;
  loadBytes(b, address, 0, bytes, dwords);
  return b.pack(dwords);
}

/// Replaces the `bits` bits at the address by `change(old)`, and returns the old ones.
template <class Change>
Operand changeAtomically(FlowBuilder& b, AccessedPlace address, unsigned bits, Change change) {
  if (address.memory.space == AddressSpace::Private) {
    address.memory.ordering = Ordering::NotAtomic;
    const Operand old = loadPlainly(b, address, bits / 8), changed = change(old);
    const Operand dwords[] = {b.low(changed), bits > 32 ? b.high(changed) : changed};
    storeBytes(b, address, 0, bits / 8, dwords);
    return old;
  }
  Operand shift = Operand::c32(0);
  if (bits < 32 && address.memory.alignLog2 < 2) {
    shift = b.shl(b.bitAnd(b.low(address.base), 3), 3);
    address.base = b.bitAnd(address.base, ~uint64_t{3});
    address.memory.alignLog2 = 2;
  }
  const Operand first = loadPlainly(b, address, bits > 32 ? 8 : 4);
  const BlockId header = b.beginLoop();
  Inst* const guess = b.phi(first, first);
  const Operand word = guess->result();
  Operand changed = change(b.binary(Generic::LShr, word, shift));
  if (bits < 32) {
    const Operand others = b.bitAnd(word, b.bitNot(b.binary(Generic::Shl, Operand::c32(lowMask(bits)), shift)));
    changed = b.bitOr(others, b.binary(Generic::Shl, b.extendInPlace(changed, bits, Extension::Zero), shift));
  }
  const Operand seen = guess->source(1) = swapIfEqual(b, address, word, changed);
  b.endLoop(header, b.compare(IntPredicate::Ne, seen, word));
  return b.binary(Generic::LShr, seen, shift);
}
}  // namespace

Op bufferAtomicOp(Update update, Type type) {
  using enum Op;
  constexpr Op kIntegerOps[][2] = {{BufferAtomicSwap, BufferAtomicSwapX2}, {BufferAtomicAdd, BufferAtomicAddX2},
                                   {BufferAtomicSub, BufferAtomicSubX2},   {BufferAtomicAnd, BufferAtomicAndX2},
                                   {BufferAtomicOr, BufferAtomicOrX2},     {BufferAtomicXor, BufferAtomicXorX2},
                                   {BufferAtomicSmax, BufferAtomicSmaxX2}, {BufferAtomicSmin, BufferAtomicSminX2},
                                   {BufferAtomicUmax, BufferAtomicUmaxX2}, {BufferAtomicUmin, BufferAtomicUminX2},
                                   {BufferAtomicInc, BufferAtomicIncX2},   {BufferAtomicDec, BufferAtomicDecX2}};
  if (existsInHardware(update) && !isFloatUpdate(update))
    return bitsOf(type) < 32 ? None : kIntegerOps[unsigned(update)][dwordsOf(type) - 1];
  const FloatAtomic* const row = findFloatAtomic(update, type);
  return row ? row->buffer : None;
}

Operand updateAtomically(FlowBuilder& b, const AccessedPlace& address, const AtomicUpdate& request, Operand value) {
  AtomicUpdate update = request;
  const bool changesNothing = value.isConstant(0) && (update.update == Update::Or || update.update == Update::Xor ||
                                                      update.update == Update::Sub);
  if (changesNothing && !isNative(b.target, address.memory, update)) update.update = Update::Add;
  if (address.memory.space == AddressSpace::Private || !isNative(b.target, address.memory, update))
    return changeAtomically(b, address, bitsOf(update.type),
                            [&](Operand old) { return updated(b, update, old, value); });
  if (!address.descriptor.isOff())
    return bufferAtomic(b, address, update.type, bufferAtomicOp(update.update, update.type), value);
  Inst* const atomic = b.append(Generic::Atomic, update.type, value.dwords, {address.base, value});
  atomic->setVariant(update.update);
  atomic->memory = address.memory;
  return atomic->result();
}

Operand compareAndSwap(FlowBuilder& b, const AccessedPlace& address, Type type, Operand expected, Operand desired) {
  const unsigned bits = bitsOf(type);
  if (bits >= 32 && address.memory.space != AddressSpace::Private) return swapIfEqual(b, address, expected, desired);
  const Operand wanted = b.extendInPlace(expected, bits, Extension::Zero);
  return changeAtomically(b, address, bits, [&](Operand old) {
    return b.select(b.compare(IntPredicate::Eq, b.extendInPlace(old, bits, Extension::Zero), wanted), desired, old);
  });
}
}  // namespace swell
