// The operations that only move parts about.
#pragma once

#include "import/body/body.h"

namespace swell {
bool isCarriedPacked(const Body& body, Shape shape);
/// The operands in which a value crosses blocks and selects: its parts, but with small elements packed.
void toCarried(Body& body, llvm::Type* type, Parts parts, OperandList& carried);
Imported fromCarried(Body& body, llvm::Type* type, std::span<const Operand> carried);
Imported importSelect(Body& body, const llvm::User& select);
Imported importExtractElement(Body& body, const llvm::User& user);
Imported importInsertElement(Body& body, const llvm::User& user);
Imported importShuffle(Body& body, const llvm::User& user);
Imported importExtractValue(Body& body, const llvm::User& user);
Imported importInsertValue(Body& body, const llvm::User& user);
Imported importFreeze(Body& body, const llvm::User& user);
/// Freezes the parts that may be poison. Generic poison takes a whole dword, so it would spread among elements that
/// share one. Whatever makes such a vector from something else passes through here.
Imported withoutPoison(Body& body, Parts parts);
}  // namespace swell
