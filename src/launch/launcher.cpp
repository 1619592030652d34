#include "launch/launcher.h"

#include "launch/arguments.h"
#include "sim/r600/simulate.h"
#include "support/default_floats.h"

namespace swell::sim {
namespace {
void mapHostMemory(Memory& memory, std::span<uint8_t> bytes) {
  if (bytes.empty()) return;
  const auto address = reinterpret_cast<uintptr_t>(bytes.data());
  if (const SharedRegion other = memory.findOverlap(address, bytes.size()))
    fail("the host memory at 0x{:x} overlaps {}", address, other->name);
  memory.map({address, bytes.size(), bytes.data(), true, format("the host memory at 0x{:x}", address)});
}
}  // namespace

Launcher::Launcher(std::string_view code) {
  if (isR600Object(code)) {
    r600Object_ = r600::readObjectFile(code);
  } else {
    object_ = std::make_shared<const CodeObject>(readCodeObject(code));
  }
}

Statistics Launcher::run(const Launch& launch, const Options& options) const {
  const DefaultFloats floats;
  return blamingEntry(launch.packet, [&] {
    checkRequest(launch.packet, options);
    return object_ ? runOnGcn(launch, options) : runOnR600(launch, options);
  });
}

Statistics Launcher::runOnGcn(const Launch& launch, const Options& options) const {
  Device device(Addressing::Sparse48);
  Module module(device, object_);
  Packet packet = launch.packet;
  if (packet.isShader) {
    bindShaderArguments(launch.arguments, module, packet);
  } else {
    packet.records.queue = device.queueAddress();
    bindKernelArguments(launch.arguments, module, packet);
  }
  for (const std::span<uint8_t> bytes : launch.hostMemory) mapHostMemory(device.memory(), bytes);
  return simulate(module, packet, options);
}

Statistics Launcher::runOnR600(const Launch& launch, const Options& options) const {
  Packet packet = launch.packet;
  if (packet.isShader) fail("the R600 simulator runs only kernels, not shaders");
  if (options.checks.any()) fail("there is no sanitizer for the R600 family");
  const r600::Kernel kernel(*r600Object_, packet.kernel);
  Memory memory(Addressing::Sparse32);
  bindR600Arguments(launch.arguments, kernel, memory, packet);
  return r600::simulate(r600::Dispatch(kernel, memory, packet), options);
}
}  // namespace swell::sim
