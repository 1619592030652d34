#include "import/body/aggregates.h"

#include "import/body/pointers.h"
#include "import/body/values.h"

namespace swell {
namespace {
/// The most dwords that one register index can reach.
constexpr unsigned kMaxIndexedDwords = 32;

bool isIndexable(Shape shape) {
  return shape.bits % 32 == 0 && shape.packedDwords() <= kMaxIndexedDwords && shape.count > 2;
}

unsigned firstPartAt(const Body& body, llvm::Type* type, llvm::ArrayRef<unsigned> indices) {
  unsigned first = 0;
  for (const unsigned index : indices) {
    if (type->isArrayTy()) {
      type = type->getArrayElementType();
      first += index * partCount(body, type);
      continue;
    }
    for (unsigned at = 0; at < index; ++at) first += partCount(body, type->getStructElementType(at));
    type = type->getStructElementType(index);
  }
  return first;
}
}  // namespace

bool isCarriedPacked(const Body& body, Shape shape) {
  return shape.count > 1 && !body.target.isR600() && (shape.bits == 16 || (shape.bits == 8 && shape.count >= 4));
}

void toCarried(Body& body, llvm::Type* type, Parts parts, OperandList& carried) {
  forEachLeaf(body, type, [&](Shape shape, uint32_t) {
    if (isCarriedPacked(body, shape)) {
      joinBits(body.builder, shape, parts.first(shape.count), carried);
    } else {
      for (const Operand& part : parts.first(shape.parts())) carried.push_back(elementOf(body.builder, part));
    }
    parts = parts.subspan(shape.parts());
  });
}

Imported fromCarried(Body& body, llvm::Type* type, std::span<const Operand> carried) {
  OperandList parts;
  forEachLeaf(body, type, [&](Shape shape, uint32_t) {
    const bool isPacked = isCarriedPacked(body, shape);
    if (isPacked) {
      splitBits(body.builder, shape, carried, parts);
    } else {
      parts.append(carried.data(), carried.data() + shape.parts());
    }
    carried = carried.subspan(isPacked ? shape.packedDwords() : shape.parts());
  });
  return keep(body, parts);
}

Imported importSelect(Body& body, const llvm::User& select) {
  FlowBuilder& b = body.builder;
  llvm::Type* const type = select.getType();
  const Parts conditions = partsOf(body, select.getOperand(0));
  const llvm::Value *const ifTrue = select.getOperand(1), *const ifFalse = select.getOperand(2);
  if (type->isPointerTy() && shapeOf(body, type).limbs() == 1) {
    const Origin origin = originOfWeb(body, llvm::cast<llvm::Instruction>(select));
    const Operand first = pointerAs(body, ifTrue, origin);
    return keep(body, b.select(conditions[0], first, pointerAs(body, ifFalse, origin)), origin);
  }
  const Parts first = partsOf(body, ifTrue), second = partsOf(body, ifFalse);
  OperandList chosen, others;
  const bool hasOneCondition = llvm::all_equal(conditions);
  if (hasOneCondition && first.size() > 1) {
    toCarried(body, type, first, chosen);
    toCarried(body, type, second, others);
    for (unsigned at = 0; at < chosen.size(); ++at) chosen[at] = b.select(conditions[0], chosen[at], others[at]);
    return fromCarried(body, type, chosen);
  }
  for (size_t at = 0; at < first.size(); ++at) {
    const Operand element = elementOf(b, first[at]);
    chosen.push_back(b.select(conditions[at * conditions.size() / first.size()], element, elementOf(b, second[at])));
  }
  return keep(body, chosen);
}

Imported importExtractElement(Body& body, const llvm::User& user) {
  FlowBuilder& b = body.builder;
  const Shape shape = shapeOf(body, user.getOperand(0)->getType());
  const Imported vector = rawValueOf(body, user.getOperand(0));
  const Operand index = dwordOf(body, user.getOperand(1));
  const unsigned limbs = shape.limbs();
  if (index.isConstant()) return {vector.first + (index.bits < shape.count ? index.bits * limbs : 0), limbs};
  if (isIndexable(shape)) {
    const Operand tuple = tupleOf(b, shape, vector.parts()), first = b.mul(index, Operand::c32(shape.bits / 32));
    OperandList dwords, parts;
    for (unsigned at = 0; at < shape.bits / 32; ++at)
      dwords.push_back(b.append(Generic::ExtractDynamic, Type::I32, 1, {tuple, first, Operand::c32(at)})->result());
    splitBits(b, {shape.bits}, dwords, parts);
    return keep(body, parts);
  }
  if ((shape.bits == 8 || shape.bits == 16) && shape.packedDwords() <= 2) {
    const Operand whole = tupleOf(b, shape, vector.parts());
    return keep(body, b.low(b.binary(Generic::LShr, whole, b.mul(index, Operand::c32(shape.bits)))));
  }
  OperandList chosen;
  for (unsigned at = 0; at < vector.count; ++at) {
    const Operand part = elementOf(b, vector.first[at]);
    if (at < limbs) {
      chosen.push_back(part);
    } else {
      chosen[at % limbs] = b.select(b.compare(IntPredicate::Eq, index, at / limbs), part, chosen[at % limbs]);
    }
  }
  return keep(body, chosen);
}

Imported importInsertElement(Body& body, const llvm::User& user) {
  FlowBuilder& b = body.builder;
  const Shape shape = shapeOf(body, user.getType());
  const llvm::Value* const source = user.getOperand(0);
  const Imported vector = rawValueOf(body, source);
  Parts element = partsOf(body, user.getOperand(1));
  if (shape.sharesDwords() && !llvm::isa<llvm::ExtractElementInst>(user.getOperand(1)))
    element = withoutPoison(body, element).parts();
  const Operand index = dwordOf(body, user.getOperand(2));
  if (!index.isConstant() && isIndexable(shape)) {
    Operand tuple = tupleOf(b, shape, vector.parts());
    const Operand first = b.mul(index, Operand::c32(shape.bits / 32));
    for (unsigned at = 0; at < shape.bits / 32; ++at)
      tuple = b.append(Generic::InsertDynamic, Type::I32, tuple.dwords,
                       {tuple, first, Operand::c32(at), b.part(element[at / 2], at % 2)})
                  ->result();
    return keepTuple(body, user.getType(), tuple);
  }
  // A chain of insertions fills one list of parts, so that it costs no more than its length.
  const Imported result =
      llvm::isa<llvm::InsertElementInst>(source) && source->hasOneUse() ? vector : keep(body, vector.parts());
  if (index.isConstant()) {
    if (index.bits < shape.count) llvm::copy(element, result.first + index.bits * element.size());
    return result;
  }
  for (unsigned at = 0; at < result.count; ++at) {
    const Operand isHere = b.compare(IntPredicate::Eq, index, at / shape.limbs()), old = elementOf(b, result.first[at]);
    result.first[at] = b.select(isHere, elementOf(b, element[at % shape.limbs()]), old);
  }
  return result;
}

Imported importShuffle(Body& body, const llvm::User& user) {
  const Shape shape = shapeOf(body, user.getOperand(0)->getType());
  shapeOf(body, user.getType());
  const Parts sides[] = {partsOf(body, user.getOperand(0)), partsOf(body, user.getOperand(1))};
  const auto* const inst = llvm::dyn_cast<llvm::ShuffleVectorInst>(&user);
  OperandList parts;
  for (const int pick : inst ? inst->getShuffleMask() : llvm::cast<llvm::ConstantExpr>(user).getShuffleMask())
    for (unsigned limb = 0; limb < shape.limbs(); ++limb)
      parts.push_back(pick < 0 ? Operand::undef(shape.partDwords())
                               : sides[pick / shape.count][pick % shape.count * shape.limbs() + limb]);
  return keep(body, parts);
}

Imported importExtractValue(Body& body, const llvm::User& user) {
  const unsigned first =
      firstPartAt(body, user.getOperand(0)->getType(), llvm::cast<llvm::ExtractValueInst>(user).getIndices());
  return {rawValueOf(body, user.getOperand(0)).first + first, partCount(body, user.getType())};
}

Imported importInsertValue(Body& body, const llvm::User& user) {
  const Imported result = keep(body, partsOf(body, user.getOperand(0)));
  llvm::copy(partsOf(body, user.getOperand(1)),
             result.first + firstPartAt(body, user.getType(), llvm::cast<llvm::InsertValueInst>(user).getIndices()));
  return result;
}

Imported importFreeze(Body& body, const llvm::User& user) {
  const Imported frozen = keep(body, partsOf(body, user.getOperand(0)));
  for (Operand& part : std::span(frozen.first, frozen.count))
    if (part.isUndef()) part = constantLike(part, 0);
  return withoutPoison(body, frozen.parts());
}

Imported withoutPoison(Body& body, Parts parts) {
  const Imported frozen = keep(body, parts);
  Operand lastDword, lastFrozen;  // neighbours that share a dword go on sharing one
  for (Operand& part : std::span(frozen.first, frozen.count)) {
    if (!part.isValue()) continue;
    if (const Operand dword = part.withMods(0); !(dword == lastDword)) {
      lastDword = dword;
      lastFrozen = body.builder.freeze(dword);
    }
    part = lastFrozen.isValue() ? lastFrozen.withMods(part.mods) : partAtByte(lastFrozen, part.mods);
  }
  return frozen;
}
}  // namespace swell
