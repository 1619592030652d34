#include "gcn/select/rules.h"
#include "ir/generic_traits.h"

namespace swell {
namespace {
bool readsVector(const Selector& selector, const Inst& inst) {
  for (const Operand& source : inst.sources())
    if (source.dwords && selector.isVector(source)) return true;
  return false;
}

/// Whether an instruction on uniform sources leaves its result in VGPRs.
bool givesVector(const Selector& selector, const Inst& inst) {
  if (inst.is(Pseudo::InlineAsm)) return false;
  if (!inst.isGeneric()) return readsVector(selector, inst);
  switch (inst.generic()) {
    case Generic::Load: return !isScalarLoad(selector, inst);
    case Generic::Atomic:
    case Generic::CmpXchg:
    case Generic::UAddSat:
    case Generic::USubSat:
    case Generic::SAddSat:
    case Generic::SSubSat:
    case Generic::Permute: return true;
    case Generic::MulHighU:
    case Generic::MulHighS:
    case Generic::MulWideU:
    case Generic::MulWideS: return !hasOp(selector.target, Op::SMulHiU32) || readsVector(selector, inst);
    case Generic::FNeg:
    case Generic::FAbs:
    case Generic::PackHalves: return readsVector(selector, inst);
    // An integer goes back to the scalar unit at once: the rest of a division usually follows.
    case Generic::FloatToUInt: return false;
    default: break;
  }
  if (familyOf(inst) == GenericFamily::Special) return specialResultIsVector(selector, inst);
  return isFloatArithmetic(inst.generic()) || isPair(inst.type) || readsVector(selector, inst);
}

/// Returns whether a Phi is yet to move, because of a value that comes round a loop.
bool sweep(Selector& selector) {
  Function& function = selector.function;
  for (const Block& block : function.blocks) {
    for (const Inst* const inst : block.insts) {
      for (const Operand& result : inst->results()) {
        if (!result.isValue()) continue;
        Value& value = function[result.value()];
        if (result.dwords == 0) {
          value = {value.definition, static_cast<uint8_t>(selector.target.maskDwords()), Bank::Scalar, true};
        } else if (value.bank == Bank::Scalar && givesVector(selector, *inst)) {
          value.bank = Bank::Vector;
        }
      }
    }
  }
  for (const Block& block : function.blocks) {
    for (const Inst* const phi : block.insts) {
      if (!phi->is(Pseudo::Phi)) break;
      if (!selector.isVector(phi->result()) && readsVector(selector, *phi)) return true;
    }
  }
  return false;
}
}  // namespace

void chooseBanks(Selector& selector) {
  // A scalar Phi that still has a source in VGPRs after this reads it back, which is right, if slower.
  constexpr unsigned kMostSweeps = 3;
  for (unsigned round = 1; sweep(selector) && round < kMostSweeps;) ++round;
}
}  // namespace swell
