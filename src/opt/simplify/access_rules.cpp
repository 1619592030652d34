// Rules for loads and addresses. The constant part of an address moves into the instruction.
#include <algorithm>

#include "analysis/memory_order.h"
#include "ir/generic_access.h"
#include "opt/simplify/constant_splitter.h"
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
constexpr int64_t kMaxOffset = 1 << 30;
constexpr unsigned kBufferOffsetSource = 2;

/// For an address whose base the hardware looks at alone: only a step with one of these `promises` may move.
void moveLastStep(Simplifier& s, Inst& access, uint32_t promises) {
  const Inst* const sum = s.matchWithConstant(access.source(0), Generic::Add);
  if (!sum || !sum->has(promises) || sum->source(1).bits >= kMaxOffset || access.mods.offset >= kMaxOffset) return;
  access.source(0) = s.accept({"last-step-to-offset", sum->source(0)});
  access.mods.offset += int32_t(sum->source(1).bits);
}

void moveConstantPart(Simplifier& s, Inst& access, Operand& address) {
  const int64_t constant = constantPartOf(s, address);
  if (constant == 0 || constant <= -kMaxOffset || constant >= kMaxOffset) return;
  const int64_t offset = access.mods.offset + constant, least = address.dwords == 1 ? 0 : -kMaxOffset;
  if (offset < least || offset >= kMaxOffset) return;
  const Operand rest = withoutConstantPart(s, address);
  const bool needsSign = access.memory.space == AddressSpace::Private && !s.target.isR600();
  if (needsSign && !s.known.of(rest).isNonNegative()) return;
  address = s.accept({"constant-to-offset", rest});
  access.mods.offset = int32_t(offset);
}

/// (u + v) + w  ->  (u + w) + v, for uniform u and w and a dword v: the form that takes a scalar base.
Rewrite gatherUniformTerms(Simplifier& s, const Operand& address) {
  const Inst* const outer = s.matchInteger(address, Generic::Add);
  const Inst* const inner = outer ? s.matchInteger(outer->source(0), Generic::Add) : nullptr;
  if (!inner || !s.looksUniform(inner->source(0)) || s.looksUniform(inner->source(1))) return {};
  const Operand base = inner->source(0), first = inner->source(1), second = outer->source(1);
  if (!s.high(first).isConstant(0)) return {};
  if (s.looksUniform(second)) return {"uniform-terms-first", s.add(s.add(base, second), first)};
  if (!s.high(second).isConstant(0) || (s.known.of(first).most() + s.known.of(second).most()) >> 32) return {};
  return {"dword-terms-first", s.add(base, s.add(first, second))};
}

void raiseAlignment(Simplifier& s, Inst& access) {
  constexpr unsigned kMostUsefulLog2 = 4;
  const Operand address = access.source(0);
  if (access.memory.alignLog2 >= kMostUsefulLog2 || (address.dwords == 2 && !s.looksUniform(address))) return;
  const KnownBits base = s.known.of(address);
  const unsigned knownLow = std::countr_one(base.zeros | base.ones);
  const unsigned zerosLow = std::countr_zero(base.ones + uint32_t(access.mods.offset));
  const unsigned alignLog2 = std::min({knownLow, zerosLow, kMostUsefulLog2});
  if (alignLog2 <= access.memory.alignLog2) return;
  s.accept({"known-alignment", address});
  access.memory.alignLog2 = alignLog2 & 15;
}

void simplifyPlainAddress(Simplifier& s, Inst& access) {
  const AddressSpace space = access.memory.space;
  Operand& address = access.source(0);
  // The hardware checks a private address's base alone, so that must not drop below zero.
  if (space == AddressSpace::Private) moveLastStep(s, access, InstFlag::NoUnsignedWrap);
  if (space == AddressSpace::Flat && !s.target.isR600()) {
    // It picks a flat address's segment by the base, so the step must stay within an object.
    moveLastStep(s, access, InstFlag::NoSignedWrap | InstFlag::NoUnsignedWrap);
  } else {
    moveConstantPart(s, access, address);
  }
  if (address.dwords == 2 && space != AddressSpace::Flat && s.target.hasGlobalInstructions)
    if (const Rewrite gathered = gatherUniformTerms(s, address)) address = s.accept(gathered);
  raiseAlignment(s, access);
}

bool hasBufferOffset(Intrinsic intrinsic) {
  return intrinsic == Intrinsic::BufferLoad || intrinsic == Intrinsic::BufferStore ||
         intrinsic == Intrinsic::BufferAtomic;
}

Inst* loadLike(Simplifier& s, const Inst& model, Type type) {
  Inst* const load = s.make(Generic::Load, type, 1, model.sources());
  load->memory = model.memory;
  load->mods = model.mods;
  return load;
}

/// The scalar unit loads only whole dwords.
Rewrite widenUniformLoad(Simplifier& s, const Inst& load) {
  const bool isScalar = load.memory.space == AddressSpace::Constant && readsConstantMemory(load) &&
                        s.looksUniform(load.source(0)) && !s.target.isR600();
  if (!isScalar) return {};
  const unsigned skew = load.mods.offset & 3, bytes = bytesMovedBy(load);
  const bool hasAlignedBase = s.known.of(load.source(0)).trailingZeros() >= 2 || (load.memory.alignLog2 >= 2 && !skew);
  if (!hasAlignedBase || skew + bytes > 4) return {};
  Inst* const whole = loadLike(s, load, Type::I32);
  whole->memory.alignLog2 = 2;
  whole->mods.offset -= int32_t(skew);
  const Generic extract = isSignedLoad(load) ? Generic::ExtractS : Generic::ExtractU;
  return {"load-whole-dword",
          s.emit(extract, Type::I32, {s.submit(whole), Operand::c32(8 * skew), Operand::c32(8 * bytes)})};
}
}  // namespace

void simplifyAddress(Simplifier& s, Inst& access) {
  if (familyOf(access) == GenericFamily::Memory && !access.is(Generic::Fence)) simplifyPlainAddress(s, access);
  if (access.is(Generic::Intrinsic) && hasBufferOffset(intrinsicOf(access)))
    moveConstantPart(s, access, access.source(kBufferOffsetSource));
}

Rewrite simplifyLoad(Simplifier& s, const Inst& load, uint64_t wanted) {
  // Halves that are loaded as such can be merged with their neighbours.
  const bool isWordOfLds = load.memory.space == AddressSpace::Local && load.result().dwords == 1 && !s.target.isR600();
  if (isWordOfLds && !isNarrowAccess(load) && !(wanted >> 16) && !hasSideEffects(load))
    return {"load-low-half", s.submit(loadLike(s, load, Type::I16))};
  if (!isNarrowAccess(load)) return {};
  if (const Rewrite widened = widenUniformLoad(s, load)) return widened;
  // Where no reader minds what fills the rest of the dword, the one that wants the sign there gets it for nothing.
  const unsigned bits = 8 * bytesMovedBy(load);
  if (isSignedLoad(load) || wanted >> bits || !s.isReadSignExtended(load.result(), bits)) return {};
  Inst* const extending = loadLike(s, load, load.type);
  extending->setVariant(Extension::Sign);
  return {"load-with-sign", s.submit(extending)};
}
}  // namespace swell
