#include "opt/join_phis.h"

#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"

namespace swell {
namespace {
class PhiJoiner {
 public:
  explicit PhiJoiner(Function& function)
      : function_(function),
        b_(function),
        blockOfPhi_(function.valueCount(), BlockId::None),
        joined_(function.blockCount()) {}

  void run() {
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      for (Inst* const inst : function_.blocks[block].insts) {
        if (inst->is(Pseudo::Phi)) blockOfPhi_[inst->result().id()] = BlockId(block);
        if (inst->is(Pseudo::Pack)) packs_.push_back(inst);
      }
    }
    // The widest come first, and what joining them packs on the incoming edges is looked at next.
    std::erase_if(packs_, [&](const Inst* pack) { return blockOf(pack->source(0)) == BlockId::None; });
    std::sort(packs_.begin(), packs_.end(), [](const Inst* a, const Inst* b) {
      return std::pair(a->result().dwords, b->result().id()) < std::pair(b->result().dwords, a->result().id());
    });
    bool hasJoined = false;
    while (!packs_.empty()) {
      Inst* const pack = packs_.back();
      packs_.pop_back();
      hasJoined |= join(*pack);
    }
    if (hasJoined) rewrite();
  }

 private:
  /// The block of the phi that `piece` is the whole of, if that has not been joined yet.
  BlockId blockOf(const Operand& piece) const {
    const bool isWhole =
        piece.isValue() && piece.id() < blockOfPhi_.size() && function_[piece.value()].dwords == piece.dwords;
    return isWhole ? blockOfPhi_[piece.id()] : BlockId::None;
  }

  bool join(const Inst& pack) {
    const BlockId block = blockOf(pack.source(0));
    SmallVector<const Inst*, 32> phis;
    for (const Operand& piece : pack.sources()) {
      if (block == BlockId::None || blockOf(piece) != block || phis.contains(function_.definitionOf(piece)))
        return false;
      phis.push_back(function_.definitionOf(piece));
    }
    const Operand tuple = function_.addValue(pack.result().dwords);
    unsigned first = 0;
    for (const Operand& piece : pack.sources()) {
      blockOfPhi_[piece.id()] = BlockId::None;
      forward(function_, piece, tuple.part(first, piece.dwords));
      first += piece.dwords;
    }
    OperandList sources;
    for (unsigned edge = 0; edge < function_[block].preds.size(); ++edge) {
      OperandList pieces;
      for (const Inst* const phi : phis) pieces.push_back(phi->source(edge));
      sources.push_back(packOnEdge(function_[block].preds[edge], pieces));
    }
    joined_[index(block)].push_back(function_.create(Pseudo::Phi, std::span(&tuple, 1), sources));
    return true;
  }

  Operand packOnEdge(BlockId pred, const OperandList& pieces) {
    b_.output = &function_[pred].insts;
    Inst* const terminator = b_.output->back();
    b_.output->pop_back();
    const Operand packed = b_.pack(pieces);
    if (Inst* const pack = b_.match(packed, Pseudo::Pack)) packs_.push_back(pack);
    b_.output->push_back(terminator);
    return packed;
  }

  void rewrite() {
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      std::vector<Inst*>& insts = function_.blocks[block].insts;
      std::erase_if(insts, [&](Inst* inst) {
        if (inst->is(Pseudo::Phi)) return function_.definitionOf(inst->result()) != inst;
        return inst->is(Pseudo::Pack) && forwardIfContiguous(*inst);
      });
      insts.insert(insts.begin(), joined_[block].begin(), joined_[block].end());
    }
    resolveAllSources(function_);
  }

  bool forwardIfContiguous(Inst& pack) {
    resolveSources(function_, pack);
    Operand run = pack.source(0);
    for (const Operand& piece : pack.sources().subspan(1)) {
      if (!run.isValue() || !(piece == run.part(run.dwords, piece.dwords))) return false;
      run.dwords += piece.dwords;
    }
    forward(function_, pack.result(), run);
    return true;
  }

  Function& function_;
  GenericBuilder b_;
  std::vector<BlockId> blockOfPhi_;
  std::vector<std::vector<Inst*>> joined_;
  std::vector<Inst*> packs_;
};
}  // namespace

void joinPhis(Function& function, const Target&) {
  const auto hasTwoPhis = [](const Block& block) { return block.insts.size() > 2 && block.insts[1]->is(Pseudo::Phi); };
  if (std::any_of(function.blocks.begin(), function.blocks.end(), hasTwoPhis)) PhiJoiner(function).run();
}
}  // namespace swell
