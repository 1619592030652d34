#include "opt/relate_addresses.h"

#include <algorithm>
#include <tuple>

#include "ir/generic_builder.h"
#include "opt/remove_dead_values.h"

namespace swell {
namespace {
/// A dword as a constant plus multiples of values and of products of two values, modulo 2^32.
struct Polynomial {
  struct Term {
    Operand first, second;  ///< `second` is Off but in a product
    uint32_t factor;
  };
  SmallVector<Term, 6> terms;
  uint32_t constant = 0;

  void add(Operand first, Operand second, uint32_t factor) {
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
  Operand base, address;
  int64_t scale = 0, skewBytes = 0;
  Polynomial index;
};

class Relater {
 public:
  explicit Relater(Function& function) : function_(function), builder_(function) { builder_.output = &rewritten_; }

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

  /// Adds `factor` * `x` * `by`, where `by` may be Off.
  void expand(Polynomial& sum, const Operand& x, const Operand& by, uint32_t factor, unsigned depth) const {
    if (x.isConstant())
      return by.isOff() ? void(sum.constant += factor * uint32_t(x.bits)) : sum.add(by, {}, factor * uint32_t(x.bits));
    const Inst* const inst = depth < kMostDepth && sum.terms.size() < kMostTerms ? dwordOperation(x) : nullptr;
    if (!inst) return sum.add(x, by, factor);
    const Operand a = inst->source(0), b = inst->source(1);
    const bool isProduct = inst->is(Generic::Mul) || inst->is(Generic::MulS24) || inst->is(Generic::MulU24);
    if (isSum(*inst) || inst->is(Generic::Sub)) {
      expand(sum, a, by, factor, depth + 1);
      expand(sum, b, by, inst->is(Generic::Sub) ? -factor : factor, depth + 1);
    } else if (b.isConstant() && (isProduct || inst->is(Generic::Shl))) {
      expand(sum, a, by, isProduct ? factor * uint32_t(b.bits) : factor << (b.bits & 31), depth + 1);
    } else if (isProduct && by.isOff()) {
      const bool keepsA = likenessToStride(a) > likenessToStride(b);
      expand(sum, keepsA ? b : a, keepsA ? a : b, factor, depth + 1);
    } else {
      sum.add(x, by, factor);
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
    const Operand low = resolve(function_, wide.low());
    const Inst* const sign = builder_.matchWithConstant(resolve(function_, wide.high()), Generic::AShr);
    return sign && sign->source(0) == low && sign->source(1).isConstant(31) ? low : Operand::off();
  }

  static Polynomial difference(const Polynomial& a, const Polynomial& b) {
    Polynomial result = a;
    result.constant -= b.constant;
    for (const Polynomial::Term& term : b.terms) result.add(term.first, term.second, -term.factor);
    return result;
  }

  Operand strideBytes(const Polynomial::Term& term, int64_t scale) {
    if (!(stride_.term.first == term.first) || stride_.term.factor != term.factor || stride_.scale != scale) {
      const Operand elements = builder_.mul(term.first, Operand::c32(term.factor));
      stride_ = {term, scale, builder_.mul(builder_.widen(elements, Extension::Sign), Operand::c64(scale))};
    }
    return stride_.bytes;
  }

  bool relate(IndexedAddress& now) {
    const IndexedAddress* strided = nullptr;
    Polynomial step;
    for (auto earlier = recent_.rbegin(); earlier != recent_.rend(); ++earlier) {
      if (!(earlier->base == now.base) || earlier->scale != now.scale) continue;
      const Polynomial gap = difference(now.index, earlier->index);
      const int64_t skew = earlier->skewBytes + now.scale * int32_t(gap.constant);
      if (gap.terms.empty() && std::abs(skew) < kMostOffsetBytes) {
        now.address = earlier->address;
        now.skewBytes = skew;
        return true;
      }
      if (!strided && gap.terms.size() == 1 && gap.constant == 0 && gap.terms[0].second.isOff() &&
          gap.terms[0].first.isValue() && !function_.isDivergent(gap.terms[0].first)) {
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
    expand(now.index, x, {}, 1, 0);
    builder_.location = access.location;
    if (relate(now) && !(now.address == access.source(0))) {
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
  std::vector<Inst*> rewritten_;
  std::vector<IndexedAddress> recent_;
  Stride stride_;  ///< the last one made in this block
  bool changed_ = false;
};
}  // namespace

void relateAddresses(Function& function, const Target& target) {
  if (Relater(function).run()) removeDeadValues(function, target);
}
}  // namespace swell
