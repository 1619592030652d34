// Up to gfx9, some results may not be used for a number of *wait states*, of which each instruction is one. An
// instruction opens the hazards that wait_state_rules.cpp lists for it, and they age with each instruction until their
// lifetime is over. Each instruction is compared with the few that are open, and s_nop makes up what is missing.
//
// The open hazards flow along the linear graph, and where edges meet each keeps its least age. A block that is walked
// again already has its s_nop, which count like any other instruction, so it only gets what is still missing.
//
//   v_cmp_lt_u32 s[0:1], v0, v1              v_cmp_lt_u32 s[0:1], v0, v1
//   buffer_load_dword v2, off, s[4:7], s0    s_nop 4
//                                            buffer_load_dword v2, off, s[4:7], s0
#include "gcn/finish/hazards/wait_states.h"

#include <algorithm>

#include "gcn/finish/flow_forwards.h"
#include "gcn/finish/hazards/wait_state_rules.h"
#include "gcn/finish/insertions.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
constexpr unsigned kMaxNopStates = 16;

/// The hazards that are not over yet.
struct OpenHazards {
  Hazards hazards;

  bool absorb(const OpenHazards& other) {
    bool grew = false;
    for (const Hazard& hazard : other.hazards) {
      Hazard* const same =
          std::find_if(hazards.begin(), hazards.end(), [&](const Hazard& held) { return held.isSameAs(hazard); });
      if (same == hazards.end()) {
        hazards.push_back(hazard);
        hazards.back().crossedEdge = true;
        grew = true;
      } else if (hazard.age < same->age) {
        same->age = hazard.age;
        grew = true;
      }
    }
    return grew;
  }

  void pass(unsigned states) {
    Hazard* kept = hazards.begin();
    for (const Hazard& hazard : hazards) {
      if (hazard.age + states >= hazard.lifetime) continue;
      *kept = hazard;
      (kept++)->age = static_cast<uint8_t>(hazard.age + states);
    }
    hazards.resize(static_cast<size_t>(kept - hazards.begin()));
  }
};

/// For code that this pass cannot see: inline assembly, a callee, or a caller.
unsigned waitStatesBeforeUnknown(const Hazard& hazard, const Inst& inst) {
  if (inst.is(Pseudo::InlineAsm)) {
    const auto overlaps = [&](const Operand& operand) { return operand.overlaps(hazard.reg, hazard.dwords); };
    return std::any_of(inst.operands().begin(), inst.operands().end(), overlaps) ? hazard.lifetime : 0;
  }
  // The jump is a wait state, and so is the wait that opens a callee.
  const unsigned onTheWay = inst.is(Op::SSetpcB64) ? 1 : 2;
  return hazard.lifetime - std::min<unsigned>(hazard.lifetime, onTheWay);
}

unsigned missingWaitStates(const Hazards& hazards, const Inst& inst, const Target& target) {
  const bool isUnknown = !inst.isHardware() || inst.is(Op::SSetpcB64) || info(inst.op()).has(Trait::Call);
  unsigned missing = 0;
  for (const Hazard& hazard : hazards) {
    const unsigned needed = isUnknown ? waitStatesBeforeUnknown(hazard, inst) : waitStatesNeeded(hazard, inst, target);
    if (needed > hazard.age) missing = std::max(missing, needed - hazard.age);
  }
  return missing;
}

unsigned waitStatesOf(const Inst& inst, const Inst* previous) {
  if (inst.is(Op::SNop)) return static_cast<unsigned>(inst.source(0).bits % kMaxNopStates) + 1;
  // A jump after a conditional branch is not on the path that takes the branch.
  if (inst.is(Op::SBranch) && previous && previous->isHardware() && info(previous->op()).has(Trait::Branch)) return 0;
  return inst.isHardware();
}

/// Lengthens an s_nop that is there already, and returns the states that did not fit.
unsigned lengthen(Inst* nop, unsigned states) {
  if (!nop || !nop->is(Op::SNop) || nop->source(0).bits + states >= kMaxNopStates) return states;
  nop->source(0).bits += states;
  return 0;
}
}  // namespace

void insertWaitStates(Function& function, const Target& target) {
  Insertions insertions;
  flowForwards(function, OpenHazards{}, [&](BlockId id, OpenHazards& open) {
    Block& block = function[id];
    Inst* previous = nullptr;
    for (size_t at = 0; at < block.insts.size(); ++at) {
      Inst& inst = *block.insts[at];
      if (!inst.isHardware() && !inst.is(Pseudo::InlineAsm)) continue;
      if (!open.hazards.empty()) {
        const unsigned missing = missingWaitStates(open.hazards, inst, target);
        for (unsigned left = missing ? lengthen(previous, missing) : 0; left > 0;) {
          const unsigned states = std::min(left, kMaxNopStates);
          Inst* const nop = createControl(function, Op::SNop, states - 1);
          nop->flags = inst.flags & InstFlag::BundledWithPrevious;
          insertions.addBefore(at, nop);
          left -= states;
        }
        open.pass(missing + waitStatesOf(inst, previous));
      }
      addHazards(inst, target, open.hazards);
      previous = &inst;
    }
    insertions.applyTo(block);
  });
}
}  // namespace swell
