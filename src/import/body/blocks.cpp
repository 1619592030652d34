// Control flow. Blocks are imported in reverse post-order, so every value but a phi's is there before its users.
// One of LLVM's blocks may become many, since switches and some operations expand into branches. Edges and the sources
// of phis are filled in at the end.
#include "import/body/blocks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Intrinsics.h>

#include "import/body/aggregates.h"
#include "import/body/calls.h"
#include "import/body/inputs.h"
#include "import/body/locations.h"
#include "import/body/operations.h"
#include "import/body/pointers.h"
#include "import/body/values.h"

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

struct CaseRange {
  uint64_t least, most;
  const llvm::BasicBlock* to;
};

/// `key` is known to be at least `floor`.
Operand liesIn(GenericBuilder& b, Operand key, const CaseRange& range, uint64_t floor) {
  if (range.least == range.most) return b.compare(IntPredicate::Eq, key, int64_t(range.least));
  if (range.least == floor) return b.compare(IntPredicate::Ule, key, int64_t(range.most));
  return b.compare(IntPredicate::Ule, b.add(key, int64_t(-range.least)), int64_t(range.most - range.least));
}

struct PendingEdge {
  BlockId from;
  unsigned successor;
  const llvm::BasicBlock* to;
};

struct PendingPhi {
  const llvm::PHINode* source;
  BlockId block;
  uint32_t position;  ///< of its first Phi in the block
};

/// What waits until every block is there.
struct Flow {
  std::vector<BlockId> firstBlocks;   ///< by the number of LLVM's block
  std::vector<LoopHints> loopHints;   ///< likewise
  std::vector<unsigned> blockOwners;  ///< the number of the LLVM block that each block is part of
  std::vector<PendingEdge> edges;
  std::vector<PendingPhi> phis;
};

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
    if (name->getString() == "llvm.loop.unroll.enable") hints.unrolling = Unrolling::Asked;
    if (name->getString() == "llvm.loop.unroll.full") hints.unrolling = Unrolling::OnlyFully;
    if (name->getString() == "llvm.loop.unroll.disable") hints.unrolling = Unrolling::Never;
    if (name->getString() == "llvm.loop.unroll.count" && value) {
      hints.unrollCount = uint16_t(value->getLimitedValue(0xffff));
      hints.unrolling = hints.unrollCount > 1 ? Unrolling::Asked : Unrolling::Never;
    }
  }
  return hints;
}

/// Ends the current block. A null target stands for a new block, which becomes the current one.
void leave(Body& body, Flow& flow, Operand condition, const llvm::BasicBlock* ifTrue, const llvm::BasicBlock* ifFalse) {
  FlowBuilder& b = body.builder;
  const BlockId from = b.current;
  const unsigned count = ifTrue == ifFalse ? 1 : 2;
  if (condition.isUndef()) condition = Operand::boolean(false);
  b.appendEffect(count == 1 ? Generic::Jump : Generic::Branch, Type::None, std::span(&condition, count - 1));
  body.function[from].succs.resize(count);
  for (unsigned at = 0; at < count; ++at) {
    if (const llvm::BasicBlock* const to = at ? ifFalse : ifTrue) {
      flow.edges.push_back({from, at, to});
      continue;
    }
    b.moveTo(b.addBlock());
    body.function[from].succs[at] = b.current;
    body.function[b.current].preds.push_back(from);
  }
}

/// The key is known to lie within `bounds`, whose target is the default.
void searchCases(Body& body, Flow& flow, Operand key, std::span<const CaseRange> cases, CaseRange bounds) {
  FlowBuilder& b = body.builder;
  if (cases.size() > kLongestChain) {
    const size_t half = cases.size() / 2;
    const BlockId fork = b.current;
    b.openIf(b.compare(IntPredicate::Ult, key, int64_t(cases[half].least)));
    searchCases(body, flow, key, cases.first(half), {bounds.least, cases[half].least - 1, bounds.to});
    b.moveTo(b.addBlock());
    body.function[fork].succs.push_back(b.current);
    body.function[b.current].preds.push_back(fork);
    return searchCases(body, flow, key, cases.subspan(half), {cases[half].least, bounds.most, bounds.to});
  }
  if (cases.empty()) return leave(body, flow, {}, bounds.to, bounds.to);
  for (const CaseRange& range : cases) {
    const bool isFirst = range.least == bounds.least;
    if (isFirst && range.most == bounds.most) return leave(body, flow, {}, range.to, range.to);
    leave(body, flow, liesIn(b, key, range, bounds.least), range.to, &range == &cases.back() ? bounds.to : nullptr);
    if (isFirst) bounds.least = range.most + 1;
  }
}

void importSwitch(Body& body, Flow& flow, const llvm::SwitchInst& choice) {
  const llvm::BasicBlock* const otherwise = choice.getDefaultDest();
  const AnyInteger key = integerOf(body, choice.getCondition());
  if (key.isWide()) {
    for (const auto& arm : choice.cases())
      leave(body, flow, body.integers.compare(IntPredicate::Eq, key, integerOf(body, arm.getCaseValue())),
            arm.getCaseSuccessor(), nullptr);
    return leave(body, flow, {}, otherwise, otherwise);
  }
  std::vector<CaseRange> cases;
  for (const auto& arm : choice.cases())
    if (const uint64_t value = arm.getCaseValue()->getZExtValue(); arm.getCaseSuccessor() != otherwise)
      cases.push_back({value, value, arm.getCaseSuccessor()});
  std::sort(cases.begin(), cases.end(), [](const CaseRange& a, const CaseRange& b) { return a.least < b.least; });
  // Where the cases cover every value, the default keeps an edge that is never taken, as if there were one more value.
  // Its code has been imported, and passes do not look at blocks that nothing reaches.
  const bool coversAll = !cases.empty() && cases.size() - 1 == lowMask(key.bits);
  const bool hasDeadDefault = coversAll && !llvm::isa<llvm::UnreachableInst>(otherwise->front());
  size_t kept = 0;
  for (const CaseRange& next : cases) {
    if (kept && cases[kept - 1].to == next.to && cases[kept - 1].most + 1 == next.least) {
      ++cases[kept - 1].most;
    } else {
      cases[kept++] = next;
    }
  }
  searchCases(body, flow, body.builder.extendInPlace(key.limbs[0], key.bits, Extension::Zero), {cases.data(), kept},
              {0, lowMask(key.bits) + hasDeadDefault, otherwise});
}

void importTerminator(Body& body, Flow& flow, const llvm::Instruction& terminator) {
  if (const llvm::MDNode* const loop = terminator.getMetadata(llvm::LLVMContext::MD_loop))
    for (unsigned at = 0; at < terminator.getNumSuccessors(); ++at)
      if (const unsigned header = terminator.getSuccessor(at)->getNumber(); flow.firstBlocks[header] != BlockId::None)
        flow.loopHints[header] = readLoopHints(*loop);
  if (const llvm::BasicBlock* const certain = certainSuccessor(terminator))
    return leave(body, flow, {}, certain, certain);
  switch (terminator.getOpcode()) {
    case llvm::Instruction::Br:
      return leave(body, flow, scalarOf(body, terminator.getOperand(0)), terminator.getSuccessor(0),
                   terminator.getSuccessor(1));
    case llvm::Instruction::Switch: return importSwitch(body, flow, llvm::cast<llvm::SwitchInst>(terminator));
    case llvm::Instruction::Ret: return importReturn(body, llvm::cast<llvm::ReturnInst>(terminator));
    case llvm::Instruction::Unreachable: body.builder.appendEffect(Generic::Unreachable, Type::None, {}); return;
    default: fail("the instruction '{}' is not supported", terminator.getOpcodeName());
  }
}

Imported importPhi(Body& body, Flow& flow, const llvm::PHINode& phi) {
  FlowBuilder& b = body.builder;
  flow.phis.push_back({&phi, b.current, uint32_t(b.output->size())});
  const auto addPhi = [&](unsigned dwords) { return b.append(Pseudo::Phi, Type::None, dwords, {})->result(); };
  if (phi.getType()->isPointerTy() && shapeOf(body, phi.getType()).limbs() == 1) {
    const Origin origin = originOfWeb(body, phi);
    return keep(body, addPhi(origin.isNarrowed() ? 1 : shapeOf(body, phi.getType()).partDwords()), origin);
  }
  OperandList carried;
  forEachLeaf(body, phi.getType(), [&](Shape shape, uint32_t) {
    const bool isPacked = isCarriedPacked(body, shape);
    for (unsigned left = isPacked ? shape.packedDwords() : shape.parts(); left; --left)
      carried.push_back(addPhi(isPacked ? 1 : shape.partDwords()));
  });
  return fromCarried(body, phi.getType(), carried);
}

/// The optimiser may find that a call never runs, so for it a fault in one waits in the code.
Imported importOrDeferFault(Body& body, const llvm::Instruction& inst) {
  if (!body.isForOptimiser() || !llvm::isa<llvm::CallInst>(inst)) return importOperation(body, inst, inst.getOpcode());
  const BlockId block = body.builder.current;
  try {
    return importOperation(body, inst, inst.getOpcode());
  } catch (const Error& error) {
    if (body.builder.current != block) throw;
    body.constantDepth = 0;
    OperandList texts;
    const auto addText = [&](const std::string& text) {
      texts.push_back(Operand::ofText(uint32_t(body.function.texts.size())));
      body.function.texts.push_back(text);
    };
    addText(error.message);
    llvm::for_each(error.notes, addText);
    body.builder.appendEffect(Generic::Intrinsic, Type::None, texts)->setVariant(Intrinsic::Refusal);
    return inst.getType()->isVoidTy() ? Imported{} : rawValueOf(body, llvm::UndefValue::get(inst.getType()));
  }
}

void importBlock(Body& body, Flow& flow, const llvm::BasicBlock& source) {
  FlowBuilder& b = body.builder;
  b.moveTo(flow.firstBlocks[source.getNumber()] = b.addBlock());
  b.output->reserve(8);
  if (source.isEntryBlock()) body.function.isKernel() ? importKernelArguments(body) : importParameters(body);
  for (const llvm::Instruction& inst : source) {
    if (body.facts.keepsLocations) noteLocation(body, inst);
    if (inst.isTerminator()) {
      importTerminator(body, flow, inst);
      break;
    }
    const auto* const phi = llvm::dyn_cast<llvm::PHINode>(&inst);
    const Imported value = phi ? importPhi(body, flow, *phi) : importOrDeferFault(body, inst);
    if (!inst.getType()->isVoidTy()) body.values.try_emplace(&inst, value);
  }
  flow.blockOwners.resize(body.function.blocks.size(), source.getNumber());
}

void connectBlocks(Body& body, Flow& flow) {
  for (const PendingEdge& edge : flow.edges) {
    const BlockId to = body.function[edge.from].succs[edge.successor] = flow.firstBlocks[edge.to->getNumber()];
    body.function[to].preds.push_back(edge.from);
    body.function[to].hints = flow.loopHints[edge.to->getNumber()];
  }
}

void completePhis(Body& body, Flow& flow) {
  FlowBuilder& b = body.builder;
  std::vector<const llvm::Value*> incoming(flow.firstBlocks.size());
  for (const PendingPhi& pending : flow.phis) {
    const llvm::PHINode& phi = *pending.source;
    for (unsigned at = 0; at < phi.getNumIncomingValues(); ++at)
      incoming[phi.getIncomingBlock(at)->getNumber()] = phi.getIncomingValue(at);
    const Origin origin = phi.getType()->isPointerTy() ? body.values.lookup(&phi).origin : Origin{};
    const unsigned predCount = body.function[pending.block].preds.size();
    for (unsigned edge = 0; edge < predCount; ++edge) {
      // What it takes to bring the value into shape goes before the predecessor's terminator.
      b.moveTo(body.function[pending.block].preds[edge]);
      Inst* const terminator = b.output->back();
      b.output->pop_back();
      b.location = terminator->location;
      const llvm::Value* const value = incoming[flow.blockOwners[index(b.current)]];
      OperandList carried;
      if (origin.isNarrowed()) {
        carried.push_back(pointerAs(body, value, origin));
      } else {
        toCarried(body, phi.getType(), partsOf(body, value), carried);
      }
      b.output->push_back(terminator);
      for (unsigned at = 0; at < carried.size(); ++at) {
        Inst*& inst = body.function[pending.block].insts[pending.position + at];
        if (edge == 0) {
          const Operand result = inst->result();
          body.function[result.value()].definition = inst = body.function.allocate(Pseudo::Phi, 1, predCount);
          inst->result() = result;
        }
        inst->source(edge) = carried[at];
      }
    }
  }
}
}  // namespace

void importBlocks(Body& body) {
  const llvm::Function& source = *body.entry.source;
  unsigned size = 0;
  for (const llvm::BasicBlock& block : source) size += unsigned(block.size());
  body.values.reserve(size + unsigned(source.arg_size()));
  body.function.values.reserve(2 * size_t{size} + 16);
  Flow flow;
  flow.firstBlocks.resize(source.getMaxBlockNumber(), BlockId::None);
  flow.loopHints.resize(flow.firstBlocks.size());
  body.function.blocks.reserve(flow.firstBlocks.size() + 4);
  for (const llvm::BasicBlock* const block : reversePostorder(source)) importBlock(body, flow, *block);
  connectBlocks(body, flow);
  completePhis(body, flow);
  std::vector<Inst*>& first = body.function.blocks[0].insts;
  first.insert(first.begin(), body.inputs.begin(), body.inputs.end());
}
}  // namespace swell
