#include "import/body/pointers.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "import/body/arithmetic.h"
#include "import/body/inputs.h"
#include "import/body/values.h"

namespace swell {
namespace {
/// The null pointer of LDS and private memory.
constexpr uint32_t kNarrowNull = 0xffffffff;
constexpr uint64_t kMaxFrameObjectBytes = 1U << 24;

bool isFlatPointer(const llvm::Type* type) { return type->isPointerTy() && type->getPointerAddressSpace() == 0; }

bool isNarrow(AddressSpace space) { return space == AddressSpace::Local || space == AddressSpace::Private; }

Origin meet(Origin a, Origin b) {
  const auto isGlobal = [](Origin x) { return x.space == AddressSpace::Global || x.space == AddressSpace::Constant; };
  const AddressSpace mixed = isGlobal(a) && isGlobal(b) ? AddressSpace::Global : AddressSpace::Flat;
  return {a.space == b.space ? a.space : mixed, a.object == b.object ? a.object : uint8_t{0},
          a.isReadOnly && b.isReadOnly};
}

Operand apertureInQueue(Body& body, AddressSpace space) {
  constexpr unsigned kSharedBaseInQueue = 64, kPrivateBaseInQueue = 68;
  OperandList loaded;
  loadBytes(body.builder, {queuePointer(body), {.space = AddressSpace::Constant, .alignLog2 = 6, .isInvariant = true}},
            space == AddressSpace::Local ? kSharedBaseInQueue : kPrivateBaseInQueue, 4, loaded);
  return loaded[0];
}

uint8_t objectOf(Body& body, const llvm::Value& owner) {
  if (!body.function.isKernel()) return 0;
  // The optimiser numbers the variables, once it has gathered those of the callees.
  if (body.isForOptimiser() && !llvm::isa<llvm::Argument>(owner)) return 0;
  const size_t next = body.objects.size() + kSharedObject + 1;
  return body.objects.try_emplace(&owner, next < 256 ? uint8_t(next) : 0).first->second;
}
}  // namespace

AddressSpace spaceOf(const Body& body, const llvm::Type* pointerType) {
  const unsigned number = pointerType->getPointerAddressSpace();
  if (body.target.isR600() && number == unsigned(AddressSpace::BufferPointer)) return AddressSpace::Constant;
  const auto last = body.target.isR600() ? AddressSpace::Private : AddressSpace::Buffer;
  if (number > unsigned(last) || number == unsigned(AddressSpace::Region))
    fail("address space {} is not supported", number);
  return AddressSpace(number);
}

Origin originOfLeaf(Body& body, const llvm::Value& pointer) {
  const AddressSpace outside = isFlatPointer(pointer.getType()) ? AddressSpace::Global : AddressSpace::Flat;
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&pointer); argument && body.function.isKernel()) {
    if (!argument->hasNoAliasAttr()) return {outside, kSharedObject};
    const bool isInLds = pointer.getType()->getPointerAddressSpace() == unsigned(AddressSpace::Local);
    return {outside, objectOf(body, pointer), argument->onlyReadsMemory() && !isInLds};
  }
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&pointer)) {
    if (variable->getAddressSpace() != unsigned(AddressSpace::Local)) return {outside, 0, variable->isConstant()};
    const bool isDynamic = body.facts.sizeOf(variable->getValueType()) == 0;
    return {outside, isDynamic && body.function.isKernel() ? kSharedObject : objectOf(body, pointer)};
  }
  if (llvm::isa<llvm::AllocaInst>(pointer))
    return {isFlatPointer(pointer.getType()) ? AddressSpace::Private : AddressSpace::Flat, objectOf(body, pointer)};
  // Only the host fills constant memory, and it can only point into global memory.
  const auto* const load = llvm::dyn_cast<llvm::LoadInst>(&pointer);
  return load && load->getPointerAddressSpace() == unsigned(AddressSpace::Constant) ? Origin{outside} : Origin{};
}

Origin originOfWeb(Body& body, const llvm::Instruction& merge) {
  if (const auto known = body.webOrigins.find(&merge); known != body.webOrigins.end()) return known->second;
  std::optional<Origin> common;
  const auto include = [&](Origin origin) { common = common ? meet(*common, origin) : origin; };
  llvm::SmallVector<const llvm::Value*, 8> pending = {&merge}, members;
  llvm::SmallPtrSet<const llvm::Value*, 8> seen;
  while (!pending.empty()) {
    const llvm::Value* const pointer = pending.pop_back_val();
    if (llvm::isa<llvm::UndefValue>(pointer) || !seen.insert(pointer).second) continue;
    if (const auto imported = body.values.find(pointer); imported != body.values.end()) {
      include(imported->second.origin);
    } else if (const auto known = body.webOrigins.find(pointer); known != body.webOrigins.end()) {
      include(known->second);
    } else if (const auto* gep = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
      pending.push_back(gep->getPointerOperand());
    } else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(pointer)) {
      members.push_back(pointer);
      for (const llvm::Value* const operand : llvm::cast<llvm::User>(pointer)->operand_values())
        if (operand->getType()->isPointerTy()) pending.push_back(operand);
    } else if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer)) {
      const AddressSpace from = spaceOf(body, cast->getPointerOperand()->getType());
      include({isFlatPointer(cast->getType()) && !isBufferSpace(from) && from != AddressSpace::Constant32
                   ? from
                   : AddressSpace::Flat});
    } else {
      include(originOfLeaf(body, *pointer));
    }
  }
  for (const llvm::Value* const member : members) body.webOrigins[member] = common.value_or(Origin{});
  return common.value_or(Origin{});
}

Operand pointerAs(Body& body, const llvm::Value* pointer, Origin origin) {
  if (!origin.isNarrowed()) return scalarOf(body, pointer);
  const Imported raw = rawValueOf(body, pointer);
  return raw.origin.isNarrowed() ? raw.first[0] : castAddress(body, raw.first[0], AddressSpace::Flat, origin.space);
}

Operand aperture(Body& body, AddressSpace space) {
  if (!body.target.hasApertureRegisters && body.facts.module.codeObjectVersion == 4)
    return apertureInQueue(body, space);
  if (!body.target.hasApertureRegisters) body.entry.usedInputs |= bit(KernelInput::ImplicitArgPointer);
  // The optimiser knows a flat address by this instruction, and itself loads the apertures that remain.
  if (body.target.hasApertureRegisters || body.isForOptimiser())
    return body.builder.emit(Generic::Aperture, Type::I32, {}, 0, unsigned(space));
  return loadHiddenArgument(body, space == AddressSpace::Local ? kSharedBaseOffset : kPrivateBaseOffset, 1);
}

Operand castAddress(Body& body, Operand address, AddressSpace from, AddressSpace to, Nullness nullness) {
  FlowBuilder& b = body.builder;
  const bool crossesSegments = isNarrow(from) || isNarrow(to);
  if (from == to) return address;
  if (address.isUndef())
    return Operand::undef(body.target.isR600() || isNarrow(to) || to == AddressSpace::Constant32 ? 1 : 2);
  if (crossesSegments && (body.target.isR600() || (from != AddressSpace::Flat && to != AddressSpace::Flat)))
    fail("a pointer cannot be cast from address space {} to {}", unsigned(from), unsigned(to));
  if (isNarrow(to)) {
    const Operand isSet =
        nullness == Nullness::MayBeNull ? b.compare(IntPredicate::Ne, address, 0) : Operand::boolean(true);
    return b.select(isSet, b.low(address), Operand::c32(kNarrowNull));
  }
  if (isNarrow(from)) {
    const bool isSurelySet = nullness == Nullness::NeverNull || address.kind == Operand::Kind::Frame;
    const Operand isSet = isSurelySet ? Operand::boolean(true) : b.compare(IntPredicate::Ne, address, kNarrowNull);
    return isSet.isConstant(0) ? Operand::c64(0)
                               : b.select(isSet, b.pack(address, aperture(body, from)), Operand::c64(0));
  }
  if (to == AddressSpace::Constant32) return b.low(address);
  if (from != AddressSpace::Constant32) return address;
  uint32_t high = 0;
  body.entry.source->getFnAttribute("amdgpu-32bit-address-high-bits").getValueAsString().getAsInteger(0, high);
  return b.pack(address, Operand::c32(high));
}

Imported importAddressCast(Body& body, const llvm::User& user, Nullness nullness) {
  const llvm::Value* const source = user.getOperand(0);
  const AddressSpace from = spaceOf(body, source->getType()), to = spaceOf(body, user.getType());
  const Imported raw = rawValueOf(body, source);
  if (isBufferSpace(from) || isBufferSpace(to)) {
    if (from != AddressSpace::Buffer || to != AddressSpace::BufferPointer || user.getType()->isVectorTy())
      fail("a pointer cannot be cast from address space {} to {}", unsigned(from), unsigned(to));
    return keepTuple(body, user.getType(), body.builder.pack(Operand::c32(0), tupleOf(body, source)));
  }
  Origin origin = raw.origin;
  origin.space = to == AddressSpace::Flat && from != AddressSpace::Constant32 ? from : AddressSpace::Flat;
  if (!user.getType()->isVectorTy() && (origin.isNarrowed() || (raw.origin.isNarrowed() && raw.origin.space == to)))
    return keep(body, raw.parts(), origin);
  Imported result =
      mapElements(body, user, 1, [&](const Operand* x) { return castAddress(body, x[0], from, to, nullness); });
  if (!user.getType()->isVectorTy()) result.origin = origin;
  return result;
}

Imported importElementPointer(Body& body, const llvm::GEPOperator& gep) {
  FlowBuilder& b = body.builder;
  const Shape shape = shapeOf(body, gep.getType());
  const bool isBuffer = shape.limbs() > 1;
  if (isBuffer && (shape.count > 1 || spaceOf(body, gep.getType()) != AddressSpace::BufferPointer))
    fail("getelementptr on {} is not supported", spellingOf(*gep.getType()));
  const llvm::Value* const source = gep.getPointerOperand();
  const Imported base = gep.getType()->isVectorTy() ? keep(body, partsOf(body, source)) : rawValueOf(body, source);
  const uint32_t flags = (gep.hasNoUnsignedWrap() ? InstFlag::NoUnsignedWrap : 0U) |
                         (gep.hasNoUnsignedSignedWrap() ? InstFlag::NoSignedWrap : 0U);
  const uint32_t stepFlags = body.isForOptimiser() && !isBuffer ? flags | InstFlag::StepsPointer : flags;
  OperandList parts;
  for (unsigned element = 0; element < shape.count; ++element) {
    Operand address = isBuffer ? b.low(base.first[0]) : base.first[base.count > 1 ? element : 0];
    uint64_t constant = 0;
    for (auto step = llvm::gep_type_begin(gep), end = llvm::gep_type_end(gep); step != end; ++step) {
      const llvm::Value* const index = step.getOperand();
      if (llvm::StructType* const record = step.getStructTypeOrNull()) {
        const uint64_t member = llvm::cast<llvm::Constant>(index)->getUniqueInteger().getZExtValue();
        constant += body.facts.layout.getStructLayout(record)->getElementOffset(unsigned(member));
        continue;
      }
      const llvm::TypeSize size = step.getSequentialElementStride(body.facts.layout);
      if (size.isScalable()) fail("scalable vectors are not supported");
      const Shape indexShape = shapeOf(body, index->getType());
      const AnyInteger written = integerAt(body, indexShape, partsOf(body, index), indexShape.count > 1 ? element : 0);
      const Operand count = body.integers.resize(written, 32U * address.dwords, Extension::Sign).limbs[0];
      if (count.isConstant()) {
        constant += count.bits * size.getFixedValue();
      } else {
        const bool isUnit = size.getFixedValue() == 1;
        address =
            b.add(address, isUnit ? count : b.mul(count, constantLike(count, size.getFixedValue()), flags), stepFlags);
      }
    }
    if (address.kind == Operand::Kind::Frame) {
      parts.push_back(Operand::ofFrame(address.id(), int32_t(address.addend() + constant)));
    } else {
      parts.push_back(b.add(address, int64_t(constant), stepFlags));
    }
  }
  if (!isBuffer) return keep(body, parts, base.origin);
  const Imported moved = keep(body, base.parts(), base.origin);
  moved.first[0] = b.pack(parts[0], b.high(base.first[0]));
  return moved;
}

Imported importAlloca(Body& body, const llvm::AllocaInst& alloca) {
  if (const AddressSpace space = spaceOf(body, alloca.getType());
      space != AddressSpace::Private && space != AddressSpace::Flat)
    fail("an alloca must be in address space 5, not {}", unsigned(space));
  const uint64_t elementBytes = body.facts.sizeOf(alloca.getAllocatedType());
  const auto* const count = llvm::dyn_cast<llvm::ConstantInt>(alloca.getArraySize());
  const uint64_t bytes = llvm::SaturatingMultiply(elementBytes, count ? count->getLimitedValue() : 1);
  const uint64_t align = std::max<uint64_t>(alloca.getAlign().value(), 4);
  if (std::max(bytes, align) > kMaxFrameObjectBytes)
    fail("a private variable of {} bytes, aligned to {}, exceeds the limit of {}", bytes, align, kMaxFrameObjectBytes);
  if (alloca.isStaticAlloca()) {
    body.function.frame.push_back({.sizeBytes = uint32_t(llvm::alignTo(bytes, 4)), .alignBytes = uint32_t(align)});
    // What follows a dot is the optimiser's.
    if (body.facts.module.options.sanitizes) body.function.frame.back().name = alloca.getName().split('.').first;
    return keep(body, Operand::ofFrame(uint32_t(body.function.frame.size() - 1)), originOfLeaf(body, alloca));
  }
  const Operand size = body.builder.mul(dwordOf(body, alloca.getArraySize()), Operand::c32(uint32_t(elementBytes)));
  return keep(
      body, body.builder.append(Generic::StackAllocate, Type::None, 1, {size, Operand::c32(uint32_t(align))})->result(),
      originOfLeaf(body, alloca));
}
}  // namespace swell
