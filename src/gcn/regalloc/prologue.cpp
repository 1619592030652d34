#include "gcn/regalloc/prologue.h"

#include "gcn/regalloc/colouring.h"
#include "gcn/regalloc/frame.h"
#include "ir/calling_convention.h"
#include "ir/kernel_inputs.h"
#include "isa/immediates.h"

namespace swell::regalloc {
namespace {
// Clobbered by any callee, and never an argument or a result, so free both on entry and at a return.
constexpr Reg kSavedExec = sgpr(40), kOldFramePointer = sgpr(42), kOffsetTemporary = sgpr(43);

uint32_t alignUp(uint32_t bytes, uint32_t alignBytes) { return (bytes + alignBytes - 1) / alignBytes * alignBytes; }
Operand reg(Reg which) { return Operand::ofReg(which); }

void prepend(Function& function, const std::vector<Inst*>& code) {
  if (code.empty()) return;
  SWELL_CHECK(function.blocks[0].preds.empty());
  function.blocks[0].insts.insert(function.blocks[0].insts.begin(), code.begin(), code.end());
}

void addToAddress(CodeBuilder& code, Reg to, Reg from, const Operand& offset) {
  code.add(Op::SAddU32, {reg(to), CodeBuilder::scc()}, {reg(from), offset});
  code.add(Op::SAddcU32, {reg(to + 1), CodeBuilder::deadScc()}, {reg(from + 1), Operand::c32(0), CodeBuilder::scc()});
}

/// `init` is the pair that the dispatch gives: an address, or an offset and a size.
void setUpFlatScratch(CodeBuilder& code, Reg init, const Operand& waveOffset) {
  switch (code.target().flatScratchSetUp) {
    case FlatScratchSetUp::None: return;
    case FlatScratchSetUp::SizeAndOffset:
      code.moveScalar(reg(Reg::FlatScratch), reg(init + 1));
      code.addScalar(Op::SAddI32, init, reg(init), waveOffset);
      code.addScalar(Op::SLshrB32, Reg::FlatScratchHi, reg(init), Operand::c32(8));
      return;
    case FlatScratchSetUp::AddressInSgprs: return addToAddress(code, Reg::FlatScratch, init, waveOffset);
    case FlatScratchSetUp::AddressInHardwareRegister:
      addToAddress(code, init, init, waveOffset);
      code.add(Op::SSetregB32, {}, {reg(init), Operand::c32(HwregField{HwregField::FlatScratchLow}.pack())});
      code.add(Op::SSetregB32, {}, {reg(init + 1), Operand::c32(HwregField{HwregField::FlatScratchHigh}.pack())});
  }
}

/// Points the descriptor, and flat accesses to private memory, at this wave's part of the scratch memory.
void setUpScratchDescriptor(const Allocation& allocation, CodeBuilder& code) {
  Function& function = allocation.function;
  const KernelInfo& kernel = function.kernel;
  if (!function.isKernel() || !(kernel.enabledInputs & bit(KernelInput::ScratchWaveOffset)))
    fail("needs private memory, which on {} only a kernel is given", allocation.target.name);
  const Operand waveOffset = reg(scalarInputRegister(kernel, KernelInput::ScratchWaveOffset, allocation.target));
  const bool hasAddresses = allocation.hasCalls || allocation.readsStackPointer || !function.frame.empty();
  if (kernel.enabledInputs & bit(KernelInput::FlatScratchInit) && hasAddresses) {
    setUpFlatScratch(code, scalarInputRegister(kernel, KernelInput::FlatScratchInit, allocation.target), waveOffset);
    function.resources.usesFlatScratch = true;
  }
  addToAddress(code, kScratchDescriptor, kScratchDescriptor, waveOffset);
}

void insertEntryPrologue(const Allocation& allocation, const Frame& frame) {
  Function& function = allocation.function;
  const bool hasStack = allocation.hasCalls || allocation.readsStackPointer;
  const uint32_t bytes = hasStack ? alignUp(frame.sizeBytes(), kStackAlignBytes) : frame.sizeBytes();
  function.resources.scratchBytes = bytes + function.outgoingArgumentBytes;
  if (!bytes && !hasStack) return;
  std::vector<Inst*> insts;
  CodeBuilder code(function, allocation.target, insts);
  code.setOrigin(InstFlag::FrameSetup, 0);
  if (!allocation.target.hasArchitectedScratch) setUpScratchDescriptor(allocation, code);
  if (hasStack) code.moveScalar(reg(kStackPointer), Operand::c32(bytes * frame.pointerScale()));
  prepend(function, insts);
}

enum class Transfer : uint8_t { Save, Restore };

class CallableFrame {
 public:
  CallableFrame(const Allocation& allocation, const Colouring& colouring, Frame& frame)
      : allocation_(allocation),
        function_(allocation.function),
        colouring_(colouring),
        frame_(frame),
        code_(function_, allocation.target, insts_),
        hasFramePointer_(needsFramePointer(allocation)),
        realigns_(needsBasePointer(allocation)) {}

  void insert() {
    findSaves();
    const uint32_t bytes = hasFramePointer_ || frame_.hasContent() ? alignUp(frame_.sizeBytes(), kStackAlignBytes) : 0;
    stackBytes_ = bytes + (realigns_ ? frame_.alignBytes() : 0);
    function_.resources.scratchBytes =
        (hasFramePointer_ || !bytes ? stackBytes_ : frame_.sizeBytes()) + function_.outgoingArgumentBytes;
    writePrologue();
    prepend(function_, insts_);
    for (Block& block : function_.blocks) {
      if (block.insts.empty() || !block.insts.back()->is(Op::SSetpcB64)) continue;
      insts_.clear();
      writeEpilogue(block.insts.back()->location);
      block.insts.insert(block.insts.end() - 1, insts_.begin(), insts_.end());
    }
  }

 private:
  struct Save {
    Reg reg;
    uint32_t slot;
  };

  void findSaves() {
    ByBank<RegisterSet> written;
    for (const Block& block : function_.blocks)
      for (const Inst* inst : block.insts)
        for (const Operand& result : inst->results())
          if (result.isReg() && !isScalar(result.reg))
            for (unsigned at = 0; at < result.dwords; ++at)
              written[bankOf(result.reg)].add(numberInBank(result.reg) + at);
    const auto list = [&](std::vector<Save>& saves, Bank bank, RegisterSet set) {
      for (; !set.empty(); set.remove(set.lowest()))
        saves.push_back({registerOf(bank, set.lowest()), frame_.addSlot()});
    };
    list(wholeWaveSaves_, Bank::Vector, colouring_.wholeWaveVgprs);
    written[Bank::Vector] &= ~colouring_.wholeWaveVgprs;
    for (const Bank bank : {Bank::Vector, Bank::Accumulator})
      if (!written[bank].empty()) list(vectorSaves_, bank, written[bank] & calleeSavedRegisters(bank));
  }

  void transferVectors(const std::vector<Save>& saves, Transfer transfer) {
    for (const Save& save : saves) {
      FrameAddress address = frame_.ofSlot(save.slot);
      if (!frame_.reaches(address)) address = frame_.bringInReach(code_, address, kOffsetTemporary, Scc::Dead);
      if (transfer == Transfer::Save) {
        frame_.store(code_, reg(save.reg), address);
      } else {
        frame_.load(code_, reg(save.reg), address);
      }
    }
  }

  void transferWholeWave(Transfer transfer) {
    if (wholeWaveSaves_.empty()) return;
    const unsigned dwords = allocation_.target.maskDwords();
    const Operand saved = Operand::ofReg(kSavedExec, dwords), exec = Operand::ofReg(Reg::Exec, dwords);
    code_.add(dwords == 2 ? Op::SOrSaveexecB64 : Op::SOrSaveexecB32,
              {saved, exec.withFlags(OperandFlag::Implicit), CodeBuilder::deadScc()},
              {Operand::constant(~uint64_t{0}, dwords)});
    transferVectors(wholeWaveSaves_, transfer);
    code_.moveScalar(exec, saved);
  }

  void transferScalars(Transfer transfer) {
    const unsigned lanes = allocation_.target.waveSize;
    unsigned lane = colouring_.laneSlots + colouring_.spareLanes;
    for (RegisterSet set = colouring_.savedSgprs; !set.empty(); set.remove(set.lowest()), ++lane) {
      Reg saved = sgpr(set.lowest());
      // The frame pointer is in use until the vectors are back.
      if (saved == kFramePointer && hasFramePointer_) saved = kOldFramePointer;
      const Reg holder = colouring_.laneRegisters[lane / lanes];
      if (transfer == Transfer::Save) {
        code_.writeLane(holder, lane % lanes, reg(saved));
      } else {
        code_.readLane(saved, holder, lane % lanes);
      }
    }
  }

  void writePrologue() {
    code_.setOrigin(InstFlag::FrameSetup, 0);
    if (hasFramePointer_) code_.moveScalar(reg(kOldFramePointer), reg(kFramePointer));
    if (realigns_) {
      const uint32_t mask = frame_.alignBytes() * frame_.pointerScale() - 1;
      code_.addScalar(Op::SAddI32, kFramePointer, reg(kStackPointer), Operand::c32(mask));
      code_.addScalar(Op::SAndB32, kFramePointer, reg(kFramePointer), Operand::c32(~mask));
    } else if (hasFramePointer_) {
      code_.moveScalar(reg(kFramePointer), reg(kStackPointer));
    }
    transferWholeWave(Transfer::Save);
    transferVectors(vectorSaves_, Transfer::Save);
    transferScalars(Transfer::Save);
    if (realigns_) code_.moveScalar(reg(kBasePointer), reg(kStackPointer));
    if (hasFramePointer_)
      code_.addScalar(Op::SAddI32, kStackPointer, reg(kStackPointer),
                      Operand::c32(stackBytes_ * frame_.pointerScale()));
  }

  void writeEpilogue(uint32_t location) {
    code_.setOrigin(InstFlag::FrameDestroy, location);
    if (hasFramePointer_) code_.moveScalar(reg(kStackPointer), reg(realigns_ ? kBasePointer : kFramePointer));
    transferScalars(Transfer::Restore);
    transferVectors(vectorSaves_, Transfer::Restore);
    transferWholeWave(Transfer::Restore);
    if (hasFramePointer_) code_.moveScalar(reg(kFramePointer), reg(kOldFramePointer));
  }

  const Allocation& allocation_;
  Function& function_;
  const Colouring& colouring_;
  Frame& frame_;
  std::vector<Inst*> insts_;
  CodeBuilder code_;
  bool hasFramePointer_, realigns_;
  std::vector<Save> wholeWaveSaves_, vectorSaves_;
  uint32_t stackBytes_ = 0;
};
}  // namespace

void insertPrologue(const Allocation& allocation, const Colouring& colouring, Frame& frame) {
  allocation.function.resources.hasDynamicStack |= allocation.movesStackPointer;
  if (allocation.isCallable()) {
    CallableFrame(allocation, colouring, frame).insert();
  } else {
    insertEntryPrologue(allocation, frame);
  }
}
}  // namespace swell::regalloc
