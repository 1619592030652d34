#include <algorithm>
#include <cstring>

#include "sim/address_map.h"
#include "sim/dispatch.h"
#include "support/error.h"

namespace swell::sim {
namespace {
constexpr uint64_t kMaxKernargBytes = 1 << 20;

/// `kind` is without its "hidden_". What the simulator has no service for, such as a queue for child kernels, is null.
uint64_t hiddenValue(Dispatch& dispatch, std::string_view kind) {
  const Packet& packet = dispatch.packet;
  if (kind.ends_with("_x") || kind.ends_with("_y") || kind.ends_with("_z")) {
    const auto axis = static_cast<unsigned>(kind.back() - 'x');
    if (kind.starts_with("block_count")) return packet.fullWorkgroups(axis);
    if (kind.starts_with("group_size")) return packet.block[axis];
    if (kind.starts_with("remainder")) return packet.remainder[axis];
    if (kind.starts_with("global_offset")) return packet.offset[axis];
  }
  if (kind == "grid_dims") return packet.dimensions;
  if (kind == "dynamic_lds_size") return packet.dynamicLdsBytes;
  if (kind == "private_base") return kScratchAperture >> 32;
  if (kind == "shared_base") return kLdsAperture >> 32;
  if (kind == "queue_ptr") return dispatch.queueAddress;
  if (kind == "heap_v1") return dispatch.device.heapAddress();
  if (kind == "hostcall_buffer") return dispatch.hostcall.mapBuffer(dispatch.waveCount());
  if (kind == "printf_buffer") return dispatch.hostcall.mapPrintfBuffer();
  return 0;
}
}  // namespace

size_t kernargSegmentBytes(const LoadedKernel& kernel) {
  if (kernel.kernargBytes > kMaxKernargBytes) fail("the kernel's arguments take more than {} bytes", kMaxKernargBytes);
  return (kernel.kernargBytes + 15) / 16 * 16;
}

void writeKernargSegment(Dispatch& dispatch) {
  const LoadedKernel& kernel = *dispatch.kernel;
  const std::vector<uint8_t>& given = dispatch.packet.arguments;
  std::vector<uint8_t> segment(kernargSegmentBytes(kernel));
  if (given.size() > segment.size())
    fail("the kernel's arguments have {} bytes, but the launch gives {}", kernel.kernargBytes, given.size());
  fillWithGarbage(segment, 0);
  std::ranges::copy(given, segment.begin());

  for (const ArgumentMetadata& argument : kernel.arguments) {
    const size_t end = size_t{argument.offsetBytes} + argument.sizeBytes;
    if (!argument.isHidden()) {
      if (end > given.size())
        fail("the launch gives {} bytes of arguments, but one of the kernel's ends at byte {}", given.size(), end);
      continue;
    }
    const uint64_t value = hiddenValue(dispatch, std::string_view(argument.valueKind).substr(7));
    uint8_t* const place = segment.data() + argument.offsetBytes;
    std::fill_n(place, argument.sizeBytes, 0);
    std::memcpy(place, &value, std::min<size_t>(sizeof value, argument.sizeBytes));
  }
  dispatch.kernargRecord.emplace(dispatch.device.memory(), segment.size(), Record::Access::ReadOnly,
                                 "the kernel's arguments");
  std::ranges::copy(segment, dispatch.kernargRecord->bytes().begin());
}
}  // namespace swell::sim
