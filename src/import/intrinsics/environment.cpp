#include "import/intrinsics/environment.h"

#include <llvm/IR/Intrinsics.h>

#include "import/body/accesses.h"
#include "import/body/arithmetic.h"
#include "import/body/inputs.h"
#include "import/body/pointers.h"
#include "import/body/values.h"
#include "import/body/variadics.h"
#include "import/intrinsics/lanes.h"
#include "import/intrinsics/pass_on.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

Imported importClock(Body& body, const llvm::CallInst& call, Id::ID id) {
  FlowBuilder& b = body.builder;
  const bool isSteady = id == Id::readsteadycounter;
  const auto read = [&](Op op, unsigned dwords, std::initializer_list<Operand> immediates) {
    OperandList sources = immediates;
    sources.push_back(Operand::c32(unsigned(op)));
    Inst* const inst = b.append(Generic::Intrinsic, Type::None, dwords, sources);
    inst->setVariant(Intrinsic::ScalarRead);
    return inst->result();
  };
  require(body, call, !body.target.isR600());
  if (hasOp(body.target, Op::SMemtime)) return keep(body, read(isSteady ? Op::SMemrealtime : Op::SMemtime, 2, {}));
  constexpr unsigned kGetRealTime = 131, kShaderCycles = 29, kShaderCyclesHigh = 30;
  if (isSteady) return keep(body, read(Op::SSendmsgRtnB64, 2, {Operand::c32(kGetRealTime)}));
  const auto readRegister = [&](unsigned number, unsigned bits) {
    return read(Op::SGetregB32, 1, {Operand::c32(number | (bits - 1) << 11)});
  };
  if (body.target.shaderCycleBits == 20) return keep(body, b.widen(readRegister(kShaderCycles, 20)));
  // If the upper half moves on between the reads, the lower one has just been zero.
  const Operand before = readRegister(kShaderCyclesHigh, 32), lower = readRegister(kShaderCycles, 32),
                upper = readRegister(kShaderCyclesHigh, 32);
  return keep(body, b.pack(b.select(b.compare(IntPredicate::Eq, before, upper), lower, Operand::c32(0)), upper));
}

Imported importRegisterRead(Body& body, const llvm::CallInst& call) {
  const auto* const node =
      llvm::dyn_cast<llvm::MDNode>(llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(0))->getMetadata());
  const auto names = [&](llvm::StringRef name) {
    return node && node->getNumOperands() && node->getOperand(0).equalsStr(name);
  };
  if (names("exec") || names("exec_lo")) return keepBallot(body, call, Operand::boolean(true));
  if (!names("exec_hi")) fail("llvm.read_register can only read exec, exec_lo and exec_hi");
  const Operand lanes =
      body.builder.intrinsic(Intrinsic::Ballot, Type::None, body.target.maskDwords(), {Operand::boolean(true)});
  return keepInteger(body, body.integers.resize({32, {lanes.dwords == 2 ? lanes.high() : Operand::c32(0)}},
                                                shapeOf(body, call.getType()).bits));
}
}  // namespace

void importTrap(Body& body) {
  OperandList queue;
  // Before gfx9 the trap handler cannot ask the hardware for its queue.
  if (!(!body.target.trapNeedsQueuePointer || body.facts.module.operatingSystem != OperatingSystem::Hsa))
    queue.push_back(queuePointer(body));
  body.builder.appendEffect(Generic::Intrinsic, Type::None, queue)->setVariant(Intrinsic::Trap);
}

std::optional<Imported> importOtherIntrinsic(Body& body, const llvm::CallInst& call, Id::ID id) {
  const auto effect = [&](Intrinsic which, std::initializer_list<Operand> sources) {
    body.builder.appendEffect(Generic::Intrinsic, Type::None, sources)->setVariant(which);
    return Imported{};
  };
  switch (id) {
    case Id::lifetime_start: {
      if (!body.isForOptimiser()) return Imported{};
      const Operand object = rawValueOf(body, call.getArgOperand(0)).first[0];
      return object.kind == Operand::Kind::Frame ? effect(Intrinsic::StartLifetime, {object}) : Imported{};
    }
    case Id::lifetime_end:
    case Id::assume:
    case Id::experimental_noalias_scope_decl:
    case Id::experimental_convergence_anchor:
    case Id::experimental_convergence_entry:
    case Id::experimental_convergence_loop:
    case Id::dbg_assign:
    case Id::dbg_declare:
    case Id::dbg_label:
    case Id::dbg_value:
    case Id::donothing:
    case Id::fake_use:
    case Id::invariant_end:
    case Id::prefetch:
    case Id::pseudoprobe:
    case Id::sideeffect:
    case Id::vaend:
    case Id::var_annotation: return Imported{};
    case Id::invariant_start: return keep(body, Operand::undef(shapeOf(body, call.getType()).partDwords()));
    case Id::annotation:
    case Id::arithmetic_fence:
    case Id::expect:
    case Id::expect_with_probability:
    case Id::launder_invariant_group:
    case Id::ptr_annotation:
    case Id::ssa_copy:
    case Id::strip_invariant_group: return keep(body, partsOf(body, call.getArgOperand(0)));
    case Id::allow_runtime_check:
    case Id::allow_ubsan_check: return keep(body, Operand::boolean(true));
    case Id::is_constant: return keep(body, Operand::boolean(llvm::isa<llvm::ConstantData>(call.getArgOperand(0))));
    case Id::objectsize:
      return keepInteger(body,
                         IntegerBuilder::constant(shapeOf(body, call.getType()).bits, immediate(call, 1) ? 0 : -1));
    case Id::ptrmask:
      if (shapeOf(body, call.getType()).limbs() > 1) return {};
      return mapElements(body, call, 2, [&](const Operand* x) { return body.builder.bitAnd(x[0], x[1]); });
    case Id::memcpy:
    case Id::memcpy_inline:
    case Id::memmove:
    case Id::memset:
    case Id::memset_inline: return importBulkOperation(body, call, id), Imported{};
    case Id::experimental_memset_pattern: return importPatternFill(body, call), Imported{};
    case Id::masked_compressstore:
    case Id::masked_expandload:
    case Id::masked_load:
    case Id::masked_gather:
    case Id::masked_store:
    case Id::masked_scatter: return importMaskedAccess(body, call);
    case Id::trap:
    case Id::ubsantrap: return importTrap(body), Imported{};
    case Id::debugtrap: return effect(Intrinsic::DebugTrap, {});
    case Id::vastart:
    case Id::vacopy: return importListStart(body, call), Imported{};
    // These may give null for an address that is not known.
    case Id::returnaddress:
    case Id::frameaddress: return keep(body, partsOf(body, llvm::Constant::getNullValue(call.getType())));
    case Id::stacksave:
    case Id::stackrestore:
      if (spaceOf(body, (id == Id::stacksave ? &call : call.getArgOperand(0))->getType()) != AddressSpace::Private)
        return {};
      return passOn(body, call, id == Id::stacksave ? Intrinsic::StackSave : Intrinsic::StackRestore, call.arg_size());
    case Id::readcyclecounter:
    case Id::readsteadycounter: return importClock(body, call, id);
    case Id::read_register:
    case Id::read_volatile_register: return importRegisterRead(body, call);
    default: return {};
  }
}
}  // namespace swell
