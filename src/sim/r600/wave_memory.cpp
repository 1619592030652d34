#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/r600/wave.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
struct LdsAction {
  RatOp update = RatOp::Exchange;
  uint8_t bytes = 4;
  bool writes = true;
  bool signExtends = false;
};

LdsAction actionOf(R600Op op) {
  using enum R600Op;
  switch (op) {
    case LdsAdd:
    case LdsAddRet: return {RatOp::Add};
    case LdsSub:
    case LdsSubRet: return {RatOp::Sub};
    case LdsInc:
    case LdsIncRet: return {RatOp::Inc};
    case LdsDec:
    case LdsDecRet: return {RatOp::Dec};
    case LdsMinInt:
    case LdsMinIntRet: return {RatOp::MinInt};
    case LdsMaxInt:
    case LdsMaxIntRet: return {RatOp::MaxInt};
    case LdsMinUint:
    case LdsMinUintRet: return {RatOp::MinUint};
    case LdsMaxUint:
    case LdsMaxUintRet: return {RatOp::MaxUint};
    case LdsAnd:
    case LdsAndRet: return {RatOp::And};
    case LdsOr:
    case LdsOrRet: return {RatOp::Or};
    case LdsXor:
    case LdsXorRet: return {RatOp::Xor};
    case LdsCmpstRet: return {RatOp::CompareExchange};
    case LdsWrite:
    case LdsWrxchgRet: return {};
    case LdsByteWrite: return {.bytes = 1};
    case LdsShortWrite: return {.bytes = 2};
    case LdsReadRet: return {.writes = false};
    case LdsByteReadRet: return {.bytes = 1, .writes = false, .signExtends = true};
    case LdsUbyteReadRet: return {.bytes = 1, .writes = false};
    case LdsShortReadRet: return {.bytes = 2, .writes = false, .signExtends = true};
    case LdsUshortReadRet: return {.bytes = 2, .writes = false};
    default: SWELL_UNREACHABLE("an LDS operation");
  }
}

void checkAlignment(uint32_t address, unsigned bytes, unsigned lane) {
  if (address % std::min(bytes, 4U))
    fail("lane {} accesses {} bytes at the misaligned address 0x{:x}", lane, bytes, address);
}
}  // namespace

void Wave::accessLds(R600Op op, const SourceLanes& sources, uint64_t lanes) {
  const LdsAction action = actionOf(op);
  // A compare-and-swap names the expected value before the new one.
  const Lanes& data = sources[action.update == RatOp::CompareExchange ? 2 : 1];
  Lanes old = {};
  forEachLane(lanes, [&](unsigned lane) {
    const uint32_t address = sources[0][lane];
    if (size_t{address} + action.bytes > lds_.size()) {
      fail("lane {} accesses {} bytes at 0x{:x}, out of bounds of the LDS, which has {} bytes", lane, action.bytes,
           address, lds_.size());
    }
    checkAlignment(address, action.bytes, lane);
    std::memcpy(&old[lane], &lds_[address], action.bytes);
    if (action.signExtends) old[lane] = uint32_t(action.bytes == 1 ? int8_t(old[lane]) : int16_t(old[lane]));
    if (!action.writes) return;
    const uint32_t updated = combine(action.update, old[lane], data[lane], sources[1][lane]);
    std::memcpy(&lds_[address], &updated, action.bytes);
  });
  if (info(op).has(AluInfo::Queues)) ldsQueue_.push_back(old);
}

uint32_t& Wave::oldValueAt(uint32_t slot, unsigned lane) {
  if (slot / kLanes != numberOnChip_) {
    fail("lane {} names dword {} of the atomics' old values, but its wave's are {} to {}", lane, slot,
         numberOnChip_ * kLanes, numberOnChip_ * kLanes + kLanes - 1);
  }
  return oldValues_[slot % kLanes];
}

const uint8_t* Wave::bytesToFetch(Buffer buffer, uint32_t address, unsigned size, unsigned lane) {
  if (buffer == Buffer::OldValues && size == 4) {
    if (oldValuesDelivery_ != Delivery::Arrived)
      fail("it reads an atomic's old value that WAIT_ACK has not waited for");
    return reinterpret_cast<const uint8_t*>(&oldValueAt(address, lane));
  }
  checkAlignment(address, size, lane);
  if (buffer == Buffer::Global) {
    const uint8_t* const bytes = dispatch_.memory.translate(address, size, false);
    if (!bytes) fail("lane {} {}", lane, dispatch_.memory.refuse(address, size, false));
    return bytes;
  }
  if (buffer != Buffer::Code && buffer != Buffer::Arguments) fail("no launch binds buffer {}", unsigned(buffer));
  const std::vector<uint8_t>& arguments = dispatch_.packet.arguments;
  const std::string_view bytes =
      buffer == Buffer::Code ? dispatch_.kernel.text
                             : std::string_view(reinterpret_cast<const char*>(arguments.data()), arguments.size());
  if (size_t{address} + size > bytes.size()) {
    fail("lane {} reads {} bytes at 0x{:x}, out of bounds of the {}, which take {} bytes", lane, size, address,
         buffer == Buffer::Code ? "code and constants" : "arguments", bytes.size());
  }
  return reinterpret_cast<const uint8_t*>(bytes.data()) + address;
}

void Wave::fetch(const FetchInst& inst) {
  const unsigned size = bytesOf(inst.format);
  forEachLane(stack_.active, [&](unsigned lane) {
    const uint32_t address = registerAt(inst.addressRegister, inst.addressChannel)[lane] + inst.offsetBytes;
    // Components that the format lacks are 0, 0 and 1, and after them come the constants that a channel may choose.
    uint32_t components[] = {0, 0, 0, 1, 0, 1};
    std::memcpy(components, bytesToFetch(inst.buffer, address, size, lane), size);
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      const unsigned component = inst.components[channel];
      if (component != FetchInst::kMasked) registerAt(inst.resultRegister, channel)[lane] = components[component];
    }
  });
}

void Wave::writeRat(const RatAccess& access) {
  const bool deliversOldValues = isAtomic(access.op) && dispatch_.kernel.bindsOldValues;
  if (deliversOldValues) oldValuesDelivery_ = access.isAcknowledged ? Delivery::Awaitable : Delivery::Unacknowledged;
  forEachLane(stack_.active, [&](unsigned lane) {
    const uint32_t index = registerAt(access.indexRegister, 0)[lane];
    const auto data = [&](unsigned channel) { return registerAt(access.dataRegister, channel)[lane]; };
    if (access.op != RatOp::StoreRaw) {
      const uint32_t old = updateGlobalDword(index, access.op, data(0), data(3), lane);
      if (deliversOldValues) oldValueAt(data(1), lane) = old;
      return;
    }
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      if (access.channelMask >> channel & 1) updateGlobalDword(index + channel, access.op, data(channel), 0, lane);
    }
  });
}

uint32_t Wave::updateGlobalDword(uint32_t index, RatOp op, uint32_t first, uint32_t second, unsigned lane) const {
  // A masked write may change the last bytes of a buffer whose size is no multiple of four.
  const unsigned size = op == RatOp::MaskedOr ? (39 - unsigned(std::countl_zero(first | second))) / 8 : 4;
  if (!size) return 0;
  const uint64_t address = uint64_t{index} * 4;
  uint8_t* const bytes = dispatch_.memory.translate(address, size, true);
  if (!bytes) fail("lane {} {}", lane, dispatch_.memory.refuse(address, size, true));
  uint32_t old = 0;
  std::memcpy(&old, bytes, size);
  const uint32_t updated = combine(op, old, first, second);
  std::memcpy(bytes, &updated, size);
  return old;
}
}  // namespace swell::r600
