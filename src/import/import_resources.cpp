// The intrinsics that reach memory through a descriptor, and those that load straight into LDS.
#include <llvm/ADT/StringExtras.h>

#include "import/atomic_builder.h"
#include "import/body_importer.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr uint64_t kVolatilePolicy = 1U << 31;

constexpr std::pair<const char*, Update> kBufferUpdates[] = {
    {"swap", Update::Xchg}, {"add", Update::Add},   {"sub", Update::Sub},   {"and", Update::And},
    {"or", Update::Or},     {"xor", Update::Xor},   {"smax", Update::SMax}, {"smin", Update::SMin},
    {"umax", Update::UMax}, {"umin", Update::UMin}, {"inc", Update::Inc},   {"dec", Update::Dec},
    {"fadd", Update::FAdd}, {"fmax", Update::FMax}, {"fmin", Update::FMin}};

/// In the order of their encodings.
struct Dimension {
  const char* name;
  uint8_t gradients;  ///< in each of the screen's two directions
  bool isArray;
};
constexpr Dimension kDimensions[] = {{"1d", 1, false},     {"2d", 2, false},        {"3d", 3, false},
                                     {"cube", 2, true},    {"1darray", 1, true},    {"2darray", 2, true},
                                     {"2dmsaa", 2, false}, {"2darraymsaa", 2, true}};

uint8_t cacheBitsOf(uint64_t policy, const Target& target) {
  switch (target.generation) {
    case Generation::Gfx12: return policy & 0x1f;
    case Generation::Gfx11: return policy & (CachePolicy::Glc | CachePolicy::Slc | CachePolicy::Dlc);
    case Generation::Gfx9: return policy & (CachePolicy::Glc | CachePolicy::Slc | CachePolicy::Sc1);
    default: return policy & (CachePolicy::Glc | CachePolicy::Slc);
  }
}

MemoryAccess describeAccess(const llvm::CallInst& call, uint64_t policy) {
  return {.space = AddressSpace::Buffer,
          .isVolatile = (policy & kVolatilePolicy) != 0,
          .isInvariant = call.hasMetadata(llvm::LLVMContext::MD_invariant_load)};
}

/// The data of what may also return whether the access failed.
llvm::Type* dataTypeOf(const llvm::CallInst& call) {
  return call.getType()->isStructTy() && call.getType()->getStructNumElements()
             ? call.getType()->getStructElementType(0)
             : call.getType();
}

Type updatedTypeOf(Shape shape, Update update) {
  if (update >= Update::FAdd)
    return shape.count == 1                ? shape.floatType
           : shape.count > 2               ? Type::None
           : shape.floatType == Type::F16  ? Type::V2F16
           : shape.floatType == Type::Bf16 ? Type::V2Bf16
                                           : Type::None;
  const unsigned bits = shape.bits * shape.count;
  return bits == 32 ? Type::I32 : bits == 64 ? Type::I64 : Type::I8;
}
}  // namespace

Imported BodyImporter::makeDescriptor(Call call) {
  const Operand base = scalarOf(call.getArgOperand(0));
  require(call, base.dwords == 2 && call.getType()->isPointerTy());
  const Operand stride = b_.shl(scalarOf(call.getArgOperand(1)), 16);
  const Operand words[] = {Operand::c32(0), b_.low(base), b_.bitOr(b_.bitAnd(b_.high(base), 0xffff), stride),
                           dwordOf(call.getArgOperand(2)), scalarOf(call.getArgOperand(3))};
  const AddressSpace space = spaceOf(call.getType());
  require(call, space >= AddressSpace::BufferPointer);
  OperandList parts;
  splitBits(b_, shapeOf(call.getType()), Parts(words).subspan(space == AddressSpace::Buffer), parts);
  Origin origin = rawValueOf(call.getArgOperand(0)).origin;
  origin.space = AddressSpace::Flat;
  return keep(parts, origin);
}

/// Formatted 16-bit components share dwords, but not on gfx8.
unsigned BodyImporter::dwordsForComponents(Shape shape, unsigned count) const {
  return shape.bits == 16 && target_.generation != Generation::Gfx8 ? (count + 1) / 2 : count;
}

Operand BodyImporter::componentsOf(const llvm::Value* value, unsigned count) {
  const Shape shape = shapeOf(value->getType());
  OperandList components;
  for (const Operand& part : partsOf(value)) components.push_back(part);
  components.resize(count, Operand::undef(1));
  if (dwordsForComponents(shape, 2) == 1) return swell::tupleOf(b_, {16, count}, components);
  for (Operand& component : components) component = elementOf(b_, component);
  return b_.pack(components);
}

Imported BodyImporter::keepComponents(Call call, const Operand& tuple, unsigned count) {
  const Shape shape = shapeOf(dataTypeOf(call));
  const bool isPacked = dwordsForComponents(shape, 2) == 1;
  OperandList parts;
  for (unsigned at = 0; at < shape.count; ++at)
    parts.push_back(at >= count ? Operand::undef(1)
                    : isPacked  ? partAtByte(tuple.part(at / 2), at % 2 * 2)
                                : tuple.part(at));
  if (call.getType()->isStructTy()) parts.push_back(tuple.part(tuple.dwords - 1U));
  return keep(parts);
}

std::optional<Imported> BodyImporter::importBufferAccess(Call call, llvm::StringRef name) {
  const unsigned last = call.arg_size() - 1;
  const uint64_t policy = immediate(call, last);
  AccessedPlace address{.memory = describeAccess(call, policy), .cachePolicy = cacheBitsOf(policy, target_)};
  if (name == "s.buffer.load") {
    const Shape shape = shapeOf(call.getType());
    require(call, shape.packedBytes() % 4 == 0 && shape.packedDwords() <= 16);
    const Imported result = passOn(call, Intrinsic::ScalarBufferLoad, 2);
    b_.output->back()->memory = address.memory;
    b_.output->back()->memory.isInvariant = true;
    b_.output->back()->mods.cache = address.cachePolicy;
    return result;
  }
  const bool hasIndex = name.consume_front("struct.");
  name.consume_front("raw.");
  name.consume_front("ptr.");
  address.memory.isVolatile |= name.consume_front("atomic.");
  const bool isTyped = name.consume_front("tbuffer.");
  name.consume_front("buffer.");
  const bool isAtomic = name.consume_front("atomic."), isStore = name.starts_with("store"),
             goesToLds = name == "load.lds";
  const bool isFormatted = isTyped || name.ends_with(".format");

  const unsigned descriptorAt = name == "cmpswap" ? 2 : isAtomic || isStore;
  unsigned next = descriptorAt + (goesToLds ? 3 : 1);
  address.descriptor = tupleOf(call.getArgOperand(descriptorAt));
  address.memory.object = rawValueOf(call.getArgOperand(descriptorAt)).origin.object;
  if (hasIndex) address.index = scalarOf(call.getArgOperand(next++));
  address.base = scalarOf(call.getArgOperand(next++));
  address.scalarOffset = scalarOf(call.getArgOperand(next++));

  if (goesToLds) {
    const uint64_t bytes = immediate(call, 2);
    require(call, target_.generation < Generation::Gfx11 && (bytes == 1 || bytes == 2 || bytes == 4));
    const Op op = bytes == 1 ? Op::BufferLoadUbyte : bytes == 2 ? Op::BufferLoadUshort : Op::BufferLoadDword;
    address.memory.object = 0;
    accessBuffer(b_, Intrinsic::BufferLoadToLds, op, address, 0, scalarOf(call.getArgOperand(1)))->mods.offset =
        int32_t(immediate(call, next));
    return Imported{};
  }
  const Shape shape = shapeOf(isStore ? call.getArgOperand(0)->getType() : dataTypeOf(call));
  if (isAtomic) {
    Operand data = tupleOf(call.getArgOperand(0));
    Op op = name == "cond.sub.u32"    ? Op::BufferAtomicCondSubU32
            : name == "sub.clamp.u32" ? Op::BufferAtomicCsub
                                      : Op::None;
    for (const auto& [spelling, update] : kBufferUpdates)
      if (name == spelling) op = bufferAtomicOp(update, updatedTypeOf(shape, update));
    if (name == "cmpswap" && (shape.bits == 32 || shape.bits == 64)) {
      op = shape.bits == 32 ? Op::BufferAtomicCmpswap : Op::BufferAtomicCmpswapX2;
      data = b_.pack(data, tupleOf(call.getArgOperand(1)));
    }
    require(call, op != Op::None && target_.has(op));
    return keepTuple(call.getType(),
                     accessBuffer(b_, Intrinsic::BufferAtomic, op, address, shape.packedDwords(), data)->result());
  }
  const bool reportsFailure = call.getType()->isStructTy();
  if (!isFormatted) {
    if (reportsFailure) return {};
    if (!isStore) return loadValue(call.getType(), address);
    return storeValue(call.getArgOperand(0)->getType(), partsOf(call.getArgOperand(0)), address), Imported{};
  }
  require(call, shape.count <= 4 && (shape.bits == 16 || shape.bits == 32));
  const Op op = opNamed(call, format("{}buffer_{}_format_{}{}", isTyped ? "t" : "", isStore ? "store" : "load",
                                     shape.bits == 16 ? "d16_" : "", std::string_view("xyzw", shape.count)));
  Inst* const access = isStore ? accessBuffer(b_, Intrinsic::BufferStore, op, address, 0,
                                              componentsOf(call.getArgOperand(0), shape.count))
                               : accessBuffer(b_, Intrinsic::BufferLoad, op, address,
                                              dwordsForComponents(shape, shape.count) + reportsFailure);
  access->mods.tfe = reportsFailure;
  if (isTyped) access->mods.format = uint8_t(immediate(call, next));
  return isStore ? Imported{} : keepComponents(call, access->result(), shape.count);
}

Imported BodyImporter::importLoadToLds(Call call) {
  const uint64_t bytes = immediate(call, 2);
  const Op op = bytes == 1 ? Op::GlobalLoadLdsUbyte : bytes == 2 ? Op::GlobalLoadLdsUshort : Op::GlobalLoadLdsDword;
  require(call, target_.has(op) && (bytes == 1 || bytes == 2 || bytes == 4));
  AccessedPlace address = addressOf(call.getArgOperand(0), {});
  require(call, address.base.dwords == 2 || !address.descriptor.isOff());
  address.memory = {.space = address.descriptor.isOff() ? AddressSpace::Global : AddressSpace::Buffer};
  const Operand lds = scalarOf(call.getArgOperand(1));
  const Op bufferOp = bytes == 1 ? Op::BufferLoadUbyte : bytes == 2 ? Op::BufferLoadUshort : Op::BufferLoadDword;
  Inst* const access =
      address.descriptor.isOff()
          ? b_.appendEffect(Generic::Intrinsic, Type::None, {address.base, lds, Operand::c32(unsigned(op))})
          : accessBuffer(b_, Intrinsic::BufferLoadToLds, bufferOp, address, 0, lds);
  if (address.descriptor.isOff()) access->setVariant(Intrinsic::GlobalLoadToLds);
  access->memory = address.memory;
  access->mods.offset = int32_t(immediate(call, 3));
  access->mods.cache = cacheBitsOf(immediate(call, 4), target_);
  return {};
}

Imported BodyImporter::importTransposingLoad(Call call, Op op) {
  const unsigned dwords = shapeOf(call.getType()).packedDwords();
  require(call, target_.has(op) && target_.waveSize == 32 && dwords == info(op).results[0].dwords);
  const Imported result = passOn(call, Intrinsic::TransposingLoad, 1, op);
  b_.output->back()->memory.space = AddressSpace::Global;
  return result;
}

/// llvm.amdgcn.{global,flat}.atomic.f{min,max}.num, which ask for the hardware's instruction on any memory.
Imported BodyImporter::importAtomicExtreme(Call call, bool isMinimum) {
  require(call, call.getType()->isFloatTy() && target_.generation == Generation::Gfx12);
  AccessedPlace address = addressOf(call.getArgOperand(0), llvm::Align(4));
  require(call, address.memory.space != AddressSpace::Constant);
  address.memory.ordering = Ordering::Monotonic;
  address.memory.scope = Scope::Agent;
  const AtomicUpdate update{isMinimum ? Update::FMin : Update::FMax, Type::F32, true, true};
  return keep(updateAtomically(b_, address, update, scalarOf(call.getArgOperand(1))));
}

Imported BodyImporter::importImageAccess(Call call, llvm::StringRef name) {
  const auto [operation, shapeName] = name.rsplit('.');
  const Dimension* const dimension =
      llvm::find_if(kDimensions, [shapeName = shapeName](const Dimension& row) { return shapeName == row.name; });
  require(call, target_.hasImages && dimension != std::end(kDimensions));
  const auto has = [operation = operation](llvm::StringRef word) {
    return llvm::is_contained(llvm::split(operation, '.'), word);
  };
  const bool isAtomic = has("atomic"), isStore = has("store"),
             hasSampler = has("sample") || has("gather4") || has("getlod");
  const unsigned dataCount = has("cmpswap") ? 2 : isAtomic || isStore;
  const unsigned policyAt = call.arg_size() - 1, descriptorAt = policyAt - (hasSampler ? 4 : 2);

  // The address: an offset, a bias and a depth in a dword each; then the gradients; then the coordinates.
  unsigned next = dataCount + !isAtomic;
  const auto isHalf = [&](unsigned at) { return call.getArgOperand(at)->getType()->getScalarSizeInBits() == 16; };
  OperandList sources = {tupleOf(call.getArgOperand(descriptorAt)),
                         hasSampler ? tupleOf(call.getArgOperand(descriptorAt + 1)) : Operand::off(), Operand::off()};
  const auto takeAddresses = [&](unsigned count) {
    for (const unsigned end = next + count; next < end; ++next) {
      Operand dword = scalarOf(call.getArgOperand(next));
      if (isHalf(next) && next + 1 < end)
        dword = b_.emit(Generic::PackHalves, Type::I32, {dword, scalarOf(call.getArgOperand(++next))});
      sources.push_back(dword);
    }
  };
  for (const char* const extra : {"o", "b", "c"}) takeAddresses(hasSampler && has(extra));
  const bool hasGradients = has("d") || has("cd"), hasHalfGradients = hasGradients && isHalf(next);
  for (unsigned direction = 0; hasGradients && direction < 2; ++direction) takeAddresses(dimension->gradients);
  const bool hasHalfCoordinates = isHalf(next);
  takeAddresses(descriptorAt - next);
  require(call, target_.generation != Generation::Gfx8 || !(hasHalfCoordinates || hasHalfGradients));
  const std::string spelling = has("getlod")       ? "image.get.lod"
                               : has("getresinfo") ? "image.get.resinfo"
                                                   : operation.str();
  const Op op = opNamed(call, spelling + (hasHalfGradients ? ".g16" : ""));
  sources.push_back(Operand::c32(unsigned(op)));

  const Shape shape = shapeOf(dataCount ? call.getArgOperand(0)->getType() : dataTypeOf(call));
  require(call, isAtomic ? shape.packedDwords() <= 2 : shape.count <= 4 && (shape.bits == 16 || shape.bits == 32));
  const unsigned mask = isAtomic ? lowMask(dataCount * shape.packedDwords()) : immediate(call, dataCount) & 15;
  const unsigned components = has("gather4") || has("msaa") ? 4 : std::max(std::popcount(mask), 1);
  if (isStore) sources[2] = componentsOf(call.getArgOperand(0), components);
  if (isAtomic) sources[2] = tupleOf(call.getArgOperand(0));
  if (dataCount == 2) sources[2] = b_.pack(sources[2], tupleOf(call.getArgOperand(1)));
  const uint64_t failureControl = immediate(call, policyAt - 1), policy = immediate(call, policyAt);
  require(call, (failureControl != 0) == call.getType()->isStructTy());
  const unsigned dwords =
      isAtomic ? shape.packedDwords() : dwordsForComponents(shape, components) + (failureControl != 0);
  Inst* const access = isStore ? b_.appendEffect(Generic::Intrinsic, Type::None, sources)
                               : b_.append(Generic::Intrinsic, Type::None, dwords, sources);
  access->variant = uint16_t(isAtomic  ? Intrinsic::ImageAtomic
                             : isStore ? Intrinsic::ImageStore
                                       : Intrinsic::ImageLoad);
  access->memory = describeAccess(call, policy);
  access->mods.cache = cacheBitsOf(policy, target_);
  access->mods.tfe = failureControl & 1;
  access->mods.image = {.dmask = uint8_t(mask ? mask : 1),
                        .dim = uint8_t(dimension - kDimensions),
                        .unorm = !hasSampler || immediate(call, descriptorAt + 2),
                        .r128 = sources[0].dwords == 4,
                        .a16 = hasHalfCoordinates,
                        .d16 = !isAtomic && shape.bits == 16,
                        .lwe = (failureControl & 2) != 0,
                        .da = dimension->isArray};
  if (isStore) return {};
  return isAtomic ? keepTuple(call.getType(), access->result()) : keepComponents(call, access->result(), components);
}
}  // namespace swell
