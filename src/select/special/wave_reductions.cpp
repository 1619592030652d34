#include "select/special/wave_reductions.h"

#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "isa/target.h"

namespace swell {
namespace {
uint32_t identityOf(Generic operation) {
  switch (operation) {
    case Generic::And:
    case Generic::UMin: return UINT32_MAX;
    case Generic::SMin: return INT32_MAX;
    case Generic::SMax: return uint32_t(INT32_MIN);
    default: return 0;
  }
}

/// Ends `before` in a loop that leads to `after`, and returns the reduced value.
Operand addLoop(Function& function, const Target& target, BlockId before, BlockId after, const Inst& user) {
  const bool isStack = user.is(Generic::StackAllocate);
  const Generic operation = isStack ? Generic::UMax : static_cast<Generic>(user.source(1).bits);
  const BlockId loop = function.addBlock();
  addEdge(function, before, loop);
  addEdge(function, loop, loop);
  addEdge(function, loop, after);

  GenericBuilder builder(function);
  builder.location = user.location;
  builder.output = &function[before].insts;
  const Type maskType = target.waveSize == 32 ? Type::I32 : Type::I64;
  const Operand active = builder.intrinsic(Intrinsic::Ballot, maskType, target.maskDwords(), {Operand::boolean(true)});
  builder.appendEffect(Generic::Jump, Type::None, {});

  builder.output = &function[loop].insts;
  Inst* const left = builder.append(Pseudo::Phi, maskType, target.maskDwords(), {active, active});
  const Operand identity = Operand::c32(identityOf(operation));
  Inst* const soFar = builder.append(Pseudo::Phi, Type::I32, 1, {identity, identity});
  const Operand lane = builder.emit(Generic::TrailingZeros, maskType, {left->result()});
  const Operand value = builder.intrinsic(Intrinsic::ReadLane, Type::I32, 1, {user.source(0), lane});
  soFar->source(1) = builder.binary(operation, soFar->result(), value);
  const Operand laneBit = builder.binary(Generic::Shl, constantLike(active, 1), lane);
  left->source(1) = builder.bitAnd(left->result(), builder.bitNot(laneBit));
  builder.appendEffect(Generic::Branch, Type::None, {builder.compare(IntPredicate::Ne, left->source(1), 0)});
  return soFar->source(1);
}

bool needsLoop(const Function& function, const Inst& inst) {
  const bool reduces =
      inst.is(Generic::StackAllocate) || (inst.is(Generic::Intrinsic) && intrinsicOf(inst) == Intrinsic::WaveReduce);
  return reduces && function.isVector(inst.source(0));
}
}  // namespace

bool expandWaveReductions(Function& function, const Target& target) {
  const uint32_t blockCount = function.blockCount();
  for (uint32_t block = 0; block < blockCount; ++block) {
    // From the end, so that each instruction moves once.
    for (size_t at = function.blocks[block].insts.size(); at-- > 0;) {
      Inst& inst = *function.blocks[block].insts[at];
      if (!needsLoop(function, inst)) continue;
      const BlockId after = splitBlock(function, BlockId(block), at);
      const Operand reduced = addLoop(function, target, BlockId(block), after, inst);
      if (inst.is(Generic::StackAllocate)) {
        inst.source(0) = reduced;
      } else {
        function[after].insts[0] = function.create(Pseudo::Copy, {inst.result()}, {reduced});
      }
    }
  }
  return function.blockCount() > blockCount;
}
}  // namespace swell
