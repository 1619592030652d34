#include "gcn/select/addressing.h"

namespace swell {
namespace {
/// A uniform base plus an unsigned dword.
struct BaseAndIndex {
  Operand base, index;
  explicit operator bool() const { return !base.isOff(); }
};

BaseAndIndex splitSum(const Selector& selector, const Operand& address) {
  const Inst* const sum = selector.producer(address, Generic::Add);
  for (unsigned side = 0; sum && side < 2; ++side) {
    const Operand base = sum->source(side), other = sum->source(1 - side);
    if (base.isValue() && !selector.isVector(base) && selector.resolve(other.high()).isConstant(0))
      return {base, selector.resolve(other.low())};
  }
  return {};
}
}  // namespace

Address withOffsetInRange(Selector& selector, Operand base, int32_t offset, int32_t least, int32_t most) {
  if (offset >= least && offset <= most) return {base, offset};
  const int64_t span = int64_t{most} - least + 1;
  int64_t kept = (int64_t{offset} - least) % span;
  kept += (kept < 0 ? span : 0) + least;
  const Operand excess = Operand::constant(static_cast<uint64_t>(offset - kept), base.dwords);
  if (base.isConstant()) return {Operand::constant(base.bits + excess.bits, base.dwords), static_cast<int32_t>(kept)};
  return {emitAdd(selector, base, excess), static_cast<int32_t>(kept)};
}

FlatAddress globalAddress(Selector& selector, Operand address, int32_t offset) {
  const Target& target = selector.target;
  const BaseAndIndex sum = splitSum(selector, address);
  const bool hasScalarIndex = sum && !selector.isVector(sum.index) && !selector.hasOneUse(address);
  const bool usesSum = sum && !hasScalarIndex;
  const auto [base, rest] =
      withOffsetInRange(selector, usesSum ? sum.base : address, offset, target.minGlobalOffset, target.maxGlobalOffset);
  if (selector.isVector(base) || !base.isValue()) return {selector.toVector(base), Operand::off(), rest};
  return {selector.toVector(usesSum ? sum.index : Operand::c32(0)), base, rest};
}

FlatAddress flatAddress(Selector& selector, Operand address, int32_t offset) {
  const auto [base, rest] = withOffsetInRange(selector, address, offset, 0, selector.target.maxFlatOffset);
  return {selector.toVector(base), Operand::off(), rest};
}

FlatAddress scratchAddress(Selector& selector, Operand address, int32_t offset) {
  const Target& target = selector.target;
  if (address.kind == Operand::Kind::Frame) {  // the frame's layout makes the offset legal
    const Operand place = Operand::ofFrame(address.id(), address.addend() + offset);
    return target.hasArchitectedScratch ? FlatAddress{Operand::off(), place} : FlatAddress{place, Operand::off()};
  }
  const int32_t most = target.hasArchitectedScratch ? target.maxGlobalOffset : target.maxBufferOffset;
  // The hardware checks the base alone, so it must not drop below zero.
  const auto [base, rest] = withOffsetInRange(selector, address, offset, 0, offset < 0 ? 0 : most);
  if (selector.isVector(base) || !target.hasArchitectedScratch) return {selector.toVector(base), Operand::off(), rest};
  return {Operand::off(), selector.toSgpr(base), rest};
}

FlatAddress scalarAddress(Selector& selector, Operand address, int32_t offset) {
  const Target& target = selector.target;
  const BaseAndIndex sum = splitSum(selector, address);
  const bool usesSum = sum && sum.index.isValue() && (offset == 0 || target.addsScalarOffsets);
  const auto [base, rest] =
      withOffsetInRange(selector, usesSum ? sum.base : address, offset, 0, offset < 0 ? 0 : target.maxScalarOffset);
  return {selector.toSgpr(base), usesSum ? selector.toSgpr(sum.index) : Operand::off(), rest};
}
}  // namespace swell
