#include "gcn/finish/branches/trim_masks.h"

#include "ir/effects.h"
#include "ir/machine_builder.h"

namespace swell {
namespace {
/// The scalar registers up to exec, with SCC in the place of the null register.
class ScalarSet {
 public:
  static ScalarSet all() { return ScalarSet(~Bits{0}); }
  static ScalarSet of(Reg reg, unsigned dwords) {
    if (reg == Reg::Scc) return ScalarSet(Bits{1} << number(Reg::Null));
    if (reg == Reg::Vccz || reg == Reg::Execz)
      return ScalarSet(Bits{3} << number(reg == Reg::Vccz ? Reg::Vcc : Reg::Exec));
    return ScalarSet(number(reg) < 128 && reg != Reg::Null ? ((Bits{1} << dwords) - 1) << number(reg) : 0);
  }
  static ScalarSet of(std::span<const Operand> operands) {
    ScalarSet set;
    for (const Operand& operand : operands)
      if (operand.isReg() && isScalar(operand.reg)) set.add(of(operand.reg, operand.dwords));
    return set;
  }

  ScalarSet() = default;
  void add(ScalarSet other) { bits_ |= other.bits_; }
  void remove(ScalarSet other) { bits_ &= ~other.bits_; }
  bool meets(ScalarSet other) const { return bits_ & other.bits_; }
  bool meets(const Operand& operand) const { return meets(of({&operand, 1})); }
  bool operator==(const ScalarSet&) const = default;

 private:
  __extension__ using Bits = unsigned __int128;
  explicit ScalarSet(Bits bits) : bits_(bits) {}
  Bits bits_ = 0;
};

constexpr size_t kWindow = 16;

class Trimmer {
 public:
  Trimmer(Function& function, const Target& target)
      : function_(function),
        target_(target),
        build_(function, target),
        liveIn_(function.blockCount()),
        exec_(ScalarSet::of(Reg::Exec, target.maskDwords())),
        scc_(ScalarSet::of(Reg::Scc, 1)) {}

  void run() {
    findLiveHeaders();
    for (uint32_t at = function_.blockCount(); at-- > 0;) liveIn_[at] = trim(function_.blocks[at]);
  }

 private:
  ScalarSet readBy(const Inst& inst) const {
    ScalarSet read = ScalarSet::of(inst.sources());
    if (inst.isHardware() && info(inst.op()).has(Trait::ReadsExec)) return read.add(exec_), read;
    if (inst.is(Op::SEndpgm)) return read;
    if (inst.is(Pseudo::DebugValue)) return {};
    const uint32_t effects = effectsOf(inst);
    const bool leaves = (effects & Effect::EndsFlow) && !(effects & (Effect::Branch | Effect::Meta));
    if (leaves || (effects & Effect::Call) || inst.is(Pseudo::Opaque) || inst.is(Pseudo::InlineAsm)) {
      // Their operands need not tell all, but none of them takes an argument in SCC.
      ScalarSet unknown = ScalarSet::all();
      unknown.remove(scc_);
      read.add(unknown);
    }
    if (effects & (Effect::SideEffects | Effect::ReadsExec) || (inst.isPseudo() && dependsOnExec(function_, inst)))
      read.add(exec_);
    return read;
  }

  ScalarSet liveOut(const Block& block) const {
    ScalarSet live = block.succs.empty() && fallsThrough(block) ? ScalarSet::all() : ScalarSet();
    for (const BlockId succ : block.succs) live.add(liveIn_[index(succ)]);
    return live;
  }

  /// The sweep that removes code needs to know beforehand only what is live along back edges.
  void findLiveHeaders() {
    constexpr unsigned kMaxRounds = 8;
    uint32_t first = function_.blockCount();
    for (uint32_t at = 0; at < function_.blockCount(); ++at)
      for (const BlockId succ : function_.blocks[at].succs)
        if (index(succ) <= at && index(succ) < first) first = index(succ);
    if (first == function_.blockCount()) return;

    std::vector<ScalarSet> written(function_.blockCount());
    for (uint32_t at = first; at < function_.blockCount(); ++at) {
      const std::vector<Inst*>& insts = function_.blocks[at].insts;
      for (size_t position = insts.size(); position-- > 0;) {
        const ScalarSet results = ScalarSet::of(insts[position]->results());
        written[at].add(results);
        liveIn_[at].remove(results);
        liveIn_[at].add(readBy(*insts[position]));
      }
    }
    for (unsigned round = 0; round < kMaxRounds; ++round) {
      bool grows = false;
      for (uint32_t at = function_.blockCount(); at-- > first;) {
        ScalarSet live = liveOut(function_.blocks[at]);
        live.remove(written[at]);
        live.add(liveIn_[at]);
        grows |= live != liveIn_[at];
        liveIn_[at] = live;
      }
      if (!grows) return;
    }
    liveIn_.assign(liveIn_.size(), ScalarSet::all());
  }

  bool isMaskWork(const Inst& inst) const {
    if (!inst.isHardware() || !info(inst.op()).isScalarAlu() || inst.has(InstFlag::BundledWithPrevious)) return false;
    if (!inst.has(InstFlag::ExecSetup) && !writesExec(inst) && !readsRegister(inst, Reg::Exec, 2)) return false;
    for (const Operand& result : inst.results())
      if (!result.isReg() || result.reg == Reg::M0 || (number(result.reg) >= 128 && result.reg != Reg::Scc))
        return false;
    return !hasEffect(inst, Effect::SideEffects | Effect::Call | Effect::EndsFlow);
  }

  ScalarSet trim(Block& block) {
    std::vector<Inst*>& insts = block.insts;
    ScalarSet live = liveOut(block);
    bool hasRemoved = testInVcc(insts, live);
    for (size_t at = insts.size(); at-- > 0;) {
      Inst*& inst = insts[at];
      if (!inst) continue;
      if (isMaskWork(*inst)) {
        if (!live.meets(ScalarSet::of(inst->results()))) {
          inst = nullptr;
          hasRemoved = true;
          continue;
        }
        dropSaving(inst, live);
        hasRemoved |= fuseCompare(insts, at, live);
      }
      live.remove(ScalarSet::of(inst->results()));
      live.add(readBy(*inst));
    }
    if (hasRemoved) std::erase(insts, nullptr);
    return live;
  }

  /// s = s_and_saveexec c  ->  exec = exec & c, if nothing reads s
  void dropSaving(Inst*& inst, ScalarSet live) {
    if (!build_.isMaskOp(*inst, MaskOp::AndSaveexec) || live.meets(inst->result())) return;
    build_.imitate(*inst);
    inst = withLiveScc(build_.mask(MaskOp::And, build_.exec(), {build_.exec(), inst->source(0)}), hasLiveScc(*inst));
  }

  /// The position of the vector compare that wrote `mask` under the same exec, if nothing since has touched `mask` or
  /// `alsoUntouched`.
  size_t findCompare(const std::vector<Inst*>& insts, size_t user, const Operand& mask, ScalarSet alsoUntouched) const {
    if (!mask.isReg() || mask == build_.exec()) return user;
    alsoUntouched.add(ScalarSet::of({&mask, 1}));
    size_t seen = 0;
    for (size_t at = user; at-- > 0 && seen < kWindow;) {
      const Inst* const inst = insts[at];
      if (!inst || inst->is(Pseudo::DebugValue)) continue;
      ++seen;
      if (writesExec(*inst) || !inst->isHardware() || isCall(*inst)) break;
      const OpInfo& row = info(inst->op());
      if (row.isVectorAlu() && row.has(Trait::Compare) && inst->result() == mask && inst->encoding <= Encoding::Short)
        return at;
      if (alsoUntouched.meets(ScalarSet::of(inst->operands())) || row.has(Trait::WritesMode)) break;
    }
    return user;
  }

  static bool maySink(const std::vector<Inst*>& insts, size_t from, size_t to) {
    for (size_t at = from + 1; at < to; ++at)
      for (const Operand& source : insts[from]->sources())
        if (insts[at] && source.isReg() && writesRegister(*insts[at], source.reg, source.dwords)) return false;
    return true;
  }

  /// c = v_cmp a, b; exec = exec & c  ->  v_cmpx a, b. With the opposite compare, likewise for exec & ~c.
  bool fuseCompare(std::vector<Inst*>& insts, size_t at, ScalarSet live) {
    const Inst& narrowing = *insts[at];
    const bool inverts = build_.isMaskOp(narrowing, MaskOp::Andn2);
    if ((!inverts && !build_.isMaskOp(narrowing, MaskOp::And)) || narrowing.result() != build_.exec() ||
        live.meets(scc_))
      return false;
    const bool isExecFirst = narrowing.source(0) == build_.exec();
    if (!isExecFirst && (inverts || narrowing.source(1) != build_.exec())) return false;
    const Operand& mask = narrowing.source(isExecFirst);
    const bool writesMaskToo = !target_.cmpxWritesOnlyExec;
    if (live.meets(mask) && (inverts || !writesMaskToo)) return false;
    const size_t compareAt = findCompare(insts, at, mask, {});
    if (compareAt == at || !maySink(insts, compareAt, at)) return false;
    const Inst& compare = *insts[compareAt];
    const Op plain = inverts ? info(compare.op()).inverted : compare.op();
    const Op fused = plain == Op::None ? plain : info(plain).execForm;
    if (fused == Op::None || !hasEncoding(fused, compare.encoding, target_)) return false;

    const Operand results[] = {withoutFlags(compare.result()), build_.exec().withFlags(OperandFlag::Implicit)};
    Inst* const inst = function_.createLike(compare, std::span(results).subspan(!writesMaskToo), compare.sources());
    inst->opcode = fused;
    for (Operand& source : inst->sources()) source = withoutKill(source);
    insts[at] = inst;
    insts[compareAt] = nullptr;
    return true;
  }

  /// c = v_cmp a, b; t = c & exec; s_cbranch_scc1  ->  vcc = v_cmp a, b; s_cbranch_vccnz
  bool testInVcc(std::vector<Inst*>& insts, ScalarSet live) {
    const size_t count = insts.size() - (!insts.empty() && insts.back()->is(Op::SBranch));
    if (count < 3) return false;
    const Inst &branch = *insts[count - 1], &test = *insts[count - 2];
    if ((!branch.is(Op::SCbranchScc0) && !branch.is(Op::SCbranchScc1)) || !build_.isMaskOp(test, MaskOp::And))
      return false;
    const bool isExecFirst = test.source(0) == build_.exec();
    if ((!isExecFirst && test.source(1) != build_.exec()) || live.meets(ScalarSet::of(test.results())) ||
        !branch.source(0).isBlock())
      return false;
    const Operand mask = test.source(isExecFirst), vcc = Operand::ofReg(Reg::Vcc, target_.maskDwords());
    if (mask != vcc && (live.meets(mask) || live.meets(vcc))) return false;
    const size_t compareAt = findCompare(insts, count - 2, mask, ScalarSet::of({&vcc, 1}));
    if (compareAt == count - 2) return false;
    insts[compareAt]->result() = vcc;
    function_.resources.usesVcc = true;
    build_.imitate(branch);
    insts[count - 1] =
        build_.branch(branch.is(Op::SCbranchScc1) ? Op::SCbranchVccnz : Op::SCbranchVccz, branchTarget(branch));
    insts[count - 2] = nullptr;
    return true;
  }

  Function& function_;
  const Target& target_;
  MachineBuilder build_;
  std::vector<ScalarSet> liveIn_;
  const ScalarSet exec_, scc_;
};
}  // namespace

void trimMasks(Function& function, const Target& target) {
  if (!function.hasLogicalGraph && !function.blocks.empty() && !function.blocks[0].succs.empty())
    Trimmer(function, target).run();
}
}  // namespace swell
