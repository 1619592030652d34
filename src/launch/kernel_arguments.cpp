#include <algorithm>
#include <bit>

#include "launch/arguments.h"
#include "sim/dispatch.h"
#include "support/error.h"

namespace swell::sim {
namespace {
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
  ArgumentWriter(Module& module, Packet& packet)
      : module_(module),
        packet_(packet),
        kernel_(module.kernelNamed(packet.kernel)),
        ldsBytes_(kernel_.descriptor.ldsBytes + packet.dynamicLdsBytes) {}

  void write(std::span<const Argument> given) {
    const auto explicitCount =
        static_cast<size_t>(std::ranges::count(kernel_.arguments, false, &ArgumentMetadata::isHidden));
    if (explicitCount != given.size())
      fail("the kernel takes {} argument{}, but the launch gives {}", explicitCount, explicitCount == 1 ? "" : "s",
           given.size());
    packet_.arguments.resize(kernargSegmentBytes(kernel_));
    fillWithGarbage(packet_.arguments, 0);

    size_t index = 0;
    for (const ArgumentMetadata& argument : kernel_.arguments) {
      if (argument.isHidden()) continue;
      writeExplicit(argument, given[index], describe(index, argument));
      ++index;
    }
    packet_.dynamicLdsBytes = ldsBytes_ - kernel_.descriptor.ldsBytes;
  }

 private:
  void store(const ArgumentMetadata& argument, std::span<const uint8_t> bytes) {
    const auto place = packet_.arguments.begin() + argument.offsetBytes;
    std::fill_n(place, argument.sizeBytes, 0);
    std::copy_n(bytes.begin(), std::min<size_t>(bytes.size(), argument.sizeBytes), place);
  }

  void storeNumber(const ArgumentMetadata& argument, uint64_t value) {
    store(argument, std::bit_cast<std::array<uint8_t, 8>>(value));
  }

  uint64_t mapOnce(std::span<uint8_t> bytes, const std::string& name) {
    for (const auto& [mapped, address] : buffers_)
      if (!bytes.empty() && mapped.data() == bytes.data() && mapped.size() == bytes.size()) return address;
    return buffers_.emplace_back(bytes, module_.device().memory().mapBuffer(bytes, "the buffer of " + name)).second;
  }

  void writeExplicit(const ArgumentMetadata& argument, const Argument& given, const std::string& name) {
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
      case Argument::Kind::Function: return storeNumber(argument, module_.addressOf(given.symbol));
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

  Module& module_;
  Packet& packet_;
  const LoadedKernel& kernel_;
  uint64_t ldsBytes_;
  std::vector<std::pair<std::span<uint8_t>, uint64_t>> buffers_;  ///< each with its address
};
}  // namespace

void bindKernelArguments(std::span<const Argument> arguments, Module& module, Packet& packet) {
  ArgumentWriter(module, packet).write(arguments);
}
}  // namespace swell::sim
