#include "gcn/finish/mode_register.h"

#include <algorithm>
#include "gcn/finish/insertions.h"
#include "ir/pseudo.h"
#include "isa/immediates.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr unsigned kKeepDenormals = 3;

enum class F32Denormals : uint8_t { Flushed, Kept };

Inst* createSwitch(Function& function, const Target& target, F32Denormals denormals) {
  const Operand mode = Operand::ofReg(Reg::Mode).withFlags(OperandFlag::Implicit);
  const unsigned f32Bits = denormals == F32Denormals::Kept ? kKeepDenormals : 0;
  if (hasOp(target, Op::SDenormMode)) {
    const unsigned otherBits = function.attributes.f64F16Denormals ? kKeepDenormals : 0;
    return function.create(Op::SDenormMode, {mode}, {Operand::c32(otherBits << 2 | f32Bits)});
  }
  const HwregField field{kDenormalModeField.id, kDenormalModeField.offset, 2};
  return function.create(Op::SSetregImm32B32, {mode}, {Operand::c32(f32Bits), Operand::c32(field.pack())});
}

bool isFloatAtomic(const Inst* inst) {
  if (!inst->isHardware()) return false;
  const OpInfo& row = info(inst->op());
  return row.unit == Unit::VectorMemory && row.has(Trait::Atomic) && isFloat(row.results[0].type);
}

/// s_denorm_mode can reach a floating-point atomic that issued up to three wait states before it.
void keepSwitchesFromAtomics(Function& function) {
  const auto hasAtomic = [](const Block& block) { return std::ranges::any_of(block.insts, isFloatAtomic); };
  if (std::ranges::none_of(function.blocks, hasAtomic)) return;
  Insertions insertions;
  for (Block& block : function.blocks) {
    for (size_t at = 0; at < block.insts.size(); ++at)
      if (block.insts[at]->is(Op::SDenormMode)) insertions.addBefore(at, createControl(function, Op::SNop, 2));
    insertions.applyTo(block);
  }
}

bool needsOwnMode(const Inst& inst) {
  if (!inst.isHardware()) return inst.is(Pseudo::InlineAsm);
  return inst.has(InstFlag::Terminator) || inst.is(Op::SGetregB32) ||
         info(inst.op()).has(Trait::ReadsMode | Trait::WritesMode | Trait::Call | Trait::Terminator);
}
}  // namespace

void switchFloatModes(Function& function, const Target& target) {
  if (function.attributes.f32Denormals) return;
  Insertions insertions;
  for (Block& block : function.blocks) {
    size_t runEnd = 0;  // after the last instruction of the open run, or 0
    for (size_t at = 0; at < block.insts.size(); ++at) {
      const Inst& inst = *block.insts[at];
      if (inst.has(InstFlag::NeedsDenormals)) {
        if (runEnd == 0) insertions.addBefore(at, createSwitch(function, target, F32Denormals::Kept));
        runEnd = at + 1;
      } else if (runEnd && isGluedToPrevious(inst) && runEnd == at) {
        ++runEnd;
      } else if (runEnd && needsOwnMode(inst)) {
        insertions.addBefore(runEnd, createSwitch(function, target, F32Denormals::Flushed));
        runEnd = 0;
      }
    }
    if (runEnd) insertions.addBefore(runEnd, createSwitch(function, target, F32Denormals::Flushed));
    insertions.applyTo(block);
  }
  if (target.hasFloatAtomicModeHazard) keepSwitchesFromAtomics(function);
}
}  // namespace swell
