#include "sim/program.h"

#include <algorithm>
#include <cstring>

#include "isa/decode.h"
#include "isa/immediates.h"
#include "isa/print.h"
#include "sim/checks/operand_rules.h"
#include "sim/wave.h"
#include "target/occupancy.h"

namespace swell::sim {
namespace {
void moveRegister(MachineOperand& operand, uint32_t distance, const Target& target) {
  if (operand.kind != MachineOperand::Kind::Register || !distance) return;
  const unsigned fileEnd = isScalar(operand.reg) ? target.addressableSgprs : (number(operand.reg) | 255) + 1;
  if (uint64_t{number(operand.reg)} + distance + operand.dwords > fileEnd)
    fault("indexes {} by {}, which is beyond the register file", registerName(operand.reg, operand.dwords), distance);
  operand.reg = operand.reg + distance;
}

struct Distances {
  uint32_t source, result;
};

Distances relativeMoveDistances(Op op, uint32_t m0) {
  switch (op) {
    case Op::SMovrelsB32:
    case Op::SMovrelsB64:
    case Op::VMovrelsB32: return {m0, 0};
    case Op::SMovreldB32:
    case Op::SMovreldB64:
    case Op::VMovreldB32: return {0, m0};
    case Op::VMovrelsdB32: return {m0, m0};
    default: return {m0 & 0x3ff, m0 >> 16 & 0x3ff};
  }
}

void applyRelativeMove(MachineInst& inst, uint32_t m0, const Target& target) {
  const Distances distances = relativeMoveDistances(inst.op, m0);
  moveRegister(inst.sources[0], distances.source, target);
  moveRegister(inst.results[0], distances.result, target);
  if (inst.op != Op::VSwaprelB32) return;
  inst.results[1].reg = inst.sources[0].reg;
  inst.sources[1].reg = inst.results[0].reg;
}

void applyGprIndex(MachineInst& inst, uint32_t m0, const Target& target) {
  const uint32_t index = m0 & 0xff, indexed = m0 >> 12;
  for (unsigned place = 0; place < inst.sourceCount; ++place) {
    const unsigned flag =
        info(inst.op).sources[place].takes(Accepts::Tied) ? unsigned{GprIndexMode::Result} : 1U << place;
    if (indexed & flag && Wave::isVector(inst.sources[place])) moveRegister(inst.sources[place], index, target);
  }
  if (indexed & GprIndexMode::Result && Wave::isVector(inst.results[0])) moveRegister(inst.results[0], index, target);
}
}  // namespace

Program::Program(const Dispatch& dispatch)
    : module_(dispatch.module),
      entryName_(dispatch.packet.kernel),
      target_(dispatch.target),
      sgprs_(dispatch.sgprs),
      vgprs_(dispatch.vgprs),
      agprs_(dispatch.agprs) {}

std::string_view Program::codeAt(uint32_t address) const {
  for (const LoadedSegment& segment : module_.object().segments)
    if (segment.isExecutable && address % 4 == 0 && address - segment.address < segment.sizeBytes)
      return module_.image().substr(address, segment.address + segment.sizeBytes - address);
  return {};
}

Step& Program::add(uint32_t address) {
  const std::string_view code = codeAt(address);
  if (code.empty()) fault("lies outside the code");
  MachineInst decoded[2];
  const unsigned count = decode(code, target_, decoded);
  if (!count) fault("is not an instruction of {}", target_.name);
  auto step = std::make_unique<Step>(makeStep({decoded, count}, address, target_));
  if (!step->run) refuseInstruction();
  checkRegisters(*step);
  checkOperandRules(*step, target_, vgprs_);
  const size_t page = address / kPageBytes;
  if (page >= pages_.size()) pages_.resize(page + 1);
  if (!pages_[page]) pages_[page] = std::make_unique<Page>();
  (*pages_[page])[address % kPageBytes / 4] = step.get();
  return *steps_.emplace_back(std::move(step));
}

/// The count of VGPRs can change while a wave runs, so the executor checks those.
void Program::checkRegisters(const Step& step) {
  const Target& target = target_;
  for (const std::span<const RegisterUse> uses : {std::span<const RegisterUse>(step.reads), {step.writes}}) {
    for (const RegisterUse& use : uses) {
      const auto name = [&] { return registerName(use.reg(), use.count); };
      if (isAgpr(use.reg()) && use.end() - number(agpr(0)) > agprs_)
        fault("uses {}, but the descriptor gives the wave {} accumulator registers", name(), agprs_);
      if (target.alignsVgprTuples && !use.isScalar() && use.count > 1 && use.first % 2)
        fault("uses {}, but on {} a tuple must start at an even register", name(), target.name);
      if (isSgpr(use.reg())) sgprsUsed_ = std::max(sgprsUsed_, use.end());
      usesVcc_ |= use.covers(Reg::Vcc) || use.covers(Reg::VccHi);
      usesFlatScratch_ |= use.covers(Reg::FlatScratch) || use.covers(Reg::FlatScratchHi);
    }
  }
  const unsigned needed = totalSgprs(target, sgprsUsed_, usesVcc_, usesFlatScratch_);
  if (needed > sgprs_)
    fault("brings the SGPRs in use to {}, and {} for VCC and its kin, but the descriptor gives the wave {}", sgprsUsed_,
          needed - sgprsUsed_, sgprs_);
}

Step Program::withIndexApplied(const Step& step, const Wave& wave) {
  MachineInst decoded[2];
  decode(codeAt(step.address), target_, decoded);
  if (step.info->has(Trait::IndexedByM0)) {
    applyRelativeMove(decoded[0], wave.scalar(Reg::M0), target_);
  } else {
    applyGprIndex(decoded[0], wave.scalar(Reg::M0), target_);
  }
  Step indexed = makeStep({decoded, 1}, step.address, target_);
  checkRegisters(indexed);
  return indexed;
}

std::string Program::textAt(uint32_t address) const {
  const std::string_view code = codeAt(address);
  MachineInst decoded[2];
  const unsigned count = decode(code, target_, decoded);
  std::string text;
  for (unsigned index = 0; index < count; ++index) printInst(text, decoded[index], target_);
  if (count || code.size() < 4) return count ? text : "the next instruction";
  uint32_t word = 0;
  std::memcpy(&word, code.data(), sizeof word);
  return format(".long 0x{:x}", word);
}

std::string Program::placeOf(uint32_t address) const {
  std::string place = format("0x{:x}", address);
  const ObjectSymbol* const function = module_.object().functionAt(address);
  if (function && function->name != entryName_) append(place, " in '{}'", function->name);
  if (const std::string line = module_.object().lines.describe(address); !line.empty()) append(place, " ({})", line);
  return place;
}
}  // namespace swell::sim
