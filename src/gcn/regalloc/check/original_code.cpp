#include "gcn/regalloc/check/original_code.h"

#include "ir/effects.h"
#include "isa/opcodes.h"

namespace swell::regalloc {
namespace {
bool onlyCopies(const Inst& inst) {
  if (inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack) || inst.is(Pseudo::ImplicitDef)) return true;
  const bool isMove = inst.is(Op::SMovB32) || inst.is(Op::SMovB64) || inst.is(Op::VMovB32) || inst.is(Op::VMovB64);
  return isMove && inst.encoding <= Encoding::Short && inst.result().isValue() && inst.source(0).isConstant() &&
         !inst.source(0).mods && !inst.has(InstFlag::WholeWave);
}

void noteResults(OriginalCode& code, const Inst& inst, uint32_t block, int32_t phi) {
  for (const Operand& result : inst.results()) {
    if (!result.isValue()) continue;
    OriginalCode::Definition& definition = code.values[result.id()];
    definition.block = block;
    definition.phi = phi;
    if (inst.is(Pseudo::Entry)) definition.entryRegister = result.reg;
    if (onlyCopies(inst)) {
      for (const Operand& source : inst.sources())
        for (unsigned at = 0; at < source.dwords && !source.has(OperandFlag::Implicit); ++at)
          definition.contents.push_back(code.contentOf(source, at));
      continue;
    }
    for (unsigned at = 0; at < result.dwords; ++at) {
      const Content own{Content::Kind::Value, result.id(), at};
      // A phi of one source that needs no register needs none either.
      const Content source = phi >= 0 && inst.sourceCount == 1 ? code.contentOf(inst.source(0), at) : own;
      const bool needsNone = source.kind == Content::Kind::Constant || source.kind == Content::Kind::Anything;
      definition.contents.push_back(needsNone ? source : own);
    }
  }
}
}  // namespace

OriginalCode::OriginalCode(const Function& function) : blocks(function.blockCount()), values(function.valueCount()) {
  for (uint32_t value = 0; value < function.valueCount(); ++value)
    values[value].isVector = function.values[value].bank != Bank::Scalar;
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const Block& block = function.blocks[at];
    CodeBlock& copy = blocks[at];
    copy.scalarPreds = block.preds;
    copy.vectorPreds = function.hasLogicalGraph ? block.logicalPreds : block.preds;
    bool isAtTop = true, isPastBranch = false;
    for (const Inst* inst : block.insts) {
      const bool isPhi = inst->is(Pseudo::Phi);
      noteResults(*this, *inst, at, isPhi ? int32_t(copy.phis.size()) : -1);
      isPastBranch |= inst->is(Pseudo::LaneBranch);
      isAtTop &= isPhi || (inst->has(InstFlag::ExecSetup) && !isPastBranch);
      if (inst->is(Pseudo::LaneBranch) || inst->is(Pseudo::Entry) || inst->is(Pseudo::DebugValue)) continue;
      const bool setsExec = inst->has(InstFlag::ExecSetup) && writesExec(*inst);
      (isPhi ? copy.phis : copy.insts)
          .push_back({inst,
                      inst->opcode,
                      {inst->results().begin(), inst->results().end()},
                      {inst->sources().begin(), inst->sources().end()},
                      onlyCopies(*inst),
                      setsExec && isAtTop,
                      setsExec && !isAtTop});
    }
  }
}

Content OriginalCode::contentOf(const Operand& operand, unsigned dword) const {
  switch (operand.kind) {
    case Operand::Kind::Value: {
      const std::vector<Content>& contents = values[operand.id()].contents;
      return operand.first + dword < contents.size() ? contents[operand.first + dword] : Content{};
    }
    case Operand::Kind::Constant: return {Content::Kind::Constant, uint32_t(operand.part(dword).bits)};
    case Operand::Kind::Frame: return {Content::Kind::FrameAddress, operand.id(), uint32_t(operand.addend())};
    case Operand::Kind::Register: return {Content::Kind::Register, number(operand.reg) + dword};
    default: return {};
  }
}
}  // namespace swell::regalloc
