// Separates an integer expression into a constant and the rest:
//
//   base + sext(i + 3) * 4   ->   (base + sext(i) * 4) and 12
//
// One walk goes down through sums, and through products with constants, and adds up the constants that it meets. Below
// an extension it may pass only operations that do not wrap, by their flags or by their known bits. The same walk, run
// a second time, builds the rest. That may wrap where the whole did not, so below a sign extension it is built with two
// dwords unless it is known to be small.
#include "opt/simplify/constant_splitter.h"

#include <algorithm>

namespace swell {
namespace {
constexpr unsigned kMaxDepth = 6;

/// What a dword must mean to whatever reads it: its bits modulo 2^32, or a number that is then extended.
enum class Reading : uint8_t { Modular, Signed, Unsigned };
enum class Mode : uint8_t { MeasureOnly, Build };

class ConstantSplitter {
 public:
  struct Split {
    Operand rest;  ///< Off where the walk only measures, and has found a constant
    int64_t constant = 0;
  };

  ConstantSplitter(Rewriter& simplifier, Mode mode) : s_(simplifier), mode_(mode) {}

  Split walk(const Operand& x, Reading reading, unsigned depth) {
    const Inst* const inst = s_.function.definitionOf(x);
    if (!inst || depth == kMaxDepth || !(inst->result() == x)) return {x};
    if (inst->is(Pseudo::Pack)) return x.dwords == 2 ? walkExtension(x, depth + 1) : Split{x};
    if (inst->type != integerTypeOf(x)) return {x};
    switch (inst->generic()) {
      case Generic::Or: return inst->has(InstFlag::Disjoint) ? walkSum(*inst, reading, depth + 1) : Split{x};
      case Generic::Add: return isExact(*inst, reading) ? walkSum(*inst, reading, depth + 1) : Split{x};
      case Generic::Shl:
      case Generic::Mul:
      case Generic::MulS24:
      case Generic::MulU24:
        if (!inst->source(1).isConstant() || !isExact(*inst, reading)) return {x};
        return walkScaled(*inst, reading, depth + 1);
      case Generic::MulWideU:
      case Generic::MulWideS: return inst->source(1).isConstant() ? walkWideProduct(*inst, depth + 1) : Split{x};
      default: return {x};
    }
  }

 private:
  /// Whether a sum or a product gives the true number when it is read in this way.
  bool isExact(const Inst& inst, Reading reading) {
    if (reading == Reading::Modular) return true;
    const bool isSigned = reading == Reading::Signed;
    if (inst.has(isSigned ? InstFlag::NoSignedWrap : InstFlag::NoUnsignedWrap)) return true;
    const KnownBits a = s_.known.of(inst.source(0)), b = s_.known.of(inst.source(1));
    const unsigned limitBits = isSigned ? 31 : 32;
    if (inst.is(Generic::Shl)) return a.most() << (b.ones & 31) >> limitBits == 0;
    if (!inst.is(Generic::Add)) return a.most() * b.most() >> limitBits == 0;
    if (a.isNonNegative() && b.isNonNegative() && inst.has(InstFlag::NoSignedWrap)) return true;
    return (a.most() + b.most()) >> limitBits == 0 || (isSigned && std::max(a.signedBits(), b.signedBits()) < 32);
  }

  static uint64_t valueOf(const Operand& constant, Reading reading) {
    return reading == Reading::Unsigned ? constant.bits : signedValueOf(constant);
  }
  /// Without a constant that was not negative, unsigned numbers only get smaller. Signed ones are known to be small.
  static uint32_t flagsOfRest(Reading reading) {
    if (reading == Reading::Modular) return 0;
    return reading == Reading::Unsigned ? InstFlag::NoUnsignedWrap : InstFlag::NoSignedWrap;
  }

  Split walkSum(const Inst& sum, Reading reading, unsigned depth) {
    const Split a = walk(sum.source(0), reading, depth);
    if (sum.source(1).isConstant()) return {a.rest, int64_t(uint64_t(a.constant) + valueOf(sum.source(1), reading))};
    const Split b = walk(sum.source(1), reading, depth);
    if (!a.constant && !b.constant) return {sum.result()};
    // The rest would take 64-bit sums, where `relateAddresses` gets by with none.
    if (reading == Reading::Signed && !(isSmall(sum.source(0)) && isSmall(sum.source(1)))) return {sum.result()};
    const auto constant = int64_t(uint64_t(a.constant) + b.constant);
    if (mode_ == Mode::MeasureOnly) return {.constant = constant};
    const bool mayWrap = reading == Reading::Signed && !(isSmall(a.rest) && isSmall(b.rest));
    if (mayWrap) return {s_.add(signExtended(a.rest), signExtended(b.rest)), constant};
    const uint32_t steps = a.rest.isValue() ? sum.flags & InstFlag::StepsPointer : 0;
    return {s_.add(a.rest, b.rest, flagsOfRest(reading) | steps), constant};
  }

  Split walkScaled(const Inst& scaling, Reading reading, unsigned depth) {
    const Split inner = walk(scaling.source(0), reading, depth);
    if (!inner.constant) return {scaling.result()};
    const Operand& k = scaling.source(1);
    const uint64_t factor = scaling.is(Generic::Shl) ? uint64_t{1} << k.bits : valueOf(k, reading);
    const auto constant = int64_t(inner.constant * factor);
    if (mode_ == Mode::MeasureOnly) return {.constant = constant};
    const bool mayWrap = reading == Reading::Signed &&
                         (inner.rest.dwords == 2 || s_.known.of(inner.rest).signedBits() + std::bit_width(factor) > 32);
    if (mayWrap) return {s_.mul(signExtended(inner.rest), Operand::c64(factor)), constant};
    return {s_.mul(inner.rest, constantLike(inner.rest, factor), flagsOfRest(reading)), constant};
  }

  /// `dword`, read as `extension` says, with two dwords in its rest.
  Split walkExtended(const Operand& dword, Extension extension, unsigned depth) {
    const Split inner = walk(dword, extension == Extension::Sign ? Reading::Signed : Reading::Unsigned, depth);
    if (!inner.constant || mode_ == Mode::MeasureOnly) return {.constant = inner.constant};
    return {inner.rest.dwords == 2 ? inner.rest : s_.widen(inner.rest, extension), inner.constant};
  }

  Split walkExtension(const Operand& wide, unsigned depth) {
    const std::optional<Extension> extension = s_.extensionIn(wide);
    const Split inner = extension ? walkExtended(s_.low(wide), *extension, depth) : Split{};
    return inner.constant ? inner : Split{wide};
  }

  Split walkWideProduct(const Inst& product, unsigned depth) {
    const bool isSigned = product.is(Generic::MulWideS);
    const Split inner = walkExtended(product.source(0), signedIf(isSigned), depth);
    if (!inner.constant) return {product.result()};
    const uint64_t factor = valueOf(product.source(1), isSigned ? Reading::Signed : Reading::Unsigned);
    const auto constant = int64_t(inner.constant * factor);
    if (mode_ == Mode::MeasureOnly) return {.constant = constant};
    return {s_.mul(inner.rest, Operand::c64(factor)), constant};
  }

  bool isSmall(const Operand& x) { return x.dwords == 1 && s_.known.of(x).signedBits() < 32; }
  Operand signExtended(const Operand& x) { return x.dwords == 2 ? x : s_.widen(x, Extension::Sign); }

  Rewriter& s_;
  Mode mode_;
};
}  // namespace

int64_t constantPartOf(Rewriter& s, const Operand& x) {
  const int64_t constant = ConstantSplitter(s, Mode::MeasureOnly).walk(x, Reading::Modular, 0).constant;
  return x.dwords == 1 ? int32_t(constant) : constant;
}

Operand withoutConstantPart(Rewriter& s, const Operand& x) {
  return ConstantSplitter(s, Mode::Build).walk(x, Reading::Modular, 0).rest;
}
}  // namespace swell
