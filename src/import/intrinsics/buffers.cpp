#include "import/intrinsics/buffers.h"

#include "import/body/accesses.h"
#include "import/body/pointers.h"
#include "import/body/values.h"
#include "import/builders/atomic_builder.h"
#include "import/intrinsics/pass_on.h"
#include "import/intrinsics/resources.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
constexpr uint64_t kFormatCount = 128;

constexpr std::pair<const char*, Update> kBufferUpdates[] = {
    {"swap", Update::Xchg}, {"add", Update::Add},   {"sub", Update::Sub},   {"and", Update::And},
    {"or", Update::Or},     {"xor", Update::Xor},   {"smax", Update::SMax}, {"smin", Update::SMin},
    {"umax", Update::UMax}, {"umin", Update::UMin}, {"inc", Update::Inc},   {"dec", Update::Dec},
    {"fadd", Update::FAdd}, {"fmax", Update::FMax}, {"fmin", Update::FMin}};

/// A type for which there is no instruction if the shape does not suit the update.
Type updatedTypeOf(Shape shape, Update update) {
  if (!isFloatUpdate(update)) {
    const unsigned bits = shape.bits * shape.count;
    if (bits == 32) return Type::I32;
    return bits == 64 ? Type::I64 : Type::I8;
  }
  if (shape.count == 1) return shape.floatType;
  if (shape.count == 2 && shape.floatType == Type::F16) return Type::V2F16;
  if (shape.count == 2 && shape.floatType == Type::Bf16) return Type::V2Bf16;
  return Type::None;
}

Imported importBufferAtomic(Body& body, const llvm::CallInst& call, llvm::StringRef name,
                            const AccessedPlace& address) {
  const Shape shape = shapeOf(body, dataTypeOf(call));
  Operand data = tupleOf(body, call.getArgOperand(0));
  Op op = Op::None;
  if (name == "cond.sub.u32") op = Op::BufferAtomicCondSubU32;
  if (name == "sub.clamp.u32") op = Op::BufferAtomicCsub;
  for (const auto& [spelling, update] : kBufferUpdates)
    if (name == spelling) op = bufferAtomicOp(update, updatedTypeOf(shape, update));
  if (name == "cmpswap" && (shape.bits == 32 || shape.bits == 64)) {
    op = shape.bits == 32 ? Op::BufferAtomicCmpswap : Op::BufferAtomicCmpswapX2;
    data = body.builder.pack(data, tupleOf(body, call.getArgOperand(1)));
  }
  require(body, call, op != Op::None && hasOp(body.target, op));
  return keepTuple(
      body, call.getType(),
      accessBuffer(body.builder, Intrinsic::BufferAtomic, op, address, shape.packedDwords(), data)->result());
}
}  // namespace

Imported makeDescriptor(Body& body, const llvm::CallInst& call) {
  FlowBuilder& b = body.builder;
  const Operand base = scalarOf(body, call.getArgOperand(0));
  require(body, call, base.dwords == 2 && call.getType()->isPointerTy());
  const Operand stride = b.shl(scalarOf(body, call.getArgOperand(1)), 16);
  const Operand words[] = {Operand::c32(0), b.low(base), b.bitOr(b.bitAnd(b.high(base), 0xffff), stride),
                           dwordOf(body, call.getArgOperand(2)), scalarOf(body, call.getArgOperand(3))};
  const AddressSpace space = spaceOf(body, call.getType());
  require(body, call, isBufferSpace(space));
  OperandList parts;
  splitBits(b, shapeOf(body, call.getType()), Parts(words).subspan(space == AddressSpace::Buffer), parts);
  Origin origin = rawValueOf(body, call.getArgOperand(0)).origin;
  origin.space = AddressSpace::Flat;
  return keep(body, parts, origin);
}

std::optional<Imported> importBufferAccess(Body& body, const llvm::CallInst& call, llvm::StringRef name) {
  FlowBuilder& b = body.builder;
  const unsigned last = call.arg_size() - 1;
  const uint64_t policy = immediate(call, last);
  AccessedPlace address{.memory = describeAccess(call, policy), .cachePolicy = cacheBitsOf(policy, body.target)};
  if (name == "s.buffer.load") {
    const Shape shape = shapeOf(body, call.getType());
    require(body, call, shape.packedBytes() % 4 == 0 && shape.packedDwords() <= 16);
    const Imported result = passOn(body, call, Intrinsic::ScalarBufferLoad, 2);
    b.output->back()->memory = address.memory;
    b.output->back()->memory.isInvariant = true;
    b.output->back()->mods.cache = address.cachePolicy;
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
  address.descriptor = tupleOf(body, call.getArgOperand(descriptorAt));
  address.memory.object = rawValueOf(body, call.getArgOperand(descriptorAt)).origin.object;
  if (hasIndex) address.index = scalarOf(body, call.getArgOperand(next++));
  address.base = scalarOf(body, call.getArgOperand(next++));
  address.scalarOffset = scalarOf(body, call.getArgOperand(next++));

  if (goesToLds) {
    const uint64_t bytes = immediate(call, 2);
    require(body, call,
            bytes <= body.target.maxLoadToLdsBytes &&
                (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 12 || bytes == 16));
    const Op op = bufferLoadOp(unsigned(bytes));
    address.memory.object = 0;
    accessBuffer(b, Intrinsic::BufferLoadToLds, op, address, 0, scalarOf(body, call.getArgOperand(1)))->mods.offset =
        int32_t(immediate(call, next));
    return Imported{};
  }
  if (isAtomic) return importBufferAtomic(body, call, name, address);
  const Shape shape = shapeOf(body, isStore ? call.getArgOperand(0)->getType() : dataTypeOf(call));

  const bool reportsFailure = call.getType()->isStructTy();
  // The bit that asks for it has gone to the accumulator registers.
  require(body, call, !reportsFailure || !body.target.hasUnifiedVgprs);
  if (!isFormatted) {
    if (reportsFailure) return {};
    if (!isStore) return loadValue(body, call.getType(), address);
    return storeValue(body, call.getArgOperand(0)->getType(), partsOf(body, call.getArgOperand(0)), address),
           Imported{};
  }
  require(body, call, shape.count <= 4 && (shape.bits == 16 || shape.bits == 32));
  const Op op = opNamed(body, call,
                        format("{}buffer_{}_format_{}{}", isTyped ? "t" : "", isStore ? "store" : "load",
                               shape.bits == 16 ? "d16_" : "", std::string_view("xyzw", shape.count)));
  Inst* const access = isStore ? accessBuffer(b, Intrinsic::BufferStore, op, address, 0,
                                              componentsOf(body, call.getArgOperand(0), shape.count))
                               : accessBuffer(b, Intrinsic::BufferLoad, op, address,
                                              dwordsForComponents(body, shape, shape.count) + reportsFailure);
  require(body, call, !isTyped || immediate(call, next) < kFormatCount);
  access->mods.tfe = reportsFailure;
  if (isTyped) access->mods.format = uint8_t(immediate(call, next));
  return isStore ? Imported{} : keepComponents(body, call, access->result(), shape.count);
}
}  // namespace swell
