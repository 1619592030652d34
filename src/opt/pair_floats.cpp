// A search starts where two results are put side by side, and follows their operands, through phis too, as long as both
// come from the same operation. If the instructions that this saves outnumber the moves that it needs at its leaves,
// all its pairs are taken. This is the bottom-up form of Larsen and Amarasinghe's superword-level parallelism (2000).
#include "opt/pair_floats.h"

#include <algorithm>
#include <set>

#include "ir/edit_blocks.h"
#include "ir/generic_access.h"
#include "ir/generic_builder.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
using enum Generic;

/// In halves of an instruction. The allocator can often put two F32 results side by side for nothing.
constexpr int kSaving = 2, kMoveOfHalves = 2, kMoveOfDwords = 1, kMoveOfSharedDwords = 3;
/// How often an instruction may be part of a search that does not pay.
constexpr uint8_t kMostTries = 2;

bool hasPackedForm(const Inst& inst) { return inst.is(FAdd) || inst.is(FSub) || inst.is(FMul) || inst.is(Fma); }

class Pairer {
 public:
  Pairer(Function& function, bool pairsHalves, bool pairsDwords)
      : function_(function), pairsHalves_(pairsHalves), pairsDwords_(pairsDwords), b_(function) {}

  void run() {
    describeValues();
    for (size_t block = function_.blockCount(); block-- > 0;) {
      const std::vector<Inst*>& insts = function_.blocks[block].insts;
      for (size_t at = insts.size(); at-- > 0;) searchFrom(*insts[at]);
    }
    for (const Block& block : function_.blocks) searchFromPhis(block);
    if (hasPaired_) rewrite();
  }

 private:
  struct Facts {
    uint32_t block = 0, position = 0;  ///< positions count through the whole function
    uint32_t firstUse = ~0U, uses = 0;
    Inst* partner = nullptr;
    bool isLower = false;
    bool swapsSources = false;  ///< of the upper one, against the lower
    bool holdsHalves = false;
    uint8_t tries = 0;
  };
  struct Pair {
    Operand lower, upper;
    bool feedsPair = false;
  };

  void describeValues() {
    values_.resize(function_.valueCount());
    uint32_t position = 0;
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      for (const Inst* const inst : function_.blocks[block].insts) {
        ++position;
        for (const Operand& result : inst->results())
          if (result.isValue()) values_[result.id()].block = block, values_[result.id()].position = position;
        for (const Operand& source : inst->sources()) {
          if (!source.isValue()) continue;
          Facts& facts = values_[source.id()];
          ++facts.uses;
          if (!inst->is(Pseudo::Phi)) facts.firstUse = std::min(facts.firstUse, position);
        }
      }
    }
  }

  Facts& factsOf(const Inst& inst) { return values_[inst.result().id()]; }
  Inst* wholeDefinitionOf(const Operand& x) const {
    Inst* const inst = function_.definitionOf(x);
    return inst && inst->resultCount == 1 && inst->result() == x ? inst : nullptr;
  }

  void searchFrom(const Inst& inst) {
    if (pairsHalves_ && inst.is(PackHalves)) search({inst.source(0), inst.source(1)}, Type::F16);
    if (!pairsDwords_ || !inst.is(Pseudo::Pack)) return;
    for (unsigned at = 0, dword = 0; at + 1 < inst.sourceCount; dword += inst.source(at++).dwords)
      if (dword % 2 == 0 && inst.source(at).dwords == 1 && inst.source(at + 1).dwords == 1)
        search({inst.source(at), inst.source(at + 1)}, Type::F32);
  }

  /// Neighbouring phis are often the neighbouring elements of an array of sums.
  void searchFromPhis(const Block& block) {
    const std::span<Inst* const> phis = phisOf(block);
    for (size_t at = 0; at + 1 < phis.size(); ++at) {
      const Inst* const sum = wholeDefinitionOf(phis[at]->sources().back());
      if (!sum || !hasPackedForm(*sum) || factsOf(*phis[at]).partner || phis[at + 1]->result().dwords != 1) continue;
      if ((sum->type == Type::F16 && pairsHalves_) || (sum->type == Type::F32 && pairsDwords_))
        search({phis[at]->result(), phis[at + 1]->result()}, sum->type);
    }
  }

  /// The pair of registers, or for halves the register, that an element lies in. An instruction can pick either
  /// element.
  Operand homeOf(const Operand& x) const {
    if (!x.isValue()) return x;
    if (type_ == Type::F32) return Operand::ofValue(x.value(), 2).part(x.first & ~1U, 2);
    const Inst* const shift = b_.matchWithConstant(x, LShr);
    return shift && shift->source(1).bits == 16 ? shift->source(0) : x;
  }

  bool areNeighbouringLoads(const Inst* lower, const Inst* upper) const {
    if (!lower || !upper || !lower->is(Load) || !upper->is(Load)) return false;
    const PlainAddress first = plainAddressOf(*lower), second = plainAddressOf(*upper);
    return first.base == second.base && second.offsetBytes == first.offsetBytes + bytesMovedBy(*lower);
  }

  int costOfGathering(const Pair& pair) {
    if (!pair.lower.isValue() && !pair.upper.isValue()) return 0;
    const Inst *const lower = wholeDefinitionOf(pair.lower), *const upper = wholeDefinitionOf(pair.upper);
    if (homeOf(pair.lower) == homeOf(pair.upper) || areNeighbouringLoads(lower, upper)) return 0;
    const auto keyOf = [](const Operand& x) { return x.bits << 8 | x.first; };
    if (!gathered_.emplace(keyOf(pair.lower), keyOf(pair.upper)).second) return 0;
    if (type_ == Type::F16) return kMoveOfHalves;
    const auto isFree = [&](const Inst* inst) { return inst && factsOf(*inst).uses == 1; };
    return isFree(lower) && isFree(upper) ? kMoveOfDwords : kMoveOfSharedDwords;
  }

  /// The packed instruction takes the place of the later one, so nothing before that may need the earlier.
  bool mayPair(const Inst& lower, const Inst& upper, bool feedsPair) {
    const Facts &one = factsOf(lower), &other = factsOf(upper);
    if (&lower == &upper || lower.result().dwords != 1 || !(lower.opcode == upper.opcode) || one.block != other.block)
      return false;
    if (one.partner || other.partner || std::max(one.tries, other.tries) >= kMostTries) return false;
    if (lower.is(Pseudo::Phi)) return true;
    if (lower.type != type_ || upper.type != type_ || (lower.flags ^ upper.flags) & InstFlag::NeedsDenormals)
      return false;
    if (!hasPackedForm(lower) && !(lower.is(FNeg) && type_ == Type::F16)) return false;
    const auto& [earlier, later] = one.position < other.position ? std::tie(one, other) : std::tie(other, one);
    return earlier.firstUse > later.position || (feedsPair && earlier.uses == 1);
  }

  int likeness(const Operand& x, const Operand& y) const {
    if (homeOf(x) == homeOf(y)) return 2;
    const Inst *const one = function_.definitionOf(x), *const other = function_.definitionOf(y);
    return one && other ? one->opcode == other->opcode : one == other;
  }

  bool isBetterSwapped(const Inst& lower, const Inst& upper) const {
    if (lower.is(Pseudo::Phi) || !hasTrait(lower.generic(), GenericTrait::Commutes)) return false;
    return likeness(lower.source(0), upper.source(1)) + likeness(lower.source(1), upper.source(0)) >
           likeness(lower.source(0), upper.source(0)) + likeness(lower.source(1), upper.source(1));
  }

  const Operand& upperSource(const Inst& upper, unsigned at) {
    return upper.source(factsOf(upper).swapsSources && at < 2 ? 1 - at : at);
  }

  void search(const Pair& seed, Type type) {
    type_ = type;
    int gain = 0;
    taken_.clear();
    gathered_.clear();
    for (pending_ = {seed}; !pending_.empty();) {
      const Pair pair = pending_.back();
      pending_.pop_back();
      Inst *const lower = wholeDefinitionOf(pair.lower), *const upper = wholeDefinitionOf(pair.upper);
      if (lower && upper && factsOf(*lower).partner == upper) continue;
      if (!lower || !upper || !mayPair(*lower, *upper, pair.feedsPair)) {
        gain -= costOfGathering(pair);
        continue;
      }
      take(*lower, *upper);
      gain += hasPackedForm(*lower) ? kSaving : 0;
      for (unsigned at = 0; at < lower->sourceCount; ++at)
        pending_.push_back({lower->source(at), upperSource(*upper, at), !lower->is(Pseudo::Phi)});
    }
    hasPaired_ |= gain > 0;
    if (gain > 0) return;
    for (const Inst* const inst : taken_) factsOf(*inst).partner = nullptr;
  }

  void take(Inst& lower, Inst& upper) {
    for (Inst* const inst : {&lower, &upper}) {
      Facts& facts = factsOf(*inst);
      facts.isLower = inst == &lower;
      facts.partner = facts.isLower ? &upper : &lower;
      facts.holdsHalves = type_ == Type::F16;
      ++facts.tries;
      taken_.push_back(inst);
    }
    factsOf(upper).swapsSources = isBetterSwapped(lower, upper);
  }

  Operand sideBySide(const Operand& lower, const Operand& upper, bool areHalves) {
    if (!areHalves) return b_.pack(lower, upper);
    return b_.emit(PackHalves, Type::I32, {resolve(function_, lower), resolve(function_, upper)});
  }

  void forwardElements(const Inst& lower, const Inst& upper, const Operand& both, bool areHalves) {
    forward(function_, lower.result(), both.low());
    forward(function_, upper.result(), areHalves ? b_.lshr(both, 16) : both.high());
  }

  void emitPacked(const Inst& lower, const Inst& upper) {
    const bool areHalves = lower.type == Type::F16;
    b_.location = lower.location;
    OperandList sources;
    for (unsigned at = 0; at < lower.sourceCount; ++at)
      sources.push_back(sideBySide(lower.source(at), upperSource(upper, at), areHalves));
    Inst* const packed = b_.append(lower.opcode, areHalves ? Type::V2F16 : Type::V2F32, areHalves ? 1 : 2, sources);
    packed->flags = lower.flags & upper.flags;
    forwardElements(lower, upper, packed->result(), areHalves);
  }

  struct PairOfPhis {
    const Inst *lower, *upper;
    Inst* both;
    BlockId block;
  };

  /// Phis of dwords are left to `joinPhis`.
  void rewriteBlock(BlockId id, std::vector<PairOfPhis>& phis) {
    std::vector<Inst*> rewritten;
    b_.output = &rewritten;
    const std::vector<Inst*>& insts = function_[id].insts;
    const size_t firstPair = phis.size(), phiCount = phisOf(function_[id]).size();
    for (Inst* const phi : phisOf(function_[id])) {
      const Facts& facts = factsOf(*phi);
      if (!facts.partner || !facts.holdsHalves) {
        rewritten.push_back(phi);
      } else if (facts.isLower) {
        phis.push_back({phi, facts.partner, b_.append(Pseudo::Phi, Type::None, 1, phi->sources()), id});
      }
    }
    for (const PairOfPhis& pair : std::span(phis).subspan(firstPair))
      forwardElements(*pair.lower, *pair.upper, pair.both->result(), true);
    for (Inst* const inst : std::span(insts).subspan(phiCount)) {
      const Inst* const partner = isArithmetic(*inst) ? factsOf(*inst).partner : nullptr;
      if (!partner) {
        rewritten.push_back(inst);
      } else if (factsOf(*partner).position < factsOf(*inst).position) {
        factsOf(*inst).isLower ? emitPacked(*inst, *partner) : emitPacked(*partner, *inst);
      }
    }
    function_[id].insts = std::move(rewritten);
  }

  void rewrite() {
    std::vector<PairOfPhis> phis;
    for (uint32_t block = 0; block < function_.blockCount(); ++block) rewriteBlock(BlockId(block), phis);
    for (const PairOfPhis& pair : phis) {
      for (unsigned edge = 0; edge < pair.both->sourceCount; ++edge) {
        b_.output = &function_[function_[pair.block].preds[edge]].insts;
        Inst* const terminator = b_.output->back();
        b_.output->pop_back();
        pair.both->source(edge) = sideBySide(pair.lower->source(edge), pair.upper->source(edge), true);
        b_.output->push_back(terminator);
      }
    }
    resolveAllSources(function_);
  }

  Function& function_;
  const bool pairsHalves_, pairsDwords_;
  GenericBuilder b_;
  std::vector<Facts> values_;
  Type type_ = Type::None;  ///< of the search in hand
  std::vector<Pair> pending_;
  std::vector<const Inst*> taken_;
  std::set<std::pair<uint64_t, uint64_t>> gathered_;  ///< each is paid for once
  bool hasPaired_ = false;
};
}  // namespace

void pairFloats(Function& function, const Target& target) {
  const auto computesOn = [&](Type type) {
    return std::ranges::any_of(function.blocks, [&](const Block& block) {
      return std::ranges::any_of(block.insts,
                                 [&](const Inst* inst) { return inst->type == type && hasPackedForm(*inst); });
    });
  };
  const bool pairsHalves = hasOp(target, Op::VPkAddF16) && computesOn(Type::F16);
  const bool pairsDwords = hasOp(target, Op::VPkAddF32) && computesOn(Type::F32);
  if (pairsHalves || pairsDwords) Pairer(function, pairsHalves, pairsDwords).run();
}
}  // namespace swell
