#include "import/builders/memory_builder.h"

#include <algorithm>

#include "isa/opcodes.h"

namespace swell {
namespace {
constexpr unsigned kWidestBytes = 16;
/// Up to this size, a copy or a fill takes no loop.
constexpr unsigned kUnrolledBytes = 512;

unsigned nextPieceBytes(unsigned remaining) {
  return remaining >= 4 ? std::min(remaining & ~3U, kWidestBytes) : std::min(remaining, 2U);
}

Type typeOfPiece(unsigned bytes) {
  if (bytes >= 4) return Type::I32;
  return bytes == 1 ? Type::I8 : Type::I16;
}

Op bufferStoreOp(unsigned bytes) {
  constexpr Op kByDwords[] = {Op::BufferStoreDword, Op::BufferStoreDwordx2, Op::BufferStoreDwordx3,
                              Op::BufferStoreDwordx4};
  if (bytes >= 4) return kByDwords[bytes / 4 - 1];
  return bytes == 1 ? Op::BufferStoreByte : Op::BufferStoreShort;
}

void describe(Inst& access, const AccessedPlace& address, uint32_t offset) {
  access.memory = address.at(offset);
  access.mods.offset = int32_t(offset);
}

Operand loadPiece(FlowBuilder& b, const AccessedPlace& address, uint32_t offset, unsigned bytes) {
  const unsigned dwords = (bytes + 3) / 4;
  if (address.descriptor.isOff()) {
    b.append(Generic::Load, typeOfPiece(bytes), dwords, {address.base});
  } else {
    accessBuffer(b, Intrinsic::BufferLoad, bufferLoadOp(bytes), address, dwords);
  }
  describe(*b.output->back(), address, offset);
  return b.output->back()->result();
}

void storePiece(FlowBuilder& b, const AccessedPlace& address, uint32_t offset, unsigned bytes, Operand data) {
  if (address.descriptor.isOff()) {
    b.appendEffect(Generic::Store, typeOfPiece(bytes), {address.base, data});
  } else {
    accessBuffer(b, Intrinsic::BufferStore, bufferStoreOp(bytes), address, 0, data);
  }
  describe(*b.output->back(), address, offset);
}

/// The address `position` bytes further on, which is a multiple of `step`.
AccessedPlace advanced(FlowBuilder& b, const AccessedPlace& address, Operand position, unsigned step) {
  if (position.dwords != address.base.dwords) position = position.dwords == 1 ? b.widen(position) : b.low(position);
  return {b.add(address.base, position, InstFlag::NoUnsignedWrap), address.at(step), address.descriptor};
}

void copyAtOnce(FlowBuilder& b, const AccessedPlace& to, const AccessedPlace& from, uint32_t offset, unsigned bytes) {
  OperandList dwords;
  loadBytes(b, from, offset, bytes, dwords);
  storeBytes(b, to, offset, bytes, dwords);
}

/// Covers `size` bytes with calls of `work(position, step, constant offset, bytes)`.
template <class Work>
void coverBytes(FlowBuilder& b, Operand size, Work work) {
  if (size.isConstant() && size.bits < 1U << 31) size = Operand::c32(uint32_t(size.bits));
  const Operand zero = constantLike(size, 0);
  if (size.isConstant() && size.bits <= kUnrolledBytes) {
    constexpr unsigned kBatchBytes = 4 * kWidestBytes;
    for (unsigned done = 0; done < size.bits; done += kBatchBytes)
      work(zero, 0, done, std::min(kBatchBytes, unsigned(size.bits) - done));
    return;
  }
  const Operand bulk = b.bitAnd(size, ~uint64_t{kWidestBytes - 1});
  b.countedLoop(zero, bulk, kWidestBytes, [&](Operand position) { work(position, kWidestBytes, 0, kWidestBytes); });
  if (size.isConstant()) return work(bulk, kWidestBytes, 0, size.bits % kWidestBytes);
  b.countedLoop(bulk, size, 1, [&](Operand position) { work(position, 1, 0, 1); });
}
}  // namespace

Op bufferLoadOp(unsigned bytes) {
  constexpr Op kByDwords[] = {Op::BufferLoadDword, Op::BufferLoadDwordx2, Op::BufferLoadDwordx3, Op::BufferLoadDwordx4};
  if (bytes >= 4) return kByDwords[bytes / 4 - 1];
  return bytes == 1 ? Op::BufferLoadUbyte : Op::BufferLoadUshort;
}

Inst* accessBuffer(FlowBuilder& b, Intrinsic family, Op op, const AccessedPlace& address, unsigned dwords,
                   Operand data) {
  OperandList sources = {address.descriptor, address.index, address.base, address.scalarOffset};
  if (!data.isOff()) sources.push_back(data);
  sources.push_back(Operand::c32(unsigned(op)));
  Inst* const access = dwords ? b.append(Generic::Intrinsic, Type::I32, dwords, sources)
                              : b.appendEffect(Generic::Intrinsic, Type::I32, sources);
  access->setVariant(family);
  access->memory = address.memory;
  access->mods.cache = address.cachePolicy;
  return access;
}

MemoryAccess AccessedPlace::at(uint64_t bytes) const {
  MemoryAccess moved = memory;
  moved.alignLog2 = std::min<int>(memory.alignLog2, std::countr_zero(bytes));
  return moved;
}

void loadBytes(FlowBuilder& b, const AccessedPlace& address, uint32_t offset, unsigned bytes, OperandList& dwords) {
  for (unsigned done = 0, size = 0; done < bytes; done += size) {
    size = nextPieceBytes(bytes - done);
    const Operand piece = loadPiece(b, address, offset + done, size);
    if (done % 4) {
      dwords.back() = b.emit(Generic::PackHalves, Type::I32, {dwords.back(), piece});
      continue;
    }
    for (unsigned at = 0; at < piece.dwords; ++at) dwords.push_back(piece.part(at));
  }
}

void storeBytes(FlowBuilder& b, const AccessedPlace& address, uint32_t offset, unsigned bytes,
                std::span<const Operand> dwords) {
  for (unsigned done = 0, size = 0; done < bytes; done += size) {
    size = nextPieceBytes(bytes - done);
    const Operand data = b.pack(dwords.subspan(done / 4, (size + 3) / 4));
    storePiece(b, address, offset + done, size, b.lshr(data, done % 4 * 8));
  }
}

void copyBytes(FlowBuilder& b, const AccessedPlace& to, const AccessedPlace& from, Operand size) {
  coverBytes(b, size, [&](Operand position, unsigned step, uint32_t offset, unsigned bytes) {
    const AccessedPlace source = advanced(b, from, position, step);
    copyAtOnce(b, advanced(b, to, position, step), source, offset, bytes);
  });
}

void moveBytes(FlowBuilder& b, const AccessedPlace& to, const AccessedPlace& from, Operand size, Operand movesUp) {
  if (size.isConstant() && size.bits <= kUnrolledBytes / 2) return copyAtOnce(b, to, from, 0, unsigned(size.bits));
  const unsigned step = size.isConstant() ? 1U << std::countr_zero(size.bits | kWidestBytes) : 1;
  const Operand last = b.add(size, -int64_t{step});
  b.countedLoop(constantLike(size, 0), size, step, [&](Operand done) {
    const Operand position = b.select(movesUp, b.sub(last, done), done);
    const AccessedPlace source = advanced(b, from, position, step);
    copyAtOnce(b, advanced(b, to, position, step), source, 0, step);
  });
}

void fillBytes(FlowBuilder& b, const AccessedPlace& to, Operand byte, Operand size) {
  const OperandList pattern(kWidestBytes, b.emit(Generic::Permute, Type::I32, {byte, byte, Operand::c32(0)}));
  coverBytes(b, size, [&](Operand position, unsigned step, uint32_t offset, unsigned bytes) {
    storeBytes(b, advanced(b, to, position, step), offset, bytes, pattern);
  });
}
}  // namespace swell
