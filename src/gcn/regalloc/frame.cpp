#include "gcn/regalloc/frame.h"

#include <algorithm>
#include <bit>

#include "ir/calling_convention.h"
#include "ir/module.h"
#include "isa/op_info.h"

namespace swell::regalloc {
namespace {
/// The most private memory that the hardware's size field gives a lane, on the target that allows the least.
constexpr uint64_t kMostFrameBytes = 131056;

uint64_t alignUp(uint64_t bytes, uint64_t alignBytes) { return (bytes + alignBytes - 1) / alignBytes * alignBytes; }

Operand scratchDescriptor() { return Operand::ofReg(kScratchDescriptor, 4); }
Operand baseOperand(FrameAddress address, const Operand& otherwise) {
  return address.base == Reg::None ? otherwise : Operand::ofReg(address.base);
}

void describe(Inst& access, FrameAddress address) {
  access.mods.offset = address.offsetBytes;
  access.memory.space = AddressSpace::Private;
  access.memory.alignLog2 = 2;
}
}  // namespace

bool needsBasePointer(const Allocation& allocation) {
  if (!allocation.isCallable()) return false;
  for (size_t at = 0; at < allocation.function.frame.size(); ++at) {
    const FrameObject& object = allocation.function.frame[at];
    if (allocation.isFrameObjectUsed[at] && !object.isIncomingArgument && object.alignBytes > kStackAlignBytes)
      return true;
  }
  return false;
}

bool needsFramePointer(const Allocation& allocation) {
  return allocation.isCallable() &&
         (allocation.hasCalls || allocation.readsStackPointer || needsBasePointer(allocation));
}

Frame::Frame(const Allocation& allocation, uint32_t spillSlots)
    : function_(allocation.function), target_(allocation.target), sccKeeper_(allocation.sccKeeper) {
  if (allocation.isCallable()) {
    base_ = needsFramePointer(allocation) ? kFramePointer : kStackPointer;
    argumentBase_ = needsBasePointer(allocation) ? kBasePointer : base_;
  }
  std::vector<FrameObject>& objects = allocation.function.frame;
  std::vector<uint64_t> bySize;
  for (size_t at = 0; at < objects.size(); ++at) {
    if (objects[at].isIncomingArgument) {
      const uint64_t end = alignUp(uint32_t(objects[at].offsetBytes) + uint64_t{objects[at].sizeBytes}, 4);
      firstSlotBytes_ = std::max(firstSlotBytes_, uint32_t(end));
    } else if (allocation.isFrameObjectUsed[at]) {
      bySize.push_back(uint64_t{objects[at].sizeBytes} << 32 | at);
    }
  }
  std::sort(bySize.begin(), bySize.end());
  uint64_t size = firstSlotBytes_ + uint64_t{4} * spillSlots;
  const Module* const module = allocation.function.module;
  const uint32_t gapBytes = module && module->options.sanitizes && !bySize.empty() ? FrameObject::kGapBytes : 0;
  size += gapBytes;
  for (const uint64_t entry : bySize) {
    FrameObject& object = objects[uint32_t(entry)];
    const uint32_t align = std::max(object.alignBytes, 4U);
    alignBytes_ = std::max(alignBytes_, align);
    size = alignUp(size, align);
    object.offsetBytes = int32_t(size);
    object.isGuarded = gapBytes != 0;
    size += alignUp(object.sizeBytes, 4) + gapBytes;
  }
  const uint64_t limit = kMostFrameBytes * 64 / target_.waveSize;
  if (size > limit) fail("needs {} bytes of private memory for each lane, but {} allows {}", size, target_.name, limit);
  sizeBytes_ = uint32_t(size);
}

FrameAddress Frame::ofObject(const Operand& frame) const {
  const FrameObject& object = function_.frame[frame.id()];
  return {object.isIncomingArgument ? argumentBase_ : base_,
          int32_t(uint32_t(object.offsetBytes) + uint32_t(frame.addend()))};
}

uint32_t Frame::addSlot() {
  sizeBytes_ += 4;
  return (sizeBytes_ - firstSlotBytes_) / 4 - 1;
}

void Frame::addTo(CodeBuilder& code, Reg to, Reg base, unsigned shift, uint32_t addend, Scc scc) const {
  const Operand result = Operand::ofReg(to);
  if (base == Reg::None) return code.moveScalar(result, Operand::c32(addend));
  Operand sum = Operand::ofReg(base);
  if (!shift && !addend) return code.moveScalar(result, sum);
  const Operand keeper = Operand::ofReg(sccKeeper_);
  if (scc == Scc::Live) code.add(Op::SCselectB32, {keeper}, {Operand::c32(1), Operand::c32(0), CodeBuilder::scc()});
  if (shift) sum = code.addScalar(Op::SLshrB32, to, sum, Operand::c32(shift)).result();
  if (addend) code.addScalar(Op::SAddI32, to, sum, Operand::c32(addend));
  if (scc == Scc::Live) code.add(Op::SCmpLgU32, {CodeBuilder::scc()}, {keeper, Operand::c32(0)});
}

void Frame::computeAddress(CodeBuilder& code, Reg to, FrameAddress address, Scc scc) const {
  addTo(code, to, address.base, unsigned(std::countr_zero(pointerScale())), uint32_t(address.offsetBytes), scc);
}

bool Frame::reaches(FrameAddress address) const {
  const int32_t limit = target_.hasArchitectedScratch ? target_.maxGlobalOffset : target_.maxBufferOffset;
  return address.offsetBytes >= 0 && address.offsetBytes <= limit;
}

FrameAddress Frame::bringInReach(CodeBuilder& code, FrameAddress address, Reg temporary, Scc scc) const {
  // A buffer's scalar offset is added after the lanes are interleaved, so it can only step by whole dwords.
  const int32_t near = address.offsetBytes & 0x7ff;
  addTo(code, temporary, address.base, 0, uint32_t(address.offsetBytes - near) * pointerScale(), scc);
  return {temporary, near};
}

void Frame::load(CodeBuilder& code, const Operand& to, FrameAddress address) const {
  static constexpr Op kLoads[] = {Op::ScratchLoadDword, Op::ScratchLoadDwordx2, Op::ScratchLoadDwordx3,
                                  Op::ScratchLoadDwordx4};
  describe(target_.hasArchitectedScratch
               ? code.add(kLoads[to.dwords - 1], {to}, {Operand::off(), baseOperand(address, Operand::off())})
               : code.add(Op::BufferLoadDword, {to},
                          {Operand::off(), scratchDescriptor(), baseOperand(address, Operand::c32(0))}),
           address);
}

void Frame::store(CodeBuilder& code, const Operand& from, FrameAddress address) const {
  static constexpr Op kStores[] = {Op::ScratchStoreDword, Op::ScratchStoreDwordx2, Op::ScratchStoreDwordx3,
                                   Op::ScratchStoreDwordx4};
  describe(target_.hasArchitectedScratch
               ? code.add(kStores[from.dwords - 1], {}, {Operand::off(), baseOperand(address, Operand::off()), from})
               : code.add(Op::BufferStoreDword, {},
                          {Operand::off(), scratchDescriptor(), baseOperand(address, Operand::c32(0)), from}),
           address);
}

void Frame::pointAt(Inst& access, unsigned at, FrameAddress address) const {
  access.mods.offset = address.offsetBytes;
  if (info(access.op()).format == Format::Scratch) {
    access.source(at) = Operand::off();
    access.source(1) = baseOperand(address, Operand::off());
    return;
  }
  access.mods.offen = false;
  access.source(0) = Operand::off();
  access.source(2) = baseOperand(address, Operand::c32(0));
}
}  // namespace swell::regalloc
