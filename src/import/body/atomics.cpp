#include "import/body/atomics.h"

#include "import/body/accesses.h"
#include "import/body/pointers.h"
#include "import/body/values.h"
#include "import/builders/atomic_builder.h"

namespace swell {
namespace {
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

Type atomicTypeOf(Shape shape, Update update, const llvm::Type& written) {
  const unsigned bits = shape.bits * shape.count;
  if (update == Update::Xchg || shape.floatType == Type::None) {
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

/// The hardware has no 64-bit atomic on private memory, so a flat one first looks where its address leads.
Operand performAtomic(Body& body, const llvm::Instruction& inst, const AccessedPlace& address, unsigned bits,
                      llvm::function_ref<Operand(const AccessedPlace&)> perform) {
  FlowBuilder& b = body.builder;
  checkAtomicSize(address.memory, bits / 8);
  if (address.memory.space == AddressSpace::Constant) fail("an atomic operation on constant memory is not possible");
  if (bits < 64 || address.memory.space != AddressSpace::Flat || body.target.isR600() || excludesPrivate(inst))
    return perform(address);
  const Operand isPrivate = b.compare(IntPredicate::Eq, b.high(address.base), aperture(body, AddressSpace::Private));
  AccessedPlace inPrivate{b.low(address.base), address.memory};
  inPrivate.memory.space = AddressSpace::Private;
  Operand old = Operand::undef(2);
  for (const bool takesPrivate : {true, false}) {
    const BlockId guard = b.current;
    b.openIf(takesPrivate ? isPrivate : b.bitNot(isPrivate));
    const Operand seen = perform(takesPrivate ? inPrivate : address);
    b.closeIf(guard);
    old = b.phi(old, seen)->result();
  }
  return old;
}
}  // namespace

void setOrdering(const Body& body, MemoryAccess& memory, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope) {
  if (ordering == llvm::AtomicOrdering::NotAtomic) return;
  // LLVM keeps a number free for `consume`, after `monotonic`.
  memory.ordering = Ordering(unsigned(ordering) - llvm::isStrongerThanMonotonic(ordering));
  memory.isInvariant = false;
  const llvm::StringRef written = body.facts.source.getContext().getSyncScopeName(scope).value_or("");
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

void checkAtomicSize(const MemoryAccess& memory, uint64_t bytes) {
  if (memory.ordering == Ordering::NotAtomic) return;
  if (bytes > 8) fail("an atomic access of {} bytes is not supported; the limit is 8", bytes);
  if (bytes > 1U << memory.alignLog2) fail("an atomic access of {} bytes must be aligned to its size", bytes);
}

bool needsPrivatePath(const Body& body, const llvm::Instruction& access, const AccessedPlace& address,
                      llvm::Type* type) {
  return access.isAtomic() && address.memory.space == AddressSpace::Flat && body.facts.sizeOf(type) == 8 &&
         !body.target.hasUnalignedScratch && !body.target.isR600();
}

Imported importWideAtomicLoad(Body& body, const llvm::LoadInst& load, const AccessedPlace& address) {
  return keepTuple(body, load.getType(), performAtomic(body, load, address, 64, [&](const AccessedPlace& at) {
                     OperandList dwords;
                     loadBytes(body.builder, at, 0, 8, dwords);
                     return body.builder.pack(dwords);
                   }));
}

void importWideAtomicStore(Body& body, const llvm::StoreInst& store, const AccessedPlace& address) {
  const Operand value = tupleOf(body, store.getValueOperand());
  const Operand dwords[] = {body.builder.low(value), body.builder.high(value)};
  performAtomic(body, store, address, 64, [&](const AccessedPlace& at) {
    storeBytes(body.builder, at, 0, 8, dwords);
    return Operand::undef(2);
  });
}

Imported importAtomicUpdate(Body& body, const llvm::AtomicRMWInst& update) {
  AccessedPlace address = addressOf(body, update.getPointerOperand(), update.getAlign());
  address.memory.isVolatile = update.isVolatile();
  setOrdering(body, address.memory, update.getOrdering(), update.getSyncScopeID());
  const Shape shape = shapeOf(body, update.getType());
  const Update kind = updateOf(update.getOperation());
  const AtomicUpdate request{
      kind,
      atomicTypeOf(shape, kind, *update.getType()),
      update.hasMetadata("amdgpu.no.fine.grained.memory"),
      update.hasMetadata("amdgpu.no.remote.memory"),
      update.hasMetadata("amdgpu.ignore.denormal.mode") || !body.builder.function.attributes.f32Denormals,
      !update.use_empty()};
  const Operand value = tupleOf(body, update.getValOperand());
  return keepTuple(body, update.getType(),
                   performAtomic(body, update, address, shape.bits * shape.count, [&](const AccessedPlace& at) {
                     return updateAtomically(body.builder, at, request, value);
                   }));
}

Imported importCompareAndSwap(Body& body, const llvm::AtomicCmpXchgInst& swap) {
  AccessedPlace address = addressOf(body, swap.getPointerOperand(), swap.getAlign());
  address.memory.isVolatile = swap.isVolatile();
  setOrdering(body, address.memory, swap.getMergedOrdering(), swap.getSyncScopeID());
  llvm::Type* const written = swap.getCompareOperand()->getType();
  const Shape shape = shapeOf(body, written);
  const Type type = atomicTypeOf(shape, Update::Xchg, *written);
  const Operand expected = scalarOf(body, swap.getCompareOperand()), desired = scalarOf(body, swap.getNewValOperand());
  const Operand old = performAtomic(body, swap, address, shape.bits, [&](const AccessedPlace& at) {
    return compareAndSwap(body.builder, at, type, expected, desired);
  });
  const Operand results[] = {old,
                             body.integers.compare(IntPredicate::Eq, {shape.bits, {old}}, {shape.bits, {expected}})};
  return keep(body, results);
}

void importFence(Body& body, const llvm::FenceInst& fence) {
  MemoryAccess& memory = body.builder.appendEffect(Generic::Fence, Type::None, {})->memory;
  setOrdering(body, memory, fence.getOrdering(), fence.getSyncScopeID());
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
}  // namespace swell
