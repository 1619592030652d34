#include "gcn/regalloc/allocate_registers.h"

#include <algorithm>
#include <optional>

#include "gcn/regalloc/check/allocation_checker.h"
#include "gcn/regalloc/choose_accumulators.h"
#include "gcn/regalloc/count_resources.h"
#include "gcn/regalloc/frame.h"
#include "gcn/regalloc/isolate_operands.h"
#include "gcn/regalloc/prologue.h"
#include "gcn/regalloc/rewrite.h"
#include "gcn/regalloc/spill_and_colour.h"
#include "gcn/regalloc/tuple_elements.h"
#include "ir/calling_convention.h"
#include "ir/module.h"
#include "ir/pseudo.h"

namespace swell {
using namespace regalloc;

namespace {
/// The prologue of a callable function works in the registers below this.
constexpr unsigned kFewestCallableSgprs = 48;

RegisterSet registersFrom(Reg first, unsigned dwords = 1) {
  return RegisterSet::range(number(first), number(first) + dwords);
}

/// Sets a pointer of the stack aside, and refuses code that wants a value of its own there.
void reserveForStack(Allocation& allocation, Reg pointer) {
  allocation.usable[Bank::Scalar].remove(number(pointer));
  const auto takesPointer = [&](const Operand& operand) {
    // As with llc, a mere clobber of the stack pointer is taken to leave it as it was.
    if (operand.isReg() && pointer == kStackPointer) return false;
    return operand.reg != Reg::None && number(pointer) - number(operand.reg) < operand.dwords;
  };
  for (const Block& block : allocation.function.blocks)
    for (const Inst* const inst : block.insts) {
      if (inst->is(Pseudo::InlineAsm) && std::ranges::any_of(inst->operands(), takesPointer))
        fail("inline assembly writes s{}, which points to this function's frame", number(pointer));
      if (inst->is(Pseudo::Entry) && !allocation.isCallable() && std::ranges::any_of(inst->results(), takesPointer))
        fail("an argument arrives in s{}, which a shader with calls needs for its stack", number(pointer));
    }
}

void chooseScalarRegisters(Allocation& allocation) {
  const bool isCallable = allocation.isCallable();
  RegisterSet& usable = allocation.usable[Bank::Scalar];
  usable = RegisterSet::range(
      0, std::max(allocation.budget.sgprs, isCallable || allocation.hasCalls ? kFewestCallableSgprs : 0));
  if (!allocation.target.hasArchitectedScratch && (isCallable || allocation.function.isKernel()))
    usable &= ~registersFrom(kScratchDescriptor, 4);
  if (isCallable || allocation.hasCalls) usable &= ~registersFrom(kReturnAddress, 2);
  if (isCallable || allocation.hasCalls || allocation.readsStackPointer) reserveForStack(allocation, kStackPointer);
  if (needsFramePointer(allocation)) reserveForStack(allocation, kFramePointer);
  if (needsBasePointer(allocation)) reserveForStack(allocation, kBasePointer);

  const auto reserve = [&] {
    const unsigned at = (isCallable ? usable & ~calleeSavedRegisters(Bank::Scalar) : usable).end() - 1;
    usable.remove(at);
    return sgpr(at);
  };
  allocation.reserveSgpr = reserve();
  if (isCallable) allocation.sccKeeper = reserve();
}

void chooseVectorRegisters(Allocation& allocation) {
  RegisterBudget& budget = allocation.budget;
  if (allocation.target.hasSeparateAgprs()) {
    // No function saves these for its caller, so around calls only those are used that no other chip saves either.
    const unsigned unsaved = calleeSavedRegisters(Bank::Accumulator).lowest();
    budget.agprs = allocation.isCallable() || allocation.hasCalls ? std::min(budget.vgprs, unsaved) : budget.vgprs;
  } else if (allocation.hasAccumulators && budget.agprs < budget.vectorRegisters() / 2) {
    const unsigned total = budget.vectorRegisters();
    budget.vgprs = total / 2 / 4 * 4;
    budget.agprs = total - budget.vgprs;
  }
  allocation.usable[Bank::Vector] = RegisterSet::range(0, budget.vgprs);
  allocation.usable[Bank::Accumulator] = RegisterSet::range(0, budget.agprs);
}

void leaveSsa(Function& function) {
  function.isSsa = false;
  function.hasLogicalGraph = false;
  function.values.clear();
  for (Block& block : function.blocks) {
    block.logicalPreds.clear();
    block.logicalSuccs.clear();
  }
}
}  // namespace

void allocateRegisters(Function& function, const Target& target) {
  if (function.blocks.empty()) return;
  if (!function.isSsa) fail("register allocation needs code in SSA form");
  const TupleElements elements(function);
  std::optional<AllocationChecker> checker;
  if (function.module && function.module->options.verifies) checker.emplace(function, target);

  Allocation allocation(function, target);
  isolateOperands(allocation);
  chooseScalarRegisters(allocation);
  chooseVectorRegisters(allocation);

  std::optional<Liveness> current(function);
  const ByBank<uint32_t> live = peakPressures(allocation, *current);
  ByBank<uint32_t> peaks = live;
  if (chooseAccumulators(allocation, *current, live[Bank::Vector]))
    peaks = peakPressures(allocation, current.emplace(function));
  std::optional<Webs> webs;
  const Colouring colouring = spillAndColour(allocation, current, peaks, webs);

  Frame frame(allocation, colouring.scratchSlots);
  const uint32_t movedDwords = rewriteOperands(allocation, *current, *webs, colouring, frame);
  elements.restore();
  insertPrologue(allocation, colouring, frame);
  leaveSsa(function);
  countResources(function, target);
  function.resources.spilledSgprs = colouring.laneSlots;
  function.resources.spilledVgprs = colouring.scratchSlots;
  if (checker) checker->check();
  if (!function.module || function.module->options.passRemarks != "regalloc") return;
  const Resources& used = function.resources;
  function.remarks.push_back(format(
      "{} SGPRs for {} live, {} spilled, {} crowded out; {} VGPRs and {} AGPRs for {} live, {} spilled, {} crowded "
      "out; {} dwords moved between registers of one file",
      used.sgprs, live[Bank::Scalar], used.spilledSgprs, colouring.homeless[Bank::Scalar], used.vgprs, used.agprs,
      live[Bank::Vector], used.spilledVgprs, colouring.homeless[Bank::Vector] + colouring.homeless[Bank::Accumulator],
      movedDwords));
}
}  // namespace swell
