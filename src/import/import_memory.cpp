// Pointers, with the address space and the object that each is known to have, and the accesses through them.
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "import/atomic_builder.h"
#include "import/body_importer.h"

namespace swell {
namespace {
/// Kernel arguments without `noalias`, and dynamic LDS: these may overlap each other, but nothing that has an object.
constexpr uint8_t kSharedObject = 1;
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

Update updateOf(llvm::AtomicRMWInst::BinOp operation) {
  using Rmw = llvm::AtomicRMWInst;
  constexpr std::pair<Rmw::BinOp, Update> kUpdates[] = {{Rmw::Xchg, Update::Xchg},
                                                        {Rmw::Add, Update::Add},
                                                        {Rmw::Sub, Update::Sub},
                                                        {Rmw::And, Update::And},
                                                        {Rmw::Nand, Update::Nand},
                                                        {Rmw::Or, Update::Or},
                                                        {Rmw::Xor, Update::Xor},
                                                        {Rmw::Max, Update::SMax},
                                                        {Rmw::Min, Update::SMin},
                                                        {Rmw::UMax, Update::UMax},
                                                        {Rmw::UMin, Update::UMin},
                                                        {Rmw::FAdd, Update::FAdd},
                                                        {Rmw::FSub, Update::FSub},
                                                        {Rmw::FMax, Update::FMax},
                                                        {Rmw::FMin, Update::FMin},
                                                        {Rmw::FMaximum, Update::FMaximum},
                                                        {Rmw::FMinimum, Update::FMinimum},
                                                        {Rmw::UIncWrap, Update::Inc},
                                                        {Rmw::UDecWrap, Update::Dec},
                                                        {Rmw::USubCond, Update::SubIfEnough},
                                                        {Rmw::USubSat, Update::SubSaturating}};
  for (const auto& [theirs, ours] : kUpdates)
    if (theirs == operation) return ours;
  fail("'atomicrmw {}' is not supported", Rmw::getOperationName(operation).str());
}

Type atomicTypeOf(Shape shape, bool onlyMoves, const llvm::Type& written) {
  const unsigned bits = shape.bits * shape.count;
  if (onlyMoves || shape.floatType == Type::None) {
    if (bits == 8 || bits == 16) return bits == 8 ? Type::I8 : Type::I16;
    if (bits == 32 || bits == 64) return bits == 32 ? Type::I32 : Type::I64;
  } else if (shape.count == 1) {
    return shape.floatType;
  } else if (bits == 32) {
    return shape.floatType == Type::F16 ? Type::V2F16 : Type::V2Bf16;
  }
  fail("atomic operations on {} are not supported", spellingOf(written));
}

bool excludesPrivate(const llvm::Instruction& inst) {
  const llvm::MDNode* const ranges = inst.getMetadata(llvm::LLVMContext::MD_noalias_addrspace);
  const auto bound = [&](unsigned at) {
    return llvm::mdconst::extract<llvm::ConstantInt>(ranges->getOperand(at))->getLimitedValue();
  };
  for (unsigned at = 0; ranges && at + 1 < ranges->getNumOperands(); at += 2)
    if (bound(at) <= unsigned(AddressSpace::Private) && unsigned(AddressSpace::Private) < bound(at + 1)) return true;
  return false;
}
}  // namespace

AddressSpace BodyImporter::spaceOf(const llvm::Type* pointerType) const {
  const unsigned number = pointerType->getPointerAddressSpace();
  if (target_.isR600() && number == unsigned(AddressSpace::BufferPointer)) return AddressSpace::Constant;
  const auto last = target_.isR600() ? AddressSpace::Private : AddressSpace::Buffer;
  if (number > unsigned(last) || number == unsigned(AddressSpace::Region))
    fail("address space {} is not supported", number);
  return AddressSpace(number);
}

uint8_t BodyImporter::objectOf(const llvm::Value& owner) {
  if (!function_.isKernel()) return 0;
  const size_t next = objects_.size() + kSharedObject + 1;
  return objects_.try_emplace(&owner, next < 256 ? uint8_t(next) : 0).first->second;
}

/// The origin of a pointer that is not computed from another one.
Origin BodyImporter::originOfLeaf(const llvm::Value& pointer) {
  const AddressSpace outside = isFlatPointer(pointer.getType()) ? AddressSpace::Global : AddressSpace::Flat;
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&pointer); argument && function_.isKernel()) {
    if (!argument->hasNoAliasAttr()) return {outside, kSharedObject};
    const bool isInLds = pointer.getType()->getPointerAddressSpace() == unsigned(AddressSpace::Local);
    return {outside, objectOf(pointer), argument->onlyReadsMemory() && !isInLds};
  }
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&pointer)) {
    if (variable->getAddressSpace() != unsigned(AddressSpace::Local)) return {outside, 0, variable->isConstant()};
    const bool isDynamic = facts_.sizeOf(variable->getValueType()) == 0;
    return {outside, isDynamic && function_.isKernel() ? kSharedObject : objectOf(pointer)};
  }
  if (llvm::isa<llvm::AllocaInst>(pointer))
    return {isFlatPointer(pointer.getType()) ? AddressSpace::Private : AddressSpace::Flat, objectOf(pointer)};
  // Only the host fills constant memory, and it can only point into global memory.
  const auto* const load = llvm::dyn_cast<llvm::LoadInst>(&pointer);
  return load && load->getPointerAddressSpace() == unsigned(AddressSpace::Constant) ? Origin{outside} : Origin{};
}

/// What all the pointers that flow into a phi or a select have in common. Others on the way share the answer.
Origin BodyImporter::originOfWeb(const llvm::Instruction& merge) {
  if (const auto known = webOrigins_.find(&merge); known != webOrigins_.end()) return known->second;
  std::optional<Origin> common;
  const auto include = [&](Origin origin) { common = common ? meet(*common, origin) : origin; };
  llvm::SmallVector<const llvm::Value*, 8> pending = {&merge}, members;
  llvm::SmallPtrSet<const llvm::Value*, 8> seen;
  while (!pending.empty()) {
    const llvm::Value* const pointer = pending.pop_back_val();
    if (llvm::isa<llvm::UndefValue>(pointer) || !seen.insert(pointer).second) continue;
    if (const auto imported = values_.find(pointer); imported != values_.end()) {
      include(imported->second.origin);
    } else if (const auto known = webOrigins_.find(pointer); known != webOrigins_.end()) {
      include(known->second);
    } else if (const auto* gep = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
      pending.push_back(gep->getPointerOperand());
    } else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(pointer)) {
      members.push_back(pointer);
      for (const llvm::Value* const operand : llvm::cast<llvm::User>(pointer)->operand_values())
        if (operand->getType()->isPointerTy()) pending.push_back(operand);
    } else if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer)) {
      const AddressSpace from = spaceOf(cast->getPointerOperand()->getType());
      include({isFlatPointer(cast->getType()) && from <= AddressSpace::Private ? from : AddressSpace::Flat});
    } else {
      include(originOfLeaf(*pointer));
    }
  }
  for (const llvm::Value* const member : members) webOrigins_[member] = common.value_or(Origin{});
  return common.value_or(Origin{});
}

Operand BodyImporter::pointerAs(const llvm::Value* pointer, Origin origin) {
  if (!origin.isNarrowed()) return scalarOf(pointer);
  const Imported raw = rawValueOf(pointer);
  return raw.origin.isNarrowed() ? raw.first[0] : castAddress(raw.first[0], AddressSpace::Flat, origin.space);
}

Operand BodyImporter::aperture(AddressSpace space) {
  if (target_.hasApertureRegisters) return b_.emit(Generic::Aperture, Type::I32, {}, 0, unsigned(space));
  return loadHiddenArgument(space == AddressSpace::Local ? kSharedBaseOffset : kPrivateBaseOffset, 1);
}

Operand BodyImporter::castAddress(Operand address, AddressSpace from, AddressSpace to, bool mayBeNull) {
  const bool crossesSegments = isNarrow(from) || isNarrow(to);
  if (from == to) return address;
  if (address.isUndef())
    return Operand::undef(target_.isR600() || isNarrow(to) || to == AddressSpace::Constant32 ? 1 : 2);
  if (crossesSegments && (target_.isR600() || (from != AddressSpace::Flat && to != AddressSpace::Flat)))
    fail("a pointer cannot be cast from address space {} to {}", unsigned(from), unsigned(to));
  if (isNarrow(to)) {
    const Operand isSet = mayBeNull ? b_.compare(IntPredicate::Ne, address, 0) : Operand::boolean(true);
    return b_.select(isSet, b_.low(address), Operand::c32(kNarrowNull));
  }
  if (isNarrow(from)) {
    const bool isSurelySet = !mayBeNull || address.kind == Operand::Kind::Frame;
    const Operand isSet = isSurelySet ? Operand::boolean(true) : b_.compare(IntPredicate::Ne, address, kNarrowNull);
    return isSet.isConstant(0) ? Operand::c64(0) : b_.select(isSet, b_.pack(address, aperture(from)), Operand::c64(0));
  }
  if (to == AddressSpace::Constant32) return b_.low(address);
  if (from != AddressSpace::Constant32) return address;
  uint32_t high = 0;
  entry_.source->getFnAttribute("amdgpu-32bit-address-high-bits").getValueAsString().getAsInteger(0, high);
  return b_.pack(address, Operand::c32(high));
}

Imported BodyImporter::importAddressCast(const llvm::User& user, bool mayBeNull) {
  const llvm::Value* const source = user.getOperand(0);
  const AddressSpace from = spaceOf(source->getType()), to = spaceOf(user.getType());
  const Imported raw = rawValueOf(source);
  if (from >= AddressSpace::BufferPointer || to >= AddressSpace::BufferPointer) {
    if (from != AddressSpace::Buffer || to != AddressSpace::BufferPointer || user.getType()->isVectorTy())
      fail("a pointer cannot be cast from address space {} to {}", unsigned(from), unsigned(to));
    return keepTuple(user.getType(), b_.pack(Operand::c32(0), tupleOf(source)));
  }
  Origin origin = raw.origin;
  origin.space = to == AddressSpace::Flat && from != AddressSpace::Constant32 ? from : AddressSpace::Flat;
  if (!user.getType()->isVectorTy() && (origin.isNarrowed() || (raw.origin.isNarrowed() && raw.origin.space == to)))
    return keep(raw.parts(), origin);
  Imported result = mapElements(user, 1, [&](const Operand* x) { return castAddress(x[0], from, to, mayBeNull); });
  if (!user.getType()->isVectorTy()) result.origin = origin;
  return result;
}

Imported BodyImporter::importElementPointer(const llvm::GEPOperator& gep) {
  const Shape shape = shapeOf(gep.getType());
  const bool isBuffer = shape.limbs() > 1;
  if (isBuffer && (shape.count > 1 || spaceOf(gep.getType()) != AddressSpace::BufferPointer))
    fail("getelementptr on {} is not supported", spellingOf(*gep.getType()));
  const llvm::Value* const source = gep.getPointerOperand();
  const Imported base = gep.getType()->isVectorTy() ? keep(partsOf(source)) : rawValueOf(source);
  const uint32_t flags = (gep.hasNoUnsignedWrap() ? InstFlag::NoUnsignedWrap : 0U) |
                         (gep.hasNoUnsignedSignedWrap() ? InstFlag::NoSignedWrap : 0U);
  OperandList parts;
  for (unsigned element = 0; element < shape.count; ++element) {
    Operand address = isBuffer ? b_.low(base.first[0]) : base.first[base.count > 1 ? element : 0];
    uint64_t constant = 0;
    for (auto step = llvm::gep_type_begin(gep), end = llvm::gep_type_end(gep); step != end; ++step) {
      const llvm::Value* const index = step.getOperand();
      if (llvm::StructType* const record = step.getStructTypeOrNull()) {
        const uint64_t member = llvm::cast<llvm::Constant>(index)->getUniqueInteger().getZExtValue();
        constant += facts_.layout.getStructLayout(record)->getElementOffset(unsigned(member));
        continue;
      }
      const llvm::TypeSize size = step.getSequentialElementStride(facts_.layout);
      if (size.isScalable()) fail("scalable vectors are not supported");
      const Shape indexShape = shapeOf(index->getType());
      const AnyInteger written = integerAt(indexShape, partsOf(index), indexShape.count > 1 ? element : 0);
      const Operand count = integers_.resize(written, 32U * address.dwords, true).limbs[0];
      if (count.isConstant()) {
        constant += count.bits * size.getFixedValue();
      } else {
        const bool isUnit = size.getFixedValue() == 1;
        address =
            b_.add(address, isUnit ? count : b_.mul(count, constantLike(count, size.getFixedValue()), flags), flags);
      }
    }
    if (address.kind == Operand::Kind::Frame) {
      parts.push_back(Operand::ofFrame(address.id(), int32_t(address.addend() + constant)));
    } else {
      parts.push_back(b_.add(address, int64_t(constant), flags));
    }
  }
  if (!isBuffer) return keep(parts, base.origin);
  const Imported moved = keep(base.parts(), base.origin);
  moved.first[0] = b_.pack(parts[0], b_.high(base.first[0]));
  return moved;
}

Imported BodyImporter::importAlloca(const llvm::AllocaInst& alloca) {
  if (const AddressSpace space = spaceOf(alloca.getType());
      space != AddressSpace::Private && space != AddressSpace::Flat)
    fail("an alloca must be in address space 5, not {}", unsigned(space));
  const uint64_t elementBytes = facts_.sizeOf(alloca.getAllocatedType());
  const auto* const count = llvm::dyn_cast<llvm::ConstantInt>(alloca.getArraySize());
  const uint64_t bytes = llvm::SaturatingMultiply(elementBytes, count ? count->getLimitedValue() : 1);
  const uint64_t align = std::max<uint64_t>(alloca.getAlign().value(), 4);
  if (std::max(bytes, align) > kMaxFrameObjectBytes)
    fail("a private variable of {} bytes, aligned to {}, exceeds the limit of {}", bytes, align, kMaxFrameObjectBytes);
  if (alloca.isStaticAlloca()) {
    function_.frame.push_back({.sizeBytes = uint32_t(llvm::alignTo(bytes, 4)), .alignBytes = uint32_t(align)});
    return keep(Operand::ofFrame(uint32_t(function_.frame.size() - 1)), originOfLeaf(alloca));
  }
  const Operand size = b_.mul(dwordOf(alloca.getArraySize()), Operand::c32(uint32_t(elementBytes)));
  return keep(b_.append(Generic::StackAllocate, Type::None, 1, {size, Operand::c32(uint32_t(align))})->result(),
              originOfLeaf(alloca));
}

AccessedPlace BodyImporter::addressOf(const llvm::Value* pointer, llvm::MaybeAlign align, unsigned element) {
  const Imported raw = rawValueOf(pointer);
  AccessedPlace address{raw.first[element]};
  AddressSpace space = spaceOf(pointer->getType());
  if (space == AddressSpace::Flat) space = raw.origin.space;
  if (space == AddressSpace::Buffer) fail("a buffer resource (address space 8) can only be read through intrinsics");
  if (space == AddressSpace::BufferPointer) {
    if (pointer->getType()->isVectorTy()) fail("a vector of buffer pointers cannot be accessed");
    const Operand whole = tupleOf(pointer);
    const Operand resource[] = {whole.part(1, 4).part(0, 2), whole.part(1, 4).part(2, 2)};
    address.base = b_.low(whole);
    address.descriptor = b_.pack(resource);
    space = AddressSpace::Buffer;
  } else if (space == AddressSpace::Constant32) {
    address.base = castAddress(address.base, space, AddressSpace::Constant);
    space = AddressSpace::Constant;
  }
  address.memory.space = space;
  address.memory.alignLog2 = std::min(llvm::Log2(align.valueOrOne()), 15U);
  address.memory.object = raw.origin.object;
  address.memory.isInvariant = space == AddressSpace::Constant || raw.origin.isReadOnly;
  return address;
}

void BodyImporter::order(MemoryAccess& memory, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope) const {
  if (ordering == llvm::AtomicOrdering::NotAtomic) return;
  // LLVM keeps a number free for `consume`, after `monotonic`.
  memory.ordering = Ordering(unsigned(ordering) - llvm::isStrongerThanMonotonic(ordering));
  memory.isInvariant = false;
  const llvm::StringRef written = facts_.source.getContext().getSyncScopeName(scope).value_or("");
  llvm::StringRef name = written;
  memory.oneAddressSpace = name.consume_back("one-as");
  name.consume_back("-");
  constexpr std::pair<const char*, Scope> kScopes[] = {{"", Scope::System},        {"agent", Scope::Agent},
                                                       {"cluster", Scope::Agent},  {"workgroup", Scope::Workgroup},
                                                       {"wavefront", Scope::Wave}, {"singlethread", Scope::Thread}};
  const auto* const found = llvm::find_if(kScopes, [&](const auto& row) { return name == row.first; });
  if (found == std::end(kScopes)) fail("the synchronisation scope \"{}\" is unknown", written.str());
  memory.scope = found->second;
}

Imported BodyImporter::loadValue(llvm::Type* type, const AccessedPlace& address) {
  OperandList parts;
  forEachLeaf(type, [&](Shape shape, uint32_t offset) {
    OperandList dwords;
    loadBytes(b_, address, offset, shape.packedBytes(), dwords);
    splitBits(b_, shape, dwords, parts);
  });
  return keep(parts);
}

void BodyImporter::storeValue(llvm::Type* type, Parts parts, const AccessedPlace& address) {
  if (address.memory.space == AddressSpace::Constant) fail("a store to constant memory is not possible");
  AccessedPlace written = address;
  written.memory.isInvariant = false;
  forEachLeaf(type, [&](Shape shape, uint32_t offset) {
    OperandList dwords;
    joinBits(b_, shape, parts.first(shape.parts()), dwords);
    storeBytes(b_, written, offset, shape.packedBytes(), dwords);
    parts = parts.subspan(shape.parts());
  });
}

namespace {
void checkAtomicSize(const MemoryAccess& memory, uint64_t bytes) {
  if (memory.ordering == Ordering::NotAtomic) return;
  if (bytes > 8) fail("an atomic access of {} bytes is not supported; the limit is 8", bytes);
  if (bytes > 1U << memory.alignLog2) fail("an atomic access of {} bytes must be aligned to its size", bytes);
}
}  // namespace

Imported BodyImporter::importLoad(const llvm::LoadInst& load) {
  AccessedPlace address = addressOf(load.getPointerOperand(), load.getAlign());
  MemoryAccess& memory = address.memory;
  if (load.hasMetadataOtherThanDebugLoc()) {
    memory.isNontemporal = load.hasMetadata(llvm::LLVMContext::MD_nontemporal);
    memory.isInvariant |= load.hasMetadata(llvm::LLVMContext::MD_invariant_load);
    memory.isUnclobbered = load.isSimple() && load.hasMetadata(facts_.unclobberedKind);
  }
  memory.isVolatile = load.isVolatile();
  memory.isInvariant &= !load.isVolatile();
  order(memory, load.getOrdering(), load.getSyncScopeID());
  if (load.isAtomic()) checkAtomicSize(memory, facts_.sizeOf(load.getType()));
  Imported value = loadValue(load.getType(), address);
  if (load.getType()->isPointerTy()) value.origin = originOfLeaf(load);
  return value;
}

void BodyImporter::importStore(const llvm::StoreInst& store) {
  const llvm::Value* const value = store.getValueOperand();
  AccessedPlace address = addressOf(store.getPointerOperand(), store.getAlign());
  address.memory.isNontemporal = store.hasMetadata(llvm::LLVMContext::MD_nontemporal);
  address.memory.isVolatile = store.isVolatile();
  order(address.memory, store.getOrdering(), store.getSyncScopeID());
  if (store.isAtomic()) checkAtomicSize(address.memory, facts_.sizeOf(value->getType()));
  storeValue(value->getType(), partsOf(value), address);
}

/// The hardware has no 64-bit atomic on private memory, so a flat one first looks where its address leads.
Operand BodyImporter::performAtomic(const llvm::Instruction& inst, const AccessedPlace& address, unsigned bits,
                                    llvm::function_ref<Operand(const AccessedPlace&)> perform) {
  checkAtomicSize(address.memory, bits / 8);
  if (address.memory.space == AddressSpace::Constant) fail("an atomic operation on constant memory is not possible");
  if (bits < 64 || address.memory.space != AddressSpace::Flat || target_.isR600() || excludesPrivate(inst))
    return perform(address);
  const Operand isPrivate = b_.compare(IntPredicate::Eq, b_.high(address.base), aperture(AddressSpace::Private));
  AccessedPlace inPrivate{b_.low(address.base), address.memory};
  inPrivate.memory.space = AddressSpace::Private;
  Operand old = Operand::undef(2);
  for (const bool takesPrivate : {true, false}) {
    const BlockId guard = b_.current;
    b_.openIf(takesPrivate ? isPrivate : b_.bitNot(isPrivate));
    const Operand seen = perform(takesPrivate ? inPrivate : address);
    b_.closeIf(guard);
    old = b_.phi(old, seen)->result();
  }
  return old;
}

Imported BodyImporter::importAtomicUpdate(const llvm::AtomicRMWInst& update) {
  AccessedPlace address = addressOf(update.getPointerOperand(), update.getAlign());
  address.memory.isVolatile = update.isVolatile();
  order(address.memory, update.getOrdering(), update.getSyncScopeID());
  const Shape shape = shapeOf(update.getType());
  const Update kind = updateOf(update.getOperation());
  const AtomicUpdate request{kind, atomicTypeOf(shape, kind == Update::Xchg, *update.getType()),
                             update.hasMetadata("amdgpu.no.fine.grained.memory"),
                             update.hasMetadata("amdgpu.no.remote.memory")};
  const Operand value = tupleOf(update.getValOperand());
  return keepTuple(update.getType(),
                   performAtomic(update, address, shape.bits * shape.count,
                                 [&](const AccessedPlace& at) { return updateAtomically(b_, at, request, value); }));
}

Imported BodyImporter::importCompareAndSwap(const llvm::AtomicCmpXchgInst& swap) {
  AccessedPlace address = addressOf(swap.getPointerOperand(), swap.getAlign());
  address.memory.isVolatile = swap.isVolatile();
  order(address.memory, swap.getMergedOrdering(), swap.getSyncScopeID());
  llvm::Type* const written = swap.getCompareOperand()->getType();
  const Shape shape = shapeOf(written);
  const Type type = atomicTypeOf(shape, true, *written);
  const Operand expected = scalarOf(swap.getCompareOperand()), desired = scalarOf(swap.getNewValOperand());
  const Operand old = performAtomic(swap, address, shape.bits, [&](const AccessedPlace& at) {
    return compareAndSwap(b_, at, type, expected, desired);
  });
  const Operand results[] = {old, integers_.compare(IntPredicate::Eq, {shape.bits, {old}}, {shape.bits, {expected}})};
  return keep(results);
}

void BodyImporter::importFence(const llvm::FenceInst& fence) {
  MemoryAccess& memory = b_.appendEffect(Generic::Fence, Type::None, {})->memory;
  order(memory, fence.getOrdering(), fence.getSyncScopeID());
  const llvm::MDNode* const tags = fence.getMetadata(llvm::LLVMContext::MD_mmra);
  if (!tags) return;
  bool namesLocal = false, namesGlobal = false;
  const auto readTag = [&](const llvm::MDNode* tag) {
    if (!tag || tag->getNumOperands() != 2) return;
    if (!tag->getOperand(0).equalsStr("amdgpu-synchronize-as") && !tag->getOperand(0).equalsStr("amdgpu-as")) return;
    namesLocal |= tag->getOperand(1).equalsStr("local");
    namesGlobal |= tag->getOperand(1).equalsStr("global");
  };
  readTag(tags);
  for (const llvm::MDOperand& tag : tags->operands()) readTag(llvm::dyn_cast_or_null<llvm::MDNode>(tag));
  memory.skipsLocal = namesGlobal && !namesLocal;
  memory.skipsGlobal = namesLocal && !namesGlobal;
}

void BodyImporter::importBulkOperation(Call call, llvm::Intrinsic::ID id) {
  const auto addressAt = [&](unsigned at) {
    AccessedPlace address = addressOf(call.getArgOperand(at), call.getParamAlign(at));
    address.memory.isVolatile = immediate(call, 3);
    address.memory.isInvariant &= at == 1 && !address.memory.isVolatile;
    return address;
  };
  const AccessedPlace to = addressAt(0);
  if (to.memory.space == AddressSpace::Constant) fail("a store to constant memory is not possible");
  const AnyInteger length = integerOf(call.getArgOperand(2));
  const Operand size = integers_.resize(length, length.bits > 32 && to.base.dwords == 2 ? 64 : 32).limbs[0];
  if (id == llvm::Intrinsic::memset || id == llvm::Intrinsic::memset_inline)
    return fillBytes(b_, to, scalarOf(call.getArgOperand(1)), size);
  const AccessedPlace from = addressAt(1);
  const AddressSpace toSpace = to.memory.space, fromSpace = from.memory.space;
  const bool liesApart = toSpace != fromSpace && toSpace != AddressSpace::Flat && fromSpace != AddressSpace::Flat;
  if (id != llvm::Intrinsic::memmove || liesApart) return copyBytes(b_, to, from, size);
  // If a flat pointer overlaps one into LDS or private memory, its low half is of the same kind.
  const bool isMixed = to.base.dwords != from.base.dwords;
  moveBytes(
      b_, to, from, size,
      b_.compare(IntPredicate::Ugt, isMixed ? b_.low(to.base) : to.base, isMixed ? b_.low(from.base) : from.base));
}

/// llvm.masked.load, store, gather and scatter: an access for each element, under its own condition.
Imported BodyImporter::importMaskedAccess(Call call, bool isLoad) {
  const unsigned pointerAt = isLoad ? 0 : 1;
  const llvm::Value *const pointer = call.getArgOperand(pointerAt), *const data = call.getArgOperand(isLoad ? 2 : 0);
  const Shape shape = shapeOf(data->getType());
  if (shape.bits % 8) fail("a masked access to {} is not supported", spellingOf(*data->getType()));
  const Parts mask = partsOf(call.getArgOperand(pointerAt + 1));
  const Imported result = keep(partsOf(data));
  for (unsigned element = 0; element < shape.count; ++element) {
    if (mask[element].isConstant(0) || mask[element].isUndef()) continue;
    const bool isScattered = pointer->getType()->isVectorTy();
    AccessedPlace address = addressOf(pointer, call.getParamAlign(pointerAt), isScattered ? element : 0);
    const unsigned offset = isScattered ? 0 : element * shape.bits / 8;
    address.memory = address.at(offset);
    address.base = b_.add(address.base, offset);
    const std::span<Operand> parts(result.first + element * shape.limbs(), shape.limbs());
    for (Operand& part : parts) part = elementOf(b_, part);
    const BlockId guard = b_.current;
    b_.openIf(mask[element]);
    Imported loaded;
    isLoad ? void(loaded = loadValue(data->getType()->getScalarType(), address))
           : storeValue(data->getType()->getScalarType(), parts, address);
    b_.closeIf(guard);
    for (unsigned at = 0; at < loaded.count; ++at) parts[at] = b_.phi(parts[at], loaded.first[at])->result();
  }
  return result;
}
}  // namespace swell
