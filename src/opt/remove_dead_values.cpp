#include "opt/remove_dead_values.h"

#include <algorithm>

#include "ir/generic_builder.h"

namespace swell {
namespace {
/// A bit for each dword of each value that is read; a boolean has the first.
using ReadDwords = std::vector<uint32_t>;

bool isRead(const Inst& inst, const ReadDwords& read) {
  return std::any_of(inst.results().begin(), inst.results().end(),
                     [&](const Operand& x) { return x.isValue() && read[x.id()]; });
}

ReadDwords findReadDwords(const Function& function) {
  ReadDwords read(function.valueCount());
  std::vector<const Inst*> pending;
  const auto readSourcesOf = [&](const Inst& inst) {
    for (const Operand& source : inst.sources()) {
      if (!source.isValue()) continue;
      uint32_t& dwords = read[source.id()];
      if (!dwords) pending.push_back(function.values[source.id()].definition);
      dwords |= uint32_t(lowMask(std::max<unsigned>(source.dwords, 1)) << source.first);
    }
  };
  for (const Block& block : function.blocks)
    for (const Inst* const inst : block.insts)
      if (hasSideEffects(*inst)) readSourcesOf(*inst);
  while (!pending.empty()) {
    const Inst* const inst = pending.back();
    pending.pop_back();
    readSourcesOf(*inst);
  }
  return read;
}

/// Returns whether the load's value now stands for another.
bool trimLoad(Function& function, Inst& load, uint32_t read) {
  const Operand old = load.result();
  const unsigned first = std::countr_zero(read), count = std::bit_width(read) - first;
  // The scalar unit has no load of three dwords.
  if (count == old.dwords || (count == 3 && (load.memory.isInvariant || load.memory.isUnclobbered))) return false;
  const Operand trimmed = load.result() = function.addValue(count);
  function[trimmed.value()].definition = &load;
  function[trimmed.value()].bank = function[old.value()].bank;
  load.mods.offset += int32_t(4 * first);
  load.memory.alignLog2 = std::min<int>(load.memory.alignLog2, std::countr_zero(4 * first));
  OperandList pieces(first, Operand::undef(1));
  pieces.push_back(trimmed);
  function.create(Pseudo::Pack, std::span(&old, 1), pieces);
  return true;
}
}  // namespace

void removeDeadValues(Function& function, const Target&) {
  const ReadDwords read = findReadDwords(function);
  bool hasTrimmed = false;
  for (Block& block : function.blocks) {
    std::erase_if(block.insts, [&](Inst* inst) {
      if (!isRead(*inst, read)) return !hasSideEffects(*inst);
      if (inst->is(Generic::Load) && inst->result().dwords > 1 && !hasSideEffects(*inst))
        hasTrimmed |= trimLoad(function, *inst, read[inst->result().id()]);
      return false;
    });
  }
  if (hasTrimmed) resolveAllSources(function);
}
}  // namespace swell
