#include "import/intrinsics/global_memory.h"

#include "import/body/accesses.h"
#include "import/body/values.h"
#include "import/builders/atomic_builder.h"
#include "import/intrinsics/pass_on.h"
#include "import/intrinsics/resources.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
Imported importLoadToLds(Body& body, const llvm::CallInst& call) {
  const uint64_t bytes = immediate(call, 2);
  Op op = Op::None;
  if (bytes == 1) op = Op::GlobalLoadLdsUbyte;
  if (bytes == 2) op = Op::GlobalLoadLdsUshort;
  if (bytes == 4) op = Op::GlobalLoadLdsDword;
  if (bytes == 12) op = Op::GlobalLoadLdsDwordx3;
  if (bytes == 16) op = Op::GlobalLoadLdsDwordx4;
  require(body, call, op != Op::None && bytes <= body.target.maxLoadToLdsBytes);
  AccessedPlace address = addressOf(body, call.getArgOperand(0), {});
  const bool isFromBuffer = !address.descriptor.isOff();
  require(body, call, isFromBuffer || (address.base.dwords == 2 && hasOp(body.target, op)));
  address.memory = {.space = isFromBuffer ? AddressSpace::Buffer : AddressSpace::Global};
  const Operand lds = scalarOf(body, call.getArgOperand(1));
  Inst* access = nullptr;
  if (isFromBuffer) {
    access = accessBuffer(body.builder, Intrinsic::BufferLoadToLds, bufferLoadOp(unsigned(bytes)), address, 0, lds);
  } else {
    access = body.builder.appendEffect(Generic::Intrinsic, Type::None, {address.base, lds, Operand::c32(unsigned(op))});
    access->setVariant(Intrinsic::GlobalLoadToLds);
  }
  access->memory = address.memory;
  access->mods.offset = int32_t(immediate(call, 3));
  access->mods.cache = cacheBitsOf(immediate(call, 4), body.target);
  return {};
}

Imported importTransposingLoad(Body& body, const llvm::CallInst& call, Op op) {
  const unsigned dwords = shapeOf(body, call.getType()).packedDwords();
  const bool isFromLds = info(op).format == Format::Ds;
  require(body, call,
          hasOp(body.target, op) && (isFromLds || body.target.waveSize == 32) && dwords == info(op).results[0].dwords);
  const Imported result = passOn(body, call, Intrinsic::TransposingLoad, 1, op);
  body.builder.output->back()->memory.space = isFromLds ? AddressSpace::Local : AddressSpace::Global;
  return result;
}

Imported importAtomicExtreme(Body& body, const llvm::CallInst& call, Update extreme) {
  require(body, call, call.getType()->isFloatTy() && !body.target.hasIeeeModeBit);
  AccessedPlace address = addressOf(body, call.getArgOperand(0), llvm::Align(4));
  require(body, call, address.memory.space != AddressSpace::Constant);
  address.memory.ordering = Ordering::Monotonic;
  address.memory.scope = Scope::Agent;
  const AtomicUpdate update{.update = extreme, .type = Type::F32, .isCoarseGrained = true, .isOnDevice = true};
  return keep(body, updateAtomically(body.builder, address, update, scalarOf(body, call.getArgOperand(1))));
}
}  // namespace swell
