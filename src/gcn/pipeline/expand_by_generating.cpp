// Writes each block of the LoopFrame from the loop's own instructions. Several iterations are in flight, so a value of
// the loop has a name for each block and each *age* of its iteration: 0 for the one that began last. A prolog or a
// kernel runs stage s on the iteration of age s, and an epilog runs all the stages that its oldest iteration has left.
//
// Names are found on demand, as SSA is built. A value that the block has not defined at that age is asked of its
// predecessor, where the same iteration is one younger; a block with several gets a Phi, whose sources are filled in at
// the end. One of the loop's own Phis, at age a, is its carried source at age a + 1, or its first value in a prolog.
//
//   stage 0: x = load a[i]         prolog: x.0 = load
//   stage 1: sum = s + x     ->    kernel: x.age1 = phi x.0, x.1;  x.1 = load;  sum.1 = s.age1 + x.age1
//                                  epilog: x.age0 = phi x.0, x.1;  sum.2 = s.age0 + x.age0
#include "gcn/pipeline/loop_frame.h"

namespace swell {
namespace {
using Role = LoopFrame::Role;

class Generator {
 public:
  Generator(Function& function, LoopBody& body, const BodyValues& values, const ModuloSchedule& schedule)
      : body_(body),
        values_(values),
        schedule_(schedule),
        frame_(function, body, schedule, LoopFrame::Outputs::InLastEpilog),
        stageOf_(body.insts.size()),
        names_(frame_.parts.size() * values.count() * schedule.stages) {
    for (const ModuloSchedule::Slot& slot : schedule.slots) stageOf_[slot.position] = slot.stage;
  }

  std::vector<BlockId> run() {
    const auto last = static_cast<uint32_t>(frame_.parts.size() - 1);
    for (uint32_t part = 0; part <= last; ++part) generate(part);
    for (const LoopBody::Output& output : body_.outputs)
      frame_.defineOutput(output.outside, read(last, output.inside, 0));
    while (!unfilled_.empty()) {
      const Unfilled next = unfilled_.back();
      unfilled_.pop_back();
      for (unsigned at = 0; at < next.phi->sourceCount; ++at)
        next.phi->source(at) = nameBefore(next.part, at, next.value, next.age);
    }
    return frame_.finish();
  }

 private:
  struct Unfilled {
    Inst* phi;
    uint32_t part, value, age;
  };

  Operand& slotFor(uint32_t part, uint32_t value, uint32_t age) {
    return names_[(size_t{part} * values_.count() + value) * schedule_.stages + age];
  }

  void generate(uint32_t at) {
    const LoopFrame::Part& part = frame_.parts[at];
    if (part.role != Role::Epilog) {
      for (const ModuloSchedule::Slot& slot : schedule_.slots)
        if (slot.stage <= part.oldestAge) emit(at, slot.position, slot.stage);
      return;
    }
    for (uint32_t stage = part.oldestAge + 1; stage < schedule_.stages; ++stage)
      for (const ModuloSchedule::Slot& slot : schedule_.slots)
        if (slot.stage == stage) emit(at, slot.position, part.oldestAge);
  }

  void emit(uint32_t part, uint32_t position, uint32_t age) {
    const Inst& original = *body_.insts[position];
    Inst* const copy = frame_.append(frame_.parts[part], original);
    for (Operand& source : copy->sources()) source = read(part, source, age);
    for (unsigned at = 0; at < copy->resultCount; ++at)
      if (const Operand& result = copy->result(at); result.isValue())
        slotFor(part, values_.numberOf(original.result(at)), age) = Operand::ofValue(result.value(), result.dwords);
  }

  Operand read(uint32_t part, Operand source, uint32_t age) {
    const uint32_t value = values_.numberOf(source);
    if (value != BodyValues::kOutside) LoopFrame::redirect(source, nameIn(part, value, age));
    return source;
  }

  /// The name at the end of a predecessor, where the iteration is one younger unless this is an epilog.
  Operand nameBefore(uint32_t part, unsigned pred, uint32_t value, uint32_t age) {
    const bool beginsIteration = frame_.parts[part].role != Role::Epilog;
    return nameIn(frame_.parts[part].preds[pred], value, beginsIteration ? age - 1 : age);
  }

  Operand nameIn(uint32_t at, uint32_t value, uint32_t age) {
    Operand& name = slotFor(at, value, age);
    if (name.isOff()) name = findName(at, value, age);
    return name;
  }

  Operand findName(uint32_t at, uint32_t value, uint32_t age) {
    LoopFrame::Part& part = frame_.parts[at];
    const BodyValues::Definition& definition = values_[value];
    if (definition.isPhi) {
      // Only the oldest iteration can be the first, and in a prolog it is.
      const Inst& phi = *body_.phis[definition.position];
      if (age < part.oldestAge) return read(at, phi.source(1), age + 1);
      if (part.role == Role::Prolog) return phi.source(0);
    } else if (stageOf_[definition.position] + (part.role != Role::Epilog) > age) {
      fail("the schedule reads %{} before the stage that defines it", index(definition.value));
    }
    if (part.preds.size() == 1) return nameBefore(at, 0, value, age);
    Inst* const merge = frame_.addPhi(part, definition.value);
    unfilled_.push_back({merge, at, value, age});
    return merge->result();
  }

  LoopBody& body_;
  const BodyValues& values_;
  const ModuloSchedule& schedule_;
  LoopFrame frame_;
  std::vector<uint32_t> stageOf_;
  std::vector<Operand> names_;  ///< by part, value and age
  std::vector<Unfilled> unfilled_;
};
}  // namespace

std::vector<BlockId> expandByGenerating(Function& function, LoopBody& body, BodyValues& values,
                                        const ModuloSchedule& schedule) {
  return Generator(function, body, values, schedule).run();
}
}  // namespace swell
