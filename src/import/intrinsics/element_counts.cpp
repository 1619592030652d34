#include "import/intrinsics/element_counts.h"

#include <llvm/IR/Intrinsics.h>

#include "import/body/values.h"

namespace swell {
std::optional<Imported> importElementCount(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id) {
  FlowBuilder& b = body.builder;
  namespace Id = llvm::Intrinsic;
  OperandList parts;
  switch (id) {
    case Id::stepvector: {
      const Shape shape = shapeOf(body, call.getType());
      for (unsigned at = 0; at < shape.count; ++at)
        appendInteger(body, IntegerBuilder::constant(shape.bits, at), parts);
      return keep(body, parts);
    }
    case Id::get_active_lane_mask: {
      const AnyInteger base = integerOf(body, call.getArgOperand(0)), end = integerOf(body, call.getArgOperand(1));
      const AnyInteger left = body.integers.binary(Generic::USubSat, end, base);
      for (unsigned at = 0; at < shapeOf(body, call.getType()).count; ++at) {
        const bool fits = left.bits >= 32 || at >> left.bits == 0;
        parts.push_back(fits ? body.integers.compare(IntPredicate::Ult, IntegerBuilder::constant(left.bits, at), left)
                             : Operand::boolean(false));
      }
      return keep(body, parts);
    }
    case Id::experimental_cttz_elts: {
      const Shape shape = shapeOf(body, call.getArgOperand(0)->getType());
      const Parts elements = partsOf(body, call.getArgOperand(0));
      const AnyInteger zero = IntegerBuilder::constant(shape.bits, 0);
      Operand first = Operand::c32(shape.count);
      for (unsigned at = shape.count; at-- > 0;)
        first = b.select(body.integers.compare(IntPredicate::Ne, integerAt(body, shape, elements, at), zero),
                         Operand::c32(at), first);
      return keepInteger(body, body.integers.resize({32, {first}}, shapeOf(body, call.getType()).bits));
    }
    case Id::experimental_vector_extract_last_active: {
      const Parts data = partsOf(body, call.getArgOperand(0)), mask = partsOf(body, call.getArgOperand(1));
      for (const Operand& limb : partsOf(body, call.getArgOperand(2))) parts.push_back(limb);
      for (size_t at = 0; at < data.size(); ++at) {
        Operand& limb = parts[at % parts.size()];
        limb = b.select(mask[at / parts.size()], elementOf(b, data[at]), elementOf(b, limb));
      }
      return keep(body, parts);
    }
    default: return {};
  }
}
}  // namespace swell
