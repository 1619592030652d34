#include "lower/wave_atomics.h"

#include <optional>

#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "target/target.h"

namespace swell {
namespace {
std::optional<Generic> operationOf(const Inst& atomic) {
  switch (atomicOpOf(atomic)) {
    case AtomicOp::Add: return Generic::Add;
    case AtomicOp::Sub: return Generic::Sub;
    case AtomicOp::And: return Generic::And;
    case AtomicOp::Or: return Generic::Or;
    case AtomicOp::SMax: return Generic::SMax;
    case AtomicOp::SMin: return Generic::SMin;
    case AtomicOp::UMax: return Generic::UMax;
    case AtomicOp::UMin: return Generic::UMin;
    default: return std::nullopt;
  }
}

/// A flat address may be private, where each lane has a word of its own.
bool isCombinable(const Function& function, const Inst& inst) {
  return inst.is(Generic::Atomic) && operationOf(inst) && !inst.memory.isVolatile &&
         (inst.memory.space == AddressSpace::Global || inst.memory.space == AddressSpace::Local) &&
         !function.isDivergent(inst.source(0)) && !function.isDivergent(inst.source(1));
}

/// Behind `if (id == 0)` and the like, the author has most likely chosen one lane already.
bool seemsToHaveOneLane(const Function& function, BlockId block) {
  if (function[block].preds.size() != 1) return false;
  const Block& before = function[function[block].preds[0]];
  if (!before.insts.back()->is(Generic::Branch)) return false;
  const Inst* const test = function.definitionOf(before.insts.back()->source(0));
  const IntPredicate equal = before.succs[0] == block ? IntPredicate::Eq : IntPredicate::Ne;
  if (!test || !test->is(Generic::ICmp) || intPredicateOf(*test) != equal) return false;
  const Inst* const compared = function.definitionOf(test->source(0));
  return compared && function.isDivergent(test->source(0)) && compared->is(Generic::Input);
}

void combine(Function& function, const Target& target, BlockId head, size_t at) {
  const BlockId join = splitBlock(function, head, at), leader = function.addBlock();
  Inst& atomic = *function[join].insts[0];
  const Operand result = atomic.result(), value = atomic.source(1);
  const Generic operation = *operationOf(atomic);
  const bool sums = operation == Generic::Add || operation == Generic::Sub;
  GenericBuilder b(function);
  b.location = atomic.location;
  const auto valueTimes = [&](Operand count) { return b.mul(value.dwords == 2 ? b.widen(count) : count, value); };

  b.output = &function[head].insts;
  const Type maskType = target.waveSize == 32 ? Type::I32 : Type::I64;
  const Operand active = b.intrinsic(Intrinsic::Ballot, maskType, target.maskDwords(), {Operand::boolean(true)});
  Operand rank = b.intrinsic(Intrinsic::MaskedCountLow, Type::I32, 1, {b.low(active), Operand::c32(0)});
  if (active.dwords == 2) rank = b.intrinsic(Intrinsic::MaskedCountHigh, Type::I32, 1, {b.high(active), rank});
  const Operand isFirst = b.compare(IntPredicate::Eq, rank, 0);
  b.appendEffect(Generic::Branch, Type::None, {isFirst});

  b.output = &function[leader].insts;
  if (sums) atomic.source(1) = valueTimes(b.emit(Generic::PopCount, maskType, {active}));
  atomic.result() = function.addValue(result.dwords);
  function[atomic.result().value()].definition = &atomic;
  b.output->push_back(&atomic);
  b.appendEffect(Generic::Jump, Type::None, {});
  addEdge(function, head, leader);
  addEdge(function, head, join);
  addEdge(function, leader, join);

  std::vector<Inst*> shared;
  b.output = &shared;
  const Operand found =
      b.append(Pseudo::Phi, atomic.type, result.dwords, {Operand::undef(result.dwords), atomic.result()})->result();
  OperandList dwords;
  for (unsigned dword = 0; dword < result.dwords; ++dword)
    dwords.push_back(b.intrinsic(Intrinsic::ReadFirstLane, Type::I32, 1, {found.part(dword)}));
  const Operand old = b.pack(dwords), changed = b.binary(operation, old, sums ? valueTimes(rank) : value);
  forward(function, result, sums ? changed : b.select(isFirst, old, changed));
  std::vector<Inst*>& rest = function[join].insts;
  rest.insert(rest.erase(rest.begin()), shared.begin(), shared.end());
}
}  // namespace

bool combineWaveAtomics(Function& function, const Target& target) {
  // A shader's active lanes may include helpers, whose atomics do nothing.
  if (!function.isKernel()) return false;
  const uint32_t count = function.blockCount();
  for (uint32_t block = 0; block < count; ++block)
    for (size_t at = function.blocks[block].insts.size(); at-- > 0;)
      if (isCombinable(function, *function.blocks[block].insts[at]) && !seemsToHaveOneLane(function, BlockId(block)))
        combine(function, target, BlockId(block), at);
  if (function.blockCount() == count) return false;
  resolveAllSources(function);
  return true;
}
}  // namespace swell
