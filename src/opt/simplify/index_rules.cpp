// Rules for the dwords of a tuple that an index chooses at run time.
#include "ir/module.h"
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
/// Up to this size, selects are cheaper than setting up a register index.
constexpr unsigned kMostSelectedDwords = 8;
/// In a larger tuple, up to so many dwords that the index can reach.
constexpr unsigned kMostSelectedCandidates = 4;

using Candidates = SmallVector<unsigned, 32>;

/// tuple[x + c]  ->  tuple[x], c dwords on. The index is unsigned, so x must not be negative.
Rewrite moveConstantToOffset(Simplifier& s, const Inst& inst) {
  const Inst* sum = s.matchWithConstant(inst.source(1), Generic::Add);
  if (const Inst* const merge = s.matchWithConstant(inst.source(1), Generic::Or);
      merge && merge->has(InstFlag::Disjoint))
    sum = merge;
  if (!sum) return {};
  const uint64_t offset = inst.source(2).bits + sum->source(1).bits;
  if (offset >= inst.source(0).dwords) return {};
  if (!sum->has(InstFlag::NoUnsignedWrap) && !s.known.of(sum->source(0)).isNonNegative()) return {};
  OperandList sources;
  for (const Operand& source : inst.sources()) sources.push_back(source);
  sources[1] = sum->source(0);
  sources[2] = Operand::c32(uint32_t(offset));
  return {"index-plus-constant", s.rebuild(inst, sources)};
}

/// The dwords that the index can reach, by its known bits.
Candidates candidatesOf(Simplifier& s, const Inst& inst) {
  const KnownBits index = s.known.of(inst.source(1));
  Candidates candidates;
  for (uint64_t step = 0; inst.source(2).bits + step < inst.source(0).dwords; ++step)
    if (!(step & index.zeros) && !(~step & index.ones)) candidates.push_back(unsigned(inst.source(2).bits + step));
  return candidates;
}

Operand chooses(Simplifier& s, const Inst& inst, unsigned dword) {
  return s.compare(IntPredicate::Eq, inst.source(1), int64_t(dword - inst.source(2).bits));
}

Operand extractBySelects(Simplifier& s, const Inst& inst, const Candidates& candidates) {
  if (candidates.empty()) return Operand::undef(1);
  Operand chosen = s.part(inst.source(0), candidates[0]);
  for (unsigned at = 1; at < candidates.size(); ++at)
    chosen = s.select(chooses(s, inst, candidates[at]), s.part(inst.source(0), candidates[at]), chosen);
  return chosen;
}

Operand insertBySelects(Simplifier& s, const Inst& inst, const Candidates& candidates) {
  OperandList dwords;
  for (unsigned at = 0; at < inst.source(0).dwords; ++at) dwords.push_back(s.part(inst.source(0), at));
  for (const unsigned at : candidates) dwords[at] = s.select(chooses(s, inst, at), inst.source(3), dwords[at]);
  return s.pack(dwords);
}
}  // namespace

Rewrite simplifyIndexing(Simplifier& s, const Inst& inst) {
  if (const Rewrite moved = moveConstantToOffset(s, inst)) return moved;
  const Candidates candidates = candidatesOf(s, inst);
  const bool mayIndex = s.looksUniform(inst.source(1)) || s.function.module->options.usesDivergentRegisterIndexing;
  const bool isLarge = inst.source(0).dwords > kMostSelectedDwords && candidates.size() > kMostSelectedCandidates;
  if (mayIndex && isLarge) return {};
  if (inst.is(Generic::ExtractDynamic)) return {"extract-by-selects", extractBySelects(s, inst, candidates)};
  return {"insert-by-selects", insertBySelects(s, inst, candidates)};
}
}  // namespace swell
