#include "opt/simplify/demanded_bits.h"

#include "ir/edit_blocks.h"
#include "ir/generic_access.h"
#include "ir/generic_builder.h"

namespace swell {
namespace {
constexpr uint64_t kAll = ~uint64_t{0}, kHalf = 0xffff;

uint64_t upToHighest(uint64_t bits) { return lowMask(std::bit_width(bits)); }

uint64_t ofShifted(const Inst& inst, uint64_t wanted) {
  const unsigned width = 32U * inst.result().dwords;
  // These flags speak of the bits that are shifted out.
  if (wanted == lowMask(width) && inst.has(InstFlag::NoSignedWrap | InstFlag::NoUnsignedWrap | InstFlag::Exact))
    return kAll;
  if (!inst.source(1).isConstant()) return inst.is(Generic::Shl) ? upToHighest(wanted) : kAll;
  const unsigned amount = inst.source(1).bits & (width - 1);
  if (inst.is(Generic::Shl)) return wanted >> amount;
  const bool readsSign = inst.is(Generic::AShr) && amount && wanted >> (width - amount);
  return wanted << amount | uint64_t{readsSign} << (width - 1);
}

/// Whether the intrinsic only hands this source on, bit for bit.
bool isMovedBetweenLanes(Intrinsic intrinsic, unsigned at) {
  switch (intrinsic) {
    case Intrinsic::ReadFirstLane:
    case Intrinsic::ReadLane:
    case Intrinsic::MoveDpp8:
    case Intrinsic::Permlane64:
    case Intrinsic::DsSwizzle: return at == 0;
    case Intrinsic::UpdateDpp:
    case Intrinsic::Permlane16:
    case Intrinsic::PermlaneX16: return at < 2;
    case Intrinsic::DsPermute:
    case Intrinsic::DsBpermute: return at == 1;
    default: return false;
  }
}

uint64_t ofIntegerSource(const Inst& inst, unsigned at, uint64_t wanted) {
  using enum Generic;
  switch (inst.generic()) {
    case Add:
    case Sub:
    case Mul: return upToHighest(wanted);
    case And: return inst.source(1).isConstant() ? wanted & inst.source(1).bits : wanted;
    case Or:
    case Xor:
    case Freeze:
    case Select: return wanted;
    case Shl:
    case LShr:
    case AShr: return at ? 32U * inst.result().dwords - 1 : ofShifted(inst, wanted);
    case ExtractU:
    case ExtractS: {
      const uint64_t field = lowMask(unsigned(inst.source(2).bits));
      const uint64_t sign = inst.is(ExtractS) && wanted & ~field ? field ^ field >> 1 : 0;
      return ((wanted & field) | sign) << inst.source(1).bits;
    }
    case FunnelRight: return at == 2 ? 31 : kAll;
    case PackHalves: return wanted >> 16 * at & kHalf;
    case Permute: {
      if (!inst.source(2).isConstant()) return kAll;
      uint64_t bytes = 0;
      for (unsigned place = 0; place < 32; place += 8) {
        const unsigned pick = inst.source(2).bits >> place & 0xff;
        if (pick < 8) bytes |= (wanted >> place & 0xff) << 8 * pick;
        if (pick >= 8 && pick < 12) bytes = kAll;  // a sign bit
      }
      return at ? bytes : bytes >> 32;
    }
    default: return kAll;
  }
}
}  // namespace

uint64_t DemandedBits::ofSource(const Inst& inst, unsigned at, uint64_t wanted) {
  if (inst.is(Pseudo::Phi) || inst.is(Pseudo::Copy)) return wanted;
  if (inst.is(Pseudo::Pack)) return inst.result().dwords == 2 ? wanted >> 32 * at : kAll;
  if (inst.is(Generic::Store)) return at == 1 && isNarrowAccess(inst) ? lowMask(8 * bytesMovedBy(inst)) : kAll;
  if (inst.is(Generic::Intrinsic)) {
    constexpr unsigned kBufferData = 4;
    if (intrinsicOf(inst) == Intrinsic::BufferStore && at == kBufferData && isNarrowAccess(inst)) return kHalf;
    return isMovedBetweenLanes(intrinsicOf(inst), at) ? wanted : kAll;
  }
  if (!isArithmetic(inst)) return kAll;
  if (familyOf(inst) == GenericFamily::Conversion) return sourceTypeOf(inst) == Type::F16 ? kHalf : kAll;
  if (inst.type == Type::V2F32) return (uint32_t(wanted) ? UINT32_MAX : 0) | (wanted >> 32 ? kAll << 32 : 0);
  if (inst.type == Type::F16) return at && (inst.is(Generic::Ldexp) || inst.is(Generic::FClass)) ? kAll : kHalf;
  return inst.type == Type::I32 || inst.type == Type::I64 ? ofIntegerSource(inst, at, wanted) : kAll;
}

void DemandedBits::want(const Function& function, const Operand& source, uint64_t bits) {
  Entry& entry = entries_[source.id()];
  const unsigned dwords = function.values[source.id()].dwords;
  entry.bits |= dwords == 0 || dwords > 2 ? kAll : (bits & lowMask(32U * source.dwords)) << 32 * source.first;
  ++entry.uses;
}

void DemandedBits::moveUses(const Operand& from, const Operand& to) {
  if (!to.isValue()) return;
  if (to.id() >= entries_.size()) entries_.resize(to.id() + 1 + entries_.size() / 4, {kAll, 0});
  entries_[to.id()].uses += useCount(from);
}

DemandedBits::DemandedBits(const Function& function, const std::vector<BlockId>& reversePostorder)
    : entries_(function.valueCount()) {
  std::vector<bool> isPassed(function.blockCount());
  for (const BlockId id : reversePostorder) {
    const Block& block = function[id];
    for (unsigned edge = 0; edge < block.preds.size(); ++edge) {
      if (isPassed[index(block.preds[edge])]) continue;
      for (const Inst* const phi : phisOf(block))
        if (phi->source(edge).isValue()) want(function, phi->source(edge), kAll);
    }
    isPassed[index(id)] = true;
  }
  for (auto id = reversePostorder.rbegin(); id != reversePostorder.rend(); ++id) {
    const std::vector<Inst*>& insts = function[*id].insts;
    for (auto place = insts.rbegin(); place != insts.rend(); ++place) {
      const Inst& inst = **place;
      uint64_t wanted = 0;
      for (const Operand& result : inst.results()) wanted |= result.isValue() ? entries_[result.id()].bits : 0;
      if (!wanted && !hasSideEffects(inst)) continue;
      for (unsigned at = 0; at < inst.sourceCount; ++at)
        if (inst.source(at).isValue()) want(function, inst.source(at), ofSource(inst, at, wanted));
      if (inst.is(Generic::ExtractS) && inst.source(0).isValue() && inst.source(1).bits == 0)
        entries_[inst.source(0).id()].signedReadBits = uint8_t(inst.source(2).bits);
    }
  }
}
}  // namespace swell
