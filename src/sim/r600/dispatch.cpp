#include "sim/r600/dispatch.h"

#include <algorithm>
#include <bit>

#include "sim/r600/check_program.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
using Kind = sim::Argument::Kind;
constexpr uint64_t kMaxWorkgroupSize = 256;
/// Enough for the widest type of OpenCL.
constexpr uint64_t kLocalAlignBytes = 128;

uint64_t alignUp(uint64_t value, uint64_t alignment) { return (value + alignment - 1) / alignment * alignment; }

const TextSymbol& findKernel(const ObjectFile& object, const std::string& name) {
  std::string others;
  for (const TextSymbol& symbol : object.symbols) {
    if (!symbol.isKernel) continue;
    if (symbol.name == name) return symbol;
    append(others, "{}'{}'", others.empty() ? "" : ", ", symbol.name);
  }
  fail("there is no kernel '{}'; the file has {}", name, others.empty() ? "none" : others);
}

bool hasGlobalAtomic(const Program& program) {
  return std::any_of(program.begin(), program.end(),
                     [](const Step& step) { return writesRat(step.inst.op) && isAtomic(step.inst.rat.op); });
}

bool fetchesOldValues(const Step& step) {
  return std::ranges::any_of(step.fetches, [](const FetchInst& fetch) { return fetch.buffer == Buffer::OldValues; });
}
}  // namespace

Dispatch::Dispatch(const ObjectFile& object, const sim::Launch& theLaunch)
    : launch(theLaunch), text(object.relocatedText()) {
  if (launch.isShader) fail("the R600 simulator runs only kernels, not shaders");
  const TextSymbol& kernel = findKernel(object, launch.kernel);
  if (launch.workgroupSize() > kMaxWorkgroupSize) {
    fail("a workgroup of {} work-items is more than the {} that cypress allows", launch.workgroupSize(),
         kMaxWorkgroupSize);
  }
  config = kernel.config;
  program = decodeProgram(std::string_view(text).substr(kernel.offsetBytes, kernel.sizeBytes));
  checkProgram(program, config.registers);
  bindsOldValues = std::ranges::any_of(program, fetchesOldValues);
  ldsBytes = uint64_t{config.ldsDwords} * 4;
  bindArguments();
  ldsBytes += launch.dynamicLdsBytes;
  if (ldsBytes > kMaxLdsBytes) fail("the launch needs {} bytes of LDS, but cypress has {}", ldsBytes, kMaxLdsBytes);
}

void Dispatch::bindArguments() {
  for (const uint32_t count : launch.grid) appendDword(count);
  for (unsigned axis = 0; axis < 3; ++axis) appendDword(launch.grid[axis] * launch.block[axis]);
  for (const uint32_t size : launch.block) appendDword(size);

  // Mesa's driver starts its pool of buffers at address 0, and llc's global atomics work nowhere else: they pass a byte
  // address as the index of a dword. Other launches leave that address empty, so that a null pointer faults.
  bool startsPool = hasGlobalAtomic(program) &&
                    std::none_of(launch.arguments.begin(), launch.arguments.end(),
                                 [](const sim::Argument& argument) { return argument.kind == Kind::Null; });
  for (size_t position = 0; position < launch.arguments.size(); ++position) {
    const sim::Argument& argument = launch.arguments[position];
    if (argument.kind != Kind::Value) {
      appendDword(addressOf(argument, position, startsPool));
      startsPool &= argument.kind != Kind::Buffer;
      continue;
    }
    // The object file says nothing of the arguments, so a value is a vector wherever its length allows.
    const size_t size = argument.bytes.size(), element = std::max(argument.elementBytes, 1U), length = size / element;
    const bool isVector = length == 3 || (length <= 16 && std::has_single_bit(length));
    appendArgument(argument.bytes, isVector ? std::bit_ceil(size) : std::max<size_t>(element, size % 4 ? 1 : 4));
  }

  appendDword(launch.dimensions);
  for (const uint64_t offset : launch.offset) appendDword(uint32_t(offset));
}

uint32_t Dispatch::addressOf(const sim::Argument& argument, size_t position, bool startsPool) {
  if (argument.kind == Kind::Null) return 0;
  if (argument.kind == Kind::Local) {
    const uint64_t address = alignUp(ldsBytes, kLocalAlignBytes);
    ldsBytes = address + argument.localBytes;
    return uint32_t(address);
  }
  if (argument.kind != Kind::Buffer) fail("argument {} is of a kind that no R600 kernel takes", position);
  std::string name = format("the buffer of argument {}", position);
  if (!startsPool) return uint32_t(memory.mapBuffer(argument.bytes, std::move(name)));
  memory.reserve(argument.bytes.size());
  memory.mapAt(0, argument.bytes, true, std::move(name));
  return 0;
}

/// Alignment counts from the first explicit argument.
void Dispatch::appendArgument(std::span<const uint8_t> bytes, size_t alignBytes) {
  const size_t base = arguments.size() < kFirstArgumentByte ? 0 : kFirstArgumentByte;
  const size_t start = base + alignUp(arguments.size() - base, alignBytes);
  arguments.resize(start);
  arguments.append(bytes.begin(), bytes.end());
  arguments.resize(start + alignUp(bytes.size(), alignBytes));
}

void Dispatch::appendDword(uint32_t dword) { appendArgument(std::bit_cast<std::array<uint8_t, 4>>(dword), 4); }
}  // namespace swell::r600
