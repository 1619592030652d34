#include "gcn/combine/share_products.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/function.h"
#include "ir/pseudo.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
constexpr size_t kMostProductsSeen = 32;

bool isPlain(const Inst& inst) {
  return inst.mods == Modifiers{} && !inst.has(InstFlag::WholeWave) && inst.encoding == Encoding::Default;
}
bool isWideProduct(const Inst* inst) {
  return (inst->is(Op::VMadU64U32) || inst->is(Op::VMadI64I32)) && inst->source(2).isConstant(0) && isPlain(*inst);
}
bool isLowProduct(const Inst* inst) { return inst->is(Op::VMulLoU32) && isPlain(*inst); }

/// A factor that had to be moved into a register is still the same factor.
Operand factorOf(const Function& function, const Inst& product, unsigned place) {
  const Inst* const move = function.definitionOf(product.source(place));
  const bool isMoved = move && move->is(Pseudo::Copy) && move->result() == product.source(place);
  return isMoved && !move->source(0).isReg() ? move->source(0) : product.source(place);
}

bool haveSameFactors(const Function& function, const Inst& one, const Inst& other) {
  const Operand a = factorOf(function, one, 0), b = factorOf(function, one, 1);
  const Operand c = factorOf(function, other, 0), d = factorOf(function, other, 1);
  return !a.isReg() && !b.isReg() && ((a == c && b == d) || (a == d && b == c));
}

void shareIn(Function& function, std::vector<Inst*>& insts) {
  std::vector<Inst*> shared;
  std::vector<size_t> products;  // places in `shared`, under the present exec mask
  for (Inst* const inst : insts) {
    if (writesExec(*inst)) products.clear();
    shared.push_back(inst);
    if (!isWideProduct(inst) && !isLowProduct(inst)) continue;
    const auto partner = std::ranges::find_if(products, [&](size_t at) {
      return isLowProduct(shared[at]) != isLowProduct(inst) && haveSameFactors(function, *shared[at], *inst);
    });
    if (partner == products.end()) {
      if (products.size() == kMostProductsSeen) products.erase(products.begin());
      products.push_back(shared.size() - 1);
      continue;
    }
    // The wide product takes the earlier place, where only the earlier one's factors are sure to be at hand.
    Inst*& first = shared[*partner];
    Inst* const low = isLowProduct(inst) ? inst : first;
    Inst* const wide = isLowProduct(inst) ? first : inst;
    std::copy_n(first->sources().begin(), 2, wide->sources().begin());
    shared.back() = function.create(Pseudo::Copy, {low->result()}, {wide->result().low()});
    shared.back()->location = low->location;
    if (first == low) {
      // Readers of the low product may stand between the two.
      first = wide;
      std::rotate(shared.begin() + ptrdiff_t(*partner) + 1, shared.end() - 1, shared.end());
      for (auto later = partner + 1; later != products.end(); ++later) ++*later;
    }
    products.erase(partner);
  }
  insts.swap(shared);
}
}  // namespace

void shareProducts(Function& function, const Target& /*target*/) {
  for (Block& block : function.blocks)
    if (std::ranges::any_of(block.insts, isWideProduct)) shareIn(function, block.insts);
}
}  // namespace swell
