#include "report/pressure.h"

#include <algorithm>
#include <bitset>

#include "report/listing.h"

namespace swell::report {
namespace {
using Registers = std::bitset<kRegCount>;
using Neighbours = std::vector<std::vector<size_t>>;

void assign(Registers& registers, const sim::RegisterUse& use, bool value) {
  for (unsigned reg = use.first; reg < std::min(use.end(), kRegCount); ++reg) registers[reg] = value;
}

Registers writtenBy(const ListedInst& inst) {
  Registers written;
  for (const sim::RegisterUse& use : inst.writes) assign(written, use, true);
  return written;
}

void stepBack(const ListedInst& inst, Registers& live) {
  for (const sim::RegisterUse& use : inst.writes)
    if (use.halves == sim::RegisterUse::Both) assign(live, use, false);
  for (const sim::RegisterUse& use : inst.reads) assign(live, use, true);
}

Registers firstRegisters(Reg first, unsigned count) { return ~Registers() >> (kRegCount - count) << number(first); }

Pressure count(const Registers& registers) {
  return {static_cast<uint16_t>((registers & firstRegisters(sgpr(0), number(Reg::Vcc))).count()),
          static_cast<uint16_t>((registers >> number(vgpr(0))).count())};
}

/// What a block does to a set of registers that passes through it.
struct Transfer {
  Registers kept = ~Registers(), added;
};

/// Grows each block's set by what leaves the blocks that feed it. `pending` is taken from its end.
void propagate(std::vector<Registers>& sets, std::span<const Transfer> transfers, const Neighbours& fed,
               std::vector<size_t> pending) {
  std::vector<bool> isPending(sets.size(), true);
  while (!pending.empty()) {
    const size_t block = pending.back();
    pending.pop_back();
    isPending[block] = false;
    const Registers leaving = (sets[block] & transfers[block].kept) | transfers[block].added;
    for (const size_t next : fed[block]) {
      if ((leaving & ~sets[next]).none()) continue;
      sets[next] |= leaving;
      if (!isPending[next]) pending.push_back(next);
      isPending[next] = true;
    }
  }
}

struct BlockSets {
  std::vector<Registers> liveOut, setBefore;
};

/// A branch around a divergent arm makes the arm's results look live from the entry, so a register counts only where
/// something may have set it.
BlockSets analyse(const Listing& listing) {
  const size_t blocks = listing.blocks.size();
  Neighbours successors(blocks), predecessors(blocks);
  std::vector<Transfer> backward(blocks), forward(blocks);
  std::vector<size_t> order;
  for (size_t index = 0; index < blocks; ++index) {
    const ListedBlock& block = listing.blocks[index];
    if (block.fallsThrough) successors[index].push_back(index + 1);
    if (block.branchTarget != ListedBlock::kNone) successors[index].push_back(static_cast<size_t>(block.branchTarget));
    for (const size_t successor : successors[index]) predecessors[successor].push_back(index);
    for (uint32_t inst = block.end; inst-- > block.first;) {
      stepBack(listing.insts[inst], backward[index].kept);
      stepBack(listing.insts[inst], backward[index].added);
      forward[index].added |= writtenBy(listing.insts[inst]);
    }
    order.push_back(index);
  }
  BlockSets sets{std::vector<Registers>(blocks), std::vector<Registers>(blocks)};
  constexpr unsigned kMostInputSgprs = 24, kMostInputVgprs = 3;
  if (blocks)
    sets.setBefore[0] = listing.isKernel
                            ? firstRegisters(sgpr(0), kMostInputSgprs) | firstRegisters(vgpr(0), kMostInputVgprs)
                            : ~Registers();
  propagate(sets.liveOut, backward, predecessors, order);
  propagate(sets.setBefore, forward, successors, {order.rbegin(), order.rend()});
  return sets;
}
}  // namespace

std::vector<Pressure> measurePressure(const Listing& listing) {
  const BlockSets sets = analyse(listing);
  std::vector<Pressure> pressure(listing.insts.size());
  for (size_t index = 0; index < listing.blocks.size(); ++index) {
    const ListedBlock& block = listing.blocks[index];
    std::vector<Registers> setBefore = {sets.setBefore[index]};
    for (uint32_t inst = block.first; inst < block.end; ++inst)
      setBefore.push_back(setBefore.back() | writtenBy(listing.insts[inst]));
    Registers live = sets.liveOut[index];
    for (uint32_t inst = block.end; inst-- > block.first;) {
      const Registers& set = setBefore[inst - block.first];
      const Pressure after = count((live & set) | writtenBy(listing.insts[inst]));
      stepBack(listing.insts[inst], live);
      const Pressure before = count(live & set);
      pressure[inst] = {std::max(before.scalar, after.scalar), std::max(before.vector, after.vector)};
    }
  }
  return pressure;
}
}  // namespace swell::report
