// A guess that a loop's phi keeps its first value, and a check of that guess on what the back edges bring.
#include "ir/generic_constants.h"
#include "opt/propagate/propagator.h"

namespace swell {
namespace {
constexpr unsigned kMostVisits = 16;

class Guess {
 public:
  Guess(const Function& function, const Inst& phi, const Operand& constant)
      : function_(function), phi_(phi), constant_(constant) {}

  /// A constant, or Off. The recursion is as deep as the visits are many.
  Operand evaluate(const Operand& unresolved) {
    const Operand x = resolve(function_, unresolved);
    const Inst* const inst = function_.definitionOf(x);
    if (!inst) return x.isConstant() ? x : Operand::off();
    if (++visits_ > kMostVisits || inst->resultCount != 1 || !(inst->result() == x)) return {};
    if (inst == &phi_) return constant_;
    if (inst->is(Pseudo::Phi)) return common(inst->sources());
    if (inst->is(Generic::Select)) {
      const Operand condition = evaluate(inst->source(0));
      return condition.isOff() ? common(inst->sources().subspan(1)) : evaluate(inst->source(condition.bits ? 1 : 2));
    }
    if ((familyOf(*inst) != GenericFamily::Integer && !inst->is(Generic::ICmp)) || isPair(inst->type)) return {};
    OperandList sources;
    for (const Operand& source : inst->sources()) {
      sources.push_back(evaluate(source));
      if (sources.back().isOff()) return {};
    }
    if (inst->is(Generic::ICmp)) return Operand::boolean(holds(intPredicateOf(*inst), sources[0], sources[1]));
    const std::optional<uint64_t> bits = evaluateInteger(inst->generic(), sources);
    return bits ? constantLike(x, *bits) : Operand::off();
  }

  Operand common(std::span<const Operand> sources) {
    const Operand first = evaluate(sources[0]);
    for (const Operand& source : sources.subspan(1))
      if (first.isOff() || !(evaluate(source) == first)) return {};
    return first;
  }

 private:
  const Function& function_;
  const Inst& phi_;
  const Operand constant_;
  unsigned visits_ = 0;
};
}  // namespace

Operand unchangingStartOf(const Function& function, const Inst& phi, BlockId header) {
  const BlockList& preds = function[header].preds;
  Operand start;
  bool hasBackEdge = false;
  for (unsigned edge = 0; edge < preds.size(); ++edge) {
    hasBackEdge |= preds[edge] >= header;
    if (preds[edge] < header && !(phi.source(edge) == phi.result())) start = phi.source(edge);
  }
  const bool holds = hasBackEdge && start.isConstant() && Guess(function, phi, start).common(phi.sources()) == start;
  return holds ? start : Operand::off();
}
}  // namespace swell
