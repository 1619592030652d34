#include "sim/checks/wait_state_rules.h"

#include <algorithm>
#include "isa/chip_quirks.h"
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
bool swapsLanes(const Step& step) { return step.is(Op::VPermlane16SwapB32) || step.is(Op::VPermlane32SwapB32); }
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
  const bool picksByte = step.info->has(Trait::Scaled) && step.inst.sources[2].mods & OperandMod::High;
  return step.info->format == Format::Valu && (picksByte || step.inst.results[0].mods & OperandMod::High);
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
      if (isMatrix(second_) || swapsLanes(second_) || (target_.overlapsVectorWork && accessesOneLane(second_)))
        require(4, "a lane access or a matrix instruction after a vector instruction wrote exec");
    }
    if (target_.hasUnifiedVgprs && first_.info->has(Trait::Dot) && second_.isValu() && !isMatrix(second_) &&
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
    if (isMatrix(second_) && !(target_.hasSeparateAgprs() && isAgpr(use.reg())))
      require(2, "a matrix instruction's read of a register that a vector instruction wrote");
    if (swapsLanes(second_)) require(2, "swapping lanes of a VGPR that a vector instruction wrote");
    if (target_.hasSeparateAgprs()) return onMoveOfAccumulator(use);
    if (target_.hasUnifiedVgprs && first_.info->has(Trait::Dot) &&
        !(second_.is(first_.inst.op) && use.operand == kAddend))
      require(3, "reading the result of a dot product");
    if (!target_.overlapsVectorWork || !second_.isValu()) return;
    if (accessesOneLane(second_) && use.operand == 0)
      require(1, "reading a lane of a VGPR that a vector instruction wrote");
    if (shiftsResult(first_)) require(1, "reading a result that op_sel or SDWA placed");
    if (first_.info->has(Trait::Transcendental) && !second_.info->has(Trait::Transcendental))
      require(1, "reading the result of a transcendental instruction");
  }

  /// Where accumulator registers have a file of their own.
  void onMoveOfAccumulator(const RegisterUse& use) {
    if (first_.is(Op::VAccvgprWriteB32))
      require(isMatrix(second_) && isAccumulator(second_, use) ? 1 : 3, "reading what v_accvgpr_write wrote");
    if (second_.is(Op::VAccvgprWriteB32)) require(2, "v_accvgpr_write of a VGPR that a vector instruction wrote");
    if (first_.is(Op::VAccvgprReadB32) && !second_.isValu())
      require(2, "a memory access with what v_accvgpr_read wrote");
  }

  unsigned passes() const { return matrixPasses(first_.inst.op, first_.inst.mods.matrix, target_); }
  /// Before gfx942, the f32 instructions have the wait states of the narrower ones.
  bool isXdl() const {
    return first_.info->has(Trait::Xdl) || (!target_.overlapsVectorWork && !isDoubleMatrix(first_));
  }
  bool isSmallDouble() const { return first_.is(Op::VMfmaF644x4x4f64); }
  bool isOn(MatrixUnit unit) const { return target_.matrixUnit == unit; }

  unsigned untilWritten() const {
    if (isSmallDouble()) return 6;
    if (isDoubleMatrix(first_)) return isOn(MatrixUnit::Cdna4) ? 19 : 11;
    if (!isXdl() || isOn(MatrixUnit::Cdna1)) return passes() + 2;
    return passes() + (isOn(MatrixUnit::Cdna4) && passes() > 2 ? 4 : 3);
  }

  unsigned untilRead() const {
    if (isOn(MatrixUnit::Cdna1) && isMatrix(second_)) return 4;
    if (isDoubleMatrix(first_) && !second_.isValu()) return isSmallDouble() ? 9 : 18;
    return untilWritten();
  }

  void afterMatrix() {
    const RegisterUse& result = first_.writes[0];
    for (const RegisterUse& use : second_.reads) {
      if (!use.overlaps(result)) continue;
      if (!isMatrix(second_) || !isAccumulator(second_, use)) {
        require(untilRead(), "reading the result of a matrix instruction");
      } else if (use.first != result.first || use.count != result.count) {
        require(untilPartlyAccumulated(), "accumulating onto the result of a matrix instruction");
      } else if (!second_.is(first_.inst.op) && target_.hasMixedAccumulationHazard) {
        require(untilPartlyAccumulated(), "accumulating onto another kind of matrix instruction (mixed-accumulation)");
      } else {
        require(untilAccumulated(), "accumulating onto the result of a matrix instruction");
      }
    }
    if (!second_.isValu() || isMatrix(second_)) return;
    const bool isFirstUnit = isOn(MatrixUnit::Cdna1);
    if (findOverlap(second_.writes, result))
      require(isFirstUnit ? passes() - 1 : untilWritten(), "overwriting the result of a matrix instruction");
    for (const RegisterUse& use : first_.reads)
      if (isXdl() && isAccumulator(first_, use) && findOverlap(second_.writes, use))
        require(isFirstUnit ? std::max(passes(), 3U) - 3 : passes() - 1,
                "overwriting the accumulator that a matrix instruction reads");
  }

  unsigned untilAccumulated() const {
    if (isSmallDouble()) return second_.is(first_.inst.op) ? 4 : 0;
    return target_.overlapsVectorWork && isXdl() && passes() == 2 ? 2 : 0;
  }

  unsigned untilPartlyAccumulated() const {
    if (isOn(MatrixUnit::Cdna1)) return 2;
    const bool isSecondXdl = isOn(MatrixUnit::Cdna2) ? !isDoubleMatrix(second_) : second_.info->has(Trait::Xdl);
    if (!isXdl() && isSecondXdl) return 0;
    if (isDoubleMatrix(first_)) return isSmallDouble() ? 4 : passes() + 1;
    if (isOn(MatrixUnit::Cdna2)) return passes() + !isSecondXdl;
    const bool takesOneMore = isOn(MatrixUnit::Cdna4) && (isSecondXdl || passes() > 2);
    return isXdl() ? passes() + 1 + takesOneMore : passes();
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
