#include "import/intrinsics/rearrangements.h"

#include <llvm/IR/Intrinsics.h>

#include "import/body/values.h"

namespace swell {
std::optional<Imported> importRearrangement(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id) {
  namespace Id = llvm::Intrinsic;
  const llvm::StringRef name = id == Id::not_intrinsic ? "" : Id::getBaseName(id);
  if (!name.starts_with("llvm.vector.")) return {};
  const Shape shape = shapeOf(body, call.getArgOperand(0)->getType());
  OperandList all, parts;
  for (const llvm::Value* const argument : call.args()) {
    if (!argument->getType()->isVectorTy()) continue;
    const Parts own = partsOf(body, argument);
    all.append(own.data(), own.data() + own.size());
  }
  const unsigned limbs = shape.limbs(), total = all.size() / limbs;
  // Fills the result with the elements of the vector arguments, counted through, that `sourceOf` names.
  const auto gather = [&](auto sourceOf) {
    for (unsigned at = 0, count = partCount(body, call.getType()) / limbs; at < count; ++at) {
      const uint64_t source = sourceOf(at);
      if (source >= total) fail("'{}' reaches beyond its vector", name.str());
      parts.append(&all[source * limbs], &all[source * limbs] + limbs);
    }
    return keep(body, parts);
  };
  if (name.starts_with("llvm.vector.interleave"))
    return gather([&](unsigned at) { return at % call.arg_size() * shape.count + at / call.arg_size(); });
  if (name.starts_with("llvm.vector.deinterleave")) {
    const unsigned ways = call.getType()->getStructNumElements(), each = total / ways;
    return gather([&](unsigned at) { return at % each * ways + at / each; });
  }
  switch (id) {
    case Id::vector_reverse: return gather([&](unsigned at) { return total - 1 - at; });
    case Id::vector_extract: return gather([&](unsigned at) { return immediate(call, 1) + at; });
    case Id::vector_splice_left: return gather([&](unsigned at) { return immediate(call, 2) + at; });
    case Id::vector_splice_right: return gather([&](unsigned at) { return shape.count - immediate(call, 2) + at; });
    case Id::vector_insert:
      return gather([&](unsigned at) {
        const uint64_t inserted = at - immediate(call, 2);
        return inserted < total - shape.count ? shape.count + inserted : at;
      });
    default: return {};
  }
}
}  // namespace swell
