#include "sim/r600/dispatch.h"

#include <algorithm>

#include "sim/r600/check_program.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
constexpr uint64_t kMaxWorkgroupSize = 256;

const TextSymbol& findKernel(const ObjectFile& object, const std::string& name) {
  std::string others;
  for (const TextSymbol& symbol : object.symbols) {
    if (!symbol.isKernel) continue;
    if (symbol.name == name) return symbol;
    append(others, "{}'{}'", others.empty() ? "" : ", ", symbol.name);
  }
  fail("there is no kernel '{}'; the file has {}", name, others.empty() ? "none" : others);
}

bool isGlobalAtomic(const Step& step) { return writesRat(step.inst.op) && isAtomic(step.inst.rat.op); }

bool fetchesOldValues(const Step& step) {
  return std::ranges::any_of(step.fetches, [](const FetchInst& fetch) { return fetch.buffer == Buffer::OldValues; });
}
}  // namespace

Kernel::Kernel(const ObjectFile& object, const std::string& name) : text(object.relocatedText()) {
  const TextSymbol& symbol = findKernel(object, name);
  config = symbol.config;
  program = decodeProgram(std::string_view(text).substr(symbol.offsetBytes, symbol.sizeBytes));
  checkProgram(program, config.registers);
  hasGlobalAtomic = std::ranges::any_of(program, isGlobalAtomic);
  bindsOldValues = std::ranges::any_of(program, fetchesOldValues);
}

Dispatch::Dispatch(const Kernel& kernel, const sim::Memory& memory, const sim::Packet& packet)
    : kernel(kernel),
      packet(packet),
      memory(memory),
      ldsBytes(uint64_t{kernel.config.ldsDwords} * 4 + packet.dynamicLdsBytes) {
  if (packet.workgroupSize() > kMaxWorkgroupSize) {
    fail("a workgroup of {} work-items is more than the {} that cypress allows", packet.workgroupSize(),
         kMaxWorkgroupSize);
  }
  if (ldsBytes > kMaxLdsBytes) fail("the launch needs {} bytes of LDS, but cypress has {}", ldsBytes, kMaxLdsBytes);
}
}  // namespace swell::r600
