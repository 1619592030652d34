// Neighbouring accesses often index one array, and each would compute a 64-bit address of its own:
//
//   a[i], a[i + 1], a[i + n]   ->   p = &a[i], p + 4, p + 4 * n
//
// Each index is expanded into a polynomial, and compared with those of the last few accesses of its block. Where two
// differ by a constant, the later access takes the earlier address and an offset; by a uniform value, a shared stride.
// That takes indices that do not wrap. Where one may, only the index follows from the earlier one, and is extended
// anew.
#include "opt/relate_addresses.h"

#include <algorithm>
#include <tuple>

#include "analysis/known_bits.h"
#include "ir/generic_builder.h"
#include "opt/remove_dead_values.h"

namespace swell {
namespace {
/// A signed dword as a constant plus multiples of signed dwords and of products of two. It is right modulo 2^32, and
/// unless it has passed through an operation that may wrap, also modulo 2^64.
struct Polynomial {
  struct Term {
    Operand first, second;  ///< `second` is Off but in a product
    uint64_t factor;
  };
  SmallVector<Term, 6> terms;
  uint64_t constant = 0;
  bool mayWrap = false;

  void add(Operand first, Operand second, uint64_t factor) {
    for (unsigned at = 0; at < terms.size(); ++at) {
      Term& term = terms[at];
      if (!(term.first == first && term.second == second) && !(term.first == second && term.second == first)) continue;
      if ((term.factor += factor) == 0) terms.eraseAt(at);
      return;
    }
    if (factor) terms.push_back({first, second, factor});
  }
};

/// base + scale * sext(index) is `address` + `skewBytes`.
struct IndexedAddress {
  Operand base, address, dword;  ///< `dword` is the index as it was computed
  int64_t scale = 0, skewBytes = 0;
  Polynomial index;
  Polynomial wrappingIndex;  ///< expanded further, if that is possible by passing what may wrap
};

class Relater {
 public:
  Relater(Function& function, const Target& target)
      : function_(function), builder_(function), known_(function, target) {
    builder_.output = &rewritten_;
  }

  bool run() {
    for (Block& block : function_.blocks) {
      recent_.clear();
      rewritten_.clear();
      stride_ = {};
      for (Inst* const inst : block.insts) {
        const bool isAccess = inst->is(Generic::Load) || inst->is(Generic::Store);
        if (isAccess && (inst->memory.space == AddressSpace::Global || inst->memory.space == AddressSpace::Constant))
          visit(*inst);
        rewritten_.push_back(inst);
      }
      if (rewritten_.size() != block.insts.size()) block.insts = rewritten_;
    }
    return changed_;
  }

 private:
  enum class Wrapping : uint8_t { Stops, IsPassed };
  static constexpr unsigned kMostDepth = 5, kMostTerms = 6, kWindow = 12;
  static constexpr int64_t kMostOffsetBytes = 1 << 20;

  static bool isSum(const Inst& inst) {
    return inst.is(Generic::Add) || (inst.is(Generic::Or) && inst.has(InstFlag::Disjoint));
  }

  const Inst* dwordOperation(const Operand& x) const {
    const Inst* const inst = function_.definitionOf(x);
    return inst && inst->type == Type::I32 && inst->sourceCount == 2 && inst->result() == x ? inst : nullptr;
  }

  /// Of two factors, the one that stays whole is the uniform one, else one that is no sum, else the older.
  std::tuple<bool, bool, int64_t> likenessToStride(const Operand& x) const {
    const Inst* const inst = dwordOperation(x);
    return {!function_.isDivergent(x), !inst || !isSum(*inst), -int64_t{x.id()}};
  }

  static bool isProduct(const Inst& inst) {
    return inst.is(Generic::Mul) || inst.is(Generic::MulS24) || inst.is(Generic::MulU24);
  }

  /// Whether a sum, a difference, a product or a shift by a constant gives the true signed number.
  bool isExact(const Inst& inst) {
    if (inst.has(InstFlag::NoSignedWrap | InstFlag::Disjoint)) return true;
    const unsigned first = known_.of(inst.source(0)).signedBits();
    if (inst.is(Generic::Shl)) return first + (inst.source(1).bits & 31) <= 32;
    const unsigned second = known_.of(inst.source(1)).signedBits();
    return isProduct(inst) ? first + second <= 32 : std::max(first, second) < 32;
  }

  /// Adds `factor` * `x` * `by`, where `by` may be Off.
  void expand(Polynomial& sum, const Operand& x, const Operand& by, uint64_t factor, unsigned depth) {
    if (x.isConstant()) {
      factor *= signedValueOf(x);
      return by.isOff() ? void(sum.constant += factor) : sum.add(by, {}, factor);
    }
    const Inst* const inst = depth < kMostDepth && sum.terms.size() < kMostTerms ? dwordOperation(x) : nullptr;
    if (!inst) return sum.add(x, by, factor);
    const Operand a = inst->source(0), b = inst->source(1);
    const bool adds = isSum(*inst) || inst->is(Generic::Sub);
    const bool scales = b.isConstant() && (isProduct(*inst) || inst->is(Generic::Shl));
    const bool multiplies = isProduct(*inst) && by.isOff();
    if (!(adds || scales || multiplies)) return sum.add(x, by, factor);
    if (!isExact(*inst)) {
      if (wrapping_ == Wrapping::Stops) return sum.add(x, by, factor);
      sum.mayWrap = true;
    }
    if (adds) {
      expand(sum, a, by, factor, depth + 1);
      expand(sum, b, by, inst->is(Generic::Sub) ? -factor : factor, depth + 1);
    } else if (scales) {
      expand(sum, a, by, isProduct(*inst) ? factor * signedValueOf(b) : factor << (b.bits & 31), depth + 1);
    } else {
      const bool keepsA = likenessToStride(a) > likenessToStride(b);
      expand(sum, keepsA ? b : a, keepsA ? a : b, factor, depth + 1);
    }
  }

  /// The x of `scale` * sext(x), or Off.
  Operand scaledIndex(Operand wide, int64_t& scale) const {
    scale = 1;
    if (const Inst* const product = builder_.match(wide, Generic::MulWideS);
        product && product->source(1).isConstant()) {
      scale = int32_t(product->source(1).bits);
      return product->source(0);
    }
    if (const Inst* const shift = builder_.matchWithConstant(wide, Generic::Shl); shift && shift->source(1).bits < 16) {
      scale <<= shift->source(1).bits;
      wide = shift->source(0);
    }
    return builder_.extensionIn(wide) == Extension::Sign ? resolve(function_, wide.low()) : Operand::off();
  }

  static Polynomial difference(const Polynomial& a, const Polynomial& b) {
    Polynomial result = a;
    result.constant -= b.constant;
    for (const Polynomial::Term& term : b.terms) result.add(term.first, term.second, -term.factor);
    return result;
  }

  Operand strideBytes(const Polynomial::Term& term, int64_t scale) {
    if (!(stride_.term.first == term.first) || stride_.term.factor != term.factor || stride_.scale != scale) {
      const Operand elements = builder_.widen(term.first, Extension::Sign);
      stride_ = {term, scale, builder_.mul(elements, Operand::c64(term.factor * scale))};
    }
    return stride_.bytes;
  }

  Polynomial polynomialOf(const Operand& x, Wrapping wrapping) {
    Polynomial sum;
    wrapping_ = wrapping;
    expand(sum, x, {}, 1, 0);
    return sum;
  }

  bool isUniformStride(const Polynomial& gap) const {
    if (gap.terms.size() != 1 || gap.constant != 0) return false;
    const Polynomial::Term& term = gap.terms[0];
    return term.second.isOff() && term.first.isValue() && !function_.isDivergent(term.first);
  }

  /// Saves the product in an index such as (k + 1) * n + i.
  bool relateIndexAlone(IndexedAddress& now) {
    if (!now.wrappingIndex.mayWrap || !function_.isDivergent(now.dword)) return false;
    for (auto earlier = recent_.rbegin(); earlier != recent_.rend(); ++earlier) {
      const Polynomial gap = difference(now.wrappingIndex, earlier->wrappingIndex);
      if (!isUniformStride(gap) || gap.terms[0].factor != 1) continue;
      const uint32_t firstNewValue = function_.valueCount();
      now.dword = builder_.add(earlier->dword, gap.terms[0].first);
      const Operand bytes = builder_.emit(Generic::MulWideS, Type::I64, {now.dword, Operand::c32(uint32_t(now.scale))});
      now.address = builder_.add(now.base, bytes);
      for (uint32_t value = firstNewValue; value < function_.valueCount(); ++value)
        function_.setDivergent(Operand::ofValue(ValueId(value), 1), true);
      return true;
    }
    return false;
  }

  bool relate(IndexedAddress& now) {
    const IndexedAddress* strided = nullptr;
    Polynomial step;
    for (auto earlier = recent_.rbegin(); earlier != recent_.rend(); ++earlier) {
      if (!(earlier->base == now.base) || earlier->scale != now.scale) continue;
      const Polynomial gap = difference(now.index, earlier->index);
      const auto skew = int64_t(earlier->skewBytes + now.scale * gap.constant);
      if (gap.terms.empty() && skew > -kMostOffsetBytes && skew < kMostOffsetBytes) {
        now.address = earlier->address;
        now.skewBytes = skew;
        return true;
      }
      if (!strided && isUniformStride(gap)) {
        strided = &*earlier;
        step = gap;
      }
    }
    // A stride pays once it is used again, which a gap of one row suggests.
    if (!strided || (step.terms[0].factor != 1 && !(stride_.term.first == step.terms[0].first))) return false;
    now.address = builder_.add(strided->address, strideBytes(step.terms[0], now.scale));
    if (function_.isDivergent(strided->address)) function_.setDivergent(now.address, true);
    now.skewBytes = strided->skewBytes;
    return true;
  }

  void visit(Inst& access) {
    const Inst* const sum = builder_.matchInteger(access.source(0), Generic::Add);
    if (!sum || std::abs(access.mods.offset) >= kMostOffsetBytes) return;
    IndexedAddress now{.address = access.source(0)};
    Operand x;
    for (unsigned side = 2; side-- > 0 && !x.isValue(); now.base = sum->source(1 - side))
      x = scaledIndex(sum->source(side), now.scale);
    if (!x.isValue()) return;
    now.dword = x;
    now.wrappingIndex = polynomialOf(x, Wrapping::IsPassed);
    now.index = now.wrappingIndex.mayWrap ? polynomialOf(x, Wrapping::Stops) : now.wrappingIndex;
    builder_.location = access.location;
    if ((relate(now) || relateIndexAlone(now)) && !(now.address == access.source(0))) {
      access.source(0) = now.address;
      access.mods.offset += int32_t(now.skewBytes);
      changed_ = true;
    }
    const bool isKnown =
        std::ranges::any_of(recent_, [&](const IndexedAddress& each) { return each.address == now.address; });
    if (isKnown) return;
    if (recent_.size() == kWindow) recent_.erase(recent_.begin());
    recent_.push_back(std::move(now));
  }

  struct Stride {
    Polynomial::Term term{};
    int64_t scale = 0;
    Operand bytes;
  };

  Function& function_;
  GenericBuilder builder_;
  KnownBitsAnalysis known_;
  std::vector<Inst*> rewritten_;
  std::vector<IndexedAddress> recent_;
  Stride stride_;  ///< the last one made in this block
  Wrapping wrapping_ = Wrapping::Stops;
  bool changed_ = false;
};
}  // namespace

void relateAddresses(Function& function, const Target& target) {
  if (Relater(function, target).run()) removeDeadValues(function, target);
}
}  // namespace swell
