// Operations on each element: arithmetic, comparisons and conversions.
#pragma once

#include "import/body/body.h"

namespace swell {
using IntegerOperation = llvm::function_ref<AnyInteger(const AnyInteger*)>;
using ElementOperation = llvm::function_ref<Operand(const Operand*)>;

/// Import holds an fp128 as an integer, so whatever would compute with one must call this first.
void refuseQuadruplePrecision(const llvm::User& user);
uint32_t floatFlagsOf(const Body& body, const llvm::User& user);
/// Here and below, an operation gets one element of each of the user's first `arity` operands.
Imported mapIntegers(Body& body, const llvm::User& user, unsigned arity, IntegerOperation operation);
Imported mapElements(Body& body, const llvm::User& user, unsigned arity, ElementOperation operation);
Imported importInteger(Body& body, const llvm::User& user, Generic opcode);
/// Makes a bfloat an F32, and changes `type` to match. Other floats stay as they are.
Operand widenBf16(Body& body, Type& type, Operand x);
Operand floatOperation(Body& body, Generic opcode, Type type, std::span<const Operand> sources, unsigned variant = 0);
Imported importFloat(Body& body, const llvm::User& user, Generic opcode, unsigned arity);
Imported importCompare(Body& body, const llvm::User& user, llvm::CmpInst::Predicate predicate);
Imported importCast(Body& body, const llvm::User& user, unsigned opcode);
}  // namespace swell
