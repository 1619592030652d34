#include "import/intrinsics/lanes.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "import/body/arithmetic.h"
#include "import/body/pointers.h"
#include "import/body/values.h"
#include "import/intrinsics/pass_on.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

/// An intrinsic that moves data of any type between lanes. `dataArguments` has a bit for each argument of that type.
struct LaneMove {
  Id::ID id;
  Intrinsic intrinsic;
  uint8_t dataArguments;
  Op op = Op::None;
};

constexpr LaneMove kLaneMoves[] = {
    {Id::amdgcn_update_dpp, Intrinsic::UpdateDpp, 3},
    {Id::amdgcn_readfirstlane, Intrinsic::ReadFirstLane, 1},
    {Id::amdgcn_readlane, Intrinsic::ReadLane, 1},
    {Id::amdgcn_writelane, Intrinsic::WriteLane, 5},
    {Id::amdgcn_mov_dpp8, Intrinsic::MoveDpp8, 1, Op::VPermlane16B32},
    {Id::amdgcn_permlane16, Intrinsic::Permlane16, 3, Op::VPermlane16B32},
    {Id::amdgcn_permlanex16, Intrinsic::PermlaneX16, 3, Op::VPermlanex16B32},
    {Id::amdgcn_permlane64, Intrinsic::Permlane64, 1, Op::VPermlane64B32},
    {Id::amdgcn_set_inactive, Intrinsic::SetInactive, 3},
    {Id::amdgcn_set_inactive_chain_arg, Intrinsic::SetInactiveChainArg, 3},
    {Id::amdgcn_strict_wwm, Intrinsic::StrictWwm, 1},
    {Id::amdgcn_wwm, Intrinsic::StrictWwm, 1},
    {Id::amdgcn_strict_wqm, Intrinsic::StrictWqm, 1},
    {Id::amdgcn_wqm, Intrinsic::Wqm, 1},
    {Id::amdgcn_softwqm, Intrinsic::SoftWqm, 1},
};

constexpr std::pair<Id::ID, Generic> kWaveReductions[] = {
    {Id::amdgcn_wave_reduce_add, Generic::Add},   {Id::amdgcn_wave_reduce_sub, Generic::Sub},
    {Id::amdgcn_wave_reduce_and, Generic::And},   {Id::amdgcn_wave_reduce_or, Generic::Or},
    {Id::amdgcn_wave_reduce_xor, Generic::Xor},   {Id::amdgcn_wave_reduce_min, Generic::SMin},
    {Id::amdgcn_wave_reduce_max, Generic::SMax},  {Id::amdgcn_wave_reduce_umin, Generic::UMin},
    {Id::amdgcn_wave_reduce_umax, Generic::UMax}, {Id::amdgcn_wave_reduce_fadd, Generic::FAdd},
    {Id::amdgcn_wave_reduce_fsub, Generic::FSub}, {Id::amdgcn_wave_reduce_fmin, Generic::FMin},
    {Id::amdgcn_wave_reduce_fmax, Generic::FMax}};

Imported passEachDword(Body& body, const llvm::CallInst& call, Intrinsic which, unsigned dataArguments,
                       Operand extraFirstSource = Operand::off()) {
  FlowBuilder& b = body.builder;
  OperandList parts;
  unsigned firstPart = 0;
  forEachLeaf(body, call.getType(), [&](Shape shape, uint32_t) {
    OperandList data[3], results;
    for (unsigned at = 0; at < 3; ++at)
      if (dataArguments >> at & 1)
        joinBits(b, shape, partsOf(body, call.getArgOperand(at)).subspan(firstPart, shape.parts()), data[at]);
    for (unsigned dword = 0; dword < shape.packedDwords(); ++dword) {
      OperandList sources;
      if (!extraFirstSource.isOff()) sources.push_back(extraFirstSource);
      for (unsigned at = 0; at < call.arg_size(); ++at)
        sources.push_back(dataArguments >> at & 1 ? data[at][dword] : scalarOf(body, call.getArgOperand(at)));
      Inst* const inst = b.append(Generic::Intrinsic, Type::I32, 1, sources);
      inst->setVariant(which);
      results.push_back(inst->result());
    }
    splitBits(b, shape, results, parts);
    firstPart += shape.parts();
  });
  return keep(body, parts);
}

Imported importWaveReduction(Body& body, const llvm::CallInst& call, Generic opcode) {
  FlowBuilder& b = body.builder;
  const Shape shape = shapeOf(body, call.getType());
  require(body, call,
          shape.count == 1 && (shape.bits == 32 || shape.bits == 64) &&
              (shape.floatType != Type::None) == isFloatArithmetic(opcode));
  const Type type = elementTypeOf(shape);
  Generic step = opcode;
  if (opcode == Generic::Sub) step = Generic::Add;
  if (opcode == Generic::FSub) step = Generic::FAdd;
  const Operand total = b.intrinsic(Intrinsic::WaveReduce, type, shape.packedDwords(),
                                    {scalarOf(body, call.getArgOperand(0)), Operand::c32(unsigned(step))});
  if (opcode == Generic::FSub) return keep(body, b.emit(opcode, type, {floatConstant(type, 0), total}));
  return keep(body, opcode == Generic::Sub ? b.negate(total) : total);
}

Imported importWaveShuffle(Body& body, const llvm::CallInst& call) {
  FlowBuilder& b = body.builder;
  const auto across = [&](Intrinsic which, std::initializer_list<Operand> sources) {
    return b.intrinsic(which, Type::I32, 1, sources);
  };
  const Operand lane = scalarOf(body, call.getArgOperand(1)), address = b.shl(lane, 2), all = Operand::c32(~0U);
  const auto shuffled = [&](Operand dword) {
    const Operand near = across(Intrinsic::DsBpermute, {address, dword});
    if (!body.target.permutesWithinHalves || body.target.waveSize == 32) return near;
    require(body, call, hasOp(body.target, Op::VPermlane64B32));
    // There a permute stays within its half of the wave, and the lane that relays the other half may be inactive.
    const auto everywhere = [&](Operand x) { return across(Intrinsic::SetInactive, {x, Operand::undef(1)}); };
    const Operand relayed = across(Intrinsic::Permlane64, {everywhere(dword)});
    const Operand far = across(Intrinsic::StrictWwm, {across(Intrinsic::DsBpermute, {everywhere(address), relayed})});
    const Operand own =
        across(Intrinsic::MaskedCountHigh, {all, across(Intrinsic::MaskedCountLow, {all, Operand::c32(0)})});
    return b.select(b.compare(IntPredicate::Eq, b.bitAnd(b.bitXor(own, lane), 32), 0), near, far);
  };
  const Operand value = tupleOf(body, call.getArgOperand(0));
  require(body, call, value.dwords > 0);
  OperandList dwords;
  for (unsigned at = 0; at < value.dwords; ++at) dwords.push_back(shuffled(b.part(value, at)));
  return keepTuple(body, call.getType(), b.pack(dwords));
}
}  // namespace

Imported importLaneSwap(Body& body, const llvm::CallInst& call, Op op) {
  require(body, call, hasOp(body.target, op));
  const Operand both = body.builder.intrinsic(
      Intrinsic::PermlaneSwap, Type::I32, 2,
      {scalarOf(body, call.getArgOperand(0)), scalarOf(body, call.getArgOperand(1)), Operand::c32(immediate(call, 2)),
       Operand::c32(immediate(call, 3)), Operand::c32(unsigned(op))});
  const Operand members[] = {both.low(), both.high()};
  return keep(body, members);
}

Imported keepBallot(Body& body, const llvm::CallInst& call, Operand condition) {
  const Operand lanes = body.builder.intrinsic(Intrinsic::Ballot, Type::None, body.target.maskDwords(), {condition});
  return keepInteger(body, body.integers.resize({body.target.waveSize, {lanes}}, shapeOf(body, call.getType()).bits));
}

std::optional<Imported> importLaneOperation(Body& body, const llvm::CallInst& call, Id::ID id) {
  for (const LaneMove& row : kLaneMoves) {
    if (row.id != id) continue;
    require(body, call, row.op == Op::None || hasOp(body.target, row.op));
    return passEachDword(body, call, row.intrinsic, row.dataArguments);
  }
  for (const auto& [theirs, ours] : kWaveReductions)
    if (theirs == id) return importWaveReduction(body, call, ours);
  switch (id) {
    case Id::amdgcn_wave_shuffle: return importWaveShuffle(body, call);
    case Id::amdgcn_permlane16_swap: return importLaneSwap(body, call, Op::VPermlane16SwapB32);
    case Id::amdgcn_permlane32_swap: return importLaneSwap(body, call, Op::VPermlane32SwapB32);
    case Id::amdgcn_mov_dpp: return passEachDword(body, call, Intrinsic::UpdateDpp, 1, Operand::undef(1));
    case Id::amdgcn_ballot: return keepBallot(body, call, scalarOf(body, call.getArgOperand(0)));
    case Id::amdgcn_inverse_ballot: {
      const Operand mask = body.integers.resize(integerOf(body, call.getArgOperand(0)), body.target.waveSize).limbs[0];
      return keep(body, body.builder.intrinsic(Intrinsic::InverseBallot, Type::I1, 0, {mask}));
    }
    case Id::amdgcn_icmp:
    case Id::amdgcn_fcmp: {
      const auto predicate =
          llvm::CmpInst::Predicate(std::min<uint64_t>(immediate(call, 2), llvm::CmpInst::BAD_ICMP_PREDICATE));
      const bool isValid =
          id == Id::amdgcn_icmp ? llvm::CmpInst::isIntPredicate(predicate) : llvm::CmpInst::isFPPredicate(predicate);
      return keepBallot(body, call, isValid ? importCompare(body, call, predicate).first[0] : Operand::boolean(false));
    }
    case Id::amdgcn_ds_append:
    case Id::amdgcn_ds_consume:
      require(body, call, spaceOf(body, call.getArgOperand(0)->getType()) == AddressSpace::Local);
      return passOn(body, call, id == Id::amdgcn_ds_append ? Intrinsic::DsAppend : Intrinsic::DsConsume, 1);
    default: return {};
  }
}
}  // namespace swell
