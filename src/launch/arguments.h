#pragma once

#include <span>

#include "launch/launch.h"
#include "sim/module.h"
#include "sim/r600/dispatch.h"

// Each of these maps the buffers, writes `packet.arguments`, and adds the LDS of `local` pointers to the packet's.
// They throw an Error for arguments that do not fit the code.
namespace swell::sim {
void bindKernelArguments(std::span<const Argument> arguments, Module& module, Packet& packet);
void bindShaderArguments(std::span<const Argument> arguments, Module& module, Packet& packet);
void bindR600Arguments(std::span<const Argument> arguments, const r600::Kernel& kernel, Memory& memory, Packet& packet);
}  // namespace swell::sim
