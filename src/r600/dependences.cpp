#include "r600/dependences.h"

#include <algorithm>
#include <bit>

#include "ir/generic.h"
#include "ir/pseudo.h"
#include "r600/operands.h"

namespace swell::r600 {
namespace {
/// How many writes to other objects a read may pass.
constexpr size_t kAliasDepth = 8;

Dependences::Kind kindOf(const Inst& inst) {
  switch (opOf(inst)) {
    case R600Op::Fetch: return Dependences::Kind::Fetch;
    case R600Op::RatWrite:
    case R600Op::GroupBarrier:
    case R600Op::Nop: return Dependences::Kind::Effect;
    default: return Dependences::Kind::Alu;
  }
}
}  // namespace

void Dependences::build(const Function& function, BlockId block, ValueTable& values) {
  nodes_.clear();
  edges_.clear();
  for (Accesses& accesses : accesses_) {
    accesses.writes.clear();
    accesses.readsSinceWrite.clear();
  }
  oldest_ = 0;
  const std::vector<Inst*>& insts = function[block].insts;
  ready_.assign(insts.size() / 64 + 1, {});
  for (const Inst* const inst : std::span(insts).first(insts.size() - 1)) {
    const bool isNode = !inst->is(Pseudo::Phi) && !inst->is(Generic::Input);
    const uint32_t node = isNode ? uint32_t(nodes_.size()) : kNone;
    for (const Operand& result : inst->results()) {
      if (result.isValue()) values[result].node = node;
    }
    if (!isNode) continue;
    nodes_.push_back({.inst = inst, .kind = kindOf(*inst)});
    for (const Operand& source : inst->sources()) {
      if (source.isValue() && values[source].home == block && values[source].node != kNone)
        addEdge(values[source].node, node);
    }
    orderMemory(*inst, node);
    if (!nodes_[node].waitsFor) markReady(node);
  }
}

void Dependences::addEdge(uint32_t from, uint32_t to) {
  edges_.push_back({to, nodes_[from].firstEdge});
  nodes_[from].firstEdge = uint32_t(edges_.size() - 1);
  ++nodes_[to].waitsFor;
}

void Dependences::orderMemory(const Inst& inst, uint32_t node) {
  const MemoryUse use = memoryUseOf(inst);
  if (use.is(MemoryUse::Kind::ConstantRead)) return;
  for (const Memory memory : kMemories) {
    if (!use.reaches(memory)) continue;
    Accesses& accesses = accesses_[unsigned(memory)];
    use.is(MemoryUse::Kind::Read) ? addRead(accesses, node) : addWrite(accesses, node);
  }
}

void Dependences::addRead(Accesses& accesses, uint32_t node) {
  accesses.readsSinceWrite.push_back(node);
  const auto mayPass = [&](uint32_t write) { return mayChangePlaces(*nodes_[write].inst, *nodes_[node].inst); };
  size_t end = accesses.writes.size();
  for (size_t passed = 0; end && passed < kAliasDepth && mayPass(accesses.writes[end - 1]); ++passed) --end;
  if (end) addEdge(accesses.writes[end - 1], node);
}

void Dependences::addWrite(Accesses& accesses, uint32_t node) {
  if (!accesses.writes.empty()) addEdge(accesses.writes.back(), node);
  for (const uint32_t read : accesses.readsSinceWrite) addEdge(read, node);
  accesses.readsSinceWrite.clear();
  accesses.writes.push_back(node);
}

uint32_t Dependences::oldest() {
  while (oldest_ < nodes_.size() && nodes_[oldest_].isIssued) ++oldest_;
  return oldest_ < nodes_.size() ? oldest_ : kNone;
}

uint32_t Dependences::nextReady(Kind kind, uint32_t from, uint32_t end) const {
  end = std::min(end, uint32_t(nodes_.size()));
  for (; from < end; from = (from | 63) + 1) {
    if (const uint64_t word = ready_[from / 64].byKind[unsigned(kind)] >> from % 64) {
      const uint32_t node = from + unsigned(std::countr_zero(word));
      return node < end ? node : kNone;
    }
  }
  return kNone;
}

void Dependences::issue(uint32_t node) {
  nodes_[node].isIssued = true;
  ready_[node / 64].byKind[unsigned(nodes_[node].kind)] &= ~(uint64_t{1} << node % 64);
}

void Dependences::complete(uint32_t node) {
  for (uint32_t edge = nodes_[node].firstEdge; edge != kNone; edge = edges_[edge].next) {
    if (--nodes_[edges_[edge].to].waitsFor == 0) markReady(edges_[edge].to);
  }
}
}  // namespace swell::r600
