// First builds the Kernel: the steady state, with every stage running. Whatever one round leaves for the next is a
// *state*, and each source refers either to a result of the same round or to a state. A value that is read k stages
// after its own passes through a chain of k states.
//
// Every block of the LoopFrame is then a copy of that kernel with some stages dropped: a prolog lacks the late ones,
// and an epilog runs one round for each stage that is left. The Peeler follows what each state holds from block to
// block, and a block with several predecessors gets a Phi for each state. Those that nothing reads are left to dead
// code removal.
//
//   stage 0: x = load a[i]         kernel: x = load;  sum = s + X;  next X = x, next s = sum
//   stage 1: sum = s + x     ->    prolog: the kernel less stage 1      epilog: the kernel less stage 0
#include <algorithm>
#include <tuple>

#include "gcn/pipeline/loop_frame.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
using Role = LoopFrame::Role;
constexpr uint32_t kNone = ~0U;

/// The steady state of the loop, in which everything that outlives a round is one of its own Phis.
class Kernel {
 public:
  /// Where an instruction finds a value: among the results of this round, or in the state that the round began with.
  struct Reference {
    uint32_t result = kNone;
    /// With a result too, this is what stands in where the result's stage is dropped: its last value, or the first.
    uint32_t state = kNone;
  };
  struct State {
    ValueId model;
    uint32_t age;  ///< of the iteration that it belongs to; kNone if it holds the last result, whoever's that is
    Reference next;
    Operand initial;
  };
  struct Step {
    uint32_t position, stage;
    SmallVector<Reference, 4> sources;
  };

  std::vector<Step> steps;
  std::vector<State> states;
  std::vector<Reference> outputs;
  BodyValues& values;

  Kernel(Function& function, LoopBody& body, BodyValues& numbered, const ModuloSchedule& schedule)
      : values(numbered), body_(body), stages_(schedule.stages) {
    for (const ModuloSchedule::Slot& slot : schedule.slots) steps.push_back({slot.position, slot.stage});
    feedPhisByInstructions(function);
    values.number(function, body);
    stageOf_.resize(values.count());
    stateOf_.resize(size_t{values.count()} * stages_, kNone);
    for (const Step& step : steps)
      for (const Operand& result : body.insts[step.position]->results())
        if (result.isValue()) stageOf_[values.numberOf(result)] = step.stage;
    for (Step& step : steps)
      for (const Operand& source : body.insts[step.position]->sources())
        step.sources.push_back(referTo(source, step.stage));
    for (const LoopBody::Output& output : body.outputs) outputs.push_back(referTo(output.inside, stages_ - 1));
  }

 private:
  /// A Phi that takes another Phi, an invariant or part of a tuple gets a copy of it, as early as it can be read.
  void feedPhisByInstructions(Function& function) {
    struct Feed {
      size_t place;
      uint32_t distance, stage;
      Inst* phi;
    };
    std::vector<Feed> feeds;
    std::vector<size_t> stepOf(body_.insts.size());
    for (size_t at = 0; at < steps.size(); ++at) stepOf[steps[at].position] = at;
    for (Inst* const phi : body_.phis) {
      uint32_t root = values.numberOf(phi->source(1)), distance = 0;
      for (; root != BodyValues::kOutside && values[root].isPhi && distance <= body_.phis.size(); ++distance)
        root = values.numberOf(body_.phis[values[root].position]->source(1));
      const bool isComputed = root != BodyValues::kOutside && !values[root].isPhi;
      if (isComputed && distance == 0 && phi->source(1).dwords == function[values[root].value].dwords) continue;
      Feed& feed = feeds.emplace_back(Feed{.distance = distance, .phi = phi});
      if (!isComputed) continue;
      const size_t rootStep = stepOf[values[root].position];
      if (steps[rootStep].stage < distance) continue;
      feed.place = rootStep + 1;
      feed.stage = steps[rootStep].stage - distance;
    }
    // Last first, and at one place those that may read the others.
    std::ranges::sort(feeds, [](const Feed& a, const Feed& b) {
      return std::tuple(a.place, a.distance, a.phi->result().id()) >
             std::tuple(b.place, b.distance, b.phi->result().id());
    });
    for (const Feed& feed : feeds) {
      const Operand copy = function.addValue(feed.phi->result().dwords, function[feed.phi->result().value()].bank);
      steps.insert(steps.begin() + static_cast<ptrdiff_t>(feed.place),
                   {static_cast<uint32_t>(body_.insts.size()), feed.stage});
      body_.insts.push_back(function.create(Pseudo::Copy, {copy}, {feed.phi->source(1)}));
      feed.phi->source(1) = copy;
    }
  }

  Reference referTo(const Operand& source, uint32_t age) {
    const uint32_t value = values.numberOf(source);
    if (value == BodyValues::kOutside) return {};
    const Inst* const phi = values[value].isPhi ? body_.phis[values[value].position] : nullptr;
    const uint32_t result = phi ? values.numberOf(phi->source(1)) : value, resultAge = age + (phi != nullptr);
    if (stageOf_[result] > resultAge) fail("the schedule reads %{} before the stage that defines it", source.id());
    if (stageOf_[result] == resultAge) return {result, phi ? referTo(source, resultAge).state : kNone};
    if (stateOf_[value * stages_ + age] == kNone) {
      const bool holdsLastResult = phi && stageOf_[result] == age;
      const Reference next = holdsLastResult ? Reference{.result = result} : referTo(source, age - 1);
      stateOf_[value * stages_ + age] = static_cast<uint32_t>(states.size());
      const Operand initial = phi ? phi->source(0) : Operand::off();
      states.push_back({source.value(), holdsLastResult ? kNone : age, next, initial});
    }
    return {.state = stateOf_[value * stages_ + age]};
  }

  LoopBody& body_;
  uint32_t stages_;
  std::vector<uint32_t> stageOf_, stateOf_;
};

class Peeler {
 public:
  Peeler(Function& function, LoopBody& body, BodyValues& values, const ModuloSchedule& schedule)
      : body_(body),
        stages_(schedule.stages),
        frame_(function, body, schedule, LoopFrame::Outputs::InOwnBlock),
        kernel_(function, body, values, schedule) {}

  std::vector<BlockId> run() {
    std::vector<std::vector<Operand>> stateAfter;
    for (const Kernel::State& state : kernel_.states) state_.push_back(state.initial);
    for (LoopFrame::Part& part : frame_.parts) {
      if (part.preds.size() == 1) state_ = stateAfter[part.preds[0]];
      if (part.preds.size() > 1) mergeStates(part);
      if (part.role == Role::Epilog) {
        for (uint32_t stage = part.oldestAge + 1; stage < stages_; ++stage) copyKernel(part, stage, stage);
      } else {
        copyKernel(part, 0, part.oldestAge);
      }
      stateAfter.push_back(state_);
    }
    for (LoopFrame::Part& part : frame_.parts) {
      for (size_t at = 0; at < part.phis.size(); ++at) {
        for (unsigned from = 0; from < part.preds.size(); ++from) {
          const Operand& source = stateAfter[part.preds[from]][at];
          part.phis[at]->source(from) = source.isOff() ? Operand::undef(part.phis[at]->result().dwords) : source;
        }
      }
    }
    return frame_.finish();
  }

 private:
  void mergeStates(LoopFrame::Part& part) {
    for (size_t at = 0; at < state_.size(); ++at) state_[at] = frame_.addPhi(part, kernel_.states[at].model)->result();
  }

  void defineOutputs() {
    for (size_t at = 0; at < body_.outputs.size(); ++at) {
      Operand output = body_.outputs[at].inside;
      read(output, kernel_.outputs[at]);
      frame_.defineOutput(body_.outputs[at].outside, output);
    }
  }

  Operand valueOf(Kernel::Reference reference) const {
    if (reference.result != kNone && !results_[reference.result].isOff()) return results_[reference.result];
    return reference.state != kNone ? state_[reference.state] : Operand::off();
  }

  void read(Operand& source, Kernel::Reference reference) const {
    if (reference.result == kNone && reference.state == kNone) return;
    const Operand whole = valueOf(reference);
    if (whole.isOff()) fail("the schedule reads %{} before it defines it", source.id());
    LoopFrame::redirect(source, whole);
  }

  /// One round with only the stages from `first` to `last`. Only the iterations in those stages grow older.
  void copyKernel(LoopFrame::Part& part, uint32_t first, uint32_t last) {
    results_.assign(kernel_.values.count(), Operand::off());
    for (const Kernel::Step& step : kernel_.steps) {
      if (step.stage < first || step.stage > last) continue;
      Inst* const copy = frame_.append(part, *body_.insts[step.position]);
      for (unsigned at = 0; at < copy->sourceCount; ++at) read(copy->source(at), step.sources[at]);
      for (unsigned at = 0; at < copy->resultCount; ++at)
        if (const Operand& result = copy->result(at); result.isValue())
          results_[kernel_.values.numberOf(body_.insts[step.position]->result(at))] =
              Operand::ofValue(result.value(), result.dwords);
    }
    const bool isLastRound = &part == &frame_.parts.back() && last + 1 == stages_;
    if (isLastRound) defineOutputs();
    std::vector<Operand> next = state_;
    for (size_t at = 0; at < next.size(); ++at) {
      const Kernel::State& state = kernel_.states[at];
      const bool moves = state.age == kNone || (state.age > first && state.age <= last + 1);
      if (const Operand value = valueOf(state.next); moves && !value.isOff()) next[at] = value;
    }
    state_ = std::move(next);
  }

  LoopBody& body_;
  uint32_t stages_;
  LoopFrame frame_;
  Kernel kernel_;
  std::vector<Operand> state_, results_;
};
}  // namespace

std::vector<BlockId> expandByPeeling(Function& function, LoopBody& body, BodyValues& values,
                                     const ModuloSchedule& schedule) {
  return Peeler(function, body, values, schedule).run();
}
}  // namespace swell
