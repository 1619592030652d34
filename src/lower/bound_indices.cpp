#include "lower/bound_indices.h"

#include <algorithm>
#include <utility>

#include "analysis/known_bits.h"

namespace swell {
bool boundIndices(Function& function, const Target& target) {
  GenericBuilder builder(function);
  KnownBitsAnalysis known(function, target, KnownBitsAnalysis::Flags::Ignored);
  const uint32_t valuesBefore = function.valueCount();
  for (Block& block : function.blocks) {
    if (std::ranges::none_of(block.insts, [](const Inst* inst) { return indexesTuple(*inst); })) continue;
    builder.output = &block.insts;
    for (Inst* const inst : std::exchange(block.insts, {})) {
      if (indexesTuple(*inst)) {
        Operand &position = inst->source(1), &offset = inst->source(2);
        const unsigned last = inst->source(0).dwords - 1U;
        offset.bits = std::min<uint64_t>(offset.bits, last);
        builder.location = inst->location;
        if (known.of(position).most() > last - offset.bits)
          position = builder.binary(Generic::UMin, position, Operand::c32(last - uint32_t(offset.bits)));
      }
      block.insts.push_back(inst);
    }
  }
  return function.valueCount() != valuesBefore;
}
}  // namespace swell
