// Pointers, with the address space and the object that each is known to have.
#pragma once

#include "import/body/body.h"

namespace swell {
enum class Nullness : uint8_t { MayBeNull, NeverNull };

constexpr bool isBufferSpace(AddressSpace space) {
  return space == AddressSpace::BufferPointer || space == AddressSpace::Buffer;
}

AddressSpace spaceOf(const Body& body, const llvm::Type* pointerType);
/// The origin of a pointer that is not computed from another one.
Origin originOfLeaf(Body& body, const llvm::Value& pointer);
/// What all the pointers that flow into a phi or a select have in common. Others on the way share the answer.
Origin originOfWeb(Body& body, const llvm::Instruction& merge);
Operand pointerAs(Body& body, const llvm::Value* pointer, Origin origin);
Operand aperture(Body& body, AddressSpace space);
Operand castAddress(Body& body, Operand address, AddressSpace from, AddressSpace to,
                    Nullness nullness = Nullness::MayBeNull);
Imported importAddressCast(Body& body, const llvm::User& user, Nullness nullness = Nullness::MayBeNull);
Imported importElementPointer(Body& body, const llvm::GEPOperator& gep);
Imported importAlloca(Body& body, const llvm::AllocaInst& alloca);
}  // namespace swell
