#include "gcn/pipeline/dependences.h"

#include <algorithm>

#include "analysis/memory_order.h"
#include "ir/effects.h"
#include "isa/chip_quirks.h"
#include "isa/op_info.h"
#include "target/timing.h"

namespace swell {
namespace {
/// The cycles that one wave spends on issuing the instruction, and those until its result is there.
std::pair<uint32_t, uint32_t> cyclesOf(const Inst& inst, const Target& target) {
  if (!inst.isHardware()) return {1, 1};
  const OpInfo& row = info(inst.op());
  if (row.latency == Latency::Matrix) {
    const unsigned busy = kCyclesPerMatrixPass * matrixPasses(inst.op(), inst.mods.matrix, target);
    return {busy, busy};
  }
  const Cycles cycles = (*target.timing)[row.latency].pipelined;
  return {cycles.busy, cycles.latency};
}

/// Accesses keep their order, but for loads of global memory that the loop leaves alone.
void classify(DependenceGraph::Node& node, const Inst& inst, const ChangedMemory& changed) {
  const MemoryUse use = memoryUseOf(inst);
  if (use.is(MemoryUse::Kind::None)) return;
  const bool reads = use.is(MemoryUse::Kind::Read) || use.is(MemoryUse::Kind::ConstantRead);
  const bool isGlobal = !use.reaches(Memory::Lds) && !use.reaches(Memory::Private);
  const bool isFree = reads && isGlobal && inst.resultCount && (inst.memory.isInQuietLoop || !changed.mayAffect(use));
  node.isOrdered |= !isFree;
  node.isFreeLoad |= isFree && info(inst.op()).unit == Unit::VectorMemory;
}

/// The end of the run of instructions from `first` over which SCC is live.
uint32_t endOfGroup(const std::vector<Inst*>& insts, uint32_t first) {
  const auto keepsScc = [](const Inst& inst) {
    return inst.resultCount && inst.results().back().isReg(Reg::Scc) && !inst.results().back().has(OperandFlag::Dead);
  };
  uint32_t end = first + 1;
  for (uint32_t at = end; keepsScc(*insts[first]) && at < insts.size(); ++at) {
    const bool reads = readsRegister(*insts[at], Reg::Scc);
    if (reads) end = at + 1;
    if (writesRegister(*insts[at], Reg::Scc) && !(reads && keepsScc(*insts[at]))) break;
  }
  return end;
}
}  // namespace

void BodyValues::number(const Function& function, const LoopBody& body) {
  for (const Definition& old : definitions_) numbers_[index(old.value)] = kOutside;
  definitions_.clear();
  numbers_.resize(function.valueCount(), kOutside);
  for (const std::vector<Inst*>* list : {&body.phis, &body.insts}) {
    for (uint32_t at = 0; at < list->size(); ++at) {
      for (const Operand& result : (*list)[at]->results()) {
        if (!result.isValue()) continue;
        numbers_[result.id()] = count();
        definitions_.push_back({result.value(), list == &body.phis, at});
      }
    }
  }
}

DependenceGraph::DependenceGraph(const Function& function, const Target& target, const LoopBody& body,
                                 const BodyValues& values) {
  ChangedMemory changed;
  for (const Inst* const inst : body.insts) changed.add(memoryUseOf(*inst));
  std::vector<uint32_t> nodeOf(body.insts.size());
  uint32_t lastOrdered = 0;
  for (uint32_t first = 0; first < body.insts.size(); first = nodes.back().end) {
    Node node{first, endOfGroup(body.insts, first)};
    for (uint32_t at = first; at < node.end; ++at) {
      const Inst& inst = *body.insts[at];
      const auto [issue, latency] = cyclesOf(inst, target);
      node.latencyCycles = std::max(node.latencyCycles, node.issueCycles + latency);
      node.issueCycles += issue;
      for (const Operand& result : inst.results())
        if (result.isValue()) (function.isVector(result) ? node.vectorDwords : node.scalarDwords) += result.dwords;
      classify(node, inst, changed);
      nodeOf[at] = static_cast<uint32_t>(nodes.size());
    }
    if (node.isOrdered) lastOrdered = nodeOf[first];
    nodes.push_back(node);
  }

  Edge order{.from = lastOrdered, .distance = 1};
  for (uint32_t to = 0; to < nodes.size(); ++to) {
    if (nodes[to].isOrdered) {
      edges.push_back({order.from, to, order.distance, false});
      order = {.from = to};
    }
    for (uint32_t at = nodes[to].first; at < nodes[to].end; ++at) {
      for (const Operand& source : body.insts[at]->sources()) {
        uint32_t value = values.numberOf(source), distance = 0;
        // Phis that only pass values among themselves depend on nothing.
        for (; value != BodyValues::kOutside && values[value].isPhi && distance <= body.phis.size(); ++distance)
          value = values.numberOf(body.phis[values[value].position]->source(1));
        if (value == BodyValues::kOutside || values[value].isPhi) continue;
        if (const uint32_t from = nodeOf[values[value].position]; from != to || distance)
          edges.push_back({from, to, distance, true});
      }
    }
  }
}
}  // namespace swell
