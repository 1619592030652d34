#include "import/intrinsics/pass_on.h"

#include "import/body/values.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
void require(const Body& body, const llvm::CallInst& call, bool isAvailable) {
  if (!isAvailable)
    fail("the intrinsic '{}' is not available on {}", call.getCalledOperand()->getName().str(), body.target.name);
}

Op opNamed(const Body& body, const llvm::CallInst& call, llvm::StringRef name) {
  std::string upper = name.upper();
  std::replace(upper.begin(), upper.end(), '.', '_');
  const Op op = findOpByMirName(upper);
  require(body, call, op != Op::None && hasOp(body.target, op));
  return op;
}

Type elementTypeOf(Shape shape) {
  if (shape.floatType != Type::None) return shape.floatType;
  if (shape.bits == 1) return Type::I1;
  if (shape.bits <= 8) return Type::I8;
  if (shape.bits <= 16) return Type::I16;
  return shape.bits <= 32 ? Type::I32 : Type::I64;
}

Imported passOn(Body& body, const llvm::CallInst& call, Intrinsic which, unsigned argumentCount, std::optional<Op> op) {
  OperandList sources;
  for (unsigned at = 0; at < argumentCount; ++at) sources.push_back(tupleOf(body, call.getArgOperand(at)));
  if (op) sources.push_back(Operand::c32(unsigned(*op)));
  if (call.getType()->isVoidTy()) {
    const Type type = argumentCount ? elementTypeOf(shapeOf(body, call.getArgOperand(0)->getType())) : Type::None;
    body.builder.appendEffect(Generic::Intrinsic, type, sources)->setVariant(which);
    return {};
  }
  const Shape shape = shapeOf(body, call.getType());
  if (shape.packedDwords() > 32) require(body, call, false);
  Inst* const inst = body.builder.append(Generic::Intrinsic, elementTypeOf(shape),
                                         shape.bits * shape.count == 1 ? 0 : shape.packedDwords(), sources);
  inst->setVariant(which);
  return keepTuple(body, call.getType(), inst->result());
}
}  // namespace swell
