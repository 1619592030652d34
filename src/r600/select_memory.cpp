#include <algorithm>

#include "ir/generic_traits.h"
#include "r600/selector.h"

namespace swell::r600 {
namespace {
constexpr int32_t kMaxFetchOffset = 0xffff;

bool isInBuffer(AddressSpace space) { return space != AddressSpace::Local && space != AddressSpace::Private; }
Operand lowBytesMask(unsigned bytes) { return c32((1U << 8 * bytes) - 1); }
int32_t wrappingSum(int32_t a, uint64_t b) { return int32_t(uint32_t(a) + uint32_t(b)); }

FetchFormat formatFor(unsigned bytes) {
  switch (bytes) {
    case 1: return FetchFormat::Byte;
    case 2: return FetchFormat::Short;
    case 4: return FetchFormat::Dword;
    case 8: return FetchFormat::Dwordx2;
    default: return FetchFormat::Dwordx4;
  }
}

R600Op ldsReadFor(unsigned bytes, Extension extension) {
  if (bytes == 1) return extension == Extension::Sign ? R600Op::LdsByteReadRet : R600Op::LdsUbyteReadRet;
  if (bytes == 2) return extension == Extension::Sign ? R600Op::LdsShortReadRet : R600Op::LdsUshortReadRet;
  return R600Op::LdsReadRet;
}

R600Op ldsWriteFor(unsigned bytes) {
  if (bytes == 1) return R600Op::LdsByteWrite;
  return bytes == 2 ? R600Op::LdsShortWrite : R600Op::LdsWrite;
}

/// How many bytes of the `left` one instruction moves: there is no form for three dwords.
unsigned nextPieceBytes(AddressSpace space, unsigned left, unsigned alignBytes) {
  if (left <= 4) return left;
  if (!isInBuffer(space) || alignBytes < 4) return 4;
  return left >= 16 ? 16 : 8;
}

struct AtomicForms {
  RatOp global;
  R600Op local, localWithResult;
};
constexpr AtomicForms kAtomicForms[] = {
    // in the order of AtomicOp
    {RatOp::Exchange, R600Op::LdsWrite, R600Op::LdsWrxchgRet},
    {RatOp::Add, R600Op::LdsAdd, R600Op::LdsAddRet},
    {RatOp::Sub, R600Op::LdsSub, R600Op::LdsSubRet},
    {RatOp::And, R600Op::LdsAnd, R600Op::LdsAndRet},
    {RatOp::Or, R600Op::LdsOr, R600Op::LdsOrRet},
    {RatOp::Xor, R600Op::LdsXor, R600Op::LdsXorRet},
    {RatOp::MaxInt, R600Op::LdsMaxInt, R600Op::LdsMaxIntRet},
    {RatOp::MinInt, R600Op::LdsMinInt, R600Op::LdsMinIntRet},
    {RatOp::MaxUint, R600Op::LdsMaxUint, R600Op::LdsMaxUintRet},
    {RatOp::MinUint, R600Op::LdsMinUint, R600Op::LdsMinUintRet},
    {RatOp::Inc, R600Op::LdsInc, R600Op::LdsIncRet},
    {RatOp::Dec, R600Op::LdsDec, R600Op::LdsDecRet},
};
}  // namespace

Selector::Access Selector::wholeAccess(const Inst& inst, unsigned dwords) const {
  const AddressSpace space = inst.memory.space;
  if (space == AddressSpace::Region || space >= AddressSpace::BufferPointer) {
    fail("address space {} is not supported on R600", unsigned(space));
  }
  unsigned bytes = 4 * dwords;
  if (inst.type == Type::I8) bytes = 1;
  if (inst.type == Type::I16) bytes = 2;
  return {inst, source(inst, 0), inst.mods.offset, bytes, 1U << inst.memory.alignLog2};
}

Selector::Access Selector::partOf(const Access& whole, unsigned offsetBytes, unsigned bytes) {
  const unsigned bits = whole.alignBytes | offsetBytes;
  return {whole.inst, whole.address, wrappingSum(whole.offsetBytes, offsetBytes), bytes, bits & -bits};
}

/// Where a narrow access starts in its dword, in the low five bits.
Operand Selector::bitPositionOf(const Access& access) {
  return access.alignBytes >= 4 ? kZero : alu_.shl(addressOf(access), c32(3));
}

void Selector::selectLoad(const Inst& inst) {
  const Access whole = wholeAccess(inst, inst.result().dwords);
  const Extension extension = whole.bytes < 4 && isSignedLoad(inst) ? Extension::Sign : Extension::Zero;
  for (unsigned done = 0; done < whole.bytes;) {
    const Access piece = partOf(whole, done, nextPieceBytes(inst.memory.space, whole.bytes - done, whole.alignBytes));
    Operand dwords[kChannels];
    if (piece.alignBytes >= std::min(piece.bytes, 4U)) {
      load(piece, extension, dwords);
    } else {
      dwords[0] = loadMisaligned(piece);
      if (extension == Extension::Sign) dwords[0] = alu_.extract(dwords[0], kZero, 8 * piece.bytes, extension);
    }
    for (unsigned at = 0; 4 * at < piece.bytes; ++at) define(inst, dwords[at], done / 4 + at);
    done += piece.bytes;
  }
}

Operand Selector::loadMisaligned(const Access& access) {
  Operand assembled = kZero;
  for (unsigned done = 0; done < access.bytes; done += access.alignBytes) {
    Operand unit;
    load(partOf(access, done, access.alignBytes), Extension::Zero, &unit);
    assembled = alu_.bitOr(assembled, alu_.shl(unit, c32(8 * done)));
  }
  return assembled;
}

void Selector::load(const Access& access, Extension extension, Operand* dwords) {
  const MemoryAccess& memory = access.inst.memory;
  const bool isNarrow = access.bytes < 4;
  const auto narrowed = [&](Operand dword) {
    return isNarrow ? alu_.extract(dword, bitPositionOf(access), 8 * access.bytes, extension) : dword;
  };
  if (memory.space == AddressSpace::Private) {
    dwords[0] = narrowed(access.alignBytes < 4 ? frame_.read(addressOf(access), 0)
                                               : frame_.read(access.address, access.offsetBytes));
    return;
  }
  if (memory.space == AddressSpace::Local) {
    Inst* const read = alu_.appendLds(ldsReadFor(access.bytes, extension), addressOf(access));
    read->memory = memory;
    dwords[0] = read->result();
    return;
  }
  const Buffer buffer = origins_.bufferOf(access.inst.source(0));
  if (buffer == Buffer::Arguments && access.address.isConstant()) {
    const uint64_t firstByte = addressOf(access).bits;
    if (firstByte + access.bytes <= uint64_t{4} * kCachedArgumentDwords) {
      for (unsigned at = 0; 4 * at < access.bytes; ++at)
        dwords[at] = narrowed(argumentDword(unsigned(firstByte / 4) + at));
      return;
    }
  }
  fetch(access, buffer, dwords);
  if (extension == Extension::Sign) dwords[0] = alu_.extract(dwords[0], kZero, 8 * access.bytes, extension);
}

Inst* Selector::fetch(const Access& access, Buffer buffer, Operand* dwords) {
  const bool offsetFits = access.offsetBytes >= 0 && access.offsetBytes <= kMaxFetchOffset;
  const Operand address = alu_.inRegister(offsetFits ? access.address : addressOf(access));
  Inst* const inst = alu_.append(R600Op::Fetch, (access.bytes + 3) / 4, {address});
  describeFetch(*inst, formatFor(access.bytes), buffer);
  inst->mods.offset = offsetFits ? access.offsetBytes : 0;
  inst->memory = access.inst.memory;
  inst->memory.isInvariant |= buffer != Buffer::Global || inst->memory.space == AddressSpace::Constant;
  std::copy(inst->results().begin(), inst->results().end(), dwords);
  return inst;
}

void Selector::selectStore(const Inst& inst) {
  const Operand& data = inst.source(1);
  origins_.checkStorable(data);
  const Access whole = wholeAccess(inst, data.dwords);
  for (unsigned done = 0; done < whole.bytes;) {
    const Access piece = partOf(whole, done, nextPieceBytes(inst.memory.space, whole.bytes - done, whole.alignBytes));
    Operand dwords[kChannels];
    for (unsigned at = 0; 4 * at < piece.bytes; ++at) dwords[at] = dword(data, done / 4 + at);
    done += piece.bytes;
    if (piece.alignBytes >= std::min(piece.bytes, 4U)) {
      store(piece, dwords);
      continue;
    }
    for (unsigned byte = 0; byte < piece.bytes; byte += piece.alignBytes) {
      const Operand unit[kChannels] = {alu_.lshr(dwords[0], c32(8 * byte))};
      store(partOf(piece, byte, piece.alignBytes), unit);
    }
  }
}

void Selector::store(const Access& access, const Operand* dwords) {
  const MemoryAccess& memory = access.inst.memory;
  if (memory.space == AddressSpace::Local) {
    alu_.appendLds(ldsWriteFor(access.bytes), addressOf(access), dwords[0])->memory = memory;
    return;
  }
  const bool isPrivate = memory.space == AddressSpace::Private;
  if (access.bytes >= 4) {
    if (isPrivate) return frame_.write(access.address, access.offsetBytes, dwords[0]);
    writeRat(access, RatOp::StoreRaw, {dwords[0], dwords[1], dwords[2], dwords[3]});
    return;
  }
  const Operand position = bitPositionOf(access), mask = alu_.shl(lowBytesMask(access.bytes), position);
  const Operand moved = alu_.shl(dwords[0], position);
  if (!isPrivate) {
    writeRat(access, RatOp::MaskedOr, {alu_.bitAnd(moved, mask), {}, {}, mask});
    return;
  }
  const Operand address = addressOf(access);
  frame_.write(address, 0, alu_.emit(R600Op::BfiInt, mask, moved, frame_.read(address, 0)));
}

Inst* Selector::writeRat(const Access& access, RatOp op, std::array<Operand, kChannels> channels) {
  // Stores from one base share its shift. That base may be negative, and no address has its top bit set.
  const bool splits = access.offsetBytes % 4 == 0;
  const Operand base = alu_.ashr(splits ? access.address : addressOf(access), c32(2));
  const Operand index = alu_.add(base, c32(splits ? uint32_t(access.offsetBytes / 4) : 0));
  Inst* const inst = alu_.append(R600Op::RatWrite, 0, {index, channels[0], channels[1], channels[2], channels[3]});
  describeRatWrite(*inst, op);
  inst->memory = access.inst.memory;
  return inst;
}

/// A wave holds work-items that follow each other in the workgroup, with x counting fastest.
Operand Selector::findOldValueSlot() {
  constexpr unsigned kFirstSizeDword = 6;
  Operand item = readId(kWorkItemIdRegister, 2);
  for (const unsigned axis : {1U, 0U}) {
    const Operand id = readId(kWorkItemIdRegister, axis);
    item = alu_.emit(R600Op::MuladdUint24, item, argumentDword(kFirstSizeDword + axis), id);
  }
  const Operand wave = alu_.emit(R600Op::MuladdUint24, waveConstant(Select::EngineId), c32(kWavesInEngine),
                                 waveConstant(Select::WaveId));
  return alu_.emit(R600Op::MuladdUint24, wave, c32(kLanes), alu_.bitAnd(item, c32(kLanes - 1)));
}

/// An atomic whose old value is not wanted names the slot too, or it might overwrite one that another wave waits for.
Operand Selector::updateGlobal(const Access& access, RatOp op, Operand data, Operand expected) {
  Inst* const write = writeRat(access, op, {data, oldValueSlot_, {}, expected});
  Operand old = Operand::undef(1);
  if (census_.uses[access.inst.result().id()] == 0) return old;
  askForAcknowledgement(*write);
  fetch({access.inst, oldValueSlot_, 0, 4, 4}, Buffer::OldValues, &old)->memory.isVolatile = true;
  return old;
}

void Selector::selectAtomic(const Inst& inst) {
  const bool swaps = inst.is(Generic::CmpXchg), isResultUsed = census_.uses[inst.result().id()] != 0;
  const Access access = wholeAccess(inst, inst.result().dwords);
  if (access.bytes != 4) fail("atomics of {} bytes are not supported on R600", access.bytes);
  if (!swaps && unsigned(atomicOpOf(inst)) >= std::size(kAtomicForms))
    fail("atomic '{}' is not supported on R600", variantNameOf(inst));
  const AtomicForms forms = swaps ? AtomicForms{RatOp::CompareExchange, R600Op::LdsCmpstRet, R600Op::LdsCmpstRet}
                                  : kAtomicForms[unsigned(atomicOpOf(inst))];
  const Operand first = source(inst, 1), second = swaps ? source(inst, 2) : Operand::off();
  if (inst.memory.space == AddressSpace::Private) refuse(inst);
  if (inst.memory.space != AddressSpace::Local) {
    const Operand expected = swaps ? first : Operand::off();
    return define(inst, updateGlobal(access, forms.global, swaps ? second : first, expected));
  }
  Inst* const atomic =
      alu_.appendLds(isResultUsed ? forms.localWithResult : forms.local, addressOf(access), first, second);
  atomic->memory = inst.memory;
  atomic->memory.isVolatile = true;
  if (isResultUsed) define(inst, atomic->result());
}
}  // namespace swell::r600
