#include "import/body/values.h"

#include "import/body/operations.h"
#include "import/body/pointers.h"
#include "import/intrinsics/environment.h"

namespace swell {
namespace {
constexpr unsigned kMaxIntegerBits = 1024;
constexpr unsigned kMaxParts = 4096;
constexpr unsigned kMaxConstantDepth = 128;
constexpr unsigned kMaxConstantNodes = 1U << 16;

void appendBits(const llvm::APInt& bits, OperandList& parts) {
  const unsigned width = bits.getBitWidth();
  if (width == 1) return parts.push_back(Operand::boolean(bits.isOne()));
  // A small negative number stays small, and so an inline constant, if the arbitrary bits repeat its sign.
  if (width <= 64) return parts.push_back(Operand::constant(bits.getSExtValue(), width > 32 ? 2 : 1));
  for (unsigned at = 0; at < bits.getNumWords(); ++at) parts.push_back(Operand::c64(bits.getRawData()[at]));
}

void appendConstant(Body& body, const llvm::Constant& constant, OperandList& parts) {
  llvm::Type* const type = constant.getType();
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant); integer && !type->isVectorTy()) {
    shapeOf(body, type);
    appendBits(integer->getValue(), parts);
  } else if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&constant); number && !type->isVectorTy()) {
    const Shape shape = shapeOf(body, type);
    const llvm::APInt bits = number->getValueAPF().bitcastToAPInt();
    for (unsigned at = 0; at < shape.limbs(); ++at)
      parts.push_back(Operand::constant(bits.getRawData()[at], shape.partDwords()));
  } else if (const bool isUndef = llvm::isa<llvm::UndefValue>(constant); isUndef || constant.isNullValue()) {
    forEachLeaf(body, type, [&](Shape shape, uint32_t) {
      parts.resize(parts.size() + shape.parts(),
                   isUndef ? Operand::undef(shape.partDwords()) : Operand::constant(0, shape.partDwords()));
    });
  } else if (type->isAggregateType() || type->isVectorTy()) {
    if (partCount(body, type) == 0) return;
    for (unsigned at = 0; const llvm::Constant* const member = constant.getAggregateElement(at); ++at)
      for (const Operand& part : partsOf(body, member)) parts.push_back(part);
  } else {
    fail("a constant of type {} that is the address of a block or a stub is not supported", spellingOf(*type));
  }
}

Imported importGlobal(Body& body, const llvm::GlobalValue& global) {
  const auto* const variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  if (variable && spaceOf(body, global.getType()) == AddressSpace::Local) {
    // Another object's kernel may call this function, and has no room for the variable.
    if (body.facts.module.options.leavesUnlinked && body.facts.homelessLds.contains(variable)) importTrap(body);
    const bool isCallable = body.function.signature.convention == CallingConvention::Callable;
    Operand address =
        Operand::c32(body.facts.ldsAddresses.lookup({variable, isCallable ? nullptr : body.entry.source}));
    if (body.isForOptimiser())
      address = body.builder.intrinsic(Intrinsic::LdsVariable, Type::I32, 1,
                                       {address, Operand::c32(body.facts.ldsNumbers.lookup(variable))});
    return keep(body, address, originOfLeaf(body, global));
  }
  const auto found = body.facts.symbols.find(&global);
  const bool needsWholeProgram =
      body.facts.module.operatingSystem == OperatingSystem::Hsa && !body.facts.module.options.leavesUnlinked;
  if (found == body.facts.symbols.end() || (!variable && global.isDeclaration() && needsWholeProgram))
    failUndefined(global);
  const unsigned dwords = body.target.isR600() ? 1 : 2;
  const Operand address =
      body.builder.append(Generic::SymbolAddress, Type::None, dwords, {Operand::ofSymbol(found->second, dwords)})
          ->result();
  return keep(body, address.part(0, shapeOf(body, global.getType()).partDwords()), originOfLeaf(body, global));
}
}  // namespace

Shape shapeOf(const Body& body, llvm::Type* type) {
  switch (type->getTypeID()) {
    case llvm::Type::IntegerTyID:
      if (type->getIntegerBitWidth() > kMaxIntegerBits) break;
      return {type->getIntegerBitWidth()};
    case llvm::Type::HalfTyID: return {16, 1, Type::F16};
    case llvm::Type::BFloatTyID: return {16, 1, Type::Bf16};
    case llvm::Type::FloatTyID: return {32, 1, Type::F32};
    case llvm::Type::DoubleTyID: return {64, 1, Type::F64};
    case llvm::Type::FP128TyID: return {128};  // its bits, which can only be moved
    case llvm::Type::PointerTyID: return {body.facts.layout.getPointerSizeInBits(type->getPointerAddressSpace())};
    case llvm::Type::FixedVectorTyID: {
      Shape shape = shapeOf(body, type->getScalarType());
      shape.count = llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
      if (shape.count > kMaxParts || shape.parts() > kMaxParts) break;
      return shape;
    }
    default: break;
  }
  fail("values of type {} are not supported", spellingOf(*type));
}

void forEachLeaf(const Body& body, llvm::Type* type, LeafVisitor visit, uint32_t offsetBytes) {
  if (type->isVoidTy() || type->isTokenTy()) return;
  if (!type->isAggregateType()) return visit(shapeOf(body, type), offsetBytes);
  const uint64_t bytes = body.facts.sizeOf(type);
  if (bytes > 16 * kMaxParts) fail("a value of {} bytes is too large for registers; use memcpy", bytes);
  if (bytes == 0) return;
  if (auto* const record = llvm::dyn_cast<llvm::StructType>(type)) {
    const llvm::StructLayout* const layout = body.facts.layout.getStructLayout(record);
    for (unsigned at = 0; at < record->getNumElements(); ++at)
      forEachLeaf(body, record->getElementType(at), visit, offsetBytes + uint32_t(layout->getElementOffset(at)));
    return;
  }
  const uint64_t stride = body.facts.sizeOf(type->getArrayElementType());
  for (uint64_t at = 0; at < type->getArrayNumElements(); ++at)
    forEachLeaf(body, type->getArrayElementType(), visit, uint32_t(offsetBytes + at * stride));
}

unsigned partCount(const Body& body, llvm::Type* type) {
  unsigned count = 0;
  forEachLeaf(body, type, [&](Shape shape, uint32_t) { count += shape.parts(); });
  return count;
}

Imported keep(Body& body, Parts parts, Origin origin) {
  auto* const copy = static_cast<Operand*>(body.storage.allocate(parts.size_bytes()));
  std::uninitialized_copy(parts.begin(), parts.end(), copy);
  return {copy, uint32_t(parts.size()), origin};
}

Imported keepTuple(Body& body, llvm::Type* type, const Operand& tuple) {
  OperandList parts;
  splitTuple(body.builder, shapeOf(body, type), tuple, parts);
  return keep(body, parts);
}

Imported keepTwo(Body& body, Imported first, Imported second) {
  OperandList parts;
  for (const Imported& member : {first, second}) parts.append(member.first, member.first + member.count);
  return keep(body, parts);
}

Imported rawValueOf(Body& body, const llvm::Value* value) {
  const auto* const constant = llvm::dyn_cast<llvm::Constant>(value);
  if (!constant) {
    const auto found = body.values.find(value);
    if (found == body.values.end()) fail("values of type {} are not supported", spellingOf(*value->getType()));
    return found->second;
  }
  if (body.constantDepth == 0) body.constantNodes = 0;
  if (++body.constantDepth > kMaxConstantDepth || ++body.constantNodes > kMaxConstantNodes)
    fail("a constant expression is too large");
  Imported imported;
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant)) {
    imported = importGlobal(body, *global);
  } else if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(constant)) {
    imported = importOperation(body, *expression, expression->getOpcode());
  } else {
    OperandList parts;
    appendConstant(body, *constant, parts);
    imported = keep(body, parts);
  }
  --body.constantDepth;
  return imported;
}

Parts partsOf(Body& body, const llvm::Value* value) {
  const Imported raw = rawValueOf(body, value);
  if (!raw.origin.isNarrowed()) return raw.parts();
  return keep(body, castAddress(body, raw.first[0], raw.origin.space, AddressSpace::Flat)).parts();
}

Operand scalarOf(Body& body, const llvm::Value* value) { return elementOf(body.builder, partsOf(body, value)[0]); }

Operand tupleOf(Body& body, const llvm::Value* value) {
  return tupleOf(body.builder, shapeOf(body, value->getType()), partsOf(body, value));
}

AnyInteger integerAt(Body& body, Shape shape, Parts parts, unsigned element) {
  AnyInteger number{shape.bits, {}};
  for (const Operand& part : parts.subspan(element * shape.limbs(), shape.limbs()))
    number.limbs.push_back(shape.bits == 1 ? body.builder.select(part, Operand::c32(1), Operand::c32(0))
                                           : elementOf(body.builder, part));
  return number;
}

AnyInteger integerOf(Body& body, const llvm::Value* value) {
  return integerAt(body, shapeOf(body, value->getType()), partsOf(body, value), 0);
}

Operand dwordOf(Body& body, const llvm::Value* value) {
  return body.integers.resize(integerOf(body, value), 32).limbs[0];
}

void appendInteger(Body& body, const AnyInteger& number, OperandList& parts) {
  if (number.bits == 1)
    return parts.push_back(body.builder.compare(IntPredicate::Ne, body.builder.bitAnd(number.limbs[0], 1), 0));
  parts.append(number.limbs.begin(), number.limbs.end());
}

Imported keepInteger(Body& body, const AnyInteger& number) {
  OperandList parts;
  appendInteger(body, number, parts);
  return keep(body, parts);
}
}  // namespace swell
