// Values as parts: their shapes, and the table that holds them.
#pragma once

#include "import/body/body.h"

namespace swell {
using LeafVisitor = llvm::function_ref<void(Shape, uint32_t offsetBytes)>;

Shape shapeOf(const Body& body, llvm::Type* type);
/// Visits each scalar and vector within a type, with its offset in memory.
void forEachLeaf(const Body& body, llvm::Type* type, LeafVisitor visit, uint32_t offsetBytes = 0);
unsigned partCount(const Body& body, llvm::Type* type);
/// Copies the parts to where they last as long as the body.
Imported keep(Body& body, Parts parts, Origin origin = {});
inline Imported keep(Body& body, const Operand& part, Origin origin = {}) {
  return keep(body, Parts(&part, 1), origin);
}
Imported keepTuple(Body& body, llvm::Type* type, const Operand& tuple);
/// A struct of two members.
Imported keepTwo(Body& body, Imported first, Imported second);
/// With a flat pointer as its origin holds it.
Imported rawValueOf(Body& body, const llvm::Value* value);
Parts partsOf(Body& body, const llvm::Value* value);
/// A scalar of up to 64 bits.
Operand scalarOf(Body& body, const llvm::Value* value);
Operand tupleOf(Body& body, const llvm::Value* value);
AnyInteger integerAt(Body& body, Shape shape, Parts parts, unsigned element);
AnyInteger integerOf(Body& body, const llvm::Value* value);
/// An integer, zero-extended or cut to a dword.
Operand dwordOf(Body& body, const llvm::Value* value);
void appendInteger(Body& body, const AnyInteger& number, OperandList& parts);
Imported keepInteger(Body& body, const AnyInteger& number);
}  // namespace swell
