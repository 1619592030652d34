#include <algorithm>
#include <bit>

#include "isa/buffer_descriptor.h"
#include "launch/arguments.h"
#include "support/error.h"

namespace swell::sim {
namespace {
void appendDwords(std::vector<uint8_t>& sgprs, std::span<const uint8_t> bytes) {
  sgprs.insert(sgprs.end(), bytes.begin(), bytes.end());
  sgprs.resize((sgprs.size() + 3) / 4 * 4);
}

void appendArgument(const Argument& argument, size_t index, Module& module, std::vector<uint8_t>& sgprs) {
  const auto addPair = [&](uint64_t value) { appendDwords(sgprs, std::bit_cast<std::array<uint8_t, 8>>(value)); };
  switch (argument.kind) {
    case Argument::Kind::Null: return addPair(0);
    case Argument::Kind::Function: return addPair(module.addressOf(argument.symbol));
    case Argument::Kind::Local: fail("argument {} is a local pointer, which a shader cannot take", index);
    case Argument::Kind::Value: return appendDwords(sgprs, argument.bytes);
    case Argument::Kind::Buffer:
    case Argument::Kind::BufferDescriptor:
      addPair(module.device().memory().mapBuffer(argument.bytes, format("the buffer of argument {}", index)));
      if (argument.kind == Argument::Kind::Buffer) return;
      const uint64_t records = std::min<size_t>(argument.bytes.size(), UINT32_MAX);
      addPair(uint64_t{rawBufferFlags(module.object().target)} << 32 | records);
  }
}
}  // namespace

void bindShaderArguments(std::span<const Argument> arguments, Module& module, Packet& packet) {
  module.shaderNamed(packet.kernel);  // a wrong name is the likelier cause of arguments that do not fit
  for (size_t index = 0; index < arguments.size(); ++index)
    appendArgument(arguments[index], index, module, packet.arguments);
}
}  // namespace swell::sim
