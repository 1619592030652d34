// An R600 object says nothing of its kernels' arguments, so they are laid out by the rules of Mesa's driver: the sizes
// of the grid, the explicit arguments, the number of dimensions, and the global offset.
#include <algorithm>
#include <bit>

#include "launch/arguments.h"
#include "object/bytes.h"
#include "support/error.h"

namespace swell::sim {
namespace {
using Kind = Argument::Kind;
/// Enough for the widest type of OpenCL.
constexpr uint64_t kLocalAlignBytes = 128;

class ArgumentWriter {
 public:
  ArgumentWriter(const r600::Kernel& kernel, Memory& memory, Packet& packet)
      : kernel_(kernel), memory_(memory), packet_(packet), ldsBytes_(fixedLdsBytes()) {}

  void write(std::span<const Argument> arguments) {
    for (const uint32_t count : packet_.grid) appendDword(count);
    for (unsigned axis = 0; axis < 3; ++axis) appendDword(packet_.grid[axis] * packet_.block[axis]);
    for (const uint32_t size : packet_.block) appendDword(size);

    // Mesa's driver starts its pool of buffers at address 0, and llc's global atomics work nowhere else: they pass a
    // byte address as the index of a dword. Other launches leave that address empty, so that a null pointer faults.
    startsPool_ = kernel_.hasGlobalAtomic && !std::ranges::count(arguments, Kind::Null, &Argument::kind);
    for (size_t position = 0; position < arguments.size(); ++position) {
      const Argument& argument = arguments[position];
      argument.kind == Kind::Value ? appendValue(argument) : appendDword(addressOf(argument, position));
    }

    appendDword(packet_.dimensions);
    for (const uint64_t offset : packet_.offset) appendDword(uint32_t(offset));
    packet_.dynamicLdsBytes += ldsBytes_ - fixedLdsBytes();
  }

 private:
  uint64_t fixedLdsBytes() const { return uint64_t{kernel_.config.ldsDwords} * 4; }

  uint32_t addressOf(const Argument& argument, size_t position) {
    if (argument.kind == Kind::Null) return 0;
    if (argument.kind == Kind::Local) {
      const uint64_t address = roundUp(ldsBytes_, kLocalAlignBytes);
      ldsBytes_ = address + argument.localBytes;
      return uint32_t(address);
    }
    if (argument.kind != Kind::Buffer) fail("argument {} is of a kind that no R600 kernel takes", position);
    std::string name = format("the buffer of argument {}", position);
    if (!startsPool_) return uint32_t(memory_.mapBuffer(argument.bytes, std::move(name)));
    startsPool_ = false;
    memory_.place(argument.bytes, Placement::Aligned);  // so that the next buffer lies beyond this one
    memory_.map({.size = argument.bytes.size(), .data = argument.bytes.data(), .name = std::move(name)});
    return 0;
  }

  /// A value is a vector wherever its length allows.
  void appendValue(const Argument& argument) {
    const size_t size = argument.bytes.size(), element = std::max(argument.elementBytes, 1U), length = size / element;
    const bool isVector = length == 3 || (length <= 16 && std::has_single_bit(length));
    const size_t structAlignment = std::max<size_t>(element, size % 4 ? 1 : 4);
    append(argument.bytes, isVector ? std::bit_ceil(size) : structAlignment);
  }

  /// Alignment counts from the first explicit argument.
  void append(std::span<const uint8_t> bytes, size_t alignBytes) {
    std::vector<uint8_t>& written = packet_.arguments;
    const size_t base = written.size() < r600::kFirstArgumentByte ? 0 : r600::kFirstArgumentByte;
    const size_t start = base + roundUp(written.size() - base, alignBytes);
    written.resize(start);
    written.insert(written.end(), bytes.begin(), bytes.end());
    written.resize(start + roundUp(bytes.size(), alignBytes));
  }

  void appendDword(uint32_t dword) { append(std::bit_cast<std::array<uint8_t, 4>>(dword), 4); }

  const r600::Kernel& kernel_;
  Memory& memory_;
  Packet& packet_;
  uint64_t ldsBytes_;
  bool startsPool_ = false;
};
}  // namespace

void bindR600Arguments(std::span<const Argument> arguments, const r600::Kernel& kernel, Memory& memory,
                       Packet& packet) {
  ArgumentWriter(kernel, memory, packet).write(arguments);
}
}  // namespace swell::sim
