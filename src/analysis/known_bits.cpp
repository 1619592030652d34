#include "analysis/known_bits.h"

#include <algorithm>
#include <utility>

#include "ir/generic_traits.h"
#include "ir/module.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
constexpr unsigned kMaxDepth = 8, kMaxPhiSources = 8;
/// No lane has more private memory than this.
constexpr uint32_t kMaxPrivateAddress = (1U << 24) - 1;

KnownBits unknown(unsigned width) { return {.width = uint8_t(width)}; }

/// Makes the known bits and the count of sign bits agree.
KnownBits settled(KnownBits x, int signBits = 1) {
  x.zeros &= lowMask(x.width);
  x.ones &= lowMask(x.width) & ~x.zeros;
  const int leading = std::max(std::countl_one(x.zeros << (64 - x.width)), std::countl_one(x.ones << (64 - x.width)));
  x.signBits = uint8_t(std::min<int>(std::max({signBits, leading, int{x.signBits}}), x.width));
  const uint64_t top = lowMask(x.width) & ~lowMask(x.width - x.signBits);
  if (x.zeros & top) x.zeros |= top & ~x.ones;
  if (x.ones & top) x.ones |= top & ~x.zeros;
  return x;
}

KnownBits eitherOf(const KnownBits& a, const KnownBits& b) {
  return {a.zeros & b.zeros, a.ones & b.ones, a.width, std::min(a.signBits, b.signBits)};
}

KnownBits atMost(KnownBits x, uint64_t most) {
  x.zeros |= ~lowMask(std::bit_width(most));
  return settled(x);
}

KnownBits extended(const KnownBits& x, unsigned fromBits, unsigned width, bool isSigned) {
  if (!isSigned) return settled({x.zeros | ~lowMask(fromBits), x.ones & lowMask(fromBits), uint8_t(width)});
  return settled({uint64_t(signExtended(x.zeros, fromBits)), uint64_t(signExtended(x.ones, fromBits)), uint8_t(width)},
                 int(width + 1 - std::min(fromBits, x.signedBits())));
}

/// A bit of the sum is known where both sources' are, and the carry into it is the same for the least and the most.
KnownBits sumOf(const KnownBits& a, const KnownBits& b, unsigned carry) {
  const uint64_t least = a.ones + b.ones + carry, most = ~a.zeros + ~b.zeros + carry;
  const uint64_t sameCarry = ~((least ^ a.ones ^ b.ones) ^ (most ^ a.zeros ^ b.zeros));
  const uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & sameCarry;
  return settled({~least & known, least & known, a.width}, std::min(a.signBits, b.signBits) - 1);
}

KnownBits productOf(const KnownBits& a, const KnownBits& b) {
  const KnownBits product = settled({lowMask(a.trailingZeros() + b.trailingZeros()), 0, a.width},
                                    a.width + 1 - int(a.signedBits() + b.signedBits()));
  uint64_t most = 0;
  return __builtin_mul_overflow(a.most(), b.most(), &most) ? product : atMost(product, most);
}

KnownBits shiftedRight(const KnownBits& x, unsigned amount, bool isSigned) {
  const KnownBits moved = extended({x.zeros >> amount, x.ones >> amount, x.width}, x.width - amount, x.width, isSigned);
  return isSigned ? settled(moved, int(x.signBits + amount)) : moved;
}

KnownBits permuted(const KnownBits& upper, const KnownBits& lower, uint32_t selector) {
  const uint64_t zeros = upper.zeros << 32 | lower.zeros, ones = upper.ones << 32 | lower.ones;
  KnownBits result;
  for (unsigned at = 0; at < 32; at += 8) {
    const unsigned pick = selector >> at & 0xff;
    result.zeros |= (pick < 8 ? zeros >> 8 * pick & 0xff : pick == 12 ? 0xff : 0) << at;
    result.ones |= (pick < 8 ? ones >> 8 * pick & 0xff : pick > 12 ? 0xff : 0) << at;
  }
  return settled(result);
}
}  // namespace

KnownBits KnownBits::exactly(uint64_t value, unsigned width) { return settled({~value, value, uint8_t(width)}); }
KnownBits KnownBits::upTo(uint64_t most, unsigned width) { return atMost(unknown(width), most); }

void KnownBitsAnalysis::dropFlags(Inst& inst, uint32_t flags) {
  if (!inst.has(flags)) return;
  inst.flags &= ~flags;
  const uint32_t value = inst.result().id();
  if (value < isTrusted_.size() && isTrusted_[value]) ++epoch_;
}

bool KnownBitsAnalysis::trusts(const Inst& inst, uint32_t flag) {
  if (!inst.has(flag) || flags_ == Flags::Ignored) return false;
  if (inst.result().id() >= isTrusted_.size()) isTrusted_.resize(function_.values.size() * 3 / 2);
  isTrusted_[inst.result().id()] = true;
  return restsOnFlags_ = true;
}

/// Null where the search has gone too deep.
const KnownBitsAnalysis::Answer* KnownBitsAnalysis::answerFor(const Operand& value, const Inst& definition) {
  if (value.id() >= slots_.size()) slots_.resize(function_.values.size() * 3 / 2);
  uint32_t slot = slots_[value.id()];
  if (slot && (answers_[slot - 1].epoch == 0 || answers_[slot - 1].epoch == epoch_)) return &answers_[slot - 1];
  if (depth_ == kMaxDepth) return nullptr;
  if (!slot) {
    answers_.emplace_back();
    slot = slots_[value.id()] = uint32_t(answers_.size());
  }
  // A cycle through a phi finds this answer.
  answers_[slot - 1] = {unknown(32U * definition.result().dwords)};
  const bool restedOnFlags = std::exchange(restsOnFlags_, false);
  ++depth_;
  const KnownBits bits = ofDefinition(definition);
  --depth_;
  answers_[slot - 1] = {bits, std::exchange(restsOnFlags_, restedOnFlags) ? epoch_ : 0};
  return &answers_[slot - 1];
}

KnownBits KnownBitsAnalysis::of(const Operand& unresolved) {
  const Operand operand = resolve(function_, unresolved);
  const unsigned width = 32U * operand.dwords;
  SWELL_ASSERT(width == 32 || width == 64);
  if (operand.isConstant()) return KnownBits::exactly(operand.bits, width);
  if (operand.kind == Operand::Kind::Frame) {
    const uint32_t low = std::min(function_.frame[operand.id()].alignBytes, 16U) - 1,
                   addend = uint32_t(operand.addend());
    return atMost({~addend & low, addend & low}, addend > kMaxPrivateAddress ? ~0U : 2 * kMaxPrivateAddress);
  }
  const Inst* const definition = function_.definitionOf(operand);
  if (!definition || definition->resultCount != 1 || definition->result().dwords > 2) return unknown(width);
  const Answer* const answer = answerFor(operand, *definition);
  if (!answer) return unknown(width);
  restsOnFlags_ |= answer->epoch != 0;
  const KnownBits& whole = answer->bits;
  if (whole.width == width) return whole;
  return operand.first ? settled({whole.zeros >> 32, whole.ones >> 32}, whole.signBits)
                       : settled({whole.zeros, whole.ones}, whole.signBits - 32);
}

KnownBits KnownBitsAnalysis::ofDefinition(const Inst& inst) {
  const unsigned width = 32U * inst.result().dwords;
  if (inst.is(Pseudo::Phi)) return ofPhi(inst);
  if (inst.is(Pseudo::Pack)) {
    const KnownBits lower = of(inst.source(0)), upper = of(inst.source(1));
    const Inst* const sign = function_.definitionOf(inst.source(1));
    if (sign && sign->is(Generic::AShr) && sign->type == Type::I32 && sign->source(0) == inst.source(0) &&
        sign->source(1).isConstant(31))
      return extended(lower, 32, 64, true);
    return settled({upper.zeros << 32 | lower.zeros, upper.ones << 32 | lower.ones, 64}, upper.signBits);
  }
  switch (inst.generic()) {
    case Generic::Select: {
      const KnownBits ifTrue = of(inst.source(1));
      return eitherOf(ifTrue, of(inst.source(2)));
    }
    case Generic::Load:
      if (inst.type != Type::I8 && inst.type != Type::I16) return unknown(width);
      return extended(unknown(32), inst.type == Type::I8 ? 8 : 16, 32, isSignedLoad(inst));
    case Generic::Input: return ofInput(inputOf(inst), width);
    case Generic::SymbolAddress: {
      const Symbol& symbol = function_.module->symbols[index(inst.source(0).symbol())];
      const bool isPlaced = symbol.isDefined && symbol.kind != Symbol::Kind::Function && inst.source(0).addend() == 0;
      return {isPlaced ? std::min(symbol.alignBytes, 256U) - 1 : 0, 0, uint8_t(width)};
    }
    case Generic::Intrinsic: return ofIntrinsic(inst);
    case Generic::FrexpExponent: return {.signBits = 16};
    default:
      return inst.isGeneric() && (inst.type == Type::I32 || inst.type == Type::I64) ? ofInteger(inst) : unknown(width);
  }
}

KnownBits KnownBitsAnalysis::ofInteger(const Inst& inst) {
  using enum Generic;
  const unsigned width = 32U * inst.result().dwords;
  const Generic opcode = inst.generic();
  if (familyOf(opcode) != GenericFamily::Integer && familyOf(opcode) != GenericFamily::IntegerDivision)
    return unknown(width);
  if (isShift(opcode)) return ofShift(inst);
  const KnownBits a = of(inst.source(0)), b = inst.sourceCount > 1 ? of(inst.source(1)) : a;
  const int commonSignBits = std::min(a.signBits, b.signBits);
  const auto keepingSign = [&](KnownBits x) {
    const bool mayTurnNegative = a.isNonNegative() && b.isNonNegative() && !x.isNonNegative();
    return mayTurnNegative && trusts(inst, InstFlag::NoSignedWrap) ? atMost(x, lowMask(width - 1)) : x;
  };
  switch (opcode) {
    case Add: return keepingSign(sumOf(a, b, 0));
    case Sub: {
      const KnownBits difference = sumOf(a, {b.ones, b.zeros, b.width, b.signBits}, 1);
      return a.least() >= b.most() || trusts(inst, InstFlag::NoUnsignedWrap) ? atMost(difference, a.most())
                                                                             : difference;
    }
    case MulU24:
    case MulS24: {
      const unsigned bits =
          opcode == MulU24 ? std::max(a.unsignedBits(), b.unsignedBits()) : std::max(a.signedBits(), b.signedBits());
      if (bits > 24) return {lowMask(a.trailingZeros() + b.trailingZeros()) & 0xffffff};
      return keepingSign(productOf(a, b));
    }
    case Mul: return keepingSign(productOf(a, b));
    case MulWideU:
    case MulWideS: return productOf(extended(a, 32, 64, opcode == MulWideS), extended(b, 32, 64, opcode == MulWideS));
    case MulHighU: return KnownBits::upTo(a.most() * b.most() >> 32, 32);
    case And: return settled({a.zeros | b.zeros, a.ones & b.ones, a.width}, commonSignBits);
    case Or:
      // Selection may add instead.
      if (flags_ == Flags::Ignored && inst.has(InstFlag::Disjoint) && a.most() & b.most()) return unknown(width);
      return settled({a.zeros & b.zeros, a.ones | b.ones, a.width}, commonSignBits);
    case Xor:
      return settled({(a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros), a.width},
                     commonSignBits);
    case UMin: return atMost(eitherOf(a, b), std::min(a.most(), b.most()));
    case UMax: return eitherOf(a, b);
    case SMin:
      return a.isNonNegative() && b.isNonNegative() ? atMost(eitherOf(a, b), std::min(a.most(), b.most()))
                                                    : eitherOf(a, b);
    case SMax:
      return a.isNonNegative() || b.isNonNegative() ? atMost(eitherOf(a, b), lowMask(width - 1) & (a.most() | b.most()))
                                                    : eitherOf(a, b);
    case Abs: return KnownBits::upTo(uint64_t{1} << (a.signedBits() - 1), width);
    case USubSat: return KnownBits::upTo(a.most(), width);
    case UDiv: return KnownBits::upTo(a.most() / std::max<uint64_t>(b.least(), 1), width);
    case URem: return KnownBits::upTo(std::min(a.most(), b.most() - 1), width);
    case ExtractU:
    case ExtractS:
      return extended(shiftedRight(a, unsigned(b.ones), opcode == ExtractS), unsigned(inst.source(2).bits), 32,
                      opcode == ExtractS);
    case PackHalves: return settled({(a.zeros & 0xffff) | b.zeros << 16, (a.ones & 0xffff) | b.ones << 16});
    case Permute: return inst.source(2).isConstant() ? permuted(a, b, uint32_t(inst.source(2).bits)) : unknown(32);
    case PopCount: return KnownBits::upTo(std::popcount(a.most()), 32);
    case LeadingZeros:
    case TrailingZeros: return a.ones ? KnownBits::upTo(a.width - 1, 32) : KnownBits{.signBits = 26};
    default: return unknown(width);
  }
}

KnownBits KnownBitsAnalysis::ofShift(const Inst& inst) {
  const KnownBits x = of(inst.source(0)), amount = of(inst.source(1));
  const unsigned least = amount.least() & (x.width - 1), most = amount.most() & (x.width - 1);
  if (!inst.is(Generic::Shl)) {
    const KnownBits shifted = shiftedRight(x, least, inst.is(Generic::AShr));
    if (least == most) return shifted;
    return inst.is(Generic::LShr) || x.isNonNegative() ? KnownBits::upTo(shifted.most(), x.width)
                                                       : KnownBits{0, 0, x.width, shifted.signBits};
  }
  KnownBits shifted =
      least == most ? KnownBits{x.zeros << least | lowMask(least), x.ones << least, x.width}
                    : KnownBits{lowMask(x.trailingZeros() + least) | ~lowMask(x.unsignedBits() + most), 0, x.width};
  if (x.isNonNegative() && !shifted.isNonNegative() && trusts(inst, InstFlag::NoSignedWrap))
    shifted.zeros |= ~lowMask(x.width - 1);
  return settled(shifted, x.signBits - int(most));
}

KnownBits KnownBitsAnalysis::ofPhi(const Inst& phi) {
  const Operand self = phi.result();
  const unsigned width = 32U * self.dwords;
  if (phi.sourceCount > kMaxPhiSources) return unknown(width);
  KnownBits common{~uint64_t{0}, ~uint64_t{0}, uint8_t(width), uint8_t(width)};
  uint64_t untouched = ~uint64_t{0};
  bool counts = false, onlyGrows = true, hasStart = false;
  for (const Operand& written : phi.sources()) {
    const Operand source = resolve(function_, written);
    if (source == self) continue;
    const Inst* const step = function_.definitionOf(source);
    if (step && step->is(Generic::Add) && step->type == integerTypeOf(self) && step->result() == source &&
        resolve(function_, step->source(0)) == self) {
      // Counting in steps leaves the bits below the step alone.
      const KnownBits stride = of(step->source(1));
      counts = true;
      untouched &= lowMask(stride.trailingZeros());
      onlyGrows &= stride.isNonNegative() && trusts(*step, InstFlag::NoSignedWrap);
    } else {
      hasStart = true;
      common = eitherOf(common, of(source));
    }
  }
  if (!hasStart) return unknown(width);
  if (!counts) return common;
  const uint64_t sign = onlyGrows && common.isNonNegative() ? ~lowMask(width - 1) : 0;
  return settled({(common.zeros & untouched) | sign, common.ones & untouched, uint8_t(width)});
}

KnownBits KnownBitsAnalysis::ofInput(KernelInput input, unsigned width) const {
  switch (input) {
    case KernelInput::WorkItemIdX:
    case KernelInput::WorkItemIdY:
    case KernelInput::WorkItemIdZ: {
      const uint32_t required =
          function_.kernel.requiredWorkgroupSize[unsigned(input) - unsigned(KernelInput::WorkItemIdX)];
      return KnownBits::upTo((required ? required : function_.attributes.maxWorkgroupSize) - 1, 32);
    }
    case KernelInput::KernargPointer:
    case KernelInput::DispatchPointer: return {15, 0, uint8_t(width)};
    case KernelInput::QueuePointer:
    case KernelInput::ImplicitArgPointer: return {3, 0, uint8_t(width)};
    default: return unknown(width);
  }
}

KnownBits KnownBitsAnalysis::ofIntrinsic(const Inst& inst) {
  switch (intrinsicOf(inst)) {
    case Intrinsic::MaskedCountLow:
    case Intrinsic::MaskedCountHigh: {
      // A lane counts only the lanes below it.
      const bool isLow = intrinsicOf(inst) == Intrinsic::MaskedCountLow;
      const Inst* const first = function_.definitionOf(inst.source(1));
      const bool completes =
          !isLow && first && first->is(Generic::Intrinsic) && intrinsicOf(*first) == Intrinsic::MaskedCountLow;
      const unsigned most = completes ? target_.waveSize - 1U : isLow ? std::min(target_.waveSize - 1U, 32U) : 31;
      return KnownBits::upTo(of((completes ? *first : inst).source(1)).most() + most, 32);
    }
    case Intrinsic::ReadFirstLane: return of(inst.source(0));
    case Intrinsic::WaveId: return KnownBits::upTo(31, 32);
    case Intrinsic::BufferLoad:
      if (hardwareOp(inst) == Op::BufferLoadUbyte) return KnownBits::upTo(0xff, 32);
      return hardwareOp(inst) == Op::BufferLoadUshort ? KnownBits::upTo(0xffff, 32)
                                                      : unknown(32U * inst.result().dwords);
    default: return unknown(32U * inst.result().dwords);
  }
}
}  // namespace swell
