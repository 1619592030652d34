#include "lower/choose_indexing.h"

#include <algorithm>

#include "analysis/known_bits.h"
#include "ir/module.h"

namespace swell {
namespace {
/// Up to here a uniform index costs no more as compares and selects than as indexed moves of a tuple, which must first
/// be brought together in VGPRs.
constexpr unsigned kMaxUniformChoices = 4;
/// From here a test of each bit of the index, at two instructions, is shorter than a compare for each element.
constexpr unsigned kMinChoicesForTree = 8;

bool isIndexing(const Inst* inst) { return indexesTuple(*inst); }

/// The dwords that an access can reach: `first`, and on in steps of `stride` as `position` goes up from 0 in such
/// steps.
struct Choices {
  Operand position;
  unsigned first = 0, stride = 1, count = 0;
};

class Chooser {
 public:
  Chooser(Function& function, const Target& target) : function_(function), build_(function), known_(function, target) {}

  bool rewrite(Block& block) {
    std::vector<Inst*> out;
    build_.output = &out;
    bool hasSelects = false;
    for (Inst* const inst : block.insts) {
      if (isIndexing(inst) && prefersSelects(*inst)) {
        build_.location = inst->location;
        const Operand chosen = inst->is(Generic::ExtractDynamic) ? extract(*inst) : insert(*inst);
        forward(function_, inst->result(), chosen);
        hasSelects = true;
        continue;
      }
      out.push_back(inst);
    }
    block.insts = std::move(out);
    return hasSelects;
  }

 private:
  Choices choicesOf(const Inst& inst) {
    Choices choices{.position = resolve(function_, inst.source(1)), .first = inst.source(2).id()};
    // An element of two dwords or more.
    choices.stride = 1U << std::min(known_.of(choices.position).trailingZeros(), 4U);
    const unsigned dwords = inst.source(0).dwords;
    const unsigned fitting = choices.first < dwords ? (dwords - choices.first - 1) / choices.stride + 1 : 0;
    choices.count =
        static_cast<unsigned>(std::min<uint64_t>(fitting, known_.of(choices.position).most() / choices.stride + 1));
    return choices;
  }

  bool prefersSelects(const Inst& inst) {
    const Choices choices = choicesOf(inst);
    if (choices.count == 0) return false;
    if (!function_.isDivergent(inst.source(1))) return choices.count <= kMaxUniformChoices;
    return !function_.module->options.usesDivergentRegisterIndexing;
  }

  Operand extract(const Inst& inst) {
    const Choices choices = choicesOf(inst);
    OperandList left;
    for (unsigned at = 0; at < choices.count; ++at)
      left.push_back(build_.part(inst.source(0), choices.first + at * choices.stride));
    if (choices.count < kMinChoicesForTree) {
      for (unsigned at = 1; at < choices.count; ++at)
        left[0] =
            build_.select(build_.compare(IntPredicate::Eq, choices.position, at * choices.stride), left[at], left[0]);
      return left[0];
    }
    for (uint64_t bit = choices.stride; left.size() > 1; bit *= 2) {
      const Operand isOdd = build_.compare(IntPredicate::Ne, build_.bitAnd(choices.position, bit), 0);
      for (unsigned at = 0; at < left.size(); at += 2)
        left[at / 2] = at + 1 < left.size() ? build_.select(isOdd, left[at + 1], left[at]) : left[at];
      left.resize((left.size() + 1) / 2);
    }
    return left[0];
  }

  Operand insert(const Inst& inst) {
    const Choices choices = choicesOf(inst);
    OperandList dwords;
    for (unsigned at = 0; at < inst.source(0).dwords; ++at) dwords.push_back(build_.part(inst.source(0), at));
    for (unsigned at = 0; at < choices.count; ++at) {
      Operand& dword = dwords[choices.first + at * choices.stride];
      dword = build_.select(build_.compare(IntPredicate::Eq, choices.position, at * choices.stride),
                            resolve(function_, inst.source(3)), dword);
    }
    return build_.pack({dwords.data(), dwords.size()});
  }

  Function& function_;
  GenericBuilder build_;
  KnownBitsAnalysis known_;
};
}  // namespace

bool chooseIndexing(Function& function, const Target& target) {
  Chooser chooser(function, target);
  bool hasSelects = false;
  for (Block& block : function.blocks)
    if (std::any_of(block.insts.begin(), block.insts.end(), isIndexing)) hasSelects |= chooser.rewrite(block);
  if (hasSelects) resolveAllSources(function);
  return hasSelects;
}
}  // namespace swell
