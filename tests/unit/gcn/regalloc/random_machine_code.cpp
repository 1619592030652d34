#include "random_machine_code.h"

#include <vector>

#include "ir/function.h"
#include "ir/kernel_inputs.h"
#include "ir/pseudo.h"
#include "isa/op_info.h"

namespace swell {
namespace {
using Variables = std::vector<Operand>;

class Generator {
 public:
  Generator(Function& function, const Target& target, RandomCodeShape shape, uint32_t seed)
      : function_(function),
        target_(target),
        shape_(shape),
        state_(seed * 0x9e3779b97f4a7c15ULL + 1),
        left_(shape.statements) {}

  void run() {
    function_.isSelected = function_.hasLogicalGraph = true;
    function_.frame = {{.sizeBytes = 8}, {.sizeBytes = below(2) ? 9000U : 16U, .alignBytes = below(4) ? 4U : 64U}};
    function_.kernel.enabledInputs = bit(KernelInput::PrivateSegmentBuffer) | bit(KernelInput::KernargPointer) |
                                     bit(KernelInput::FlatScratchInit) | bit(KernelInput::ScratchWaveOffset);
    block_ = function_.addBlock();
    variables_ = {function_.addValue(2), function_.addValue(1, Bank::Vector)};
    add(Pseudo::Entry, {variables_[0].fixedTo(sgpr(4)), variables_[1].fixedTo(vgpr(0))}, {});
    variables_.push_back(define(Bank::Vector, 16));
    variables_.push_back(define(Bank::Scalar, 8));
    while (variables_.size() < shape_.variables) {
      static constexpr unsigned kSizes[] = {1, 1, 1, 1, 2, 2, 3, 4, 8};
      variables_.push_back(define(below(2) ? Bank::Vector : Bank::Scalar, kSizes[below(9)]));
    }
    while (left_) region(0);
    for (const Operand& variable : variables_)
      if (below(4)) add(Pseudo::InlineAsm, {}, {Operand::ofText(0), variable});
    if (function_.isKernel()) {
      add(Op::SEndpgm, {}, {});
    } else {
      add(Pseudo::Return, {}, {pick(Bank::Vector, 1).fixedTo(vgpr(0)), pick(Bank::Vector, 1).fixedTo(vgpr(1))});
    }
  }

 private:
  unsigned below(size_t limit) {
    state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
    return unsigned((state_ >> 33) % limit);
  }
  Bank bankOf(const Operand& value) const { return function_[value.value()].bank; }
  static Operand scc() { return Operand::ofReg(Reg::Scc).withFlags(OperandFlag::Implicit); }
  Operand exec() const { return Operand::ofReg(Reg::Exec, target_.maskDwords()); }
  Op forMask(Op narrow, Op wide) const { return target_.waveSize == 32 ? narrow : wide; }

  Inst& add(Opcode opcode, std::initializer_list<Operand> results, std::initializer_list<Operand> sources,
            uint32_t flags = 0) {
    Inst& inst = *function_[block_].insts.emplace_back(function_.create(opcode, results, sources));
    inst.flags = flags;
    return inst;
  }

  Operand pick(Bank bank, unsigned dwords) {
    for (unsigned tries = 0; tries < 30; ++tries) {
      const Operand& variable = variables_[below(variables_.size())];
      if (bankOf(variable) == bank && variable.dwords >= dwords)
        return variable.part(below(variable.dwords - dwords + 1U), dwords);
    }
    const Operand fresh = function_.addValue(dwords, bank);
    add(Pseudo::InlineAsm, {fresh}, {Operand::ofText(0)});
    return fresh;
  }

  Operand piece(Bank bank, unsigned dwords) {
    const unsigned kind = below(12);
    if (kind == 0 && dwords <= 2) return Operand::constant(below(2) ? below(60) : state_, dwords);
    if (kind == 1) return Operand::undef(dwords);
    if (kind == 2 && dwords == 1) return Operand::ofFrame(below(2), int32_t(below(3)) * 4 - 4);
    return pick(kind == 3 ? Bank::Scalar : bank, dwords);
  }

  Operand define(Bank bank, unsigned dwords) {
    const Operand result = function_.addValue(dwords, bank);
    const unsigned kind = below(8);
    const Op matrix = target_.hasAgprs ? Op::VMfmaF3232x32x8f16 : Op::None;
    if (kind == 0) {
      add(Pseudo::Copy, {result}, {piece(bank, dwords)});
    } else if (kind <= 2 && dwords > 1) {
      std::vector<Operand> pieces;
      for (unsigned filled = 0; filled < dwords; filled += pieces.back().dwords)
        pieces.push_back(piece(bank, 1 + below(dwords - filled)));
      function_[block_].insts.push_back(function_.create(Pseudo::Pack, std::span(&result, 1), pieces));
    } else if (kind == 3) {
      add(Pseudo::InlineAsm, {result},
          {Operand::ofText(0), pick(bank, dwords).withFlags(OperandFlag::Tied), pick(bank, 1)});
    } else if (dwords == 16 && matrix != Op::None) {
      add(matrix, {result}, {pick(bank, 2), pick(bank, 2), pick(bank, 16)});
    } else if (dwords == 1 && bank == Bank::Vector) {
      add(Op::VFmaF32, {result}, {pick(bank, 1), pick(Bank::Scalar, 1), pick(bank, 1)});
    } else {
      add(Pseudo::InlineAsm, {result.withFlags(below(3) ? 0 : OperandFlag::EarlyClobber)},
          {Operand::ofText(0), pick(bank, 1 + below(2)), pick(Bank::Scalar, 1 + below(4))});
    }
    return result;
  }

  void statement() {
    const size_t at = below(variables_.size()), other = below(variables_.size());
    const Operand old = variables_[at];
    const unsigned kind = below(24);
    if (kind < 3 && bankOf(old) == bankOf(variables_[other]) && old.dwords == variables_[other].dwords) {
      std::swap(variables_[at], variables_[other]);
    } else if (kind == 3 && shape_.hasCalls) {
      const Operand result = function_.addValue(1, Bank::Vector);
      add(Pseudo::Call, {result.fixedTo(vgpr(0))},
          {pick(Bank::Scalar, 2), Operand::off(), pick(Bank::Vector, 1).fixedTo(vgpr(0)),
           piece(Bank::Vector, 1).fixedTo(vgpr(1)), pick(Bank::Scalar, 2).fixedTo(sgpr(4))});
      variables_[1] = result;
    } else if (kind == 4) {
      const Operand chosen = function_.addValue(1);
      add(Op::SCmpEqU32, {scc()}, {pick(Bank::Scalar, 1), Operand::c32(1)});
      variables_[at] = define(bankOf(old), old.dwords);
      add(Op::SCselectB32, {chosen}, {pick(Bank::Scalar, 1), Operand::c32(0), scc()});
    } else {
      variables_[at] = define(bankOf(old), old.dwords);
    }
  }

  void region(unsigned depth) {
    for (unsigned count = below(depth ? 8 : 12); count && left_; --count) {
      --left_;
      const unsigned kind = depth < 4 ? below(20) : 19;
      if (kind < 2) {
        branch(depth + 1, kind == 0);
      } else if (kind == 2) {
        loop(depth + 1);
      } else {
        statement();
      }
    }
  }

  void connect(BlockId from, BlockId to, bool isLinear, bool isLogical) {
    if (isLinear) function_[from].succs.push_back(to), function_[to].preds.push_back(from);
    if (isLogical) function_[from].logicalSuccs.push_back(to), function_[to].logicalPreds.push_back(from);
  }

  void endInUniformBranch() {
    add(Op::SCmpEqU32, {scc()}, {pick(Bank::Scalar, 1), Operand::c32(0)});
    add(Op::SCbranchScc1, {}, {Operand::ofBlock(block_), scc()});
  }

  void branch(unsigned depth, bool diverges) {
    const bool hasElse = below(2);
    const Operand saved = function_.addLaneMask(target_.maskDwords());
    if (diverges) {
      const Operand condition = function_.addLaneMask(target_.maskDwords());
      add(Op::VCmpLtF32, {condition}, {pick(Bank::Vector, 1), pick(Bank::Vector, 1)});
      add(Pseudo::LaneBranch, {}, {condition, Operand::ofBlock(block_), Operand::ofBlock(block_)}, InstFlag::ExecSetup);
      add(forMask(Op::SAndSaveexecB32, Op::SAndSaveexecB64), {saved, exec().withFlags(OperandFlag::Implicit), scc()},
          {condition}, InstFlag::ExecSetup);
      add(Op::SCbranchExecz, {}, {Operand::ofBlock(block_)});
    } else {
      endInUniformBranch();
    }
    const BlockId head = block_;
    const Variables before = variables_;
    connect(head, block_ = function_.addBlock(), true, true);
    region(depth);
    const BlockId thenEnd = block_;
    const Variables afterThen = variables_;

    variables_ = before;
    BlockId elseEnd = head, skipper = head;
    if (hasElse) {
      if (diverges) {
        skipper = block_ = function_.addBlock();
        connect(head, skipper, true, false);
        connect(thenEnd, skipper, true, false);
        add(forMask(Op::SAndn2B32, Op::SAndn2B64), {exec(), scc()}, {saved, exec()}, InstFlag::ExecSetup);
      }
      block_ = function_.addBlock();
      connect(skipper, block_, true, false);
      connect(head, block_, false, true);
      region(depth);
      elseEnd = block_;
    }
    block_ = function_.addBlock();
    connect(diverges && hasElse ? skipper : thenEnd, block_, true, false);
    connect(thenEnd, block_, false, true);
    connect(elseEnd, block_, true, true);
    for (size_t at = 0; at < variables_.size(); ++at) {
      if (diverges && bankOf(before[at]) == Bank::Scalar) {
        variables_[at] = before[at];
      } else if (afterThen[at] != variables_[at]) {
        const Operand merged = function_.addValue(before[at].dwords, bankOf(before[at]));
        add(Pseudo::Phi, {merged}, {below(12) ? afterThen[at] : Operand::undef(merged.dwords), variables_[at]});
        variables_[at] = merged;
      }
    }
    if (diverges) add(forMask(Op::SMovB32, Op::SMovB64), {exec()}, {saved}, InstFlag::ExecSetup);
  }

  void loop(unsigned depth) {
    const BlockId preheader = block_, header = block_ = function_.addBlock();
    connect(preheader, header, true, true);
    std::vector<std::pair<size_t, Inst*>> phis;
    const unsigned odds = 1 + below(4);
    for (size_t at = 0; at < variables_.size(); ++at) {
      if (below(odds)) continue;
      const Operand carried = function_.addValue(variables_[at].dwords, bankOf(variables_[at]));
      phis.emplace_back(at, &add(Pseudo::Phi, {carried}, {variables_[at], Operand::off()}));
      variables_[at] = carried;
    }
    const Variables atTop = variables_;
    region(depth);
    for (const auto& [at, phi] : phis) {
      phi->source(1) = variables_[at];
      if (!below(6)) variables_[at] = atTop[at];
    }
    endInUniformBranch();
    const BlockId latch = block_;
    connect(latch, header, true, true);
    connect(latch, block_ = function_.addBlock(), true, true);
  }

  Function& function_;
  const Target& target_;
  RandomCodeShape shape_;
  uint64_t state_;
  unsigned left_;
  BlockId block_ = BlockId::None;
  Variables variables_;
};
}  // namespace

void makeRandomMachineCode(Function& function, const Target& target, RandomCodeShape shape, uint32_t seed) {
  Generator(function, target, shape, seed).run();
}
}  // namespace swell
