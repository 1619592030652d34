// Loads and stores, single, masked and in bulk.
#pragma once

#include "import/body/body.h"

namespace swell {
AccessedPlace addressOf(Body& body, const llvm::Value* pointer, llvm::MaybeAlign align, unsigned element = 0);
Imported loadValue(Body& body, llvm::Type* type, const AccessedPlace& address);
void storeValue(Body& body, llvm::Type* type, Parts parts, const AccessedPlace& address);
Imported importLoad(Body& body, const llvm::LoadInst& load);
void importStore(Body& body, const llvm::StoreInst& store);
void importBulkOperation(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
void importPatternFill(Body& body, const llvm::CallInst& call);
/// llvm.masked.*: an access for each element, under its own condition.
Imported importMaskedAccess(Body& body, const llvm::CallInst& call);
}  // namespace swell
