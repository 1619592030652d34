// Rules for addresses and register indices: the constant part moves into the instruction.
#include <algorithm>

#include "ir/module.h"
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
constexpr unsigned kMaxDepth = 6;
constexpr int64_t kMaxOffset = 1 << 30;
/// Up to this size, selects are cheaper than setting up a register index.
constexpr unsigned kMostSelectedDwords = 8;
/// In a larger tuple, up to so many dwords that the index can reach.
constexpr unsigned kMostSelectedCandidates = 4;

/// What a dword must mean to whatever reads it: its bits modulo 2^32, or a number that is then extended.
enum class Reading : uint8_t { Modular, Signed, Unsigned };

/// Separates an integer expression into a constant and the rest.
class ConstantSplitter {
 public:
  explicit ConstantSplitter(Simplifier& simplifier) : s_(simplifier) {}

  int64_t constantOf(const Operand& x) { return walk(x, {}).constant; }
  /// Builds `x` without its constant.
  Operand restOf(const Operand& x) { return walk(x, {.builds = true}).rest; }

 private:
  struct Context {
    Reading reading = Reading::Modular;
    bool builds = false;
    unsigned depth = 0;

    Context deeper(Reading how) const { return {how, builds, depth + 1}; }
  };
  /// Where the reading extends, `rest` is built with two dwords if a narrower sum could wrap.
  struct Split {
    Operand rest;
    int64_t constant = 0;
  };

  bool isExact(const Inst& inst, Reading reading) {
    if (reading == Reading::Modular || (inst.is(Generic::Or) && inst.has(InstFlag::Disjoint))) return true;
    if (inst.has(reading == Reading::Signed ? InstFlag::NoSignedWrap : InstFlag::NoUnsignedWrap)) return true;
    const KnownBits a = s_.known.of(inst.source(0)), b = s_.known.of(inst.source(1));
    const unsigned limit = reading == Reading::Signed ? 31 : 32;
    if (inst.is(Generic::Add)) {
      const bool isSumOfNonNegatives = a.isNonNegative() && b.isNonNegative() && inst.has(InstFlag::NoSignedWrap);
      return (a.most() + b.most()) >> limit == 0 || isSumOfNonNegatives ||
             (limit == 31 && std::max(a.signedBits(), b.signedBits()) < 32);
    }
    return (inst.is(Generic::Shl) ? a.most() << (b.ones & 31) : a.most() * b.most()) >> limit == 0;
  }

  Split walkSum(const Inst& sum, Context context) {
    if (sum.source(1).isConstant()) {
      const Split inner = walk(sum.source(0), context.deeper(context.reading));
      const Operand& k = sum.source(1);
      return {inner.rest,
              int64_t(uint64_t(inner.constant) + (context.reading == Reading::Unsigned ? k.bits : signedValueOf(k)))};
    }
    const Context inner = context.deeper(context.reading);
    const Split a = walk(sum.source(0), inner), b = walk(sum.source(1), inner);
    const auto constant = int64_t(uint64_t(a.constant) + b.constant);
    if (!a.constant && !b.constant) return {sum.result()};
    if (!context.builds) return {{}, constant};
    // Without a constant that was not negative, a sum of unsigned numbers only gets smaller.
    if (context.reading == Reading::Signed && !(isSmall(a.rest) && isSmall(b.rest)))
      return {s_.add(widened(a.rest), widened(b.rest)), constant};
    return {s_.add(a.rest, b.rest, context.reading == Reading::Unsigned ? InstFlag::NoUnsignedWrap : 0U), constant};
  }

  Split walkScaled(const Inst& scaling, Context context) {
    const Operand& k = scaling.source(1);
    const Split inner = walk(scaling.source(0), context.deeper(context.reading));
    if (!inner.constant) return {scaling.result()};
    const uint64_t factor = scaling.is(Generic::Shl)               ? uint64_t{1} << k.bits
                            : context.reading == Reading::Unsigned ? k.bits
                                                                   : signedValueOf(k);
    const auto constant = int64_t(inner.constant * factor);
    if (!context.builds) return {{}, constant};
    const bool widens = context.reading == Reading::Signed &&
                        (inner.rest.dwords == 2 || s_.known.of(inner.rest).signedBits() + std::bit_width(factor) > 32);
    const Operand rest = widens ? widened(inner.rest) : inner.rest;
    return {
        s_.mul(rest, constantLike(rest, factor), context.reading == Reading::Unsigned ? InstFlag::NoUnsignedWrap : 0U),
        constant};
  }

  Split walkExtension(const Operand& wide, Context context) {
    const bool isUnsigned = s_.high(wide).isConstant(0);
    if (!isUnsigned && signExtendedDword(s_, wide).isOff()) return {wide};
    const Split inner = walk(s_.low(wide), context.deeper(isUnsigned ? Reading::Unsigned : Reading::Signed));
    if (!inner.constant) return {wide};
    return {!context.builds ? Operand::off() : isUnsigned ? s_.widen(inner.rest) : widened(inner.rest), inner.constant};
  }

  Split walkWideProduct(const Inst& product, Context context) {
    const bool isSigned = product.is(Generic::MulWideS);
    const Operand& k = product.source(1);
    const Split inner = walk(product.source(0), context.deeper(isSigned ? Reading::Signed : Reading::Unsigned));
    if (!inner.constant) return {product.result()};
    const uint64_t factor = isSigned ? signedValueOf(k) : k.bits;
    const Operand rest = !context.builds
                             ? Operand::off()
                             : s_.mul(isSigned ? widened(inner.rest) : s_.widen(inner.rest), Operand::c64(factor));
    return {rest, int64_t(inner.constant * factor)};
  }

  Split walk(const Operand& x, Context context) {
    const Inst* const inst = s_.function.definitionOf(x);
    if (!inst || context.depth == kMaxDepth || !(inst->result() == x)) return {x};
    if (inst->is(Pseudo::Pack)) return walkExtension(x, context);
    if (inst->type != integerTypeOf(x)) return {x};
    switch (inst->generic()) {
      case Generic::Or:
        if (!inst->has(InstFlag::Disjoint)) return {x};
        [[fallthrough]];
      case Generic::Add: return isExact(*inst, context.reading) ? walkSum(*inst, context) : Split{x};
      case Generic::Shl:
      case Generic::Mul:
      case Generic::MulS24:
      case Generic::MulU24:
        return inst->source(1).isConstant() && isExact(*inst, context.reading) ? walkScaled(*inst, context) : Split{x};
      case Generic::MulWideU:
      case Generic::MulWideS: return inst->source(1).isConstant() ? walkWideProduct(*inst, context) : Split{x};
      default: return {x};
    }
  }

  bool isSmall(const Operand& x) { return x.dwords == 1 && s_.known.of(x).signedBits() < 32; }
  Operand widened(const Operand& x) { return x.dwords == 2 ? x : s_.widen(x, Extension::Sign); }

  Simplifier& s_;
};

/// The hardware picks a flat address's segment by its base, so only a step that stays within an object may move.
void splitFlatOffset(Simplifier& s, Inst& access) {
  const Inst* const sum = s.matchWithConstant(access.source(0), Generic::Add);
  if (!sum || !sum->has(InstFlag::NoSignedWrap | InstFlag::NoUnsignedWrap) || sum->source(1).bits >= kMaxOffset) return;
  access.source(0) = sum->source(0);
  access.mods.offset += int32_t(sum->source(1).bits);
}

/// The hardware also checks a private address's base alone, so that must not drop below zero.
void splitPrivateOffset(Simplifier& s, Inst& access) {
  const Inst* const sum = s.matchWithConstant(access.source(0), Generic::Add);
  if (sum && sum->has(InstFlag::NoUnsignedWrap) && sum->source(1).bits < kMaxOffset) {
    access.source(0) = sum->source(0);
    access.mods.offset += int32_t(sum->source(1).bits);
  }
}

void splitOffset(Simplifier& s, Inst& access, unsigned at, int64_t least) {
  Operand& address = access.source(at);
  ConstantSplitter splitter(s);
  const int64_t found = splitter.constantOf(address), constant = address.dwords == 1 ? int32_t(found) : found;
  if (constant == 0 || constant <= -kMaxOffset || constant >= kMaxOffset) return;
  const int64_t offset = access.mods.offset + constant;
  if (offset < least || offset >= kMaxOffset) return;
  const Operand rest = splitter.restOf(address);
  const bool needsSign = access.memory.space == AddressSpace::Private && !s.target.isR600();
  if (needsSign && !s.known.of(rest).isNonNegative()) return;
  address = rest;
  access.mods.offset = int32_t(offset);
}

/// (u + v) + w  ->  (u + w) + v, for uniform u and w and a dword v: the form that takes a scalar base.
void gatherUniformTerms(Simplifier& s, Operand& address) {
  const Inst* const outer = s.matchInteger(address, Generic::Add);
  const Inst* const inner = outer ? s.matchInteger(outer->source(0), Generic::Add) : nullptr;
  if (!inner || !s.looksUniform(inner->source(0)) || s.looksUniform(inner->source(1))) return;
  const Operand base = inner->source(0), first = inner->source(1), second = outer->source(1);
  if (!s.high(first).isConstant(0)) return;
  if (s.looksUniform(second)) {
    address = s.add(s.add(base, second), first);
  } else if (s.high(second).isConstant(0) && (s.known.of(first).most() + s.known.of(second).most()) >> 32 == 0) {
    address = s.add(base, s.add(first, second));
  }
}

/// The scalar unit loads only whole dwords.
Operand widenUniformLoad(Simplifier& s, const Inst& load) {
  const KnownBits base = s.known.of(load.source(0));
  if (base.trailingZeros() < 2 && (load.memory.alignLog2 < 2 || load.mods.offset % 4)) return {};
  const unsigned skew = load.mods.offset & 3, bytes = load.type == Type::I8 ? 1 : 2;
  if (skew + bytes > 4) return {};
  Inst* const whole = s.make(Generic::Load, Type::I32, 1, load.sources());
  whole->memory = load.memory;
  whole->memory.alignLog2 = 2;
  whole->mods.offset = load.mods.offset - int32_t(skew);
  return s.emit(isSignedLoad(load) ? Generic::ExtractS : Generic::ExtractU, Type::I32,
                {s.submit(whole), Operand::c32(8 * skew), Operand::c32(8 * bytes)});
}

Operand simplifyMemoryAccess(Simplifier& s, Inst& access) {
  MemoryAccess& memory = access.memory;
  if (memory.space == AddressSpace::Private) splitPrivateOffset(s, access);
  if (memory.space == AddressSpace::Flat && !s.target.isR600()) {
    splitFlatOffset(s, access);
  } else {
    splitOffset(s, access, 0, access.source(0).dwords == 1 ? 0 : -kMaxOffset);
  }
  Operand& address = access.source(0);
  if (address.dwords == 2 && memory.space != AddressSpace::Flat && s.target.hasGlobalInstructions)
    gatherUniformTerms(s, address);
  if (memory.alignLog2 < 4 && (address.dwords == 1 || s.looksUniform(address))) {
    const KnownBits base = s.known.of(address);
    const unsigned knownLow = std::countr_one(base.zeros | base.ones);
    const unsigned aligned =
        std::min<unsigned>({knownLow, unsigned(std::countr_zero(base.ones + uint32_t(access.mods.offset))), 4});
    memory.alignLog2 = std::max<unsigned>(memory.alignLog2, aligned) & 15;
  }
  const bool isNarrowLoad = access.is(Generic::Load) && (access.type == Type::I8 || access.type == Type::I16);
  const bool isScalar =
      memory.space == AddressSpace::Constant && memory.isInvariant && s.looksUniform(address) && !s.target.isR600();
  return isNarrowLoad && isScalar ? widenUniformLoad(s, access) : Operand::off();
}

/// Whether an index with these known bits can be `value`.
bool mayEqual(const KnownBits& index, uint64_t value) { return !(value & index.zeros) && !(~value & index.ones); }

Operand simplifyIndexing(Simplifier& s, Inst& inst) {
  const Operand tuple = inst.source(0);
  Operand &index = inst.source(1), &offset = inst.source(2);
  // The hardware's index is unsigned.
  for (const Generic opcode : {Generic::Add, Generic::Or}) {
    const Inst* const sum = s.matchWithConstant(index, opcode);
    if (!sum || (opcode == Generic::Or && !sum->has(InstFlag::Disjoint)) ||
        offset.bits + sum->source(1).bits >= tuple.dwords)
      continue;
    if (!sum->has(InstFlag::NoUnsignedWrap) && !s.known.of(sum->source(0)).isNonNegative()) continue;
    offset.bits += sum->source(1).bits;
    index = sum->source(0);
  }
  const KnownBits bits = s.known.of(index);
  SmallVector<unsigned, 32> candidates;
  for (unsigned at = unsigned(offset.bits); at < tuple.dwords; ++at)
    if (mayEqual(bits, at - offset.bits)) candidates.push_back(at);
  const bool mayIndex = s.looksUniform(index) || s.function.module->options.usesDivergentRegisterIndexing;
  if (tuple.dwords > kMostSelectedDwords && candidates.size() > kMostSelectedCandidates && mayIndex) return {};
  const auto isAt = [&](unsigned at) { return s.compare(IntPredicate::Eq, index, int64_t(at - offset.bits)); };
  if (inst.is(Generic::ExtractDynamic)) {
    Operand chosen = Operand::undef(1);
    for (const unsigned at : candidates)
      chosen = chosen.isUndef() ? s.part(tuple, at) : s.select(isAt(at), s.part(tuple, at), chosen);
    return chosen;
  }
  OperandList dwords;
  for (unsigned at = 0; at < tuple.dwords; ++at) dwords.push_back(s.part(tuple, at));
  for (const unsigned at : candidates) dwords[at] = s.select(isAt(at), inst.source(3), dwords[at]);
  return s.pack(dwords);
}
}  // namespace

Operand simplifyAccess(Simplifier& s, Inst& inst) {
  switch (inst.generic()) {
    case Generic::Load:
    case Generic::Store:
    case Generic::Atomic:
    case Generic::CmpXchg: return simplifyMemoryAccess(s, inst);
    case Generic::ExtractDynamic:
    case Generic::InsertDynamic: return simplifyIndexing(s, inst);
    case Generic::Intrinsic: {
      constexpr unsigned kOffsetSource = 2;
      if (intrinsicOf(inst) < Intrinsic::BufferLoad || intrinsicOf(inst) > Intrinsic::BufferAtomic) return {};
      splitOffset(s, inst, kOffsetSource, 0);
      return {};
    }
    default: return {};
  }
}
}  // namespace swell
