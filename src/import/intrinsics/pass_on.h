// What the intrinsics of the targets share.
#pragma once

#include "import/body/body.h"

namespace swell {
/// Refuses the intrinsic unless the claim holds.
void require(const Body& body, const llvm::CallInst& call, bool isAvailable);
/// The instruction whose MIR name is `name`, which is spelt as in intrinsics.
Op opNamed(const Body& body, const llvm::CallInst& call, llvm::StringRef name);
Type elementTypeOf(Shape shape);
/// The intrinsic is then the last instruction so far, unless its result is a vector of booleans.
Imported passOn(Body& body, const llvm::CallInst& call, Intrinsic which, unsigned argumentCount,
                std::optional<Op> op = {});
}  // namespace swell
