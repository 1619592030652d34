// What accesses to buffers and to images share.
#pragma once

#include "import/body/body.h"

namespace swell {
uint8_t cacheBitsOf(uint64_t policy, const Target& target);
MemoryAccess describeAccess(const llvm::CallInst& call, uint64_t policy);
/// The data of what may also return whether the access failed.
llvm::Type* dataTypeOf(const llvm::CallInst& call);
/// Formatted 16-bit components share dwords, but not on gfx8.
unsigned dwordsForComponents(const Body& body, Shape shape, unsigned count);
Operand componentsOf(Body& body, const llvm::Value* value, unsigned count);
Imported keepComponents(Body& body, const llvm::CallInst& call, const Operand& tuple, unsigned count);
}  // namespace swell
