#include "sim/step.h"

#include <algorithm>

#include "sim/address_map.h"
#include "sim/checks/forwarding_hazards.h"
#include "sim/garbage.h"
#include "sim/semantics/handlers.h"

namespace swell::sim {
namespace {
uint8_t halvesOf(const MachineInst& inst, const MachineOperand& operand, OperandType type, const Target& target) {
  const OpInfo& row = info(inst.op);
  if (!target.hasTrue16 || !isVgpr(operand.reg) || operand.dwords > 1) return RegisterUse::Both;
  if (row.format == Format::Valu && is16Bit(type))
    return operand.mods & OperandMod::High ? RegisterUse::High : RegisterUse::Low;
  return RegisterUse::Both;
}

/// A narrow load or store touches one half of its data register.
uint8_t dataHalvesOf(const OpInfo& row, bool isResult) {
  if (row.has(Trait::D16High)) return RegisterUse::High;
  const bool isNarrow = row.memoryBytes == 1 || row.memoryBytes == 2;
  return isNarrow && (!isResult || row.has(Trait::D16)) ? RegisterUse::Low : RegisterUse::Both;
}

bool isRealRegister(const MachineOperand& operand) {
  return operand.kind == MachineOperand::Kind::Register && operand.reg != Reg::Null;
}

void listUses(const MachineInst& inst, const Target& target, Step& step) {
  const OpInfo& row = info(inst.op);
  for (uint8_t index = 0; index < inst.resultCount; ++index) {
    const MachineOperand& result = inst.results[index];
    if (!isRealRegister(result)) continue;
    const OperandType type = row.results[index].type;
    const uint8_t halves =
        row.accessesMemory() && !isScalar(result.reg) ? dataHalvesOf(row, true) : halvesOf(inst, result, type, target);
    step.writes.push_back({uint16_t(result.reg), result.dwords, halves, index, type == OperandType::Mask});
  }
  for (uint8_t index = 0; index < inst.sourceCount; ++index) {
    const MachineOperand& source = inst.sources[index];
    const OperandInfo place = index < row.sourceCount ? row.sources[index] : OperandInfo{};
    // A load into half a register leaves the other half where it is.
    if (!isRealRegister(source) || (row.has(Trait::Loads) && place.takes(Accepts::Tied))) continue;
    const bool isStoredData = row.has(Trait::Stores) && !row.has(Trait::Loads) && index + 1 == inst.sourceCount;
    const uint8_t halves = isStoredData ? dataHalvesOf(row, false) : halvesOf(inst, source, place.type, target);
    step.reads.push_back({uint16_t(source.reg), source.dwords, halves, index, place.type == OperandType::Mask});
  }
  const auto mask = [&](Reg reg) {
    return RegisterUse{.first = uint16_t(reg), .count = uint8_t(target.maskDwords()), .isMask = true};
  };
  if (row.has(Trait::ReadsVcc)) step.reads.push_back(mask(Reg::Vcc));
  if (row.has(Trait::WritesExec)) step.writes.push_back(mask(Reg::Exec));
  if (readsM0(inst.op, inst.mods, target)) step.reads.push_back({uint16_t(Reg::M0), 1});
}

void makeConstant(MachineOperand& operand, uint64_t value) {
  operand.kind = MachineOperand::Kind::Constant;
  operand.reg = Reg::None;
  operand.constant = operand.dwords > 1 ? value : static_cast<uint32_t>(value);
}

void simplifyOperands(MachineInst& inst, Step& step) {
  const OpInfo& row = info(inst.op);
  for (MachineOperand& result : inst.results)
    if (result.reg == Reg::Null) result.reg = kDiscarded;
  for (unsigned index = 0; index < inst.sourceCount; ++index) {
    MachineOperand& source = inst.sources[index];
    const OperandType type = index < row.sourceCount ? row.sources[index].type : OperandType::None;
    if (type == OperandType::SignedImm16 || type == OperandType::Label)
      source.constant = static_cast<uint64_t>(int64_t{static_cast<int16_t>(source.constant)});
    if (source.kind != MachineOperand::Kind::Register) continue;
    switch (source.reg) {
      case Reg::Null: makeConstant(source, 0); break;
      case Reg::SharedBase: makeConstant(source, kLdsAperture); break;
      case Reg::SharedLimit: makeConstant(source, kLdsAperture + UINT32_MAX); break;
      case Reg::PrivateBase: makeConstant(source, kScratchAperture); break;
      case Reg::PrivateLimit: makeConstant(source, kScratchAperture + UINT32_MAX); break;
      case Reg::Vccz:
      case Reg::Execz: step.readsZeroFlags = true; [[fallthrough]];
      case Reg::Scc: source.dwords = 1; break;
      default: break;
    }
  }
}

Handler chooseHandler(Step& step, const Target& target) {
  switch (step.info->format) {
    case Format::Sop1:
    case Format::Sop2:
    case Format::Sopk:
    case Format::Sopc:
    case Format::Sopp:
      if (const Handler control = prepareControl(step, target)) return control;
      if (const Handler scalarFloat = prepareLaneOperation(step, target)) return scalarFloat;
      return prepareScalarAlu(step);
    case Format::Smem: return runScalarMemory;
    case Format::Valu:
    case Format::Vop3p:
    case Format::Mfma:
      if (step.info->unit == Unit::Matrix) return prepareMatrix(step, target);
      if (const Handler conversion = prepareSmallFloatConversion(step, target)) return conversion;
      if (const Handler crossLane = prepareCrossLane(step)) return crossLane;
      return prepareLaneOperation(step, target);
    case Format::Ds: return step.info->has(Trait::Gws) ? runGws : prepareLds(step, target);
    case Format::Flat:
    case Format::Global:
    case Format::Scratch: return prepareFlat(step, target);
    case Format::Buffer:
    case Format::TypedBuffer: return prepareBuffer(step, target);
    case Format::Export: return runExport;
    case Format::Image: return prepareImage(step);
  }
  return nullptr;
}
}  // namespace

Step makeStep(std::span<const MachineInst> decoded, uint32_t address, const Target& target) {
  Step step{.info = &info(decoded[0].op), .address = address, .sizeBytes = decoded[0].sizeBytes, .inst = decoded[0]};
  step.isCounted = !step.info->has(Trait::Wait) && !step.is(Op::SNop) && !step.is(Op::SDelayAlu) &&
                   !step.is(Op::SClause) && !step.is(Op::SWaitcntDepctr);
  for (const MachineInst& inst : decoded) listUses(inst, target, step);
  for (const std::span<const RegisterUse> uses : {std::span<const RegisterUse>(step.reads), {step.writes}})
    for (const RegisterUse& use : uses)
      if (isVgpr(use.reg())) step.vgprsNeeded = std::max(step.vgprsNeeded, uint16_t(use.end() - number(vgpr(0))));
  for (const RegisterUse& use : step.writes) step.touched.add(use);
  for (const RegisterUse& use : step.reads) step.touched.add(use);
  step.signature = scramble(address);
  step.forwarding = ForwardingHazards::roleOf(step, target);

  simplifyOperands(step.inst, step);
  step.hasSecond = decoded.size() == 2;
  if (step.hasSecond) simplifyOperands(step.second = decoded[1], step);
  step.run = chooseHandler(step, target);
  step.needsCare |= step.readsZeroFlags || step.info->has(Trait::IndexedByM0 | Trait::Gws) || step.is(Op::SMemtime) ||
                    step.is(Op::SMemrealtime);
  return step;
}
}  // namespace swell::sim
