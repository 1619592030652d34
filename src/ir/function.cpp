#include "ir/function.h"

#include <new>

namespace swell {
Function::Function() = default;
Function::Function(Function&&) noexcept = default;
Function::~Function() = default;

std::string Function::description() const {
  const bool isCallable = signature.convention == CallingConvention::Callable;
  return format("{} '{}'", isKernel() ? "kernel" : isCallable ? "function" : "shader", name);
}

BlockId Function::addBlock() {
  blocks.emplace_back();
  return BlockId(blocks.size() - 1);
}

Inst* Function::allocate(Opcode opcode, unsigned resultCount, unsigned sourceCount) {
  Inst* const inst = new (arena.allocate(sizeof(Inst) + (size_t{resultCount} + sourceCount) * sizeof(Operand))) Inst;
  inst->opcode = opcode;
  inst->resultCount = static_cast<uint16_t>(resultCount);
  inst->sourceCount = sourceCount;
  for (Operand& operand : inst->operands()) new (&operand) Operand;
  return inst;
}

Inst* Function::create(Opcode opcode, std::span<const Operand> results, std::span<const Operand> sources) {
  Inst model;
  model.opcode = opcode;
  return createLike(model, results, sources);
}

Inst* Function::createLike(const Inst& model, std::span<const Operand> results, std::span<const Operand> sources) {
  Inst* const inst = new (arena.allocate(sizeof(Inst) + results.size_bytes() + sources.size_bytes())) Inst(model);
  inst->resultCount = static_cast<uint16_t>(results.size());
  inst->sourceCount = static_cast<uint32_t>(sources.size());
  Operand* place = inst->operands().data();
  for (const Operand& result : results) {
    new (place++) Operand(result);
    if (result.isValue()) values[result.id()].definition = inst;
  }
  for (const Operand& source : sources) new (place++) Operand(source);
  return inst;
}
}  // namespace swell
