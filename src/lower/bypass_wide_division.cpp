#include "lower/bypass_wide_division.h"

#include <algorithm>

#include "analysis/dominators.h"
#include "analysis/known_bits.h"
#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "target/target.h"

namespace swell {
namespace {
using enum Generic;
constexpr size_t kPartnerWindow = 32;

bool isSigned(const Inst& division) { return division.is(SDiv) || division.is(SRem); }
bool isRemainder(const Inst& division) { return division.is(URem) || division.is(SRem); }
bool isWideDivision(const Inst* inst) {
  return familyOf(*inst) == GenericFamily::IntegerDivision && inst->type == Type::I64;
}

class Bypasser {
 public:
  Bypasser(Function& function, const Target& target) : function_(function), b_(function), known_(function, target) {}

  bool run() {
    const uint32_t count = function_.blockCount();
    for (uint32_t block = 0; block < count; ++block) {
      // From the end, so that each instruction moves once.
      for (size_t at = function_.blocks[block].insts.size(); at-- > 0;) {
        Inst* const inst = function_.blocks[block].insts[at];
        if (isWideDivision(inst) && isUndecided(*inst)) at = bypass(BlockId(block), at);
      }
    }
    return function_.blockCount() > count;
  }

 private:
  /// Otherwise `legalize` knows a short way, or there is none.
  bool isUndecided(Inst& division) {
    resolveSources(function_, division);
    const Operand x = division.source(0), y = division.source(1);
    if (x.isUndef() || !y.isValue() || b_.matchInteger(y, Shl)) return false;
    const KnownBits top = known_.of(x), bottom = known_.of(y);
    if (isSigned(division) && top.signedBits() < 32 && bottom.signedBits() <= 32) return false;
    return (top.most() | bottom.most()) >> 32 != 0 && (top.least() | bottom.least()) >> 32 == 0;
  }

  /// The position of an earlier division of the same operands, or else `at`.
  size_t findPartner(const std::vector<Inst*>& insts, size_t at) const {
    const Inst& later = *insts[at];
    for (size_t other = at; other-- > 0 && at - other <= kPartnerWindow;) {
      const Inst& inst = *insts[other];
      if (isWideDivision(&inst) && isSigned(inst) == isSigned(later) &&
          resolve(function_, inst.source(0)) == later.source(0) &&
          resolve(function_, inst.source(1)) == later.source(1))
        return other;
    }
    return at;
  }

  /// Returns where `head` now ends.
  size_t bypass(BlockId head, size_t at) {
    std::vector<Inst*>& insts = function_[head].insts;
    const Operand x = insts[at]->source(0), y = insts[at]->source(1);
    const size_t first = findPartner(insts, at), count = first == at ? 1 : 2;
    if (count == 2) std::rotate(&insts[first + 1], &insts[at], &insts[at] + 1);
    b_.location = insts[first]->location;

    const BlockId join = splitBlock(function_, head, first), narrow = function_.addBlock(), wide = function_.addBlock();
    b_.output = &function_[head].insts;
    b_.appendEffect(Branch, Type::None, {b_.compare(IntPredicate::Eq, b_.bitOr(b_.high(x), b_.high(y)), 0)});
    for (Inst*& division : std::span(function_[join].insts).first(count)) {
      b_.output = &function_[narrow].insts;
      const Operand quick = b_.widen(b_.binary(isRemainder(*division) ? URem : UDiv, b_.low(x), b_.low(y)));
      b_.output = &function_[wide].insts;
      division = function_.create(Pseudo::Phi, {division->result()}, {quick, b_.binary(division->generic(), x, y)});
      division->type = Type::I64;
    }
    for (const BlockId arm : {narrow, wide}) {
      b_.output = &function_[arm].insts;
      b_.appendEffect(Jump, Type::None, {});
      addEdge(function_, head, arm);
      addEdge(function_, arm, join);
    }
    return first;
  }

  Function& function_;
  GenericBuilder b_;
  KnownBitsAnalysis known_;
};
}  // namespace

void bypassWideDivisions(Function& function, const Target& target) {
  if (target.isR600() || !Bypasser(function, target).run()) return;
  reorderBlocks(function, Dominators(function).reversePostorder());
  function.hasOrderedLoops = false;
}
}  // namespace swell
