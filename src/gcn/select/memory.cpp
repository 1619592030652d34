#include <algorithm>
#include <bit>

#include "gcn/select/addressing.h"

namespace swell {
namespace {
/// The instructions of one format.
struct AccessOps {
  Format format;
  Op narrowLoads[2][2];   ///< by [is 16 bits][is signed]
  Op narrowStores[2][2];  ///< by [is 16 bits][from the upper half]
  Op loads[4], stores[4];
};
constexpr AccessOps kGlobal{
    Format::Global,
    {{Op::GlobalLoadUbyte, Op::GlobalLoadSbyte}, {Op::GlobalLoadUshort, Op::GlobalLoadSshort}},
    {{Op::GlobalStoreByte, Op::GlobalStoreByteD16Hi}, {Op::GlobalStoreShort, Op::GlobalStoreShortD16Hi}},
    {Op::GlobalLoadDword, Op::GlobalLoadDwordx2, Op::GlobalLoadDwordx3, Op::GlobalLoadDwordx4},
    {Op::GlobalStoreDword, Op::GlobalStoreDwordx2, Op::GlobalStoreDwordx3, Op::GlobalStoreDwordx4}};
constexpr AccessOps kFlat{Format::Flat,
                          {{Op::FlatLoadUbyte, Op::FlatLoadSbyte}, {Op::FlatLoadUshort, Op::FlatLoadSshort}},
                          {{Op::FlatStoreByte, Op::FlatStoreByteD16Hi}, {Op::FlatStoreShort, Op::FlatStoreShortD16Hi}},
                          {Op::FlatLoadDword, Op::FlatLoadDwordx2, Op::FlatLoadDwordx3, Op::FlatLoadDwordx4},
                          {Op::FlatStoreDword, Op::FlatStoreDwordx2, Op::FlatStoreDwordx3, Op::FlatStoreDwordx4}};
constexpr AccessOps kScratch{
    Format::Scratch,
    {{Op::ScratchLoadUbyte, Op::ScratchLoadSbyte}, {Op::ScratchLoadUshort, Op::ScratchLoadSshort}},
    {{Op::ScratchStoreByte, Op::ScratchStoreByteD16Hi}, {Op::ScratchStoreShort, Op::ScratchStoreShortD16Hi}},
    {Op::ScratchLoadDword, Op::ScratchLoadDwordx2, Op::ScratchLoadDwordx3, Op::ScratchLoadDwordx4},
    {Op::ScratchStoreDword, Op::ScratchStoreDwordx2, Op::ScratchStoreDwordx3, Op::ScratchStoreDwordx4}};
/// The lanes' private memory is interleaved dword by dword, so nothing wider can be used.
constexpr AccessOps kScratchBuffer{
    Format::Buffer,
    {{Op::BufferLoadUbyte, Op::BufferLoadSbyte}, {Op::BufferLoadUshort, Op::BufferLoadSshort}},
    {{Op::BufferStoreByte, Op::BufferStoreByteD16Hi}, {Op::BufferStoreShort, Op::BufferStoreShortD16Hi}},
    {Op::BufferLoadDword},
    {Op::BufferStoreDword}};
constexpr AccessOps kDs{Format::Ds,
                        {{Op::DsReadU8, Op::DsReadI8}, {Op::DsReadU16, Op::DsReadI16}},
                        {{Op::DsWriteB8, Op::DsWriteB8D16Hi}, {Op::DsWriteB16, Op::DsWriteB16D16Hi}},
                        {Op::DsReadB32, Op::DsReadB64, Op::DsReadB96, Op::DsReadB128},
                        {Op::DsWriteB32, Op::DsWriteB64, Op::DsWriteB96, Op::DsWriteB128}};

const AccessOps& opsFor(AddressSpace space, const Target& target) {
  if (space == AddressSpace::Local || space == AddressSpace::Region) return kDs;
  if (space == AddressSpace::Private) return target.hasArchitectedScratch ? kScratch : kScratchBuffer;
  return space != AddressSpace::Flat && target.hasGlobalInstructions ? kGlobal : kFlat;
}

bool isNarrow(const Inst& inst) { return inst.type == Type::I8 || inst.type == Type::I16; }

/// The kind of an atomic and the type of its data, as the instruction table has them.
std::pair<AtomicKind, OperandType> tableKeyOf(const Inst& atomic) {
  constexpr AtomicKind kKinds[] = {AtomicKind::Swap, AtomicKind::Add, AtomicKind::Sub,       AtomicKind::And,
                                   AtomicKind::Or,   AtomicKind::Xor, AtomicKind::Max,       AtomicKind::Min,
                                   AtomicKind::Max,  AtomicKind::Min, AtomicKind::Increment, AtomicKind::Decrement,
                                   AtomicKind::Add,  AtomicKind::Max, AtomicKind::Min};
  const auto operation = atomicOpOf(atomic);
  const bool isWide = atomic.source(1).dwords == 2;
  OperandType type = isWide ? OperandType::B64 : OperandType::B32;
  if (operation == AtomicOp::SMax || operation == AtomicOp::SMin) type = isWide ? OperandType::I64 : OperandType::I32;
  if (isFloat(operation)) type = isWide ? OperandType::F64 : OperandType::F32;
  if (isFloat(operation) && atomic.type == Type::V2F16) type = OperandType::V2F16;
  if (isFloat(operation) && atomic.type == Type::V2Bf16) type = OperandType::V2Bf16;
  return {kKinds[unsigned(operation)], type};
}

class MemoryRule {
 public:
  MemoryRule(Selector& selector, const Inst& inst)
      : selector_(selector), target_(selector.target), inst_(inst), ops_(opsFor(inst.memory.space, selector.target)) {}

  void scalarLoad() {
    constexpr Op kByLog2[] = {Op::SLoadDword, Op::SLoadDwordx2, Op::SLoadDwordx4, Op::SLoadDwordx8, Op::SLoadDwordx16};
    const Operand result = inst_.result();
    SmallVector<Operand, 4> pieces;
    for (unsigned done = 0; done < result.dwords; done += pieces.back().dwords) {
      const unsigned log2 = std::bit_width(std::min(result.dwords - done, 16U)) - 1;
      pieces.push_back(1U << log2 == result.dwords ? result : selector_.newScalar(1U << log2));
      const FlatAddress address = scalarAddress(selector_, inst_.source(0), inst_.mods.offset + int32_t(4 * done));
      describe(selector_.emit(kByLog2[log2], {pieces.back()}, {address.vector, address.scalar}), address.offset, done);
    }
    if (pieces.size() > 1) selector_.pack(result, pieces);
  }

  void load() {
    const Operand result = inst_.result();
    SmallVector<Operand, 4> pieces;
    for (unsigned done = 0; done < result.dwords; done += pieces.back().dwords) {
      const unsigned dwords = pieceDwords(result.dwords - done, done);
      pieces.push_back(dwords == result.dwords ? selector_.vectorPlaceFor(result) : selector_.newVector(dwords));
      const Op op =
          isNarrow(inst_) ? ops_.narrowLoads[inst_.type == Type::I16][isSignedLoad(inst_)] : ops_.loads[dwords - 1];
      access(op, {pieces.back()}, {}, done);
    }
    if (!(pieces[0] == result)) selector_.pack(result, pieces);
  }

  void store() {
    const Operand value = inst_.source(1);
    if (isNarrow(inst_)) {
      Operand half = halfOf(selector_, value);
      if (half.mods && (!hasOp(target_, ops_.narrowStores[0][1]) || !selector_.isVector(half))) half = value;
      return access(ops_.narrowStores[inst_.type == Type::I16][half.mods != 0], {},
                    {selector_.toVector(half.withMods(0))}, 0);
    }
    for (unsigned done = 0; done < value.dwords;) {
      const unsigned dwords = pieceDwords(value.dwords - done, done);
      access(ops_.stores[dwords - 1], {}, {selector_.toVector(selector_.resolve(value.part(done, dwords)))}, done);
      done += dwords;
    }
  }

  void atomic() {
    const auto [kind, type] = tableKeyOf(inst_);
    const bool returns = selector_.isNeeded(inst_.result()) || (kind == AtomicKind::Swap && ops_.format == Format::Ds);
    for (unsigned number = 0; number < kOpCount; ++number) {
      const auto op = static_cast<Op>(number);
      const OpInfo& row = info(op);
      if (row.atomic == kind && row.format == ops_.format && row.sources[row.sourceCount - 1].type == type &&
          hasOp(target_, op) && !row.has(Trait::TwoAddresses) &&
          (row.format != Format::Ds || row.resultCount == returns))
        return finishAtomic(op, returns, {selector_.toVector(inst_.source(1))});
    }
    SWELL_UNREACHABLE("an atomic operation that the target lacks");
  }

  void compareAndSwap() {
    const Operand expected = inst_.source(1), replacement = inst_.source(2);
    const bool isWide = expected.dwords == 2;
    if (ops_.format != Format::Ds) {
      const Op op = ops_.format == Format::Global ? (isWide ? Op::GlobalAtomicCmpswapX2 : Op::GlobalAtomicCmpswap)
                                                  : (isWide ? Op::FlatAtomicCmpswapX2 : Op::FlatAtomicCmpswap);
      return finishAtomic(op, selector_.isNeeded(inst_.result()), {selector_.packVector({replacement, expected})});
    }
    const Operand old = selector_.toVector(expected), fresh = selector_.toVector(replacement);
    if (hasOp(target_, Op::DsCmpstRtnB32))
      return finishAtomic(isWide ? Op::DsCmpstRtnB64 : Op::DsCmpstRtnB32, true, {old, fresh});
    finishAtomic(isWide ? Op::DsCmpstoreRtnB64 : Op::DsCmpstoreRtnB32, true, {fresh, old});
  }

 private:
  unsigned alignLog2At(unsigned dword) const {
    return dword ? std::min<unsigned>(inst_.memory.alignLog2, 2 + std::countr_zero(dword)) : inst_.memory.alignLog2;
  }

  /// Whether a flat access of several dwords could run from one lane's private memory into the next lane's.
  bool mayCrossLanes() const {
    return inst_.memory.space == AddressSpace::Flat && !target_.hasUnalignedScratch && selector_.hasPrivateMemory() &&
           inst_.memory.ordering == Ordering::NotAtomic;
  }

  /// The size of the next piece. Wide LDS accesses are slow unless they are aligned; `combine` pairs the pieces up.
  unsigned pieceDwords(unsigned left, unsigned done) const {
    if (ops_.format == Format::Buffer || mayCrossLanes()) return 1;
    const unsigned alignLog2 = alignLog2At(done);
    // Where LDS must be aligned, so must a flat access, which may reach it.
    const bool isAsForLds =
        ops_.format == Format::Ds || (inst_.memory.space == AddressSpace::Flat && !target_.hasUnalignedLds);
    if (!isAsForLds || alignLog2 >= 4 || alignLog2 < 2 || inst_.memory.ordering != Ordering::NotAtomic)
      return std::min(left, 4U);
    return std::min(left, alignLog2 == 3 ? 2U : 1U);
  }

  void describe(Inst* access, int32_t offset, unsigned dword) const {
    access->mods.offset = offset;
    access->memory = inst_.memory;
    access->memory.alignLog2 = alignLog2At(dword) & 15;
  }

  void access(Op op, Operands results, Operands data, unsigned dword) {
    const Operand base = inst_.source(0);
    const int32_t offset = inst_.mods.offset + int32_t(4 * dword);
    SmallVector<Operand, 4> sources;
    FlatAddress address;
    if (ops_.format == Format::Ds) {
      const Address local =
          base.isConstant() ? withOffsetInRange(selector_, Operand::c32(0), offset + int32_t(base.bits), 0, UINT16_MAX)
                            : withOffsetInRange(selector_, base, offset, 0, offset < 0 ? 0 : UINT16_MAX);
      address.offset = local.offset;
      sources = {selector_.toVector(local.base)};
      if (target_.ldsNeedsM0) selector_.setM0(Operand::c32(UINT32_MAX));
    } else {
      const auto form = ops_.format == Format::Global ? globalAddress
                        : ops_.format == Format::Flat ? flatAddress
                                                      : scratchAddress;
      address = form(selector_, base, offset);
      sources = {address.vector, address.scalar};
      if (ops_.format == Format::Buffer) sources.push_back(Operand::off());
    }
    sources.append(data.data(), data.data() + data.size());
    Inst* const emitted = selector_.emit(op, results, sources);
    describe(emitted, address.offset, dword);
    emitted->mods.offen = ops_.format == Format::Buffer;
    emitted->mods.gds = inst_.memory.space == AddressSpace::Region;
  }

  void finishAtomic(Op op, bool returns, Operands data) {
    if (!returns) return access(op, {}, data, 0);
    const Operand old = selector_.vectorPlaceFor(inst_.result());
    access(op, {old}, data, 0);
    if (!(old == inst_.result())) selector_.copy(inst_.result(), old);
  }

  Selector& selector_;
  const Target& target_;
  const Inst& inst_;
  const AccessOps& ops_;
};
}  // namespace

bool isScalarLoad(const Selector& selector, const Inst& load) {
  const MemoryAccess& memory = load.memory;
  const bool isConstant = memory.space == AddressSpace::Constant || memory.space == AddressSpace::Constant32;
  const bool isUnchanged = isConstant || (memory.space == AddressSpace::Global && !memory.isVolatile &&
                                          (memory.isInvariant || memory.isUnclobbered));
  return isUnchanged && memory.ordering == Ordering::NotAtomic && memory.alignLog2 >= 2 && load.mods.offset % 4 == 0 &&
         !isNarrow(load) && selector.isUniform(load.result());
}

void selectMemory(Selector& selector, const Inst& inst) {
  MemoryRule rule(selector, inst);
  switch (inst.generic()) {
    case Generic::Load: return isScalarLoad(selector, inst) ? rule.scalarLoad() : rule.load();
    case Generic::Store: return rule.store();
    case Generic::Atomic: return rule.atomic();
    case Generic::CmpXchg: return rule.compareAndSwap();
    default: selector.emit(Pseudo::Fence, {}, {})->memory = inst.memory;
  }
}
}  // namespace swell
