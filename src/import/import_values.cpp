// Values as parts, constants, and the operations that only move parts about.
#include "import/body_importer.h"

namespace swell {
namespace {
constexpr unsigned kMaxIntegerBits = 1024, kMaxParts = 4096;
constexpr unsigned kMaxConstantDepth = 128, kMaxConstantNodes = 1U << 16;
/// The most dwords that one register index can reach.
constexpr unsigned kMaxIndexedDwords = 32;

void appendBits(const llvm::APInt& bits, OperandList& parts) {
  const unsigned width = bits.getBitWidth();
  // A small negative number stays small, and so an inline constant, if the arbitrary bits repeat its sign.
  if (width <= 64)
    return parts.push_back(width == 1 ? Operand::boolean(bits.isOne())
                                      : Operand::constant(bits.getSExtValue(), width > 32 ? 2 : 1));
  for (unsigned at = 0; at < bits.getNumWords(); ++at) parts.push_back(Operand::c64(bits.getRawData()[at]));
}

bool isIndexable(Shape shape) {
  return shape.bits % 32 == 0 && shape.packedDwords() <= kMaxIndexedDwords && shape.count > 2;
}
}  // namespace

Shape BodyImporter::shapeOf(llvm::Type* type) const {
  switch (type->getTypeID()) {
    case llvm::Type::IntegerTyID:
      if (type->getIntegerBitWidth() > kMaxIntegerBits) break;
      return {type->getIntegerBitWidth()};
    case llvm::Type::HalfTyID: return {16, 1, Type::F16};
    case llvm::Type::BFloatTyID: return {16, 1, Type::Bf16};
    case llvm::Type::FloatTyID: return {32, 1, Type::F32};
    case llvm::Type::DoubleTyID: return {64, 1, Type::F64};
    case llvm::Type::PointerTyID: return {facts_.layout.getPointerSizeInBits(type->getPointerAddressSpace())};
    case llvm::Type::FixedVectorTyID: {
      Shape shape = shapeOf(type->getScalarType());
      shape.count = llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
      if (shape.count > kMaxParts || shape.parts() > kMaxParts) break;
      return shape;
    }
    default: break;
  }
  fail("values of type {} are not supported", spellingOf(*type));
}

void BodyImporter::forEachLeaf(llvm::Type* type, LeafVisitor visit, uint32_t offsetBytes) const {
  if (!type->isAggregateType())
    return type->isVoidTy() || type->isTokenTy() ? void() : visit(shapeOf(type), offsetBytes);
  const uint64_t bytes = facts_.sizeOf(type);
  if (bytes > 16 * kMaxParts) fail("a value of {} bytes is too large for registers; use memcpy", bytes);
  if (bytes == 0) return;
  if (auto* const record = llvm::dyn_cast<llvm::StructType>(type)) {
    const llvm::StructLayout* const layout = facts_.layout.getStructLayout(record);
    for (unsigned at = 0; at < record->getNumElements(); ++at)
      forEachLeaf(record->getElementType(at), visit, offsetBytes + uint32_t(layout->getElementOffset(at)));
    return;
  }
  const uint64_t stride = facts_.sizeOf(type->getArrayElementType());
  for (uint64_t at = 0; at < type->getArrayNumElements(); ++at)
    forEachLeaf(type->getArrayElementType(), visit, uint32_t(offsetBytes + at * stride));
}

unsigned BodyImporter::partCount(llvm::Type* type) const {
  unsigned count = 0;
  forEachLeaf(type, [&](Shape shape, uint32_t) { count += shape.parts(); });
  return count;
}

Imported BodyImporter::keep(Parts parts, Origin origin) {
  auto* const copy = static_cast<Operand*>(storage_.allocate(parts.size_bytes()));
  std::uninitialized_copy(parts.begin(), parts.end(), copy);
  return {copy, uint32_t(parts.size()), origin};
}

Imported BodyImporter::keepTuple(llvm::Type* type, const Operand& tuple) {
  OperandList parts;
  splitTuple(b_, shapeOf(type), tuple, parts);
  return keep(parts);
}

Imported BodyImporter::rawValueOf(const llvm::Value* value) {
  const auto* const constant = llvm::dyn_cast<llvm::Constant>(value);
  if (!constant) {
    const auto found = values_.find(value);
    if (found == values_.end()) fail("values of type {} are not supported", spellingOf(*value->getType()));
    return found->second;
  }
  if (constantDepth_ == 0) constantNodes_ = 0;
  if (++constantDepth_ > kMaxConstantDepth || ++constantNodes_ > kMaxConstantNodes)
    fail("a constant expression is too large");
  Imported imported;
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant)) {
    imported = importGlobal(*global);
  } else if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(constant)) {
    imported = importOperation(*expression, expression->getOpcode());
  } else {
    OperandList parts;
    appendConstant(*constant, parts);
    imported = keep(parts);
  }
  --constantDepth_;
  return imported;
}

Parts BodyImporter::partsOf(const llvm::Value* value) {
  const Imported raw = rawValueOf(value);
  if (!raw.origin.isNarrowed()) return raw.parts();
  return keep(castAddress(raw.first[0], raw.origin.space, AddressSpace::Flat)).parts();
}

void BodyImporter::appendConstant(const llvm::Constant& constant, OperandList& parts) {
  llvm::Type* const type = constant.getType();
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant); integer && !type->isVectorTy()) {
    shapeOf(type);
    appendBits(integer->getValue(), parts);
  } else if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&constant); number && !type->isVectorTy()) {
    const unsigned dwords = shapeOf(type).partDwords();
    parts.push_back(Operand::constant(number->getValueAPF().bitcastToAPInt().getZExtValue(), dwords));
  } else if (const bool isUndef = llvm::isa<llvm::UndefValue>(constant); isUndef || constant.isNullValue()) {
    forEachLeaf(type, [&](Shape shape, uint32_t) {
      parts.resize(parts.size() + shape.parts(),
                   isUndef ? Operand::undef(shape.partDwords()) : Operand::constant(0, shape.partDwords()));
    });
  } else if (type->isAggregateType() || type->isVectorTy()) {
    if (partCount(type) == 0) return;
    for (unsigned at = 0; const llvm::Constant* const member = constant.getAggregateElement(at); ++at)
      for (const Operand& part : partsOf(member)) parts.push_back(part);
  } else {
    fail("a constant of type {} that is the address of a block or a stub is not supported", spellingOf(*type));
  }
}

Imported BodyImporter::importGlobal(const llvm::GlobalValue& global) {
  if (const auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(&global)) return rawValueOf(alias->getAliasee());
  const auto* const variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  if (variable && spaceOf(global.getType()) == AddressSpace::Local) {
    const bool isCallable = function_.signature.convention == CallingConvention::Callable;
    return keep(Operand::c32(facts_.ldsAddresses.lookup({variable, isCallable ? nullptr : entry_.source})),
                originOfLeaf(global));
  }
  const auto found = facts_.symbols.find(&global);
  if (found == facts_.symbols.end() ||
      (!variable && global.isDeclaration() && facts_.module.operatingSystem == OperatingSystem::Hsa))
    failUndefined(global);
  const unsigned dwords = target_.isR600() ? 1 : 2;
  const Operand address =
      b_.append(Generic::SymbolAddress, Type::None, dwords, {Operand::ofSymbol(found->second, dwords)})->result();
  return keep(address.part(0, shapeOf(global.getType()).partDwords()), originOfLeaf(global));
}

AnyInteger BodyImporter::integerAt(Shape shape, Parts parts, unsigned element) {
  AnyInteger number{shape.bits, {}};
  for (const Operand& part : parts.subspan(element * shape.limbs(), shape.limbs()))
    number.limbs.push_back(shape.bits == 1 ? b_.select(part, Operand::c32(1), Operand::c32(0)) : elementOf(b_, part));
  return number;
}

Operand BodyImporter::dwordOf(const llvm::Value* value) { return integers_.resize(integerOf(value), 32).limbs[0]; }

void BodyImporter::appendInteger(const AnyInteger& number, OperandList& parts) {
  if (number.bits == 1) return parts.push_back(b_.compare(IntPredicate::Ne, b_.bitAnd(number.limbs[0], 1), 0));
  parts.append(number.limbs.begin(), number.limbs.end());
}

Imported BodyImporter::keepInteger(const AnyInteger& number) {
  OperandList parts;
  appendInteger(number, parts);
  return keep(parts);
}

bool BodyImporter::isCarriedPacked(Shape shape) const {
  return shape.count > 1 && !target_.isR600() && (shape.bits == 16 || (shape.bits == 8 && shape.count >= 4));
}

void BodyImporter::toCarried(llvm::Type* type, Parts parts, OperandList& carried) {
  forEachLeaf(type, [&](Shape shape, uint32_t) {
    if (isCarriedPacked(shape)) {
      joinBits(b_, shape, parts.first(shape.count), carried);
    } else {
      for (const Operand& part : parts.first(shape.parts())) carried.push_back(elementOf(b_, part));
    }
    parts = parts.subspan(shape.parts());
  });
}

Imported BodyImporter::fromCarried(llvm::Type* type, std::span<const Operand> carried) {
  OperandList parts;
  forEachLeaf(type, [&](Shape shape, uint32_t) {
    const bool isPacked = isCarriedPacked(shape);
    isPacked ? splitBits(b_, shape, carried, parts) : parts.append(carried.data(), carried.data() + shape.parts());
    carried = carried.subspan(isPacked ? shape.packedDwords() : shape.parts());
  });
  return keep(parts);
}

Imported BodyImporter::importSelect(const llvm::User& select) {
  llvm::Type* const type = select.getType();
  const Parts conditions = partsOf(select.getOperand(0));
  const llvm::Value *const ifTrue = select.getOperand(1), *const ifFalse = select.getOperand(2);
  if (type->isPointerTy() && shapeOf(type).limbs() == 1) {
    const Origin origin = originOfWeb(llvm::cast<llvm::Instruction>(select));
    const Operand first = pointerAs(ifTrue, origin);
    return keep(b_.select(conditions[0], first, pointerAs(ifFalse, origin)), origin);
  }
  const Parts first = partsOf(ifTrue), second = partsOf(ifFalse);
  OperandList chosen, others;
  const bool hasOneCondition = llvm::all_equal(conditions);
  if (hasOneCondition && first.size() > 1) {
    toCarried(type, first, chosen);
    toCarried(type, second, others);
    for (unsigned at = 0; at < chosen.size(); ++at) chosen[at] = b_.select(conditions[0], chosen[at], others[at]);
    return fromCarried(type, chosen);
  }
  for (size_t at = 0; at < first.size(); ++at) {
    const Operand element = elementOf(b_, first[at]);
    chosen.push_back(b_.select(conditions[at * conditions.size() / first.size()], element, elementOf(b_, second[at])));
  }
  return keep(chosen);
}

Imported BodyImporter::importExtractElement(const llvm::User& user) {
  const Shape shape = shapeOf(user.getOperand(0)->getType());
  const Imported vector = rawValueOf(user.getOperand(0));
  const Operand index = dwordOf(user.getOperand(1));
  const unsigned limbs = shape.limbs();
  if (index.isConstant()) return {vector.first + (index.bits < shape.count ? index.bits * limbs : 0), limbs};
  if (isIndexable(shape)) {
    const Operand tuple = swell::tupleOf(b_, shape, vector.parts()),
                  first = b_.mul(index, Operand::c32(shape.bits / 32));
    OperandList dwords, parts;
    for (unsigned at = 0; at < shape.bits / 32; ++at)
      dwords.push_back(b_.append(Generic::ExtractDynamic, Type::I32, 1, {tuple, first, Operand::c32(at)})->result());
    splitBits(b_, {shape.bits}, dwords, parts);
    return keep(parts);
  }
  if ((shape.bits == 8 || shape.bits == 16) && shape.packedDwords() <= 2) {
    const Operand whole = swell::tupleOf(b_, shape, vector.parts());
    return keep(b_.low(b_.binary(Generic::LShr, whole, b_.mul(index, Operand::c32(shape.bits)))));
  }
  OperandList chosen;
  for (unsigned at = 0; at < vector.count; ++at) {
    const Operand part = elementOf(b_, vector.first[at]);
    if (at < limbs) {
      chosen.push_back(part);
    } else {
      chosen[at % limbs] = b_.select(b_.compare(IntPredicate::Eq, index, at / limbs), part, chosen[at % limbs]);
    }
  }
  return keep(chosen);
}

Imported BodyImporter::importInsertElement(const llvm::User& user) {
  const Shape shape = shapeOf(user.getType());
  const llvm::Value* const source = user.getOperand(0);
  const Imported vector = rawValueOf(source);
  const Parts element = partsOf(user.getOperand(1));
  const Operand index = dwordOf(user.getOperand(2));
  if (!index.isConstant() && isIndexable(shape)) {
    Operand tuple = swell::tupleOf(b_, shape, vector.parts());
    const Operand first = b_.mul(index, Operand::c32(shape.bits / 32));
    for (unsigned at = 0; at < shape.bits / 32; ++at)
      tuple = b_.append(Generic::InsertDynamic, Type::I32, tuple.dwords,
                        {tuple, first, Operand::c32(at), b_.part(element[at / 2], at % 2)})
                  ->result();
    return keepTuple(user.getType(), tuple);
  }
  // A chain of insertions fills one list of parts, so that it costs no more than its length.
  const Imported result =
      llvm::isa<llvm::InsertElementInst>(source) && source->hasOneUse() ? vector : keep(vector.parts());
  if (index.isConstant()) {
    if (index.bits < shape.count) llvm::copy(element, result.first + index.bits * element.size());
    return result;
  }
  for (unsigned at = 0; at < result.count; ++at) {
    const Operand isHere = b_.compare(IntPredicate::Eq, index, at / shape.limbs()),
                  old = elementOf(b_, result.first[at]);
    result.first[at] = b_.select(isHere, elementOf(b_, element[at % shape.limbs()]), old);
  }
  return result;
}

Imported BodyImporter::importShuffle(const llvm::User& user) {
  const Shape shape = shapeOf(user.getOperand(0)->getType());
  shapeOf(user.getType());
  const Parts sides[] = {partsOf(user.getOperand(0)), partsOf(user.getOperand(1))};
  const auto* const inst = llvm::dyn_cast<llvm::ShuffleVectorInst>(&user);
  OperandList parts;
  for (const int pick : inst ? inst->getShuffleMask() : llvm::cast<llvm::ConstantExpr>(user).getShuffleMask())
    for (unsigned limb = 0; limb < shape.limbs(); ++limb)
      parts.push_back(pick < 0 ? Operand::undef(shape.partDwords())
                               : sides[pick / shape.count][pick % shape.count * shape.limbs() + limb]);
  return keep(parts);
}

unsigned BodyImporter::firstPartAt(llvm::Type* type, llvm::ArrayRef<unsigned> indices) const {
  unsigned first = 0;
  for (const unsigned index : indices) {
    if (type->isArrayTy()) {
      type = type->getArrayElementType();
      first += index * partCount(type);
      continue;
    }
    for (unsigned at = 0; at < index; ++at) first += partCount(type->getStructElementType(at));
    type = type->getStructElementType(index);
  }
  return first;
}

Imported BodyImporter::importOperation(const llvm::User& user, unsigned opcode) {
  using llvm::cast, llvm::Instruction;
  switch (opcode) {
    case Instruction::Add: return importInteger(user, Generic::Add);
    case Instruction::Sub: return importInteger(user, Generic::Sub);
    case Instruction::Mul: return importInteger(user, Generic::Mul);
    case Instruction::UDiv: return importInteger(user, Generic::UDiv);
    case Instruction::SDiv: return importInteger(user, Generic::SDiv);
    case Instruction::URem: return importInteger(user, Generic::URem);
    case Instruction::SRem: return importInteger(user, Generic::SRem);
    case Instruction::Shl: return importInteger(user, Generic::Shl);
    case Instruction::LShr: return importInteger(user, Generic::LShr);
    case Instruction::AShr: return importInteger(user, Generic::AShr);
    case Instruction::And: return importInteger(user, Generic::And);
    case Instruction::Or: return importInteger(user, Generic::Or);
    case Instruction::Xor: return importInteger(user, Generic::Xor);
    case Instruction::FNeg: return importFloat(user, Generic::FNeg, 1);
    case Instruction::FAdd: return importFloat(user, Generic::FAdd, 2);
    case Instruction::FSub: return importFloat(user, Generic::FSub, 2);
    case Instruction::FMul: return importFloat(user, Generic::FMul, 2);
    case Instruction::FDiv: return importFloat(user, Generic::FDiv, 2);
    case Instruction::FRem: return importFloat(user, Generic::FRem, 2);
    case Instruction::ICmp:
    case Instruction::FCmp: return importCompare(user, cast<llvm::CmpInst>(user).getPredicate());
    case Instruction::AddrSpaceCast: return importAddressCast(user);
    case Instruction::GetElementPtr: return importElementPointer(cast<llvm::GEPOperator>(user));
    case Instruction::Alloca: return importAlloca(cast<llvm::AllocaInst>(user));
    case Instruction::Load: return importLoad(cast<llvm::LoadInst>(user));
    case Instruction::Store: return importStore(cast<llvm::StoreInst>(user)), Imported{};
    case Instruction::Fence: return importFence(cast<llvm::FenceInst>(user)), Imported{};
    case Instruction::AtomicRMW: return importAtomicUpdate(cast<llvm::AtomicRMWInst>(user));
    case Instruction::AtomicCmpXchg: return importCompareAndSwap(cast<llvm::AtomicCmpXchgInst>(user));
    case Instruction::PHI: return importPhi(cast<llvm::PHINode>(user));
    case Instruction::Call: return importCall(cast<llvm::CallInst>(user));
    case Instruction::Select: return importSelect(user);
    case Instruction::ExtractElement: return importExtractElement(user);
    case Instruction::InsertElement: return importInsertElement(user);
    case Instruction::ShuffleVector: return importShuffle(user);
    case Instruction::ExtractValue: {
      const unsigned first =
          firstPartAt(user.getOperand(0)->getType(), cast<llvm::ExtractValueInst>(user).getIndices());
      return {rawValueOf(user.getOperand(0)).first + first, partCount(user.getType())};
    }
    case Instruction::InsertValue: {
      const Imported result = keep(partsOf(user.getOperand(0)));
      llvm::copy(partsOf(user.getOperand(1)),
                 result.first + firstPartAt(user.getType(), cast<llvm::InsertValueInst>(user).getIndices()));
      return result;
    }
    case Instruction::Freeze: {
      const Imported frozen = keep(partsOf(user.getOperand(0)));
      for (Operand& part : std::span(frozen.first, frozen.count))
        if (part.isUndef()) part = constantLike(part, 0);
      return frozen;
    }
    default:
      if (Instruction::isCast(opcode)) return importCast(user, opcode);
      fail("the instruction '{}' is not supported", Instruction::getOpcodeName(opcode));
  }
}
}  // namespace swell
