// The intrinsics that LLVM's loop vectoriser leaves, which count or number a vector's elements.
#include <llvm/IR/Intrinsics.h>

#include "import/body_importer.h"

namespace swell {
std::optional<Imported> BodyImporter::importElementCount(Call call, llvm::Intrinsic::ID id) {
  namespace Id = llvm::Intrinsic;
  OperandList parts;
  switch (id) {
    case Id::stepvector: {
      const Shape shape = shapeOf(call.getType());
      for (unsigned at = 0; at < shape.count; ++at) appendInteger(IntegerBuilder::constant(shape.bits, at), parts);
      return keep(parts);
    }
    case Id::get_active_lane_mask: {
      const AnyInteger base = integerOf(call.getArgOperand(0)), end = integerOf(call.getArgOperand(1));
      const AnyInteger left = integers_.binary(Generic::USubSat, end, base);
      for (unsigned at = 0; at < shapeOf(call.getType()).count; ++at) {
        const bool fits = left.bits >= 32 || at >> left.bits == 0;
        parts.push_back(fits ? integers_.compare(IntPredicate::Ult, IntegerBuilder::constant(left.bits, at), left)
                             : Operand::boolean(false));
      }
      return keep(parts);
    }
    case Id::experimental_cttz_elts: {
      const Shape shape = shapeOf(call.getArgOperand(0)->getType());
      const Parts elements = partsOf(call.getArgOperand(0));
      const AnyInteger zero = IntegerBuilder::constant(shape.bits, 0);
      Operand first = Operand::c32(shape.count);
      for (unsigned at = shape.count; at-- > 0;)
        first = b_.select(integers_.compare(IntPredicate::Ne, integerAt(shape, elements, at), zero), Operand::c32(at),
                          first);
      return keepInteger(integers_.resize({32, {first}}, shapeOf(call.getType()).bits));
    }
    case Id::experimental_vector_extract_last_active: {
      const Parts data = partsOf(call.getArgOperand(0)), mask = partsOf(call.getArgOperand(1));
      for (const Operand& limb : partsOf(call.getArgOperand(2))) parts.push_back(limb);
      for (size_t at = 0; at < data.size(); ++at) {
        Operand& limb = parts[at % parts.size()];
        limb = b_.select(mask[at / parts.size()], elementOf(b_, data[at]), elementOf(b_, limb));
      }
      return keep(parts);
    }
    default: return {};
  }
}
}  // namespace swell
