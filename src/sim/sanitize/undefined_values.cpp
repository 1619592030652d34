// UndefinedValues in registers. undefined_memory.cpp has its loads and stores.
#include "sim/sanitize/undefined_values.h"

#include <utility>

#include "isa/operand_shapes.h"

namespace swell::sim {
namespace {
/// Whether a source of an instruction that accesses memory has a part in the address. See isa/machine_inst.h.
bool formsAddress(const OpInfo& row, unsigned source) {
  if (source == RegisterUse::kImplicit) return true;
  switch (row.format) {
    case Format::Ds: return source == 0 && !row.has(Trait::AddressedByLane);
    case Format::Buffer:
    case Format::TypedBuffer: return source < 3;
    case Format::Image: return source != ImageSource::Data;
    default: return source < 2;
  }
}

uint64_t undefinedLanesOfMask(const Wave& wave, Reg reg, const UndefinedRegisters& registers) {
  return (registers.bits(reg, 0) | uint64_t{registers.bits(reg + 1, 0)} << 32) & wave.allLanes;
}

Origin originOfMask(Reg reg, const UndefinedRegisters& registers) {
  return registers.origin(registers.lanes(reg) ? reg : reg + 1);
}
}  // namespace

void UndefinedValues::startWave() {
  registers_.defineAll();
  if (std::exchange(hasUsedPrivate_, false)) startFrame(0);
}

void UndefinedValues::endWave(const Wave& wave) {
  for (RecentStore& store : recentStores_.all()) judge(wave, store);
}

void UndefinedValues::startFrame(uint32_t offset) {
  for (UndefinedBytes& lane : private_) lane.forgetFrom(offset);
}

void UndefinedValues::runWithUndefined(Wave& wave, const Step& step) {
  if (step.info->has(Trait::IndexedByM0)) checkRegister(wave, step.address, Reg::M0, Use::Address);
  if (TrialRuns::canRepeat(step)) {
    trials_.run(wave, step, registers_);
    if (registers_.lanes(Reg::Exec) | registers_.lanes(Reg::ExecHi)) checkExec(wave, step);
    return;
  }
  const uint64_t exec = wave.exec();
  checkOperands(wave, step);
  step.run(wave, step);
  defineResults(step, exec);
}

void UndefinedValues::checkOperands(const Wave& wave, const Step& step) {
  const OpInfo& row = *step.info;
  if (row.has(Trait::Branch)) return checkBranch(wave, step);
  if (row.unit == Unit::Export) return;
  for (const RegisterUse& use : step.reads) {
    if (row.accessesMemory() && !formsAddress(row, use.operand)) continue;
    for (unsigned dword = 0; dword < use.count; ++dword)
      checkRegister(wave, step.address, use.reg() + dword, row.accessesMemory() ? Use::Address : Use::Control);
  }
}

void UndefinedValues::checkBranch(const Wave& wave, const Step& step) {
  if (step.info->has(Trait::ReadsScc)) checkRegister(wave, step.address, Reg::Scc, Use::Branch);
  if (!step.info->has(Trait::ReadsVcc)) return;
  const uint64_t undefined = undefinedLanesOfMask(wave, Reg::Vcc, registers_);
  if (wave.mask(Reg::Vcc) & ~undefined) return;  // it is not zero, whatever the rest is
  uses_.report(wave, step.address, undefined, Use::Branch, originOfMask(Reg::Vcc, registers_));
}

/// Scalar code also runs for branches that no lane has taken.
void UndefinedValues::checkRegister(const Wave& wave, uint32_t address, Reg reg, Use use) {
  if (!registers_.lanes(reg) || !wave.exec()) return;
  const uint64_t lanes = isScalar(reg) ? wave.exec() : registers_.lanes(reg) & wave.exec();
  uses_.report(wave, address, lanes, use, registers_.origin(reg));
  registers_.define(reg, isScalar(reg) ? 1 : lanes);
}

void UndefinedValues::checkExec(const Wave& wave, const Step& step) {
  uses_.report(wave, step.address, undefinedLanesOfMask(wave, Reg::Exec, registers_), Use::Branch,
               originOfMask(Reg::Exec, registers_));
  defineResults(step, 0);
  for (const RegisterUse& use : step.reads)
    for (unsigned dword = 0; use.isScalar() && dword < use.count; ++dword) registers_.define(use.reg() + dword);
}

/// But for what a load has just made undefined.
void UndefinedValues::defineResults(const Step& step, uint64_t exec) {
  for (const RegisterUse& use : step.writes) {
    for (unsigned dword = 0; dword < use.count; ++dword) {
      uint64_t lanes = use.isScalar() ? 1 : exec;
      for (const LoadedRegister& loaded : loaded_)
        if (loaded.reg == use.reg() + dword) lanes &= ~loaded.lanes;
      registers_.define(use.reg() + dword, lanes);
    }
  }
  if (step.info->has(Trait::WritesScc)) registers_.define(Reg::Scc);
}
}  // namespace swell::sim
