// To the passes, a float operation is a function of its sources alone, which they may fold, share and move. Where the
// rounding mode changes, each source and each result therefore goes through an empty piece of volatile assembly.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include "import/prepare/prepare.h"
#include "support/error.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;
using Operation = llvm::ConstrainedFPIntrinsic;

bool assumesDirectedRounding(const Operation& operation) {
  const llvm::RoundingMode mode = operation.getRoundingMode().value_or(llvm::RoundingMode::Dynamic);
  return mode != llvm::RoundingMode::Dynamic && mode != llvm::RoundingMode::NearestTiesToEven;
}

/// Whether one instruction does it, which then follows the mode. Longer sequences count on rounding to nearest.
bool followsMode(const Operation& operation) {
  const llvm::Type *const to = operation.getType()->getScalarType(),
                          *const from = operation.getArgOperand(0)->getType()->getScalarType();
  if (to->isBFloatTy()) return false;
  switch (operation.getIntrinsicID()) {
    case Id::experimental_constrained_fadd:
    case Id::experimental_constrained_fsub:
    case Id::experimental_constrained_fmul:
    case Id::experimental_constrained_fma:
    case Id::experimental_constrained_fmuladd:
    case Id::experimental_constrained_ldexp: return true;
    case Id::experimental_constrained_fptrunc: return to->isFloatTy() || from->isFloatTy();
    case Id::experimental_constrained_sitofp:
    case Id::experimental_constrained_uitofp: return !to->isHalfTy() && from->getIntegerBitWidth() <= 32;
    default: return false;
  }
}

llvm::CallInst* passThrough(llvm::IRBuilder<>& builder, llvm::Value* value) {
  llvm::FunctionType* const type = llvm::FunctionType::get(value->getType(), value->getType(), /*isVarArg=*/false);
  return builder.CreateCall(llvm::InlineAsm::get(type, "", "=v,0", /*hasSideEffects=*/true), value);
}

void pin(Operation& operation) {
  if (!followsMode(operation))
    throw Error{.message = format("'{}' is only supported with rounding to nearest, and the module changes the mode",
                                  operation.getCalledFunction()->getName().str()),
                .function = format("function '{}'", operation.getFunction()->getName().str())};
  llvm::IRBuilder<> builder(&operation);
  for (unsigned at = 0; at < operation.getNonMetadataArgCount(); ++at)
    if (!operation.getArgOperand(at)->getType()->isIntOrIntVectorTy(1))
      operation.setArgOperand(at, passThrough(builder, operation.getArgOperand(at)));
  builder.SetInsertPoint(std::next(operation.getIterator()));
  llvm::CallInst* const result = passThrough(builder, &operation);
  operation.replaceUsesWithIf(result, [&](const llvm::Use& use) { return use.getUser() != result; });
}
}  // namespace

void pinRoundedOperations(llvm::Module& module) {
  std::vector<Operation*> rounded;
  bool changesMode = false;
  for (llvm::Function& function : module) {
    const Id::ID id = function.getIntrinsicID();
    changesMode |= id == Id::set_rounding || id == Id::set_fpenv || id == Id::set_fpmode;
    if (!Id::hasConstrainedFPRoundingModeOperand(id)) continue;
    for (llvm::User* const user : function.materialized_users())
      if (auto* const operation = llvm::dyn_cast<Operation>(user)) rounded.push_back(operation);
  }
  changesMode |= llvm::any_of(rounded, [](const Operation* operation) { return assumesDirectedRounding(*operation); });
  if (!changesMode) return;
  for (Operation* const operation : rounded) pin(*operation);
}
}  // namespace swell
