#include "import/body/operations.h"

#include "import/body/accesses.h"
#include "import/body/aggregates.h"
#include "import/body/arithmetic.h"
#include "import/body/atomics.h"
#include "import/body/calls.h"
#include "import/body/pointers.h"
#include "import/body/variadics.h"

namespace swell {
Imported importOperation(Body& body, const llvm::User& user, unsigned opcode) {
  using llvm::cast, llvm::Instruction;
  switch (opcode) {
    case Instruction::Add: return importInteger(body, user, Generic::Add);
    case Instruction::Sub: return importInteger(body, user, Generic::Sub);
    case Instruction::Mul: return importInteger(body, user, Generic::Mul);
    case Instruction::UDiv: return importInteger(body, user, Generic::UDiv);
    case Instruction::SDiv: return importInteger(body, user, Generic::SDiv);
    case Instruction::URem: return importInteger(body, user, Generic::URem);
    case Instruction::SRem: return importInteger(body, user, Generic::SRem);
    case Instruction::Shl: return importInteger(body, user, Generic::Shl);
    case Instruction::LShr: return importInteger(body, user, Generic::LShr);
    case Instruction::AShr: return importInteger(body, user, Generic::AShr);
    case Instruction::And: return importInteger(body, user, Generic::And);
    case Instruction::Or: return importInteger(body, user, Generic::Or);
    case Instruction::Xor: return importInteger(body, user, Generic::Xor);
    case Instruction::FNeg: return importFloat(body, user, Generic::FNeg, 1);
    case Instruction::FAdd: return importFloat(body, user, Generic::FAdd, 2);
    case Instruction::FSub: return importFloat(body, user, Generic::FSub, 2);
    case Instruction::FMul: return importFloat(body, user, Generic::FMul, 2);
    case Instruction::FDiv: return importFloat(body, user, Generic::FDiv, 2);
    case Instruction::FRem: return importFloat(body, user, Generic::FRem, 2);
    case Instruction::ICmp:
    case Instruction::FCmp: return importCompare(body, user, cast<llvm::CmpInst>(user).getPredicate());
    case Instruction::AddrSpaceCast: return importAddressCast(body, user);
    case Instruction::GetElementPtr: return importElementPointer(body, cast<llvm::GEPOperator>(user));
    case Instruction::Alloca: return importAlloca(body, cast<llvm::AllocaInst>(user));
    case Instruction::Load: return importLoad(body, cast<llvm::LoadInst>(user));
    case Instruction::Store: return importStore(body, cast<llvm::StoreInst>(user)), Imported{};
    case Instruction::Fence: return importFence(body, cast<llvm::FenceInst>(user)), Imported{};
    case Instruction::AtomicRMW: return importAtomicUpdate(body, cast<llvm::AtomicRMWInst>(user));
    case Instruction::AtomicCmpXchg: return importCompareAndSwap(body, cast<llvm::AtomicCmpXchgInst>(user));

    case Instruction::Call: return importCall(body, cast<llvm::CallInst>(user));
    case Instruction::VAArg: return importNextArgument(body, cast<llvm::VAArgInst>(user));
    case Instruction::Select: return importSelect(body, user);
    case Instruction::ExtractElement: return importExtractElement(body, user);
    case Instruction::InsertElement: return importInsertElement(body, user);
    case Instruction::ShuffleVector: return importShuffle(body, user);
    case Instruction::ExtractValue: return importExtractValue(body, user);
    case Instruction::InsertValue: return importInsertValue(body, user);
    case Instruction::Freeze: return importFreeze(body, user);
    default:
      if (Instruction::isCast(opcode)) return importCast(body, user, opcode);
      fail("the instruction '{}' is not supported", Instruction::getOpcodeName(opcode));
  }
}
}  // namespace swell
