#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/address_map.h"
#include "sim/dispatch.h"
#include "support/error.h"

namespace swell::sim {
namespace {
constexpr uint64_t kMaxKernargBytes = 1 << 20;

std::string describe(size_t index, const ArgumentMetadata& argument) {
  return argument.name.empty() ? format("argument {}", index) : format("argument {} ('{}')", index, argument.name);
}

std::string_view describeExpected(const ArgumentMetadata& argument) {
  if (argument.valueKind == "by_value") return "a value";
  if (argument.valueKind == "global_buffer") return "a buffer";
  return argument.valueKind == "dynamic_shared_pointer" ? "a local pointer" : std::string_view(argument.valueKind);
}

std::string_view describeGiven(Argument::Kind kind) {
  constexpr std::string_view kNames[] = {"null",      "a value", "a buffer", "a local pointer", "a buffer descriptor",
                                         "a function"};
  return kNames[static_cast<unsigned>(kind)];
}

bool fits(Argument::Kind kind, const ArgumentMetadata& argument) {
  // A front end may pass a pointer as an integer.
  const bool holdsAddress =
      argument.valueKind == "global_buffer" || (argument.valueKind == "by_value" && argument.sizeBytes == 8);
  switch (kind) {
    case Argument::Kind::Null: return holdsAddress || argument.valueKind != "by_value";
    case Argument::Kind::Value: return argument.valueKind == "by_value";
    case Argument::Kind::Buffer:
    case Argument::Kind::Function: return holdsAddress;
    case Argument::Kind::Local: return argument.valueKind == "dynamic_shared_pointer";
    case Argument::Kind::BufferDescriptor: break;
  }
  return false;
}

class ArgumentWriter {
 public:
  explicit ArgumentWriter(Dispatch& dispatch)
      : dispatch_(dispatch),
        launch_(dispatch.launch),
        kernel_(*dispatch.kernel),
        ldsBytes_(uint64_t{kernel_.descriptor.ldsBytes} + launch_.dynamicLdsBytes) {}

  void write() {
    const auto explicitCount =
        static_cast<size_t>(std::ranges::count(kernel_.arguments, false, &ArgumentMetadata::isHidden));
    if (explicitCount != launch_.arguments.size())
      fail("the kernel takes {} argument{}, but the launch gives {}", explicitCount, explicitCount == 1 ? "" : "s",
           launch_.arguments.size());
    if (kernel_.kernargBytes > kMaxKernargBytes)
      fail("the kernel's arguments take more than {} bytes", kMaxKernargBytes);
    // The runtime allocates the segment in units of 16 bytes.
    dispatch_.kernarg.resize((kernel_.kernargBytes + 15) / 16 * 16);
    fillWithGarbage(dispatch_.kernarg, 0);

    size_t index = 0;
    for (const ArgumentMetadata& argument : kernel_.arguments)
      if (!argument.isHidden()) writeExplicit(argument, index++);
    if (ldsBytes_ > dispatch_.target.maxLdsBytes)
      fail("needs {} bytes of LDS, {} of them from the launch, but {} has {}", ldsBytes_,
           ldsBytes_ - kernel_.descriptor.ldsBytes, dispatch_.target.name, dispatch_.target.maxLdsBytes);
    dispatch_.ldsBytes = static_cast<uint32_t>(ldsBytes_);
    for (const ArgumentMetadata& argument : kernel_.arguments)
      if (argument.isHidden()) storeNumber(argument, hiddenValue(std::string_view(argument.valueKind).substr(7)));
  }

 private:
  void store(const ArgumentMetadata& argument, std::span<const uint8_t> bytes) {
    if (uint64_t{argument.offsetBytes} + argument.sizeBytes > kernel_.kernargBytes)
      fail("the metadata places an argument beyond the {} bytes of the kernel's arguments", kernel_.kernargBytes);
    const auto place = dispatch_.kernarg.begin() + argument.offsetBytes;
    std::fill_n(place, argument.sizeBytes, 0);
    std::copy_n(bytes.begin(), std::min<size_t>(bytes.size(), argument.sizeBytes), place);
  }

  void storeNumber(const ArgumentMetadata& argument, uint64_t value) {
    store(argument, std::bit_cast<std::array<uint8_t, 8>>(value));
  }

  uint64_t mapOnce(std::span<uint8_t> bytes, const std::string& name) {
    for (const Region& region : dispatch_.memory.regions())
      if (region.size && region.data == bytes.data() && region.size == bytes.size()) return region.address;
    return dispatch_.memory.mapBuffer(bytes, "the buffer of " + name);
  }

  void writeExplicit(const ArgumentMetadata& argument, size_t index) {
    const Argument& given = launch_.arguments[index];
    const std::string name = describe(index, argument);
    if (!fits(given.kind, argument))
      fail("{} is {}, but the launch gives {}", name, describeExpected(argument), describeGiven(given.kind));
    switch (given.kind) {
      case Argument::Kind::Value:
        if (given.bytes.size() > argument.sizeBytes)
          fail("{} has {} bytes, but the launch gives {}", name, argument.sizeBytes, given.bytes.size());
        return store(argument, given.bytes);
      case Argument::Kind::Buffer:
        if (given.offsetBytes > given.bytes.size())
          fail("{} points {} bytes into a buffer of {}", name, given.offsetBytes, given.bytes.size());
        return storeNumber(argument, mapOnce(given.bytes, name) + given.offsetBytes);
      case Argument::Kind::Function: return storeNumber(argument, dispatch_.addressOf(given.symbol));
      case Argument::Kind::Local: {
        const uint64_t alignment = std::max(argument.pointeeAlignBytes, 1U);
        ldsBytes_ = (ldsBytes_ + alignment - 1) / alignment * alignment;
        storeNumber(argument, ldsBytes_);
        ldsBytes_ += given.localBytes;
        return;
      }
      default: return storeNumber(argument, argument.valueKind == "dynamic_shared_pointer" ? UINT32_MAX : 0);
    }
  }

  /// What the simulator has no service for, such as the heap, is null.
  uint64_t hiddenValue(std::string_view kind) {
    if (kind.ends_with("_x") || kind.ends_with("_y") || kind.ends_with("_z")) {
      const auto axis = static_cast<size_t>(kind.back() - 'x');
      if (kind.starts_with("block_count")) return launch_.grid[axis];
      if (kind.starts_with("group_size")) return launch_.block[axis];
      if (kind.starts_with("global_offset")) return launch_.offset[axis];
    }
    if (kind == "grid_dims") return launch_.dimensions;
    if (kind == "dynamic_lds_size") return ldsBytes_ - kernel_.descriptor.ldsBytes;
    if (kind == "private_base") return kScratchAperture >> 32;
    if (kind == "shared_base") return kLdsAperture >> 32;
    if (kind == "queue_ptr") return dispatch_.queueAddress;
    if (kind == "hostcall_buffer") return dispatch_.hostcall.mapBuffer(dispatch_.memory, dispatch_.waveCount());
    if (kind == "printf_buffer") return dispatch_.hostcall.mapPrintfBuffer(dispatch_.memory);
    return 0;
  }

  Dispatch& dispatch_;
  const Launch& launch_;
  const LoadedKernel& kernel_;
  uint64_t ldsBytes_;
};
}  // namespace

void writeKernelArguments(Dispatch& dispatch) { ArgumentWriter(dispatch).write(); }
}  // namespace swell::sim
