#include "r600/edge_moves.h"

#include "ir/edit_blocks.h"

namespace swell::r600 {
EdgeMoves::EdgeMoves(const Function& function, const ValueTable& values)
    : function_(function), values_(values), predPositions_(size_t{2} * function.blockCount()) {
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const BlockList& preds = function.blocks[at].preds;
    for (uint32_t position = 0; position < preds.size(); ++position) {
      predPositions_[2 * index(preds[position]) + function[preds[position]].succs.indexOf(BlockId(at))] = position;
    }
  }
}

const std::vector<Candidate>& EdgeMoves::of(const Piece& edge) {
  const BlockId target = function_[edge.block].succs[edge.successor];
  const uint32_t position = predPositions_[2 * index(edge.block) + edge.successor];
  parallel_.clear();
  sequenced_.clear();
  for (const Inst* const phi : phisOf(function_[target])) {
    const Operand& source = phi->source(position);
    const Place place = values_[phi->result()].place;
    if (source.isUndef() || (source.isValue() && !source.mods && values_[source].place == place)) continue;
    Candidate& move = parallel_.emplace_back(R600Op::Mov);
    move.setSource(0, source, values_);
    move.setResult(place);
  }
  sequence();
  if (edge.setsHeading) {
    Candidate& move = sequenced_.emplace_back(R600Op::Mov);
    move.setConstant(0, index(target));
    move.setResult(kHeadingPlace);
  }
  return sequenced_;
}

void EdgeMoves::sequence() {
  const auto from = [](const Candidate& move) { return placeOf(move.inst.sources[0]); };
  const auto to = [](const Candidate& move) { return resultPlaceOf(move.inst); };
  for (size_t at = 0; at < parallel_.size(); ++at) {
    writers_[unsigned(to(parallel_[at]))] = uint16_t(at + 1);
    if (from(parallel_[at]) != Place::None) ++readers_[unsigned(from(parallel_[at]))];
  }
  // A move may go once nothing is left to read its place, and that may free the move into its own source.
  for (const Candidate& first : parallel_) {
    for (Place place = to(first); place != Place::None && writers_[unsigned(place)] && !readers_[unsigned(place)];) {
      const Candidate& move = sequenced_.emplace_back(parallel_[writers_[unsigned(place)] - 1]);
      writers_[unsigned(place)] = 0;
      place = from(move);
      if (place != Place::None) --readers_[unsigned(place)];
    }
  }
  // Only cycles are left. Swaps turn them, and each value's modifiers are applied once it has arrived.
  for (const Candidate& first : parallel_) {
    for (Place place = to(first); writers_[unsigned(place)];) {
      Candidate move = parallel_[writers_[unsigned(place)] - 1];
      const Place next = from(move);
      writers_[unsigned(place)] = readers_[unsigned(place)] = 0;
      if (writers_[unsigned(next)]) swapPlaces(place, next);
      Source& source = move.inst.sources[0];
      source.select = move.inst.resultRegister;
      source.channel = move.inst.resultChannel;
      if (source.negates || source.isAbsolute) sequenced_.push_back(move);
      place = next;
    }
  }
}

/// By exclusive or, since no register may be free.
void EdgeMoves::swapPlaces(Place a, Place b) {
  for (const Place result : {a, b, a}) {
    Candidate& step = sequenced_.emplace_back(R600Op::XorInt);
    step.setSource(0, a);
    step.setSource(1, b);
    step.setResult(result);
  }
}
}  // namespace swell::r600
