#include "import/body/accesses.h"

#include <llvm/IR/Intrinsics.h>

#include "import/body/aggregates.h"
#include "import/body/atomics.h"
#include "import/body/pointers.h"
#include "import/body/values.h"

namespace swell {
AccessedPlace addressOf(Body& body, const llvm::Value* pointer, llvm::MaybeAlign align, unsigned element) {
  const Imported raw = rawValueOf(body, pointer);
  AccessedPlace address{raw.first[element]};
  AddressSpace space = spaceOf(body, pointer->getType());
  if (space == AddressSpace::Flat) space = raw.origin.space;
  if (space == AddressSpace::Buffer) fail("a buffer resource (address space 8) can only be read through intrinsics");
  if (space == AddressSpace::BufferPointer) {
    if (pointer->getType()->isVectorTy()) fail("a vector of buffer pointers cannot be accessed");
    const Operand whole = tupleOf(body, pointer);
    const Operand resource[] = {whole.part(1, 4).part(0, 2), whole.part(1, 4).part(2, 2)};
    address.base = body.builder.low(whole);
    address.descriptor = body.builder.pack(resource);
    space = AddressSpace::Buffer;
  } else if (space == AddressSpace::Constant32) {
    address.base = castAddress(body, address.base, space, AddressSpace::Constant);
    space = AddressSpace::Constant;
  }
  address.memory.space = space;
  address.memory.alignLog2 = std::min(llvm::Log2(align.valueOrOne()), 15U);
  address.memory.object = raw.origin.object;
  address.memory.isInvariant = space == AddressSpace::Constant || raw.origin.isReadOnly;
  return address;
}

Imported loadValue(Body& body, llvm::Type* type, const AccessedPlace& address) {
  OperandList parts;
  forEachLeaf(body, type, [&](Shape shape, uint32_t offset) {
    OperandList dwords;
    loadBytes(body.builder, address, offset, shape.packedBytes(), dwords);
    splitBits(body.builder, shape, dwords, parts);
  });
  return keep(body, parts);
}

void storeValue(Body& body, llvm::Type* type, Parts parts, const AccessedPlace& address) {
  if (address.memory.space == AddressSpace::Constant) fail("a store to constant memory is not possible");
  AccessedPlace written = address;
  written.memory.isInvariant = false;
  forEachLeaf(body, type, [&](Shape shape, uint32_t offset) {
    OperandList dwords;
    joinBits(body.builder, shape, parts.first(shape.parts()), dwords);
    storeBytes(body.builder, written, offset, shape.packedBytes(), dwords);
    parts = parts.subspan(shape.parts());
  });
}

Imported importLoad(Body& body, const llvm::LoadInst& load) {
  AccessedPlace address = addressOf(body, load.getPointerOperand(), load.getAlign());
  MemoryAccess& memory = address.memory;
  if (load.hasMetadataOtherThanDebugLoc()) {
    memory.isNontemporal = load.hasMetadata(llvm::LLVMContext::MD_nontemporal);
    memory.isInvariant |= load.hasMetadata(llvm::LLVMContext::MD_invariant_load);
    memory.isUnclobbered = load.isSimple() && load.hasMetadata(body.facts.unclobberedKind);
  }
  memory.isVolatile = load.isVolatile();
  memory.isInvariant &= !load.isVolatile();
  setOrdering(body, memory, load.getOrdering(), load.getSyncScopeID());
  if (load.isAtomic()) checkAtomicSize(memory, body.facts.sizeOf(load.getType()));
  if (needsPrivatePath(body, load, address, load.getType())) return importWideAtomicLoad(body, load, address);
  Imported value = loadValue(body, load.getType(), address);
  if (load.getType()->isPointerTy()) value.origin = originOfLeaf(body, load);
  if (load.getType()->isVectorTy() && shapeOf(body, load.getType()).sharesDwords())
    return withoutPoison(body, value.parts());
  return value;
}

void importStore(Body& body, const llvm::StoreInst& store) {
  const llvm::Value* const value = store.getValueOperand();
  AccessedPlace address = addressOf(body, store.getPointerOperand(), store.getAlign());
  address.memory.isNontemporal = store.hasMetadata(llvm::LLVMContext::MD_nontemporal);
  address.memory.isVolatile = store.isVolatile();
  setOrdering(body, address.memory, store.getOrdering(), store.getSyncScopeID());
  if (store.isAtomic()) checkAtomicSize(address.memory, body.facts.sizeOf(value->getType()));
  if (needsPrivatePath(body, store, address, value->getType())) return importWideAtomicStore(body, store, address);
  storeValue(body, value->getType(), partsOf(body, value), address);
}

void importBulkOperation(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id) {
  FlowBuilder& b = body.builder;
  const auto addressAt = [&](unsigned at) {
    AccessedPlace address = addressOf(body, call.getArgOperand(at), call.getParamAlign(at));
    address.memory.isVolatile = immediate(call, 3);
    address.memory.isInvariant &= at == 1 && !address.memory.isVolatile;
    return address;
  };
  const AccessedPlace to = addressAt(0);
  if (to.memory.space == AddressSpace::Constant) fail("a store to constant memory is not possible");
  const AnyInteger length = integerOf(body, call.getArgOperand(2));
  const Operand size = body.integers.resize(length, length.bits > 32 && to.base.dwords == 2 ? 64 : 32).limbs[0];
  if (id == llvm::Intrinsic::memset || id == llvm::Intrinsic::memset_inline)
    return fillBytes(b, to, scalarOf(body, call.getArgOperand(1)), size);
  const AccessedPlace from = addressAt(1);
  const AddressSpace toSpace = to.memory.space, fromSpace = from.memory.space;
  const bool liesApart = toSpace != fromSpace && toSpace != AddressSpace::Flat && fromSpace != AddressSpace::Flat;
  if (id != llvm::Intrinsic::memmove || liesApart) return copyBytes(b, to, from, size);
  // If a flat pointer overlaps one into LDS or private memory, its low half is of the same kind.
  const bool isMixed = to.base.dwords != from.base.dwords;
  moveBytes(b, to, from, size,
            b.compare(IntPredicate::Ugt, isMixed ? b.low(to.base) : to.base, isMixed ? b.low(from.base) : from.base));
}

void importPatternFill(Body& body, const llvm::CallInst& call) {
  FlowBuilder& b = body.builder;
  const llvm::Value* const pattern = call.getArgOperand(1);
  const uint64_t stride = body.facts.sizeOf(pattern->getType());
  AccessedPlace first = addressOf(body, call.getArgOperand(0), call.getParamAlign(0));
  first.memory.isVolatile = immediate(call, 3);
  first.memory = first.at(stride);
  const Parts parts = partsOf(body, pattern);
  const Operand count = body.integers.resize(integerOf(body, call.getArgOperand(2)), 32U * first.base.dwords).limbs[0];
  b.countedLoop(constantLike(count, 0), b.mul(count, constantLike(count, stride)), unsigned(stride),
                [&](Operand position) {
                  AccessedPlace place = first;
                  place.base = b.add(first.base, position);
                  storeValue(body, pattern->getType(), parts, place);
                });
}

Imported importMaskedAccess(Body& body, const llvm::CallInst& call) {
  FlowBuilder& b = body.builder;
  const bool isLoad = !call.getType()->isVoidTy();
  const unsigned pointerAt = isLoad ? 0 : 1;
  const llvm::Value *const pointer = call.getArgOperand(pointerAt), *const data = call.getArgOperand(isLoad ? 2 : 0);
  const Shape shape = shapeOf(body, data->getType());
  if (shape.bits % 8) fail("a masked access to {} is not supported", spellingOf(*data->getType()));
  const Parts mask = partsOf(body, call.getArgOperand(pointerAt + 1));
  const Imported result = keep(body, partsOf(body, data));
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  const bool isDense = id == llvm::Intrinsic::masked_compressstore || id == llvm::Intrinsic::masked_expandload;
  const unsigned elementBytes = shape.bits / 8;
  Operand bytesBefore = Operand::c32(0);  // in memory, where only the chosen elements lie
  for (unsigned element = 0; element < shape.count; ++element) {
    if (mask[element].isConstant(0) || mask[element].isUndef()) continue;
    const bool isScattered = pointer->getType()->isVectorTy();
    AccessedPlace address = addressOf(body, pointer, call.getParamAlign(pointerAt), isScattered ? element : 0);
    if (isDense) {
      address.memory = address.at(elementBytes);
      address.base = b.add(address.base, address.base.dwords == 2 ? b.widen(bytesBefore) : bytesBefore);
      bytesBefore = b.add(bytesBefore, b.select(mask[element], Operand::c32(elementBytes), Operand::c32(0)));
    } else if (!isScattered) {
      address.memory = address.at(element * elementBytes);
      address.base = b.add(address.base, element * elementBytes);
    }
    const std::span<Operand> parts(result.first + element * shape.limbs(), shape.limbs());
    for (Operand& part : parts) part = elementOf(b, part);
    const BlockId guard = b.current;
    b.openIf(mask[element]);
    Imported loaded;
    if (isLoad) {
      loaded = loadValue(body, data->getType()->getScalarType(), address);
    } else {
      storeValue(body, data->getType()->getScalarType(), parts, address);
    }
    b.closeIf(guard);
    for (unsigned at = 0; at < loaded.count; ++at) parts[at] = b.phi(parts[at], loaded.first[at])->result();
  }
  return result;
}
}  // namespace swell
