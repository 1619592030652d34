#include "gcn/schedule/block_graph.h"

#include <algorithm>
#include <utility>

#include "ir/copied_pieces.h"
#include "ir/effects.h"
#include "ir/machine_builder.h"

namespace swell {
namespace {
using Kind = BlockGraph::Kind;

Kind kindOfPseudo(const Inst& inst) {
  switch (inst.pseudo()) {
    case Pseudo::Copy:
    case Pseudo::Pack:
    case Pseudo::ImplicitDef:
    case Pseudo::PcRelativeAddress:
    case Pseudo::IndirectRead:
    case Pseudo::IndirectWrite:
    case Pseudo::SiIfBreak: return Kind::Arithmetic;
    case Pseudo::Fence:
    case Pseudo::WaveBarrier:
    case Pseudo::SchedGroupBarrier:
    case Pseudo::IglpOpt: return Kind::Ordered;
    default: return Kind::Barrier;
  }
}
}  // namespace

BlockGraph::BlockGraph(const Function& function, const Target& target, const Liveness& liveness)
    : function_(function),
      liveness_(liveness),
      estimator_(target),
      nodeOfValue_(function.valueCount()),
      dwordOfIndex_(liveness.dwordCount()),
      replaced_(liveness.dwordCount(), kNone) {
  for (uint32_t block = 0; block < function.blockCount(); ++block) noteReplacements(BlockId(block));
}

void BlockGraph::noteReplacements(BlockId block) {
  for (const Inst* inst : function_[block].insts) {
    if (!inst->is(Pseudo::Phi)) break;
    const BlockList& preds = Liveness::phiPreds(function_, function_[block], function_[inst->result().value()].bank);
    for (uint32_t at = 0; at < preds.size(); ++at)
      if (preds[at] >= block) noteReplacement(inst->source(at), liveness_.dwordIndex(inst->result().id()), 0);
  }
}

void BlockGraph::noteReplacement(const Operand& source, uint32_t replacedDword, unsigned depth) {
  constexpr unsigned kDeepestCopy = 2;
  if (!source.isValue()) return;
  for (unsigned at = 0; at < source.dwords; ++at)
    replaced_[liveness_.dwordIndex(source.id(), source.first + at)] = replacedDword + at;
  const Inst* const definition = function_.definitionOf(source);
  if (!definition || !isCopyLike(*definition) || depth == kDeepestCopy) return;
  forEachCopiedPiece(*definition, [&](const Operand& to, const Operand& from) {
    if (to.first >= source.first && to.first + to.dwords <= source.first + source.dwords && to.dwords == from.dwords)
      noteReplacement(from, replacedDword + to.first - source.first, depth + 1);
  });
}

/// A node holds a whole bundle, and the whole life of a value in SCC, which is then free between any two nodes.
size_t BlockGraph::endOfRun(size_t start) const {
  const std::vector<Inst*>& insts = block_->insts;
  size_t end = start + 1;
  for (size_t at = start; at < end; ++at) {
    if (end < insts.size() && insts[end]->has(InstFlag::BundledWithPrevious)) ++end;
    if (!hasLiveScc(*insts[at])) continue;
    for (size_t next = at + 1; next < insts.size(); ++next) {
      if (readsRegister(*insts[next], Reg::Scc)) end = std::max(end, next + 1);
      if (writesRegister(*insts[next], Reg::Scc)) break;
    }
  }
  return end;
}

void BlockGraph::build(BlockId block) {
  nodeBase_ += static_cast<uint32_t>(nodes_.size());
  dwordBase_ += static_cast<uint32_t>(dwords_.size());
  block_ = &function_[block];
  exitPoint_ = liveness_.exitPoint(index(block));
  nodes_.clear();
  edges_.clear();
  reads_.clear();
  dwords_.clear();
  memory_.clear();
  for (Token* token : {&hardwareRegisters_, &mode_}) {
    token->writer = kNone;
    token->readers.clear();
  }

  const auto open = [&](size_t position) {
    nodes_.push_back({.firstInst = static_cast<uint32_t>(position),
                      .firstEdge = static_cast<uint32_t>(edges_.size()),
                      .firstRead = static_cast<uint32_t>(reads_.size()),
                      .firstDefined = static_cast<uint32_t>(dwords_.size())});
  };
  const std::vector<Inst*>& insts = block_->insts;
  for (size_t at = endOfPhis(*block_); at < insts.size();) {
    const auto node = static_cast<uint32_t>(nodes_.size());
    const size_t end = endOfRun(at);
    const size_t runLength = end - at;
    open(at);
    for (; at < end; ++at) addInst(*insts[at], node, runLength);
  }
  open(insts.size());
  countDefinitions();
}

void BlockGraph::addInst(const Inst& inst, uint32_t node, size_t runLength) {
  const bool isAlone = runLength == 1;
  Kind kind = addEffects(inst, node);
  const bool isCopy = !inst.isHardware() && isCopyLike(inst);
  for (const Operand& source : inst.sources()) {
    if (source.isValue()) {
      // A matrix instruction adds to the result of another as soon as the unit is free.
      const bool isAddend = kind == Kind::Matrix && &source >= &inst.source(2) && source.dwords == inst.result().dwords;
      addEdgeFromDefinition(source, node, isAddend ? 0 : kAwaitsResult);
      if (source.has(OperandFlag::Tied) || isAddend)
        followReadersOf(liveness_.dwordIndex(source.id(), source.first), node);
      if (!isCopy) addReads(source, node);
    } else if (source.isReg() && source.reg != Reg::Scc && source.reg != Reg::Exec && source.reg != Reg::Null) {
      readToken(hardwareRegisters_, node);
    }
  }
  if (isCopy) addCopies(inst, node);
  for (const Operand& result : inst.results()) {
    if (result.isValue()) {
      nodeOfValue_[result.id()] = nodeBase_ + node;
      if (!isCopy && !inst.is(Pseudo::ImplicitDef)) addDefinitions(result, node);
    } else if (result.overlaps(Reg::Exec, 2) || result.isReg(Reg::Mode)) {
      kind = Kind::Barrier;
    } else if (result.isReg() && result.reg != Reg::Scc && result.reg != Reg::Null) {
      writeToken(hardwareRegisters_, node);
    }
  }

  Node& added = nodes_[node];
  const EstimatedCycles cycles = estimator_.of(inst);
  added.cycles.result = std::max(added.cycles.result, static_cast<uint16_t>(added.cycles.issue + cycles.result));
  added.cycles.issue = static_cast<uint16_t>(added.cycles.issue + cycles.issue);
  added.leadCycles = static_cast<uint8_t>(estimator_.leadOf(inst));
  if (isAlone && inst.isHardware() && kind != Kind::Barrier) {
    const OpInfo& row = info(inst.op());
    added.isAccess = row.unit == Unit::Lds || row.unit == Unit::VectorMemory;
    added.crossesLanes =
        added.leadCycles || (row.has(Trait::CrossLane) && !row.accessesMemory() && kind != Kind::Ordered);
  }
  added.isRenaming =
      isCopy && isAlone && kind == Kind::Arithmetic && reads_.size() == added.firstRead &&
      std::ranges::all_of(inst.operands(), [](const Operand& each) { return each.isValue() || each.isUndef(); });
  added.kind = std::max(added.kind, !isAlone && kind > Kind::Arithmetic ? std::max(kind, Kind::Ordered) : kind);
}

Kind BlockGraph::addEffects(const Inst& inst, uint32_t node) {
  if (inst.has(InstFlag::ExecSetup | InstFlag::Terminator | InstFlag::WholeWave)) return Kind::Barrier;
  if (!inst.isHardware()) {
    const Kind kind = inst.has(InstFlag::Pinned) ? Kind::Barrier : kindOfPseudo(inst);
    if (kind == Kind::Ordered) memory_.addBarrier(node, inst, edges_);
    return kind;
  }
  const OpInfo& row = info(inst.op());
  if (row.has(Trait::Terminator | Trait::Call | Trait::WritesExec | Trait::WritesMode) || inst.is(Op::SSetprio) ||
      inst.is(Op::SGetregB32))
    return Kind::Barrier;
  // Instructions that need another mode stay in one run, so that it is switched only twice.
  if (!function_.attributes.f32Denormals && row.has(Trait::ReadsMode))
    inst.has(InstFlag::NeedsDenormals) ? writeToken(mode_, node) : readToken(mode_, node);
  if ((row.isVectorAlu() || row.isScalarAlu()) && !row.has(Trait::SideEffects) && !inst.has(InstFlag::Pinned))
    return row.unit == Unit::Matrix ? Kind::Matrix : Kind::Arithmetic;

  const MemoryUse use = memoryUseOf(inst);
  const bool onlyMovesLanes = use.is(MemoryUse::Kind::None) && row.unit == Unit::Lds && row.has(Trait::CrossLane);
  if (onlyMovesLanes) return Kind::LdsLoad;
  memory_.add(node, inst, use.is(MemoryUse::Kind::None) ? MemoryUse::barrier() : use, edges_);
  if (!use.is(MemoryUse::Kind::Read) && !use.is(MemoryUse::Kind::ConstantRead)) return Kind::Ordered;
  if (row.unit == Unit::Lds) return Kind::LdsLoad;
  return row.unit == Unit::ScalarMemory ? Kind::ScalarLoad : Kind::VectorLoad;
}

void BlockGraph::addEdgeFromDefinition(const Operand& source, uint32_t node, uint32_t flag) {
  const uint32_t definer = nodeOfValue_[source.id()] - nodeBase_;
  if (definer < node) edges_.push_back(definer | flag);
}

uint32_t BlockGraph::dwordFor(uint32_t dwordIndex, const Operand& operand) {
  uint32_t& known = dwordOfIndex_[dwordIndex];
  if (known < dwordBase_) {
    known = dwordBase_ + static_cast<uint32_t>(dwords_.size());
    // An undefined dword is live nowhere. Taking it to stay keeps its last read from seeming to free a register.
    const bool stays = liveness_.segments(dwordIndex).empty() || liveness_.isLiveAt(dwordIndex, exitPoint_);
    dwords_.push_back({.file = function_.isVector(operand) ? Vector : Scalar, .livesOut = stays, .livesIn = true});
  }
  return known - dwordBase_;
}

void BlockGraph::addReads(const Operand& source, uint32_t node) {
  const uint32_t first = liveness_.dwordIndex(source.id(), source.first);
  for (uint32_t at = first; at < first + source.dwords; ++at) {
    const uint32_t number = dwordFor(at, source);
    Dword& dword = dwords_[number];
    if (dword.lastRead != kNone && dword.lastRead >= nodes_[node].firstRead) continue;
    reads_.push_back({number, node, dword.lastRead});
    dword.lastRead = static_cast<uint32_t>(reads_.size() - 1);
    ++dword.readCount;
  }
}

void BlockGraph::addDefinitions(const Operand& result, uint32_t node) {
  const uint32_t first = liveness_.dwordIndex(result.id(), result.first);
  const File file = function_.isVector(result) ? Vector : Scalar;
  for (uint32_t at = first; at < first + result.dwords; ++at) {
    dwordOfIndex_[at] = dwordBase_ + static_cast<uint32_t>(dwords_.size());
    dwords_.push_back({.file = file, .livesOut = liveness_.isLiveAt(at, exitPoint_)});
    if (replaced_[at] != kNone) followReadersOf(replaced_[at], node);
  }
}

void BlockGraph::addCopies(const Inst& inst, uint32_t node) {
  forEachCopiedPiece(inst, [&](const Operand& to, const Operand& from) {
    if (from.isUndef()) return;
    if (!to.isValue() || !from.isValue() || function_[to.value()].bank != function_[from.value()].bank) {
      if (from.isValue()) addReads(from, node);
      if (to.isValue()) addDefinitions(to, node);
      return;
    }
    for (unsigned at = 0; at < to.dwords; ++at) {
      const uint32_t copy = liveness_.dwordIndex(to.id(), to.first + at);
      const uint32_t number = dwordFor(liveness_.dwordIndex(from.id(), from.first + at), from);
      dwordOfIndex_[copy] = dwordBase_ + number;
      dwords_[number].livesOut |= liveness_.isLiveAt(copy, exitPoint_);
    }
  });
}

/// A result that is to take over a register stays after those that read the register, or it would need a copy.
void BlockGraph::followReadersOf(uint32_t dwordIndex, uint32_t node) {
  constexpr unsigned kMostReaders = 32;
  if (dwordOfIndex_[dwordIndex] < dwordBase_) return;
  const Dword& dword = dwords_[dwordOfIndex_[dwordIndex] - dwordBase_];
  if (dword.readCount > kMostReaders) return;
  for (uint32_t at = dword.lastRead; at != kNone; at = reads_[at].previous)
    if (reads_[at].node != node) edges_.push_back(reads_[at].node);
}

void BlockGraph::readToken(Token& token, uint32_t node) {
  if (token.writer < node) edges_.push_back(token.writer);
  token.readers.push_back(node);
}

void BlockGraph::writeToken(Token& token, uint32_t node) {
  if (token.writer < node) edges_.push_back(token.writer);
  edges_.insert(edges_.end(), token.readers.begin(), token.readers.end());
  token.readers.clear();
  token.writer = node;
}

/// Also drops the edges that the instructions of one node have given each other.
void BlockGraph::countDefinitions() {
  uint32_t keptEdges = 0;
  for (uint32_t node = 0; node < size(); ++node) {
    Node& counted = nodes_[node];
    for (uint32_t at = counted.firstDefined; at < nodes_[node + 1].firstDefined; ++at) {
      const Dword& dword = dwords_[at];
      if (!dword.livesIn && (dword.livesOut || dword.readCount)) ++counted.defined[dword.file];
    }
    counted.isRenaming &= counted.defined[Scalar] + counted.defined[Vector] == 0;
    const uint32_t first = std::exchange(counted.firstEdge, keptEdges);
    for (uint32_t at = first; at < nodes_[node + 1].firstEdge; ++at)
      if (edges_[at] != node) edges_[keptEdges++] = edges_[at];
  }
  nodes_.back().firstEdge = keptEdges;
}

std::vector<uint32_t> BlockGraph::readCounts() const {
  std::vector<uint32_t> counts(dwords_.size());
  std::ranges::transform(dwords_, counts.begin(), [](const Dword& dword) { return dword.readCount + dword.livesOut; });
  return counts;
}

void BlockGraph::emit(uint32_t node) {
  for (const uint32_t edge : edgesInto(node))
    if (nodes_[nodeOf(edge)].isRenaming) emit(nodeOf(edge));
  nodes_[node].isRenaming = false;
  for (uint32_t at = nodes_[node].firstInst; at < nodes_[node + 1].firstInst; ++at)
    reordered_.push_back(block_->insts[at]);
}

void BlockGraph::apply(std::span<const uint32_t> order, Block& block) {
  SWELL_CHECK(order.size() == size());
  const auto emitDelayed = [&] {
    for (const uint32_t node : delayed_)
      if (nodes_[node].isRenaming) emit(node);
    delayed_.clear();
  };
  reordered_.clear();
  for (const uint32_t node : order) {
    if (nodes_[node].kind == Kind::Barrier) emitDelayed();
    // A renaming of a renaming does not wait, which bounds the depth of `emit`.
    const auto isDelayed = [&](uint32_t edge) { return nodes_[nodeOf(edge)].isRenaming; };
    if (nodes_[node].isRenaming && std::ranges::none_of(edgesInto(node), isDelayed)) {
      delayed_.push_back(node);
    } else {
      emit(node);
    }
  }
  emitDelayed();
  std::ranges::copy(reordered_, block.insts.begin() + nodes_[0].firstInst);
}
}  // namespace swell
