#include "import/prepare/fold_controls.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/ValueHandle.h>

namespace swell {
namespace {
/// Removing blocks can decide a phi, and that a further branch. The library's conditions nest far less deep.
constexpr unsigned kMostRounds = 8;

llvm::Constant* constantAt(const llvm::Instruction& inst, unsigned at) {
  llvm::Value* const operand = inst.getOperand(at);
  return llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(operand) ? llvm::cast<llvm::Constant>(operand) : nullptr;
}

/// The library learns whether denormals are flushed by canonicalising one.
llvm::Value* foldCanonicalise(const llvm::IntrinsicInst& call) {
  auto* const number = llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(0));
  if (!number || !number->getValue().isDenormal() || number->isNegative()) return nullptr;
  const llvm::DenormalMode mode = call.getFunction()->getDenormalMode(number->getValue().getSemantics());
  if (mode == llvm::DenormalMode::getIEEE()) return number;
  return mode == llvm::DenormalMode::getPreserveSign() ? llvm::Constant::getNullValue(call.getType()) : nullptr;
}

llvm::Value* foldIntegers(const llvm::Instruction& inst) {
  llvm::Constant *const left = constantAt(inst, 0), *const right = constantAt(inst, 1);
  if (const auto* const comparison = llvm::dyn_cast<llvm::ICmpInst>(&inst))
    return left && right ? llvm::ConstantFoldCompareInstruction(comparison->getPredicate(), left, right) : nullptr;
  if (left && right) return llvm::ConstantFoldBinaryInstruction(inst.getOpcode(), left, right);
  llvm::Constant* const absorber = llvm::ConstantExpr::getBinOpAbsorber(inst.getOpcode(), inst.getType());
  return left == absorber || right == absorber ? absorber : nullptr;
}

/// What an instruction gives now that one of its operands is known, or null.
llvm::Value* fold(llvm::Instruction& inst) {
  if (llvm::isa<llvm::BinaryOperator, llvm::ICmpInst>(inst) && inst.getType()->isIntegerTy()) return foldIntegers(inst);
  if (auto* const select = llvm::dyn_cast<llvm::SelectInst>(&inst)) {
    if (select->getTrueValue() == select->getFalseValue()) return select->getTrueValue();
    const auto* const condition = llvm::dyn_cast<llvm::ConstantInt>(select->getCondition());
    return condition ? select->getOperand(condition->isOne() ? 1 : 2) : nullptr;
  }
  if (const auto* const phi = llvm::dyn_cast<llvm::PHINode>(&inst))
    return phi->getNumIncomingValues() ? llvm::dyn_cast_or_null<llvm::ConstantInt>(phi->hasConstantValue()) : nullptr;
  llvm::Constant* const first = inst.getNumOperands() ? constantAt(inst, 0) : nullptr;
  if (!first) return nullptr;
  if (llvm::isa<llvm::FreezeInst>(inst)) return first;
  if (llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst>(inst))
    return llvm::ConstantFoldCastInstruction(inst.getOpcode(), first, inst.getType());
  const auto* const call = llvm::dyn_cast<llvm::IntrinsicInst>(&inst);
  if (!call || call->getIntrinsicID() != llvm::Intrinsic::is_fpclass) return nullptr;
  const uint64_t classes = llvm::cast<llvm::ConstantInt>(call->getArgOperand(1))->getZExtValue();
  return llvm::ConstantInt::getBool(inst.getType(),
                                    (llvm::cast<llvm::ConstantFP>(first)->getValue().classify() & classes) != 0);
}

llvm::BasicBlock* decidedSuccessor(llvm::Instruction& terminator) {
  const auto* const condition =
      terminator.getNumOperands() ? llvm::dyn_cast<llvm::ConstantInt>(terminator.getOperand(0)) : nullptr;
  if (!condition) return nullptr;
  if (auto* const choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator))
    return choice->findCaseValue(condition)->getCaseSuccessor();
  return llvm::isa<llvm::BranchInst>(terminator) ? terminator.getSuccessor(condition->isZero()) : nullptr;
}

class Folder {
 public:
  explicit Folder(llvm::Function& function) : function_(function) {}

  void replace(llvm::Instruction& inst, llvm::Value& value) {
    for (llvm::User* const user : inst.users()) pending_.emplace_back(user);
    inst.replaceAllUsesWith(&value);
    inst.eraseFromParent();
  }

  void run() {
    for (unsigned round = 0; round < kMostRounds && !pending_.empty(); ++round) {
      while (!pending_.empty())
        if (auto* const inst = llvm::cast_or_null<llvm::Instruction>(pending_.pop_back_val())) visit(*inst);
      if (std::exchange(hasLostEdges_, false)) removeUnreachedBlocks();
    }
  }

 private:
  void visit(llvm::Instruction& inst) {
    if (inst.isTerminator()) {
      if (llvm::BasicBlock* const successor = decidedSuccessor(inst)) jumpInstead(inst, *successor);
    } else if (llvm::Value* const value = fold(inst); value && value != &inst) {
      replace(inst, *value);
    }
  }

  void removeEdge(llvm::BasicBlock& from, llvm::BasicBlock& to) {
    for (llvm::PHINode& phi : to.phis()) {
      phi.removeIncomingValue(&from, /*DeletePHIIfEmpty=*/false);
      pending_.emplace_back(&phi);
    }
  }

  void jumpInstead(llvm::Instruction& terminator, llvm::BasicBlock& kept) {
    bool hasKeptOne = false;
    for (llvm::BasicBlock* const successor : llvm::successors(&terminator))
      if (successor != &kept || std::exchange(hasKeptOne, true)) removeEdge(*terminator.getParent(), *successor);
    llvm::BranchInst::Create(&kept, terminator.getIterator())
        ->copyMetadata(terminator, {llvm::LLVMContext::MD_dbg, llvm::LLVMContext::MD_loop});
    terminator.eraseFromParent();
    hasLostEdges_ = true;
  }

  void removeUnreachedBlocks() {
    std::vector<bool> isReached(function_.getMaxBlockNumber());
    for (const llvm::BasicBlock* const block : llvm::depth_first(&function_)) isReached[block->getNumber()] = true;
    llvm::SmallVector<llvm::BasicBlock*, 16> dead;
    for (llvm::BasicBlock& block : function_) {
      if (isReached[block.getNumber()]) continue;
      dead.push_back(&block);
      for (llvm::BasicBlock* const successor : llvm::successors(&block))
        if (isReached[successor->getNumber()]) removeEdge(block, *successor);
    }
    for (llvm::BasicBlock* const block : dead) block->dropAllReferences();
    for (llvm::BasicBlock* const block : dead) block->eraseFromParent();
  }

  llvm::Function& function_;
  llvm::SmallVector<llvm::WeakVH, 16> pending_;
  bool hasLostEdges_ = false;
};

llvm::Value* foldControlLoad(llvm::LoadInst& load, ControlFinder findControl) {
  auto* const symbol = llvm::dyn_cast<llvm::GlobalVariable>(load.getPointerOperand()->stripPointerCasts());
  if (!symbol || !isControl(*symbol) || !load.isSimple()) return nullptr;
  auto* const control = llvm::dyn_cast<llvm::GlobalVariable>(findControl(*symbol));
  const bool isKnown = control && control->isConstant() && control->hasDefinitiveInitializer();
  return isKnown && control->getValueType() == load.getType() ? control->getInitializer() : nullptr;
}
}  // namespace

void foldControls(llvm::Function& function, unsigned waveSize, ControlFinder findControl) {
  Folder folder(function);
  for (llvm::Instruction& inst : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::Value* known = nullptr;
    if (auto* const load = llvm::dyn_cast<llvm::LoadInst>(&inst)) {
      known = foldControlLoad(*load, findControl);
    } else if (const auto* const call = llvm::dyn_cast<llvm::IntrinsicInst>(&inst)) {
      if (call->getIntrinsicID() == llvm::Intrinsic::canonicalize) known = foldCanonicalise(*call);
      if (call->getIntrinsicID() == llvm::Intrinsic::amdgcn_wavefrontsize)
        known = llvm::ConstantInt::get(call->getType(), waveSize);
    }
    if (known) folder.replace(inst, *known);
  }
  folder.run();
}
}  // namespace swell
