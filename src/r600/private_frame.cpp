#include "r600/private_frame.h"

#include <algorithm>

namespace swell::r600 {
namespace {
/// A longer frame in one channel would leave too few whole registers for vectors.
constexpr uint64_t kMaxNarrowFrameBytes = 64 * 4;
constexpr uint64_t kMaxFrameBytes = (kRegisters - kFirstFrameRegister - 4) * kChannels * 4;
/// Below this length, conditional moves are as short as a row.
constexpr unsigned kShortestRow = 5;
constexpr unsigned kWideShift = 4;

unsigned shiftFor(uint64_t frameBytes) { return frameBytes > kMaxNarrowFrameBytes ? kWideShift : 2; }
uint32_t endRegisterFor(uint64_t frameBytes) {
  const unsigned shift = shiftFor(frameBytes);
  return kFirstFrameRegister + uint32_t((frameBytes + (1U << shift) - 1) >> shift);
}
}  // namespace

PrivateFrame::PrivateFrame(AluBuilder& builder, const std::vector<bool>& isObjectUsed) : builder_(builder) {
  Function& function = builder.function;
  uint64_t bytes = 0;
  for (size_t at = 0; at < function.frame.size(); ++at) {
    if (!isObjectUsed[at]) continue;
    FrameObject& object = function.frame[at];
    const uint64_t alignment = std::max(object.alignBytes, 4U);
    bytes = (bytes + alignment - 1) / alignment * alignment;
    object.offsetBytes = int32_t(bytes);
    bytes += object.sizeBytes;
  }
  if (bytes > kMaxFrameBytes) {
    fail("needs {} bytes of private memory, but on R600 that lives in registers, which have room for {}", bytes,
         kMaxFrameBytes);
  }
  function.resources.scratchBytes = uint32_t(bytes);
  registerShift_ = shiftFor(bytes);
  endRegister_ = endRegisterFor(bytes);
}

Operand PrivateFrame::addressOf(const Operand& frameOperand) const {
  return c32(uint32_t(builder_.function.frame[frameOperand.id()].offsetBytes) + uint32_t(frameOperand.addend()));
}

bool PrivateFrame::hasRowFor(unsigned dwords) const { return dwords >= kShortestRow && registerShift_ != kWideShift; }

PrivateFrame::Place PrivateFrame::placeOf(Operand address, int32_t offsetBytes) {
  // A constant addend that is a whole number of the frame's registers goes into the instruction.
  if (const Inst* const sum = builder_.definitionOf(address);
      sum && sum->is(R600Op::AddInt) && sum->source(1).isConstant()) {
    offsetBytes = int32_t(uint32_t(offsetBytes) + uint32_t(sum->source(1).bits));
    address = sum->source(0);
  }
  const uint32_t registers = endRegister_ - kFirstFrameRegister;
  if (address.isConstant() || offsetBytes % (1 << registerShift_) ||
      uint32_t(offsetBytes) >> registerShift_ >= registers) {
    address = builder_.add(address, c32(uint32_t(offsetBytes)));
    offsetBytes = 0;
  }
  const Operand channelBytes = registerShift_ == kWideShift ? address : kZero;
  if (address.isConstant()) {
    return {Operand::off(), int32_t(kFirstFrameRegister + (address.bits >> registerShift_)), channelBytes};
  }
  return {builder_.ashr(address, c32(registerShift_)), int32_t(kFirstFrameRegister) + (offsetBytes >> registerShift_),
          channelBytes};
}

Operand PrivateFrame::access(Operand index, int32_t firstRegister, unsigned channel, Operand dword) {
  Inst* const inst = dword.isOff() ? builder_.append(R600Op::FrameRead, 1, {index})
                                   : builder_.append(R600Op::FrameWrite, 0, {index, dword});
  nameRegister(*inst, unsigned(firstRegister), channel);
  inst->memory.space = AddressSpace::Private;
  return dword.isOff() ? inst->result() : dword;
}

Operand PrivateFrame::read(Operand address, int32_t offsetBytes) {
  const Place place = placeOf(address, offsetBytes);
  // An access that is out of bounds for certain is undefined if it runs, and must not name a register of another.
  if (uint32_t(place.firstRegister) >= endRegister_) return kZero;
  const auto channel = [&](unsigned which) { return access(place.index, place.firstRegister, which); };
  if (place.channelBytes.isConstant()) return channel(place.channelBytes.bits / 4 % kChannels);
  const Operand isOdd = builder_.bitAnd(place.channelBytes, c32(4));
  const Operand x = channel(0), y = channel(1), lower = builder_.emit(R600Op::CndeInt, isOdd, x, y);
  const Operand z = channel(2), w = channel(3), upper = builder_.emit(R600Op::CndeInt, isOdd, z, w);
  return builder_.emit(R600Op::CndeInt, builder_.bitAnd(place.channelBytes, c32(8)), lower, upper);
}

void PrivateFrame::write(Operand address, int32_t offsetBytes, Operand dword) {
  const Place place = placeOf(address, offsetBytes);
  if (uint32_t(place.firstRegister) >= endRegister_) return;
  if (place.channelBytes.isConstant()) {
    access(place.index, place.firstRegister, place.channelBytes.bits / 4 % kChannels, dword);
    return;
  }
  const Operand chosen = builder_.bitAnd(place.channelBytes, c32(12));
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    const Operand old = access(place.index, place.firstRegister, channel);
    const Operand isOther = builder_.bitXor(chosen, c32(4 * channel));
    access(place.index, place.firstRegister, channel, builder_.emit(R600Op::CndeInt, isOther, dword, old));
  }
}

std::array<unsigned, kChannels> frameEndsOf(const Function& function) {
  const uint32_t bytes = function.resources.scratchBytes;
  const unsigned end = endRegisterFor(bytes), others = shiftFor(bytes) == kWideShift ? end : kFirstFrameRegister;
  std::array<unsigned, kChannels> ends = {end, others, others, others};
  // Each register of a row is written directly.
  for (const Block& block : function.blocks) {
    for (const Inst* const inst : block.insts) {
      if (!inst->is(R600Op::FrameWrite)) continue;
      unsigned& channelEnd = ends[namedChannelOf(*inst)];
      channelEnd = std::max(channelEnd, namedRegisterOf(*inst) + 1);
    }
  }
  return ends;
}
}  // namespace swell::r600
