#include "gcn/pipeline/loop_body.h"

#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr size_t kMostArmInstructions = 24;

/// Why an instruction keeps any loop from being pipelined, or nothing.
std::string_view obstacleIn(const Inst& inst) {
  // These keep their place among the last stage's instructions, as barriers do.
  if (inst.is(Pseudo::SchedBarrier) || inst.is(Pseudo::SchedGroupBarrier) || inst.is(Pseudo::IglpOpt)) return "";
  if (inst.is(Pseudo::Call)) return "it has a call";
  if (inst.is(Pseudo::InlineAsm)) return "it has inline assembly";
  if (inst.has(InstFlag::WholeWave | InstFlag::BundledWithPrevious)) return "it works on inactive lanes";
  const bool isPlainPseudo = inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack) || inst.is(Pseudo::ImplicitDef) ||
                             inst.is(Pseudo::PcRelativeAddress) || inst.is(Pseudo::Fence) ||
                             inst.is(Pseudo::WaveBarrier);
  if (!inst.isHardware() && !isPlainPseudo) return "it has an instruction that expands into a loop or ends lanes";
  if (inst.isHardware() && info(inst.op()).has(Trait::WritesMode | Trait::Gws)) return "it changes the wave's state";
  for (const Operand& result : inst.results())
    if (result.isReg() && !result.isReg(Reg::Scc) &&
        !(result.isReg(Reg::M0) && inst.is(Op::SMovB32) && inst.source(0).isConstant()))
      return "it writes a hardware register";
  return {};
}

class Drafter {
 public:
  Drafter(Function& function, const Target& target, BlockId header, LoopBody& body)
      : function_(function), target_(target), body_(body) {
    body.header = header;
    body.preheader = function[header].preds[0];
    body.latch = function[header].loopEnd;
  }

  std::string_view run(const std::vector<bool>& escapes) {
    const BlockList& succs = function_[body_.latch].succs;
    if (succs.size() != 2) return "it does not leave at its end";
    body_.exit = succs[succs[0] == body_.header];
    const Inst& last = *function_[body_.latch].insts.back();
    const bool lanesLeave = last.is(Pseudo::LaneBranch);
    for (const Inst* const phi : phisOf(function_[body_.header])) body_.phis.push_back(clone(*phi));
    const Operand running = lanesLeave ? newMask() : Operand::off();
    for (BlockId block = body_.header; refusal_.empty(); block = takeConditional(block, running)) {
      take(block, running);
      if (block == body_.latch) break;
    }
    if (!refusal_.empty()) return refusal_;
    for (uint32_t at = index(body_.header); at <= index(body_.latch); ++at)
      for (const Inst* const inst : function_.blocks[at].insts)
        for (const Operand& result : inst->results())
          if (result.isValue() && escapes[result.id()])
            addOutput(Operand::ofValue(result.value(), result.dwords), running);
    if (lanesLeave) {
      repeatWhileAnyLane(running, last.source(0));
    } else {
      repeatAsBefore();
    }
    return refusal_;
  }

 private:
  Operand newMask() { return function_.addLaneMask(target_.maskDwords()); }
  Op forMask(Op wave32, Op wave64) const { return target_.waveSize == 32 ? wave32 : wave64; }
  static Operand scc(unsigned flags = 0) { return Operand::ofReg(Reg::Scc).withFlags(OperandFlag::Implicit | flags); }

  /// A draft must not become the definition of a value that the function already has.
  Inst* draft(const Inst& model, std::span<const Operand> results, std::span<const Operand> sources) {
    Inst* const inst = function_.allocate(model.opcode, results.size(), sources.size());
    *inst = model;
    inst->resultCount = static_cast<uint16_t>(results.size());
    inst->sourceCount = static_cast<uint32_t>(sources.size());
    std::copy(sources.begin(), sources.end(), std::copy(results.begin(), results.end(), inst->operands().begin()));
    return inst;
  }
  Inst* clone(const Inst& inst) { return draft(inst, inst.results(), inst.sources()); }

  /// The lanes that enter the loop.
  Operand allLanes() {
    if (allLanes_.isOff()) {
      allLanes_ = newMask();
      body_.setUp.push_back(
          function_.create(Pseudo::Copy, {allLanes_}, {Operand::ofReg(Reg::Exec, target_.maskDwords())}));
    }
    return allLanes_;
  }

  /// In the order of a LaneBranch's targets.
  enum Side : uint8_t { WhereTrue, WhereFalse };

  Operand narrow(Operand lanes, Operand condition, Side side) {
    const Operand result = newMask();
    const Op op = side == WhereTrue ? forMask(Op::SAndB32, Op::SAndB64) : forMask(Op::SAndn2B32, Op::SAndn2B64);
    body_.insts.push_back(
        function_.create(op, {result, scc(OperandFlag::Dead)}, {lanes.isOff() ? allLanes() : lanes, condition}));
    return result;
  }

  Inst* underMask(const Inst& inst, Operand lanes) {
    const uint32_t effects = effectsOf(inst);
    const OpInfo* const row = inst.isHardware() ? &info(inst.op()) : nullptr;
    const bool isVectorAccess = row && row->accessesMemory() && row->unit != Unit::ScalarMemory;
    const bool isBallot =
        row && row->has(Trait::Compare) && inst.result().isValue() && !function_[inst.result().value()].isLaneMask;
    const bool obeysMask = isVectorAccess && inst.memory.ordering == Ordering::NotAtomic;
    if (effects & Effect::Convergent || isBallot || (effects & Effect::SideEffects && !obeysMask))
      refusal_ = "something in it depends on which lanes are active";
    if (row && (row->format == Format::Image ||
                (row->isBuffer() && (function_.isVector(inst.source(1)) || function_.isVector(inst.source(2))))))
      refusal_ = "it may need a waterfall loop for some lanes only";
    SmallVector<Operand, 8> sources;
    for (const Operand& source : inst.sources())
      sources.push_back(source.isReg(Reg::Exec) && source.dwords == lanes.dwords ? lanes : source);
    if (readsRegister(inst, Reg::Exec, 2) && !inst.is(forMask(Op::SAndB32, Op::SAndB64))) refusal_ = "it reads exec";
    if (isVectorAccess) {
      sources.push_back(lanes.withFlags(OperandFlag::Implicit));
      sources.push_back(allLanes().withFlags(OperandFlag::Implicit));
    }
    Inst* const masked = draft(inst, inst.results(), {sources.data(), sources.size()});
    if (isVectorAccess) masked->flags |= InstFlag::Predicated;
    return masked;
  }

  void take(BlockId block, Operand lanes) {
    for (Inst* const inst : function_[block].insts) {
      if (inst->is(Pseudo::Phi) || inst->is(Pseudo::LaneBranch) || isBranch(*inst)) continue;
      if (const std::string_view obstacle = obstacleIn(*inst); !obstacle.empty()) refusal_ = obstacle;
      if (!refusal_.empty()) return;
      if (inst->resultCount && inst->result().isReg(Reg::M0)) {
        takeM0(*inst);
      } else {
        body_.insts.push_back(lanes.isOff() ? inst : underMask(*inst, lanes));
      }
    }
  }

  /// A scalar load ignores the mask, so it would run though no lane takes the arm.
  void takeArm(BlockId block, Operand lanes) {
    take(block, lanes);
    for (const Inst* const inst : function_[block].insts)
      if (inst->isHardware() && info(inst->op()).unit == Unit::ScalarMemory)
        refusal_ = "it has a conditional scalar load";
  }

  /// The one constant that LDS needs in M0 on some chips is set before the loop.
  void takeM0(const Inst& inst) {
    if (m0_.isOff()) body_.setUp.push_back(clone(inst));
    if (!m0_.isOff() && !(m0_ == inst.source(0))) refusal_ = "it writes a hardware register";
    m0_ = inst.source(0);
  }

  /// `result` is `ifTrue` in the lanes of `condition`, and `ifFalse` in the others.
  void select(Operand result, Operand condition, Operand ifTrue, Operand ifFalse) {
    SmallVector<Operand, 4> pieces;
    for (unsigned at = 0; at < result.dwords; ++at) {
      Operand sources[] = {ifFalse.part(at), ifTrue.part(at), condition};
      for (Operand& source : std::span(sources, 2)) {
        if (source.isValue()) continue;
        const Operand inRegister = function_.addValue(1, Bank::Vector);
        body_.setUp.push_back(source.isUndef() ? function_.create(Pseudo::ImplicitDef, {inRegister}, {})
                                               : function_.create(Pseudo::Copy, {inRegister}, {source}));
        source = inRegister;
      }
      pieces.push_back(function_.addValue(1, Bank::Vector));
      body_.insts.push_back(function_.create(Op::VCndmaskB32, std::span(&pieces.back(), 1), sources));
    }
    Inst model;
    model.opcode = result.dwords == 1 ? Pseudo::Copy : Pseudo::Pack;
    body_.insts.push_back(draft(model, std::span(&result, 1), {pieces.data(), pieces.size()}));
  }

  /// Takes the `if`, or `if` and `else`, at the end of `head`, and returns the block where its lanes meet.
  BlockId takeConditional(BlockId head, Operand lanes) {
    if (!refusal_.empty()) return head;
    const Inst& branch = *function_[head].insts.back();
    if (!branch.is(Pseudo::LaneBranch)) {
      refusal_ = "it has a uniform branch or an inner loop";
      return head;
    }
    BlockId from[2], to[2];
    for (const Side side : {WhereTrue, WhereFalse}) {
      const BlockId succ = branch.source(1 + side).block();
      const Block& block = function_[succ];
      const bool isArm = block.preds.size() == 1 && block.succs.size() == 1 && block.loop == body_.header;
      from[side] = isArm ? succ : head;
      to[side] = isArm ? block.succs[0] : succ;
      if (isArm && (block.insts.size() > kMostArmInstructions || !phisOf(block).empty()))
        refusal_ = "it has a long conditional";
    }
    const Block& join = function_[to[0]];
    if (to[0] != to[1] || join.preds.size() != 2 || join.loop != body_.header)
      refusal_ = "it has a second exit or nested conditionals";
    if (!refusal_.empty()) return head;
    const Operand condition = branch.source(0);
    for (const Side side : {WhereTrue, WhereFalse})
      if (from[side] != head) takeArm(from[side], narrow(lanes, condition, side));
    for (const Inst* const phi : phisOf(join)) {
      if (!function_.isVector(phi->result())) refusal_ = "a conditional in it yields a boolean";
      if (refusal_.empty())
        select(phi->result(), condition, phi->source(join.preds.indexOf(from[0])),
               phi->source(join.preds.indexOf(from[1])));
    }
    return to[0];
  }

  /// A lane that has left keeps what it had then.
  void addOutput(Operand value, Operand running) {
    if (running.isOff()) return body_.outputs.push_back({value, value});
    if (!function_.isVector(value)) {
      refusal_ = "a scalar outlives it though lanes leave early";
      return;
    }
    const Operand kept = function_.addValue(value.dwords, Bank::Vector);
    const auto carrier =
        std::find_if(body_.phis.begin(), body_.phis.end(), [&](const Inst* phi) { return phi->source(1) == value; });
    Inst* phi = carrier != body_.phis.end() ? *carrier : nullptr;
    if (!phi) {
      const Operand before = function_.addValue(value.dwords, Bank::Vector);
      phi = body_.phis.emplace_back(function_.create(Pseudo::Phi, {before}, {Operand::undef(value.dwords), kept}));
    }
    select(kept, running, value, phi->result());
    phi->source(1) = kept;
    body_.outputs.push_back({value, kept});
  }

  void repeatWhileAnyLane(Operand running, Operand condition) {
    const Operand next = narrow(running, condition, WhereTrue);
    body_.phis.push_back(function_.create(Pseudo::Phi, {running}, {allLanes(), next}));
    body_.insts.push_back(
        function_.create(forMask(Op::SCmpLgU32, Op::SCmpLgU64), {scc()}, {next, Operand::constant(0, next.dwords)}));
    body_.repeats = Op::SCbranchScc1;
  }

  /// The test gets an instruction of its own, which nothing else needs and which may thus stay next to the branch.
  void repeatAsBefore() {
    const std::vector<Inst*>& insts = function_[body_.latch].insts;
    body_.repeats = insts[insts.size() - 2]->op();
    const auto test =
        std::find_if(insts.rbegin(), insts.rend(), [](const Inst* inst) { return writesRegister(*inst, Reg::Scc); });
    Inst* const copy = clone(**test);
    if (copy->result().isValue()) copy->result() = function_.addValue(copy->result().dwords);
    body_.insts.push_back(copy);
  }

  Function& function_;
  const Target& target_;
  LoopBody& body_;
  Operand allLanes_, m0_;
  std::string_view refusal_;
};
}  // namespace

std::vector<bool> findEscapingValues(const Function& function) {
  std::vector<bool> escapes(function.valueCount());
  std::vector<BlockId> loopOf(function.valueCount(), BlockId::None);
  for (const Block& block : function.blocks) {
    if (block.loop == BlockId::None) continue;
    for (const Inst* const inst : block.insts)
      for (const Operand& result : inst->results())
        if (result.isValue()) loopOf[result.id()] = block.loop;
  }
  for (const Block& block : function.blocks)
    for (const Inst* const inst : block.insts)
      for (const Operand& source : inst->sources())
        if (source.isValue() && loopOf[source.id()] != block.loop) escapes[source.id()] = true;
  return escapes;
}

std::string_view draftLoopBody(Function& function, const Target& target, BlockId header,
                               const std::vector<bool>& escapes, LoopBody& body) {
  return Drafter(function, target, header, body).run(escapes);
}
}  // namespace swell
