// Control flow: the order of the blocks, terminators and phis.
#include <llvm/IR/DebugInfoMetadata.h>

#include "import/body_importer.h"

namespace swell {
namespace {
/// A chain of this many tests is no longer, on average, than a search.
constexpr size_t kLongestChain = 3;

/// The only successor that a terminator can go to, or null.
const llvm::BasicBlock* certainSuccessor(const llvm::Instruction& terminator) {
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    if (branch->isUnconditional()) return branch->getSuccessor(0);
    const auto* const constant = llvm::dyn_cast<llvm::ConstantInt>(branch->getCondition());
    if (constant) return branch->getSuccessor(constant->isZero());
    return branch->getSuccessor(0) == branch->getSuccessor(1) ? branch->getSuccessor(0) : nullptr;
  }
  return nullptr;
}

std::vector<const llvm::BasicBlock*> reversePostorder(const llvm::Function& function) {
  struct Visit {
    const llvm::BasicBlock* block;
    unsigned successorsLeft;
  };
  std::vector<const llvm::BasicBlock*> order;
  std::vector<bool> isSeen(function.getMaxBlockNumber());
  std::vector<Visit> path;
  const auto enter = [&](const llvm::BasicBlock* block) {
    if (isSeen[block->getNumber()]) return;
    isSeen[block->getNumber()] = true;
    path.push_back({block, block->getTerminator()->getNumSuccessors()});
  };
  enter(&function.getEntryBlock());
  while (!path.empty()) {
    Visit& visit = path.back();
    const llvm::Instruction& terminator = *visit.block->getTerminator();
    if (visit.successorsLeft == 0) {
      order.push_back(visit.block);
      path.pop_back();
      continue;
    }
    const llvm::BasicBlock* const next = terminator.getSuccessor(--visit.successorsLeft);
    const llvm::BasicBlock* const certain = certainSuccessor(terminator);
    enter(certain ? certain : next);
  }
  std::reverse(order.begin(), order.end());
  return order;
}

LoopHints readLoopHints(const llvm::MDNode& loop) {
  LoopHints hints;
  for (const llvm::MDOperand& operand : loop.operands()) {
    const auto* const hint = llvm::dyn_cast_or_null<llvm::MDTuple>(operand);
    const auto* const name =
        hint && hint->getNumOperands() ? llvm::dyn_cast_or_null<llvm::MDString>(hint->getOperand(0)) : nullptr;
    if (!name) continue;
    const auto* const value = hint->getNumOperands() > 1
                                  ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(hint->getOperand(1))
                                  : nullptr;
    if (name->getString() == "llvm.loop.pipeline.disable") hints.neverPipeline = !value || !value->isZero();
    if (name->getString() == "llvm.loop.pipeline.initiationinterval" && value)
      hints.initiationInterval = uint16_t(value->getLimitedValue(0xffff));
  }
  return hints;
}
}  // namespace

void importBody(ModuleFacts& facts, FunctionFacts& entry) { BodyImporter(facts, entry).run(); }

BodyImporter::BodyImporter(ModuleFacts& facts, FunctionFacts& entry)
    : facts_(facts),
      entry_(entry),
      function_(*entry.function),
      target_(facts.target),
      b_(function_, target_),
      integers_(b_) {
  const auto holds = [&](llvm::StringRef name) {
    return entry.source->getFnAttribute(name).getValueAsString() == "true";
  };
  if (holds("no-nans-fp-math")) functionFloatFlags_ |= InstFlag::NoNans;
  if (holds("no-signed-zeros-fp-math")) functionFloatFlags_ |= InstFlag::NoSignedZeros;
  if (facts.module.options.contractsFreely) functionFloatFlags_ |= InstFlag::AllowContraction;
}

void BodyImporter::run() {
  const llvm::Function& source = *entry_.source;
  unsigned size = 0;
  for (const llvm::BasicBlock& block : source) size += unsigned(block.size());
  values_.reserve(size + unsigned(source.arg_size()));
  function_.values.reserve(2 * size_t{size} + 16);
  firstBlocks_.resize(source.getMaxBlockNumber(), BlockId::None);
  loopHints_.resize(firstBlocks_.size());
  function_.blocks.reserve(firstBlocks_.size() + 4);
  for (const llvm::BasicBlock* const block : reversePostorder(source)) importBlock(*block);
  connectBlocks();
  std::vector<Inst*>& first = function_.blocks[0].insts;
  first.insert(first.begin(), inputs_.begin(), inputs_.end());
}

void BodyImporter::importBlock(const llvm::BasicBlock& source) {
  b_.moveTo(firstBlocks_[source.getNumber()] = b_.addBlock());
  b_.output->reserve(8);
  if (source.isEntryBlock()) function_.isKernel() ? importKernelArguments() : importParameters();
  for (const llvm::Instruction& inst : source) {
    if (facts_.keepsLocations) noteLocation(inst);
    if (inst.isTerminator()) {
      importTerminator(inst);
      break;
    }
    const Imported value = importOperation(inst, inst.getOpcode());
    if (!inst.getType()->isVoidTy()) values_.try_emplace(&inst, value);
  }
  blockOwners_.resize(function_.blocks.size(), source.getNumber());
}

void BodyImporter::noteLocation(const llvm::Instruction& inst) {
  const llvm::DILocation* const location = inst.getDebugLoc().get();
  if (!location || location == lastLocation_) return;
  lastLocation_ = location;
  const llvm::DIFile* const file = location->getFile();
  if (!file) return;
  const auto [found, isNew] = facts_.sourceFiles.try_emplace(file, facts_.module.sourceFiles.size());
  if (isNew) {
    const bool isWhole = file->getDirectory().empty() || file->getFilename().starts_with("/");
    facts_.module.sourceFiles.push_back((isWhole ? "" : file->getDirectory().str() + "/") + file->getFilename().str());
  }
  if (function_.locations.empty()) function_.locations.emplace_back();
  b_.location = uint32_t(function_.locations.size());
  function_.locations.push_back({found->second, location->getLine(), location->getColumn()});
}

void BodyImporter::importTerminator(const llvm::Instruction& terminator) {
  if (const llvm::MDNode* const loop = terminator.getMetadata(llvm::LLVMContext::MD_loop))
    for (unsigned at = 0; at < terminator.getNumSuccessors(); ++at)
      if (const unsigned header = terminator.getSuccessor(at)->getNumber(); firstBlocks_[header] != BlockId::None)
        loopHints_[header] = readLoopHints(*loop);
  if (const llvm::BasicBlock* const certain = certainSuccessor(terminator)) return leave({}, certain, certain);
  switch (terminator.getOpcode()) {
    case llvm::Instruction::Br:
      return leave(scalarOf(terminator.getOperand(0)), terminator.getSuccessor(0), terminator.getSuccessor(1));
    case llvm::Instruction::Switch: return importSwitch(llvm::cast<llvm::SwitchInst>(terminator));
    case llvm::Instruction::Ret: return importReturn(llvm::cast<llvm::ReturnInst>(terminator));
    case llvm::Instruction::Unreachable: b_.appendEffect(Generic::Unreachable, Type::None, {}); return;
    default: fail("the instruction '{}' is not supported", terminator.getOpcodeName());
  }
}

/// Ends the current block. A null target stands for a new block, which becomes the current one.
void BodyImporter::leave(Operand condition, const llvm::BasicBlock* ifTrue, const llvm::BasicBlock* ifFalse) {
  const BlockId from = b_.current;
  const unsigned count = ifTrue == ifFalse ? 1 : 2;
  if (condition.isUndef()) condition = Operand::boolean(false);
  b_.appendEffect(count == 1 ? Generic::Jump : Generic::Branch, Type::None, std::span(&condition, count - 1));
  function_[from].succs.resize(count);
  for (unsigned at = 0; at < count; ++at) {
    if (const llvm::BasicBlock* const to = at ? ifFalse : ifTrue) {
      edges_.push_back({from, at, to});
      continue;
    }
    b_.moveTo(b_.addBlock());
    function_[from].succs[at] = b_.current;
    function_[b_.current].preds.push_back(from);
  }
}

void BodyImporter::importSwitch(const llvm::SwitchInst& choice) {
  const llvm::BasicBlock* const otherwise = choice.getDefaultDest();
  const AnyInteger key = integerOf(choice.getCondition());
  if (key.isWide()) {
    for (const auto& arm : choice.cases())
      leave(integers_.compare(IntPredicate::Eq, key, integerOf(arm.getCaseValue())), arm.getCaseSuccessor(), nullptr);
    return leave({}, otherwise, otherwise);
  }
  std::vector<CaseRange> cases;
  for (const auto& arm : choice.cases())
    if (const uint64_t value = arm.getCaseValue()->getZExtValue(); arm.getCaseSuccessor() != otherwise)
      cases.push_back({value, value, arm.getCaseSuccessor()});
  std::sort(cases.begin(), cases.end(), [](const CaseRange& a, const CaseRange& b) { return a.least < b.least; });
  size_t kept = 0;
  for (const CaseRange& next : cases) {
    if (kept && cases[kept - 1].to == next.to && cases[kept - 1].most + 1 == next.least) {
      ++cases[kept - 1].most;
    } else {
      cases[kept++] = next;
    }
  }
  searchCases(b_.extendInPlace(key.limbs[0], key.bits, false), {cases.data(), kept}, {0, lowMask(key.bits), otherwise});
}

/// The key is known to lie within `bounds`, whose target is the default.
void BodyImporter::searchCases(Operand key, std::span<const CaseRange> cases, CaseRange bounds) {
  if (cases.size() > kLongestChain) {
    const size_t half = cases.size() / 2;
    const BlockId fork = b_.current;
    b_.openIf(b_.compare(IntPredicate::Ult, key, int64_t(cases[half].least)));
    searchCases(key, cases.first(half), {bounds.least, cases[half].least - 1, bounds.to});
    b_.moveTo(b_.addBlock());
    function_[fork].succs.push_back(b_.current);
    function_[b_.current].preds.push_back(fork);
    return searchCases(key, cases.subspan(half), {cases[half].least, bounds.most, bounds.to});
  }
  if (cases.empty()) return leave({}, bounds.to, bounds.to);
  for (const CaseRange& range : cases) {
    const bool isFirst = range.least == bounds.least;
    if (isFirst && range.most == bounds.most) return leave({}, range.to, range.to);
    const Operand matches = range.least == range.most ? b_.compare(IntPredicate::Eq, key, int64_t(range.least))
                            : isFirst ? b_.compare(IntPredicate::Ule, key, int64_t(range.most))
                                      : b_.compare(IntPredicate::Ule, b_.add(key, int64_t(-range.least)),
                                                   int64_t(range.most - range.least));
    leave(matches, range.to, &range == &cases.back() ? bounds.to : nullptr);
    if (isFirst) bounds.least = range.most + 1;
  }
}

Imported BodyImporter::importPhi(const llvm::PHINode& phi) {
  phis_.push_back({&phi, b_.current, uint32_t(b_.output->size())});
  const auto addPhi = [&](unsigned dwords) { return b_.append(Pseudo::Phi, Type::None, dwords, {})->result(); };
  if (phi.getType()->isPointerTy() && shapeOf(phi.getType()).limbs() == 1) {
    const Origin origin = originOfWeb(phi);
    return keep(addPhi(origin.isNarrowed() ? 1 : shapeOf(phi.getType()).partDwords()), origin);
  }
  OperandList carried;
  forEachLeaf(phi.getType(), [&](Shape shape, uint32_t) {
    const bool isPacked = isCarriedPacked(shape);
    for (unsigned left = isPacked ? shape.packedDwords() : shape.parts(); left; --left)
      carried.push_back(addPhi(isPacked ? 1 : shape.partDwords()));
  });
  return fromCarried(phi.getType(), carried);
}

void BodyImporter::connectBlocks() {
  for (const PendingEdge& edge : edges_) {
    const BlockId to = function_[edge.from].succs[edge.successor] = firstBlocks_[edge.to->getNumber()];
    function_[to].preds.push_back(edge.from);
    function_[to].hints = loopHints_[edge.to->getNumber()];
  }
  std::vector<const llvm::Value*> incoming(firstBlocks_.size());
  for (const PendingPhi& pending : phis_) {
    const llvm::PHINode& phi = *pending.source;
    for (unsigned at = 0; at < phi.getNumIncomingValues(); ++at)
      incoming[phi.getIncomingBlock(at)->getNumber()] = phi.getIncomingValue(at);
    const Origin origin = phi.getType()->isPointerTy() ? values_.lookup(&phi).origin : Origin{};
    const unsigned predCount = function_[pending.block].preds.size();
    for (unsigned edge = 0; edge < predCount; ++edge) {
      // What it takes to bring the value into shape goes before the predecessor's terminator.
      b_.moveTo(function_[pending.block].preds[edge]);
      Inst* const terminator = b_.output->back();
      b_.output->pop_back();
      b_.location = terminator->location;
      const llvm::Value* const value = incoming[blockOwners_[index(b_.current)]];
      OperandList carried;
      if (origin.isNarrowed()) {
        carried.push_back(pointerAs(value, origin));
      } else {
        toCarried(phi.getType(), partsOf(value), carried);
      }
      b_.output->push_back(terminator);
      for (unsigned at = 0; at < carried.size(); ++at) {
        Inst*& inst = function_[pending.block].insts[pending.position + at];
        if (edge == 0) {
          const Operand result = inst->result();
          function_[result.value()].definition = inst = function_.allocate(Pseudo::Phi, 1, predCount);
          inst->result() = result;
        }
        inst->source(edge) = carried[at];
      }
    }
  }
}
}  // namespace swell
