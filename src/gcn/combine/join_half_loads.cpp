#include "gcn/combine/join_half_loads.h"

#include <algorithm>
#include <optional>

#include "ir/function.h"
#include "ir/pseudo.h"
#include "isa/op_info.h"

namespace swell {
namespace {
/// A load that fills a register, and those that bring the same 16 bits to one half and leave the other alone.
struct HalfForms {
  Op whole, low, high;
};
constexpr HalfForms kForms[] = {
    {Op::DsReadU16, Op::DsReadU16D16, Op::DsReadU16D16Hi},
    {Op::DsReadU8, Op::DsReadU8D16, Op::DsReadU8D16Hi},
    {Op::DsReadI8, Op::DsReadI8D16, Op::DsReadI8D16Hi},
    {Op::GlobalLoadUshort, Op::GlobalLoadShortD16, Op::GlobalLoadShortD16Hi},
    {Op::GlobalLoadUbyte, Op::GlobalLoadUbyteD16, Op::GlobalLoadUbyteD16Hi},
    {Op::GlobalLoadSbyte, Op::GlobalLoadSbyteD16, Op::GlobalLoadSbyteD16Hi},
    {Op::BufferLoadUshort, Op::BufferLoadShortD16, Op::BufferLoadShortD16Hi},
    {Op::ScratchLoadUshort, Op::ScratchLoadShortD16, Op::ScratchLoadShortD16Hi},
    {Op::FlatLoadUshort, Op::FlatLoadShortD16, Op::FlatLoadShortD16Hi},
};

const HalfForms* formsOf(const Inst& inst) {
  for (const HalfForms& forms : kForms)
    if (inst.is(forms.whole)) return &forms;
  return nullptr;
}

bool joinsLowHalves(const Inst* inst) {
  constexpr uint32_t kLowHalves = 0x05040100;
  return inst->is(Op::VPermB32) && inst->source(2).isConstant(kLowHalves) && inst->encoding == Encoding::Default;
}

class HalfJoiner {
 public:
  explicit HalfJoiner(Function& function) : function_(function), facts_(function.valueCount()) {
    for (const Block& block : function.blocks)
      for (const Inst* const inst : block.insts)
        for (const Operand& source : inst->sources())
          if (source.isValue()) ++facts_[source.id()].uses;
  }

  void joinIn(std::vector<Inst*>& insts) {
    insts_ = &insts;
    for (uint32_t at = 0; at < insts.size(); ++at) {
      if (joinsLowHalves(insts[at]) && join(*insts[at])) {
        insts[at] = nullptr;
        continue;
      }
      for (const Operand& result : insts[at]->results())
        if (result.isValue()) facts_[result.id()] = {facts_[result.id()].uses, at, &insts};
    }
    std::vector<Inst*> joined;
    for (Inst* const inst : insts) {
      if (!inst) continue;
      if (Inst* const blank = blankFor(*inst)) joined.push_back(blank);
      joined.push_back(inst);
    }
    insts.swap(joined);
  }

 private:
  struct ValueFacts {
    uint32_t uses = 0, position = 0;
    const std::vector<Inst*>* block = nullptr;
  };

  /// The ImplicitDef that `join` made for the old value of a load, which is in no block yet.
  Inst* blankFor(const Inst& inst) const {
    for (const Operand& source : inst.sources())
      if (source.has(OperandFlag::Tied) && source.isValue() && source.id() >= facts_.size())
        return function_.definitionOf(source);
    return nullptr;
  }

  bool isOwned(const Operand& half) const {
    return half.isValue() && facts_[half.id()].uses == 1 && facts_[half.id()].block == insts_ &&
           function_[half.value()].dwords == 1 && function_[half.value()].bank == Bank::Vector;
  }
  bool isLoaded(const Operand& half) const {
    const Inst* const load = function_.definitionOf(half);
    return isOwned(half) && formsOf(*load) && !load->mods.tfe && !load->has(InstFlag::WholeWave);
  }

  void narrowLoad(const Operand& half, Op HalfForms::* form, const Operand& result, const Operand& old) {
    const Inst& load = *function_.definitionOf(half);
    std::vector<Operand> sources(load.sources().begin(), load.sources().end());
    sources.push_back(old.withFlags(OperandFlag::Tied));
    const uint32_t position = facts_[half.id()].position;
    Inst* const narrowed = (*insts_)[position] = function_.createLike(load, std::span(&result, 1), sources);
    narrowed->opcode = formsOf(load)->*form;
    facts_[result.id()] = {facts_[result.id()].uses, position, insts_};
  }

  bool join(const Inst& permute) {
    const Operand high = permute.source(0), low = permute.source(1);
    if (!isLoaded(high) || !isOwned(low) || permute.has(InstFlag::WholeWave)) return false;
    if (facts_[low.id()].position < facts_[high.id()].position) {
      narrowLoad(high, &HalfForms::high, permute.result(), low);
      return true;
    }
    if (!isLoaded(low)) return false;
    const Operand blank = function_.addValue(1, Bank::Vector);
    function_.create(Pseudo::ImplicitDef, {blank}, {});
    narrowLoad(high, &HalfForms::high, high, blank);
    narrowLoad(low, &HalfForms::low, permute.result(), high);
    return true;
  }

  Function& function_;
  std::vector<ValueFacts> facts_;
  std::vector<Inst*>* insts_ = nullptr;
};
}  // namespace

void joinHalfLoads(Function& function, const Target& target) {
  // Error correction works on whole registers, so with it such a load clears the other half.
  const bool mayHaveEcc = target.sramecc == Setting::Any || target.sramecc == Setting::On || target.hasMemberWithEcc;
  if (!hasOp(target, Op::DsReadU16D16Hi) || mayHaveEcc) return;
  std::optional<HalfJoiner> joiner;
  for (Block& block : function.blocks) {
    if (std::none_of(block.insts.begin(), block.insts.end(), joinsLowHalves)) continue;
    if (!joiner) joiner.emplace(function);
    joiner->joinIn(block.insts);
  }
}
}  // namespace swell
