#include "ir/poison.h"

#include "ir/generic_builder.h"

namespace swell {
namespace {
constexpr unsigned kMostVisits = 24;

/// Whether the result may be poison for a reason other than the sources that a search would look at.
bool mayBringPoison(const Function& function, const Inst& inst) {
  if (inst.has(kPoisonFlags) || inst.is(Pseudo::Phi)) return true;
  switch (inst.generic()) {
    case Generic::Argument: return !function.isKernel();
    case Generic::Load: return inst.memory.space == AddressSpace::Private || inst.memory.space == AddressSpace::Flat;
    case Generic::Call:
    case Generic::ExtractDynamic:
    case Generic::InsertDynamic:
    case Generic::MulU24:
    case Generic::MulS24: return true;
    default: return familyOf(inst) == GenericFamily::IntegerDivision;
  }
}
}  // namespace

uint32_t poisonFlagsAllowedOn(const Inst& inst) {
  if (inst.type != Type::I32 && inst.type != Type::I64) return 0;
  switch (inst.generic()) {
    case Generic::Add:
    case Generic::Sub:
    case Generic::Mul:
    case Generic::MulU24:
    case Generic::MulS24:
    case Generic::Shl: return InstFlag::NoSignedWrap | InstFlag::NoUnsignedWrap;
    case Generic::Or: return InstFlag::Disjoint;
    case Generic::LShr:
    case Generic::AShr:
    case Generic::UDiv:
    case Generic::SDiv: return InstFlag::Exact;
    default: return 0;
  }
}

bool handsPoisonOn(const Inst& inst) {
  if (inst.is(Pseudo::Phi) || inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack)) return true;
  switch (inst.generic()) {
    case Generic::Freeze: return false;
    case Generic::Select:
    case Generic::FNeg:
    case Generic::FAbs:
    case Generic::ExtractDynamic:
    case Generic::InsertDynamic: return true;
    // Known bits see through these.
    case Generic::Intrinsic: {
      const Intrinsic which = intrinsicOf(inst);
      return which == Intrinsic::ReadFirstLane || which == Intrinsic::MaskedCountLow ||
             which == Intrinsic::MaskedCountHigh;
    }
    default: return familyOf(inst) == GenericFamily::Integer || familyOf(inst) == GenericFamily::IntegerDivision;
  }
}

bool mayBePoison(const Function& function, const Operand& operand) {
  SmallVector<Operand, 16> pending;
  pending.push_back(operand);
  for (unsigned visits = 0; !pending.empty(); ++visits) {
    const Operand next = resolve(function, pending.back());
    pending.pop_back();
    if (next.isUndef() || visits == kMostVisits) return true;
    if (!next.isValue() || next.dwords == 0) continue;
    const Inst* const inst = function.definitionOf(next);
    if (!inst || mayBringPoison(function, *inst)) return true;
    if (!handsPoisonOn(*inst)) continue;
    for (const Operand& source : inst->sources()) pending.push_back(source);
  }
  return false;
}
}  // namespace swell
