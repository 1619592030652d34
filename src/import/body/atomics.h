// Orderings, scopes, atomic updates and fences.
#pragma once

#include "import/body/body.h"
#include "import/builders/memory_builder.h"

namespace swell {
void setOrdering(const Body& body, MemoryAccess& memory, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope);
void checkAtomicSize(const MemoryAccess& memory, uint64_t bytes);
/// Whether an atomic load or store must first look where its address leads: it may not be split, but it has to be for
/// private memory where no access may cross a dword. The two functions after this do so.
bool needsPrivatePath(const Body& body, const llvm::Instruction& access, const AccessedPlace& address,
                      llvm::Type* type);
Imported importWideAtomicLoad(Body& body, const llvm::LoadInst& load, const AccessedPlace& address);
void importWideAtomicStore(Body& body, const llvm::StoreInst& store, const AccessedPlace& address);

Imported importAtomicUpdate(Body& body, const llvm::AtomicRMWInst& update);
Imported importCompareAndSwap(Body& body, const llvm::AtomicCmpXchgInst& swap);
void importFence(Body& body, const llvm::FenceInst& fence);
}  // namespace swell
