// Rules for loads and stores, and for what a kernel's attributes say of its dispatch.
#include <cstring>

#include "ir/generic_access.h"
#include "ir/module.h"
#include "opt/propagate/propagator.h"
#include "opt/simplify/constant_splitter.h"

namespace swell {
namespace {
using enum Generic;

constexpr int64_t kMostOffset = 1 << 24;
constexpr unsigned kMostChoiceDepth = 3;
/// Three dwords and twice three halves among the hidden arguments, and three halves of the dispatch packet.
constexpr int64_t kGroupCountsOffset = 0, kGroupSizesOffset = 12, kRemaindersOffset = 18, kPacketGroupSizesOffset = 4;

bool isInput(const GenericBuilder& b, const Operand& x, KernelInput which) {
  const Inst* const input = b.match(x, Input);
  return input && inputOf(*input) == which;
}

bool followsHsa(const Rewriter& r) {
  return r.function.isKernel() && r.function.module->operatingSystem == OperatingSystem::Hsa && !r.target.isR600();
}

/// Where among the hidden arguments a load starts; negative if it reads none.
int64_t hiddenOffsetOf(const Rewriter& r, const Inst& load) {
  if (!isInput(r, load.source(0), KernelInput::KernargPointer)) return -1;
  return int64_t{load.mods.offset} - r.function.kernel.hiddenOffsetBytes;
}

std::optional<uint16_t> knownHalfOfDispatch(const Rewriter& r, const Inst& load, unsigned further) {
  const KernelInfo& kernel = r.function.kernel;
  const auto isAmongThree = [](int64_t offset) { return offset == 0 || offset == 2 || offset == 4; };
  const bool isOfPacket = isInput(r, load.source(0), KernelInput::DispatchPointer);
  const int64_t offset = (isOfPacket ? load.mods.offset : hiddenOffsetOf(r, load)) + further;
  const int64_t size = offset - (isOfPacket ? kPacketGroupSizesOffset : kGroupSizesOffset);
  if (isAmongThree(size) && kernel.requiredWorkgroupSize[size / 2]) return kernel.requiredWorkgroupSize[size / 2];
  if (!isOfPacket && isAmongThree(offset - kRemaindersOffset) && kernel.hasUniformWorkgroups) return 0;
  return {};
}

Rewrite loadFromDispatch(Rewriter& r, const Inst& load) {
  const unsigned bytes = bytesMovedBy(load);
  if (load.memory.space != AddressSpace::Constant || (bytes != 2 && bytes != 4) || !followsHsa(r)) return {};
  const std::optional<uint16_t> lower = knownHalfOfDispatch(r, load, 0);
  const std::optional<uint16_t> upper = bytes == 4 ? knownHalfOfDispatch(r, load, 2) : 0;
  return lower && upper ? Rewrite{"load-of-group-size", Operand::c32(*lower | uint32_t{*upper} << 16)} : Rewrite{};
}

Rewrite loadFromConstant(Rewriter& r, const Inst& load) {
  const Inst* const address = r.match(load.source(0), SymbolAddress);
  if (!address) return {};
  const Symbol& symbol = r.function.module->symbols[address->source(0).id()];
  const int64_t offset = int64_t{load.mods.offset} + address->source(0).addend();
  const unsigned bytes = bytesMovedBy(load);
  if (!symbol.holdsItsBytes || offset < 0 || uint64_t(offset) + bytes > symbol.sizeBytes) return {};
  if (!symbol.relocations.empty()) return {};
  OperandList dwords;
  for (unsigned done = 0; done < bytes; done += 4) {
    uint32_t dword = 0;
    if (!symbol.bytes.empty()) std::memcpy(&dword, symbol.bytes.data() + offset + done, std::min(bytes, 4U));
    dwords.push_back(Operand::c32(dword));
  }
  if (bytes < 4) dwords[0] = r.extendInPlace(dwords[0], 8 * bytes, signedIf(isSignedLoad(load)));
  return {"load-of-constant", r.pack(dwords)};
}

/// The same access at one of the addresses that its own is chosen from.
Inst* accessAt(Rewriter& r, const Inst& access, const Operand& address) {
  const Operand result = access.is(Load) ? r.function.addValue(access.result().dwords) : Operand::off();
  Inst* const copy = r.function.createLike(access, std::span(&result, access.resultCount), access.sources());
  copy->source(0) = address;
  normaliseAddress(r, *copy);
  return copy;
}

/// Whether the access may be made even if the program would not make it.
bool liesInFrame(const Function& function, const Inst& access) {
  if (access.source(0).kind != Operand::Kind::Frame || access.memory.space != AddressSpace::Private) return false;
  const int64_t offset = plainAddressOf(access).offsetBytes;
  const FrameObject& object = function.frame[access.source(0).id()];
  const uint32_t align = 1U << access.memory.alignLog2;
  return offset >= 0 && offset + bytesMovedBy(access) <= object.sizeBytes && offset % align == 0 &&
         align <= object.alignBytes;
}

const Inst* choiceOfAddress(const Rewriter& r, const Inst& access) {
  const bool isOrdered = access.memory.isVolatile || access.memory.ordering != Ordering::NotAtomic;
  return isOrdered ? nullptr : r.match(access.source(0), Select);
}

Operand selectDwords(Rewriter& r, const Operand& condition, const Operand& ifTrue, const Operand& ifFalse) {
  OperandList dwords;
  for (unsigned at = 0; at < ifTrue.dwords; ++at)
    dwords.push_back(r.select(condition, r.part(ifTrue, at), r.part(ifFalse, at)));
  return ifTrue.dwords == 2 ? r.select(condition, ifTrue, ifFalse) : r.pack(dwords);
}

/// load (c ? p : q)  ->  c ? load p : load q, where each is at hand or in the frame. C++'s std::min makes these, and
/// they would keep both variables in memory.
Operand loadThroughChoice(Propagator& p, const Inst& load, unsigned depth) {
  const Inst* const choice = depth < kMostChoiceDepth ? choiceOfAddress(p, load) : nullptr;
  if (!choice) return {};
  Operand arms[2];
  for (const unsigned side : {0U, 1U}) {
    Inst* const arm = accessAt(p, load, choice->source(1 + side));
    arms[side] = liesInFrame(p.function, *arm) ? p.submit(arm) : p.memory.valueOf(p, *arm);
    if (arms[side].isOff()) arms[side] = loadThroughChoice(p, *arm, depth + 1);
    if (arms[side].isOff()) return {};
  }
  return selectDwords(p, choice->source(0), arms[0], arms[1]);
}

/// The accesses of an unrolled loop then share a few bases.
void splitLdsOffset(Rewriter& r, Inst& access) {
  const int64_t offset = access.mods.offset + constantPartOf(r, access.source(0));
  if (offset == access.mods.offset || offset < 0 || offset >= kMostOffset) return;
  access.source(0) = withoutConstantPart(r, access.source(0));
  access.mods.offset = int32_t(offset);
}
}  // namespace

void normaliseAddress(Rewriter& b, Inst& access) {
  if (access.memory.space == AddressSpace::Local) return splitLdsOffset(b, access);
  Operand base = access.source(0);
  int64_t offset = access.mods.offset;
  const Inst* const sum = b.matchWithConstant(base, Add);
  if (sum && signedValueOf(sum->source(1)) >= 0 && signedValueOf(sum->source(1)) < kMostOffset - offset) {
    base = sum->source(0);
    offset += signedValueOf(sum->source(1));
  }
  AddressSpace space = access.memory.space;
  if (space == AddressSpace::Flat && base.dwords == 2 &&
      (base == access.source(0) || sum->has(InstFlag::StepsPointer))) {
    if (const Inst* const aperture = b.match(resolve(b.function, base.high()), Aperture)) {
      space = apertureSpaceOf(*aperture);
      base = resolve(b.function, base.low());
    }
  }
  // The hardware judges a flat or a private address by its base alone.
  const bool isWhole = base.dwords == access.source(0).dwords ? base == access.source(0) : offset == access.mods.offset;
  const bool staysInFrame = base.kind == Operand::Kind::Frame || b.match(base, Select);
  if (!isWhole && (space == AddressSpace::Flat || (space == AddressSpace::Private && !staysInFrame))) return;
  access.source(0) = base;
  access.mods.offset = int32_t(offset);
  access.memory.space = space;
}

Rewrite propagateLoad(Propagator& p, const Inst& load) {
  if (hasSideEffects(load)) return {};
  if (const Rewrite rewrite = loadFromConstant(p, load)) return rewrite;
  if (const Rewrite rewrite = loadFromDispatch(p, load)) return rewrite;
  if (const Operand value = p.memory.valueOf(p, load); !value.isOff()) return {"load-of-known-bytes", value};
  if (const Operand value = loadThroughChoice(p, load, 0); !value.isOff()) return {"load-through-choice", value};
  p.memory.remember(load, p.block());
  return {};
}

bool splitStoreThroughChoice(Propagator& p, const Inst& store) {
  const Inst* const choice = choiceOfAddress(p, store);
  if (!choice) return false;
  Inst* const arms[] = {accessAt(p, store, choice->source(1)), accessAt(p, store, choice->source(2))};
  if (!liesInFrame(p.function, *arms[0]) || !liesInFrame(p.function, *arms[1])) return false;
  for (Inst* const arm : arms) {
    // Appended as it is, since the second must see the first's store if the two overlap.
    Inst* const load = p.append(Load, store.type, (bytesMovedBy(store) + 3) / 4, {arm->source(0)});
    load->memory = arm->memory;
    load->mods.offset = arm->mods.offset;
    const Operand data = store.source(1).part(0, load->result().dwords);
    arm->source(1) = arm == arms[0] ? selectDwords(p, choice->source(0), data, load->result())
                                    : selectDwords(p, choice->source(0), load->result(), data);
    p.output->push_back(arm);
  }
  return true;
}

Rewrite compareWithDispatch(Rewriter& r, const Inst& comparison) {
  if (!r.function.kernel.hasUniformWorkgroups || intPredicateOf(comparison) != IntPredicate::Ult) return {};
  const Inst *const id = r.match(comparison.source(0), Input), *const count = r.match(comparison.source(1), Load);
  if (!id || !count || !isWorkgroupId(inputOf(*id)) || bytesMovedBy(*count) != 4 || !followsHsa(r)) return {};
  const unsigned axis = unsigned(inputOf(*id)) - unsigned(KernelInput::WorkgroupIdX);
  if (hiddenOffsetOf(r, *count) != kGroupCountsOffset + 4 * axis) return {};
  return {"group-is-whole", Operand::boolean(true)};
}
}  // namespace swell
