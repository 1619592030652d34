#include "lower/wave_reductions.h"

#include <limits>

#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "target/target.h"

namespace swell {
namespace {
Operand identityOf(Generic operation, Type type) {
  const unsigned dwords = dwordsOf(type);
  switch (operation) {
    case Generic::And:
    case Generic::UMin: return Operand::constant(UINT64_MAX, dwords);
    case Generic::SMin: return Operand::constant(lowMask(32 * dwords - 1), dwords);
    case Generic::SMax: return Operand::constant(~lowMask(32 * dwords - 1), dwords);
    case Generic::FAdd: return floatConstant(type, -0.0);
    case Generic::FMin:
    case Generic::FMax: return floatConstant(type, std::numeric_limits<double>::quiet_NaN());
    default: return Operand::constant(0, dwords);
  }
}

/// Ends `before` in a loop that leads to `after`, and returns the reduced value.
Operand addLoop(Function& function, const Target& target, BlockId before, BlockId after, const Inst& user) {
  const bool isStack = user.is(Generic::StackAllocate);
  const Generic operation = isStack ? Generic::UMax : static_cast<Generic>(user.source(1).bits);
  const Type type = isStack ? Type::I32 : user.type;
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
  const Operand identity = identityOf(operation, type);
  Inst* const soFar = builder.append(Pseudo::Phi, type, identity.dwords, {identity, identity});
  const Operand lane = builder.emit(Generic::TrailingZeros, maskType, {left->result()});
  OperandList value;
  for (unsigned at = 0; at < identity.dwords; ++at)
    value.push_back(builder.intrinsic(Intrinsic::ReadLane, Type::I32, 1, {user.source(0).part(at), lane}));
  soFar->source(1) = builder.emit(operation, type, {soFar->result(), builder.pack(value)});
  const Operand laneBit = builder.binary(Generic::Shl, constantLike(active, 1), lane);
  left->source(1) = builder.bitAnd(left->result(), builder.bitNot(laneBit));
  builder.appendEffect(Generic::Branch, Type::None, {builder.compare(IntPredicate::Ne, left->source(1), 0)});
  return soFar->source(1);
}

bool needsLoop(const Function& function, const Inst& inst) {
  if (inst.is(Generic::StackAllocate)) return function.isDivergent(inst.source(0));
  return inst.is(Generic::Intrinsic) && intrinsicOf(inst) == Intrinsic::WaveReduce &&
         (function.isDivergent(inst.source(0)) || inst.type != Type::I32);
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
