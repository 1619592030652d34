#include "sim/checks/wait_state_rules.h"

#include "isa/immediates.h"

namespace swell::sim {
namespace {
constexpr uint8_t kAddend = 2;

bool writes(const Step& step, Reg reg, uint8_t count) { return findOverlap(step.writes, {uint16_t(reg), count}); }
bool isSetreg(const Step& step) { return step.is(Op::SSetregB32) || step.is(Op::SSetregImm32B32); }
bool isMatrix(const Step& step) { return step.info->unit == Unit::Matrix; }
bool isDoubleMatrix(const Step& step) { return isMatrix(step) && step.info->results[0].type == OperandType::F64; }
bool accessesOneLane(const Step& step) {
  return step.is(Op::VReadlaneB32) || step.is(Op::VWritelaneB32) || step.is(Op::VReadfirstlaneB32);
}
bool takesCarryIn(const Step& step) {
  return step.is(Op::VAddcU32) || step.is(Op::VSubbU32) || step.is(Op::VSubbrevU32);
}

/// The source that a matrix instruction adds its product to.
bool isAccumulator(const Step& step, const RegisterUse& use) {
  return use.operand == kAddend + step.info->has(Trait::Sparse);
}

/// Whether the result lands anywhere but at the bottom of its register.
bool shiftsResult(const Step& step) {
  if (step.inst.encoding == Encoding::Sdwa) return step.inst.mods.sdwa.result != SdwaSelect::Dword;
  return step.info->format == Format::Valu && step.inst.results[0].mods & OperandMod::High;
}

class Rules {
 public:
  Rules(const Step& first, const Step& second, const Target& target)
      : first_(first), second_(second), target_(target) {}

  WaitStateNeed apply() {
    if (isSetreg(first_)) afterSetreg();
    if (first_.info->isScalarAlu() && writes(first_, Reg::M0, 1)) afterM0Write();
    if (first_.isVectorMemory() && first_.info->has(Trait::Stores)) afterStore();
    if (isMatrix(first_)) {
      afterMatrix();
    } else if (first_.isValu()) {
      afterValu();
    }
    return need_;
  }

 private:
  void require(unsigned count, const char* cause) {
    if (count > need_.count) need_ = {count, cause};
  }

  void afterSetreg() {
    if (!isSetreg(second_) && !second_.is(Op::SGetregB32)) return;
    if (HwregField::unpack(first_.immediate(1)).id == HwregField::unpack(second_.immediate(isSetreg(second_))).id)
      require(2, "access to a hardware register after s_setreg");
  }

  void afterM0Write() {
    const OpInfo& row = *second_.info;
    if (second_.is(Op::SSendmsg) || second_.is(Op::SSendmsghalt) || second_.is(Op::STtracedata) ||
        second_.inst.mods.gds || row.has(Trait::Gws))
      require(1, "a message or a GWS operation after a write to M0");
    const bool addsLane = second_.is(Op::DsReadAddtidB32) || second_.is(Op::DsWriteAddtidB32);
    if (target_.hasM0AddressHazard &&
        (addsLane || second_.inst.mods.lds || row.has(Trait::LoadsToLds) || row.has(Trait::IndexedByM0)))
      require(1, "addressing by M0 after a write to it");
  }

  void afterStore() {
    if (!second_.isValu() || first_.info->has(Trait::LoadsToLds)) return;
    unsigned needed = target_.overlapsVectorWork ? 2 : 1;
    const bool hasScalarOffset =
        first_.info->isBuffer() && first_.inst.sources[2].kind == MachineOperand::Kind::Register;
    if (hasScalarOffset) needed = target_.hasWideStoreHazard ? 1 : 0;
    for (const RegisterUse& data : first_.reads)
      if (!data.isScalar() && data.count > 2 && findOverlap(second_.writes, data))
        require(needed, hasScalarOffset ? "overwriting the data of a wide store (wide-store-data)"
                                        : "overwriting the data of a store of more than 64 bits");
  }

  void afterValu() {
    for (const RegisterUse& use : second_.reads) {
      if (use.reg() == Reg::Vccz || use.reg() == Reg::Execz) {
        if (second_.isValu() && writes(first_, use.reg() == Reg::Vccz ? Reg::Vcc : Reg::Exec, 2))
          require(5, "reading VCCZ or EXECZ after a vector instruction wrote the mask");
      } else if (findOverlap(first_.writes, use)) {
        use.isScalar() ? onScalarFromValu(use) : onVectorFromValu(use);
      }
    }
    if (writes(first_, Reg::Exec, 2)) {
      if (second_.hasDpp()) require(5, "DPP after a vector instruction wrote exec");
      if (target_.overlapsVectorWork && (accessesOneLane(second_) || isMatrix(second_)))
        require(4, "a lane access or a matrix instruction after a vector instruction wrote exec");
    }
    if (target_.overlapsVectorWork && first_.info->has(Trait::Dot) && second_.isValu() && !isMatrix(second_) &&
        !second_.is(first_.inst.op) && findOverlap(second_.writes, first_.writes[0]))
      require(3, "overwriting the result of a dot product");
  }

  void onScalarFromValu(const RegisterUse& use) {
    if (second_.isVectorMemory()) require(5, "a memory access with an SGPR that a vector instruction wrote");
    if (accessesOneLane(second_) && use.operand == 1)
      require(4, "selecting a lane by an SGPR that a vector instruction wrote");
    if (second_.isValu() && second_.info->has(Trait::ReadsVcc) && use.operand == RegisterUse::kImplicit)
      require(4, "v_div_fmas after a vector instruction wrote VCC");
    if (target_.overlapsVectorWork && second_.isValu() && !(use.isMask && takesCarryIn(second_)))
      require(2, "a vector instruction's read of an SGPR that another wrote");
  }

  void onVectorFromValu(const RegisterUse& use) {
    if (second_.hasDpp()) require(2, "DPP on a VGPR that a vector instruction wrote");
    if (!target_.overlapsVectorWork) return;
    if (first_.info->has(Trait::Dot) && !(second_.is(first_.inst.op) && use.operand == kAddend))
      require(3, "reading the result of a dot product");
    if (!second_.isValu()) return;
    if (isMatrix(second_)) require(2, "a matrix instruction's read of a register that a vector instruction wrote");
    if (accessesOneLane(second_) && use.operand == 0)
      require(1, "reading a lane of a VGPR that a vector instruction wrote");
    if (shiftsResult(first_)) require(1, "reading a result that op_sel or SDWA placed");
    if (first_.info->has(Trait::Transcendental) && !second_.info->has(Trait::Transcendental))
      require(1, "reading the result of a transcendental instruction");
  }

  void afterMatrix() {
    const RegisterUse& result = first_.writes[0];
    const unsigned passes = first_.info->passes;
    const bool isXdl = first_.info->has(Trait::Xdl), isSmallDouble = first_.is(Op::VMfmaF644x4x4f64);
    const unsigned untilWritten = isDoubleMatrix(first_) ? (isSmallDouble ? 6 : 11) : passes + (isXdl ? 3 : 2);
    for (const RegisterUse& use : second_.reads) {
      if (!use.overlaps(result)) continue;
      if (isMatrix(second_) && isAccumulator(second_, use)) {
        const bool isMixed = !second_.is(first_.inst.op) && use.first == result.first && use.count == result.count;
        require(untilAccumulated(use), isMixed
                                           ? "accumulating onto another kind of matrix instruction (mixed-accumulation)"
                                           : "accumulating onto the result of a matrix instruction");
      } else {
        const bool isSlow = isDoubleMatrix(first_) && !second_.isValu();
        require(isSlow ? (isSmallDouble ? 9 : 18) : untilWritten, "reading the result of a matrix instruction");
      }
    }
    if (!second_.isValu() || isMatrix(second_)) return;
    if (findOverlap(second_.writes, result)) require(untilWritten, "overwriting the result of a matrix instruction");
    for (const RegisterUse& use : first_.reads)
      if (isXdl && isAccumulator(first_, use) && findOverlap(second_.writes, use))
        require(passes - 1, "overwriting the accumulator that a matrix instruction reads");
  }

  unsigned untilAccumulated(const RegisterUse& accumulator) const {
    const RegisterUse& result = first_.writes[0];
    const unsigned passes = first_.info->passes;
    const bool isXdl = first_.info->has(Trait::Xdl), isSmallDouble = first_.is(Op::VMfmaF644x4x4f64);
    if (accumulator.first == result.first && accumulator.count == result.count) {
      if (isSmallDouble) return second_.is(first_.inst.op) ? 4 : 0;
      const bool isHandedOn = second_.is(first_.inst.op) || !target_.hasMixedAccumulationHazard;
      if (isHandedOn) return isXdl && passes == 2 ? 2 : 0;
    }
    if (!isXdl && second_.info->has(Trait::Xdl)) return 0;
    if (isDoubleMatrix(first_)) return isSmallDouble ? 4 : 9;
    return passes + isXdl;
  }

  const Step &first_, &second_;
  const Target& target_;
  WaitStateNeed need_;
};
}  // namespace

WaitStateNeed waitStatesBetween(const Step& first, const Step& second, const Target& target) {
  return Rules(first, second, target).apply();
}
}  // namespace swell::sim
