// Orderings, scopes, atomic updates and fences.
#pragma once

#include "import/body/body.h"

namespace swell {
void setOrdering(const Body& body, MemoryAccess& memory, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope);
void checkAtomicSize(const MemoryAccess& memory, uint64_t bytes);
Imported importAtomicUpdate(Body& body, const llvm::AtomicRMWInst& update);
Imported importCompareAndSwap(Body& body, const llvm::AtomicCmpXchgInst& swap);
void importFence(Body& body, const llvm::FenceInst& fence);
}  // namespace swell
