#include "r600/shorten_lives.h"

#include <algorithm>
#include <utility>

#include "analysis/memory_order.h"
#include "ir/edit_blocks.h"
#include "ir/pseudo.h"
#include "r600/operands.h"

namespace swell::r600 {
namespace {
constexpr unsigned kMostSteps = 6;
/// For how many instructions a value that was derived again serves other users too.
constexpr uint32_t kLongestReuse = 16;

bool isArithmetic(const Inst& inst) {
  if (!isAlu(opOf(inst))) return false;
  const AluInfo& row = info(opOf(inst));
  return !row.has(AluInfo::NoResult) && row.unit != Unit::FourVector;
}

class LifeShortener {
 public:
  explicit LifeShortener(Function& function) : function_(function), states_(function.valueCount()) {}

  void run() {
    for (const Block& block : function_.blocks) {
      for (const Inst* const phi : phisOf(block)) {
        for (const Operand& source : phi->sources()) {
          if (source.isValue()) states_[source.id()].feedsPhi = true;
        }
      }
    }
    for (Block& block : function_.blocks) {
      for (Inst* const inst : std::span(block.insts).first(block.insts.size() - 1)) visit(*inst);
      for (const Memory memory : kMemories) placeAll(reads_[unsigned(memory)]);
      placeAll(constantReads_);
      place(*block.insts.back());
      block.insts = std::exchange(output_, {});
      clock_ += kLongestReuse;
    }
  }

 private:
  struct State {
    const Inst* model = nullptr;   ///< its first definition, which is in no block any more
    ValueId root = ValueId::None;  ///< the one value that it is derived from, if any
    ValueId copy = ValueId::None;  ///< where it was last derived again
    uint32_t copyExpires = 0;
    uint8_t steps = 0;  ///< the instructions that derive it; 0 if it is only ever computed once
    bool feedsPhi = false;
    bool isPutOff = false;  ///< the read that defines it has not been placed yet
  };

  void visit(Inst& inst) {
    if (inst.is(Pseudo::Phi)) return output_.push_back(&inst);
    if (isArithmetic(inst) && noteDerivation(inst)) {
      if (states_[inst.result().id()].feedsPhi) place(*function_.createLike(inst, inst.results(), inst.sources()));
      return;
    }
    const MemoryUse use = memoryUseOf(inst);
    if (use.is(MemoryUse::Kind::Read) || use.is(MemoryUse::Kind::ConstantRead)) return putOff(inst, use);
    for (const Memory memory : kMemories)
      if (use.reaches(memory)) placeAll(reads_[unsigned(memory)]);
    place(inst);
  }

  bool noteDerivation(const Inst& inst) {
    ValueId root = ValueId::None;
    unsigned steps = 1;
    for (const Operand& source : inst.sources()) {
      if (!source.isValue()) continue;
      const ValueId other = rootOf(source);
      if (other != ValueId::None && root != ValueId::None && other != root) return false;
      if (other != ValueId::None) root = other;
      steps += states_[source.id()].steps;
    }
    if (steps > kMostSteps) return false;
    State& state = states_[inst.result().id()];
    state.model = &inst;
    state.root = root;
    state.steps = uint8_t(steps);
    return true;
  }

  ValueId rootOf(const Operand& value) const {
    return states_[value.id()].steps ? states_[value.id()].root : value.value();
  }

  void putOff(Inst& read, const MemoryUse& use) {
    // A chain of reads would otherwise be placed by a recursion as deep as it is long.
    if (read.source(0).isValue() && rootOf(read.source(0)) != ValueId::None) placeIfPutOff(rootOf(read.source(0)));
    for (const Operand& result : read.results())
      if (result.isValue()) states_[result.id()].isPutOff = true;
    if (use.is(MemoryUse::Kind::ConstantRead)) return constantReads_.push_back(&read);
    for (const Memory memory : kMemories)
      if (use.reaches(memory)) reads_[unsigned(memory)].push_back(&read);
  }

  void placeIfPutOff(ValueId value) {
    if (!states_[index(value)].isPutOff) return;
    Inst& read = *function_[value].definition;
    for (const Operand& result : read.results())
      if (result.isValue()) states_[result.id()].isPutOff = false;
    place(read);
  }

  void placeAll(std::vector<Inst*>& reads) {
    for (const Inst* const read : std::exchange(reads, {})) {
      for (const Operand& result : read->results()) {
        if (result.isValue()) placeIfPutOff(result.value());
      }
    }
  }

  void place(Inst& inst) {
    for (Operand& source : inst.sources()) {
      if (source.isValue()) source = Operand::ofValue(makeAvailable(source.value()), 1).withMods(source.mods);
    }
    output_.push_back(&inst);
    ++clock_;
  }

  ValueId makeAvailable(ValueId value) {
    State& state = states_[index(value)];
    if (!state.steps) {
      placeIfPutOff(value);
      return value;
    }
    if (clock_ < state.copyExpires) return state.copy;
    const Inst& model = *state.model;
    const Operand copy = function_.addValue(1, Bank::Vector);
    place(*function_.createLike(model, {&copy, 1}, model.sources()));
    state.copyExpires = clock_ + kLongestReuse;
    return state.copy = copy.value();
  }

  Function& function_;
  std::vector<State> states_;  ///< of the values that were there before
  std::vector<Inst*> reads_[std::size(kMemories)], constantReads_;
  std::vector<Inst*> output_;
  uint32_t clock_ = 0;
};
}  // namespace

void shortenLives(Function& function) { LifeShortener(function).run(); }
}  // namespace swell::r600
