#include "gcn/regalloc/check/allocation_checker.h"

#include <gtest/gtest.h>

#include "gcn/regalloc/allocate_registers.h"
#include "ir/function.h"
#include "ir/pseudo.h"
#include "isa/op_info.h"

namespace swell {
namespace {
/// Defines more scalars and vectors than fit, and then adds them up in a second block.
void makeCrowdedSum(Function& function) {
  function.signature.convention = CallingConvention::Kernel;
  function.attributes.maxSgprs = function.attributes.maxVgprs = 32;
  const BlockId first = function.addBlock(), second = function.addBlock();
  function[first].succs = {second};
  function[second].preds = {first};
  Operand sum = function.addValue(1, Bank::Vector);
  function[first].insts.push_back(function.create(Pseudo::Copy, {sum}, {Operand::c32(7)}));
  for (unsigned at = 0; at < 40; ++at) {
    const Operand scalar = function.addValue(1), vector = function.addValue(1, Bank::Vector),
                  next = function.addValue(1, Bank::Vector);
    function[first].insts.push_back(function.create(Pseudo::InlineAsm, {scalar, vector}, {Operand::ofText(0)}));
    function[second].insts.push_back(function.create(Op::VFmaF32, {next}, {vector, scalar, sum}));
    sum = next;
  }
  function[second].insts.push_back(function.create(Op::SEndpgm, {}, {}));
}

/// Expects a refusal after `corrupt` has damaged any one instruction of kind `op`.
template <class Corrupt>
void expectEachCaught(Op op, Corrupt corrupt) {
  const Target target = findTarget("gfx1100");
  Function function;
  makeCrowdedSum(function);
  const regalloc::AllocationChecker checker(function, target);
  allocateRegisters(function, target);
  EXPECT_NO_THROW(checker.check());
  unsigned tried = 0;
  for (Block& block : function.blocks) {
    for (Inst* inst : block.insts) {
      if (!inst->is(op)) continue;
      const std::vector<Operand> operands(inst->operands().begin(), inst->operands().end());
      const Modifiers mods = inst->mods;
      corrupt(*inst);
      EXPECT_THROW(checker.check(), Error) << "instruction " << tried;
      ++tried;
      std::copy(operands.begin(), operands.end(), inst->operands().begin());
      inst->mods = mods;
    }
  }
  EXPECT_GT(tried, 0U);
}

TEST(AllocationChecker, CatchesASourceInTheWrongRegister) {
  expectEachCaught(Op::VFmaF32, [](Inst& inst) { inst.source(0).reg = inst.source(0).reg + 1; });
}

TEST(AllocationChecker, CatchesAReloadFromTheWrongSlot) {
  expectEachCaught(Op::ScratchLoadDword, [](Inst& inst) { inst.mods.offset += 4; });
}

TEST(AllocationChecker, CatchesAScalarInTheWrongLane) {
  expectEachCaught(Op::VWritelaneB32, [](Inst& inst) { inst.source(1).bits ^= 1; });
}

TEST(AllocationChecker, CatchesAWrongConstant) {
  expectEachCaught(Op::VMovB32, [](Inst& inst) { ++inst.source(0).bits; });
}
}  // namespace
}  // namespace swell
