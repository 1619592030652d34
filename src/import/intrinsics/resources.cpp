#include "import/intrinsics/resources.h"

#include "import/body/values.h"
#include "isa/chip_quirks.h"

namespace swell {
namespace {
constexpr uint64_t kVolatilePolicy = 1U << 31;
}  // namespace

uint8_t cacheBitsOf(uint64_t policy, const Target& target) { return uint8_t(policy & cachePolicyMask(target)); }

MemoryAccess describeAccess(const llvm::CallInst& call, uint64_t policy) {
  return {.space = AddressSpace::Buffer,
          .isVolatile = (policy & kVolatilePolicy) != 0,
          .isInvariant = call.hasMetadata(llvm::LLVMContext::MD_invariant_load)};
}

llvm::Type* dataTypeOf(const llvm::CallInst& call) {
  return call.getType()->isStructTy() && call.getType()->getStructNumElements()
             ? call.getType()->getStructElementType(0)
             : call.getType();
}

unsigned dwordsForComponents(const Body& body, Shape shape, unsigned count) {
  return shape.bits == 16 && body.target.packsD16 ? (count + 1) / 2 : count;
}

Operand componentsOf(Body& body, const llvm::Value* value, unsigned count) {
  FlowBuilder& b = body.builder;
  const Shape shape = shapeOf(body, value->getType());
  OperandList components;
  for (const Operand& part : partsOf(body, value)) components.push_back(part);
  components.resize(count, Operand::undef(1));
  if (dwordsForComponents(body, shape, 2) == 1) return tupleOf(b, {16, count}, components);
  for (Operand& component : components) component = elementOf(b, component);
  return b.pack(components);
}

Imported keepComponents(Body& body, const llvm::CallInst& call, const Operand& tuple, unsigned count) {
  const Shape shape = shapeOf(body, dataTypeOf(call));
  const bool isPacked = dwordsForComponents(body, shape, 2) == 1;
  OperandList parts;
  for (unsigned at = 0; at < std::min(shape.count, count); ++at)
    parts.push_back(isPacked ? partAtByte(tuple.part(at / 2), at % 2 * 2) : tuple.part(at));
  parts.resize(shape.count, Operand::undef(1));
  if (call.getType()->isStructTy()) parts.push_back(tuple.part(tuple.dwords - 1U));
  return keep(body, parts);
}
}  // namespace swell
