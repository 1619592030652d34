#include "gcn/finish/reorder/dual_issue.h"

#include <utility>

#include "ir/effects.h"
#include "isa/inline_constants.h"

namespace swell {
namespace {
constexpr unsigned kNoBank = ~0U;

/// The bank of the VGPR that each read port fetches. The third port tells only even from odd.
struct Ports {
  unsigned first = kNoBank, second = kNoBank, third = kNoBank;

  bool clashesWith(const Ports& other) const {
    return (first != kNoBank && first == other.first) || (second != kNoBank && second == other.second) ||
           (third != kNoBank && third == other.third);
  }
  Ports commuted() const { return {second, first, third}; }
};

unsigned bankOf(const Operand& operand, unsigned banks) {
  if (operand.isUndef()) return 0;
  return operand.isReg() && isVgpr(operand.reg) ? number(operand.reg) % banks : kNoBank;
}

Ports portsOf(const Inst& inst, const Target& target) {
  // Two reads of one parity through one port may overtake the write that one of them waits for.
  const unsigned banks = target.hasDualIssueParityHazard ? 2 : 4;
  Ports ports{.first = bankOf(inst.source(0), banks)};
  if (inst.sourceCount > 1) ports.second = bankOf(inst.source(inst.is(Op::VFmamkF32) ? 2 : 1), banks);
  if (inst.sourceCount > 2) ports.third = bankOf(inst.source(2), 2);
  return ports;
}

bool canCommute(const Inst& inst, const Ports& ports) {
  const Op commuted = info(inst.op()).commuted;
  return ports.first != kNoBank && commuted != Op::None && info(commuted).dualNumber != OpInfo::kNoDual;
}

void commute(Inst& inst) {
  std::swap(inst.source(0), inst.source(1));
  inst.opcode = info(inst.op()).commuted;
}

/// A pair has one literal, and reads two scalar values at most, that literal included.
bool scalarsFit(const Inst& one, const Inst& other) {
  SmallVector<Reg, 4> registers;
  const Operand* literal = nullptr;
  for (const Inst* inst : {&one, &other}) {
    const OpInfo& row = info(inst->op());
    for (unsigned at = 0; at < inst->sourceCount; ++at) {
      const Operand& source = inst->source(at);
      if (source.isReg()) {
        if (isScalar(source.reg) && !registers.contains(source.reg)) registers.push_back(source.reg);
      } else if (!source.isConstant()) {
        return false;
      } else if (!row.sources[at].takes(Accepts::Inline) || !isInlineConstant(source.bits, row.sources[at].type)) {
        if (literal && literal->bits != source.bits) return false;
        literal = &source;
      }
    }
  }
  return registers.size() + (literal != nullptr) <= 2;
}

/// Finds an order of each one's sources in which no two reads meet in a bank.
bool resolveBanks(Inst& one, Inst& other, const Target& target) {
  if (target.dualMovesShareNoPort && one.is(Op::VMovB32) && other.is(Op::VMovB32)) return true;
  const Ports ones = portsOf(one, target), others = portsOf(other, target);
  if (!ones.clashesWith(others)) return true;
  if (canCommute(other, others) && !ones.clashesWith(others.commuted())) return commute(other), true;
  if (canCommute(one, ones) && !ones.commuted().clashesWith(others)) return commute(one), true;
  return false;
}
}  // namespace

bool pairForDualIssue(Inst& earlier, Inst& later, const Target& target) {
  const Reg earlierResult = earlier.result().reg, laterResult = later.result().reg;
  if ((number(earlierResult) ^ number(laterResult)) % 2 == 0 || readsRegister(later, earlierResult)) return false;
  // The first half may not overwrite what the second reads.
  const bool keepsOrder = hasEncoding(earlier.op(), Encoding::DualFirst, target);
  if (!keepsOrder && (!hasEncoding(later.op(), Encoding::DualFirst, target) || readsRegister(earlier, laterResult)))
    return false;
  if (!scalarsFit(earlier, later) || !resolveBanks(earlier, later, target)) return false;
  earlier.encoding = keepsOrder ? Encoding::DualFirst : Encoding::DualSecond;
  later.encoding = keepsOrder ? Encoding::DualSecond : Encoding::DualFirst;
  return true;
}
}  // namespace swell
