#include "gcn/regalloc/isolate_operands.h"

#include <algorithm>

#include "analysis/liveness.h"
#include "gcn/regalloc/allocation.h"
#include "ir/calling_convention.h"
#include "ir/copied_pieces.h"
#include "ir/effects.h"
#include "isa/chip_quirks.h"
#include "isa/op_info.h"

namespace swell::regalloc {
namespace {
constexpr uint32_t kNone = 0xffffffff;

/// An operand as a copy takes it.
Operand bare(Operand operand) {
  operand.mods = 0;
  operand.flags = 0;
  if (!operand.isReg()) operand.reg = Reg::None;
  return operand;
}

/// Makes `operand` stand for `value`, under the modifiers and flags that it has.
void redirect(Operand& operand, const Operand& value) {
  operand.kind = Operand::Kind::Value;
  operand.first = 0;
  operand.bits = value.bits;
}

class CopyList {
 public:
  void add(const Operand& to, const Operand& from) {
    to_.push_back(bare(to));
    from_.push_back(bare(from));
  }
  bool empty() const { return to_.empty(); }
  void flush(Function& function, std::vector<Inst*>& out, uint32_t flags, uint32_t location = 0) {
    if (empty()) return;
    if (to_.size() > UINT16_MAX) fail("more than {} values meet at one edge", UINT16_MAX);
    Inst* const copy = out.emplace_back(function.create(Pseudo::ParallelCopy, to_, from_));
    copy->flags = flags;
    copy->location = location;
    to_.clear();
    from_.clear();
  }

 private:
  std::vector<Operand> to_, from_;
};

class Isolator {
 public:
  explicit Isolator(Allocation& allocation)
      : allocation_(allocation), function_(allocation.function), target_(allocation.target) {}

  void run() {
    allocation_.roles.reserve(function_.valueCount() * 3 / 2);
    allocation_.roles.resize(function_.valueCount());
    allocation_.isFrameObjectUsed.resize(function_.frame.size());
    lastEdgeCopy_.assign(2 * size_t{function_.blockCount()}, kNone);
    // Nothing may be written before the inputs are taken from their registers.
    std::vector<Inst*>& first = function_.blocks[0].insts;
    const auto entry =
        std::find_if(first.begin(), first.end(), [](const Inst* inst) { return inst->is(Pseudo::Entry); });
    if (entry != first.end()) std::rotate(first.begin(), entry, entry + 1);
    for (Block& block : function_.blocks)
      for (size_t at = 0; at < block.insts.size() && block.insts[at]->is(Pseudo::Phi); ++at)
        isolatePhiSources(block, *block.insts[at]);
    for (uint32_t block = 0; block < function_.blockCount(); ++block) rebuild(block);
  }

 private:
  struct EdgeCopy {
    Operand to, from;
    uint32_t previous;
  };

  Operand addCarrier(unsigned dwords, Bank bank, Reg fixed = Reg::None) {
    return allocation_.addValue(dwords, bank, {.fixed = fixed, .isCarrier = true});
  }
  Operand addPhiCarrier(const Inst& phi) {
    const Bank bank = allocation_.bankOfValue(phi.result());
    const bool isWholeWave = phi.has(InstFlag::WholeWave) && bank != Bank::Scalar;
    return allocation_.addValue(phi.result().dwords, bank,
                                {.isWholeWave = isWholeWave, .isCarrier = true, .isForPhi = true});
  }
  uint32_t& lastEdgeCopy(uint32_t block, Bank bank) {
    return lastEdgeCopy_[2 * size_t{block} + (bank != Bank::Scalar)];
  }

  void isolatePhiSources(const Block& block, Inst& phi) {
    const Bank bank = allocation_.bankOfValue(phi.result());
    const BlockList& preds = Liveness::phiPreds(function_, block, bank);
    SWELL_CHECK(preds.size() == phi.sourceCount);
    for (uint32_t at = 0; at < phi.sourceCount; ++at) {
      Operand& source = phi.source(at);
      noteOperand(source);
      if (source.isUndef() || preds.size() == 1) continue;
      const Operand carrier = addPhiCarrier(phi);
      uint32_t& last = lastEdgeCopy(index(preds[at]), bank);
      edgeCopies_.push_back({carrier, source, last});
      last = uint32_t(edgeCopies_.size() - 1);
      source = carrier;
    }
  }

  void emitEdgeCopies(uint32_t block, Bank bank, uint32_t flags) {
    order_.clear();
    for (uint32_t at = lastEdgeCopy(block, bank); at != kNone; at = edgeCopies_[at].previous) order_.push_back(at);
    for (size_t at = order_.size(); at-- > 0;) before_.add(edgeCopies_[order_[at]].to, edgeCopies_[order_[at]].from);
    before_.flush(function_, out_, flags);
  }

  void isolatePhiResult(Inst& phi) {
    const Operand result = phi.result();
    const Bank bank = allocation_.bankOfValue(result);
    CopyList& copies = bank == Bank::Scalar ? before_ : vectorPhis_;
    allocation_.roleOf(result).isWholeWave = phi.has(InstFlag::WholeWave) && bank != Bank::Scalar;
    if (phi.sourceCount == 1) return copies.add(result, phi.source(0));
    phi.result() = addPhiCarrier(phi);
    function_[phi.result().value()].definition = &phi;
    copies.add(result, phi.result());
    out_.push_back(&phi);
  }

  void rebuild(uint32_t block) {
    std::vector<Inst*>& insts = function_.blocks[block].insts;
    const Body body = bodyOf(function_.blocks[block]);
    const size_t branches = firstBranch(function_.blocks[block]);

    out_.clear();
    size_t at = 0;
    for (; at < insts.size() && insts[at]->is(Pseudo::Phi); ++at) isolatePhiResult(*insts[at]);
    before_.flush(function_, out_, at < body.begin ? uint32_t{InstFlag::ExecSetup} : 0);
    for (;; ++at) {
      if (at == body.begin) vectorPhis_.flush(function_, out_, 0);
      if (at == body.end) emitEdgeCopies(block, Bank::Vector, 0);
      if (at == branches) emitEdgeCopies(block, Bank::Scalar, at > body.end ? uint32_t{InstFlag::ExecSetup} : 0);
      if (at == insts.size()) break;
      isolate(*insts[at]);
    }
    if (out_ != insts) insts = out_;
  }

  void noteOperand(const Operand& operand) {
    if (operand.kind == Operand::Kind::Frame) allocation_.isFrameObjectUsed[operand.id()] = true;
    if (!operand.isReg()) return;
    allocation_.readsStackPointer |= operand.reg == kStackPointer;
    allocation_.hasAccumulators |= isAgpr(operand.reg);
  }

  /// Spells out, as flags, what the table and the target ask of a hardware instruction's operands. Returns whether
  /// it writes its first result before it has read all its sources.
  bool applyHardwareRules(Inst& inst) {
    const OpInfo& row = info(inst.op());
    if (row.has(Trait::TiedResult) && inst.resultCount && row.sourceCount <= inst.sourceCount)
      inst.source(row.sourceCount - 1U).flags |= OperandFlag::Tied;
    allocation_.hasMatrixInstructions |= row.unit == Unit::Matrix;
    // A scalar load that is replayed after a page fault reads its address again.
    const bool mayReplay = target_.xnack == Setting::Any || target_.xnack == Setting::On;
    return clobbersEarly(inst.op(), target_) || (row.unit == Unit::ScalarMemory && mayReplay);
  }

  /// `earlyByHardware` is the result that the hardware writes early, though it has no flag; or null.
  void protectSources(Inst& inst, const Operand* earlyByHardware) {
    const bool isMatrix = hasMatrixOverlapRule(inst);
    for (Operand& result : inst.results()) {
      const bool isEarly = result.has(OperandFlag::EarlyClobber) || &result == earlyByHardware;
      if (!(isEarly || isMatrix) || !result.isValue()) continue;
      for (Operand& source : inst.sources()) {
        if (!source.isValue() || source.has(OperandFlag::Tied)) continue;
        if (function_.isVector(source) != function_.isVector(result)) continue;
        // The coalescer decides between sharing the addend's registers and keeping clear of them.
        if (!isMatrix || &source != &inst.source(kMatrixAddend) || info(inst.op()).has(Trait::Sparse))
          source.flags |= OperandFlag::EarlyClobber;
      }
    }
  }

  void replaceUndef(const Inst& inst, Operand& source) {
    Bank bank = Bank::Vector;
    if (inst.isHardware()) {
      const OpInfo& row = info(inst.op());
      const OperandInfo& rule = row.sources[std::min<ptrdiff_t>(&source - &inst.source(0), 3)];
      const bool isLong = inst.encoding == Encoding::Default;
      if (rule.takes(Accepts::Inline) && (isLong || !rule.takes(Accepts::Vgpr))) {
        source.kind = Operand::Kind::Constant;
        source.bits = 0;
        return;
      }
      if (rule.takes(Accepts::Sgpr) && !rule.takes(Accepts::Vgpr)) bank = Bank::Scalar;
    } else if (inst.is(Pseudo::Call) || inst.is(Pseudo::ChainCall) || inst.is(Pseudo::ChainCallDynamic) ||
               (inst.is(Pseudo::IndirectRead) && &source == &inst.source(1)) ||
               (inst.is(Pseudo::IndirectWrite) && &source == &inst.source(2))) {
      bank = Bank::Scalar;
    }
    redirect(source, allocation_.addValue(source.dwords, bank));
  }

  void isolateSource(Inst& inst, Operand& source) {
    Operand carrier;
    if (source.has(OperandFlag::Fixed) && !source.isReg()) {
      carrier = addCarrier(source.dwords, bankOf(source.reg), source.reg);
      allocation_.hasAccumulators |= isAgpr(source.reg);
    } else if (source.has(OperandFlag::Tied) && !source.isReg()) {
      const Operand& result = inst.result(tiedResultOf(inst, source));
      carrier = result.isReg()
                    ? addCarrier(source.dwords, bankOf(result.reg), result.reg)
                    : addCarrier(source.dwords, allocation_.bankOfValue(result), allocation_.roleOf(result).fixed);
      allocation_.roleOf(carrier).isWholeWave = result.isValue() && allocation_.roleOf(result).isWholeWave;
    } else if (source.isValue() && source.first &&
               source.first % tupleAlignment(allocation_.bankOfValue(source), source.dwords, target_)) {
      carrier = addCarrier(source.dwords, allocation_.bankOfValue(source));
    } else {
      if (source.isUndef()) replaceUndef(inst, source);
      return;
    }
    before_.add(carrier, source);
    redirect(source, carrier);
  }

  void isolateResult(Inst& inst, Operand& result) {
    if (!result.isValue()) {
      allocation_.movesStackPointer |= result.isReg(kStackPointer);
      return noteOperand(result);
    }
    const Bank bank = allocation_.bankOfValue(result);
    allocation_.hasAccumulators |= bank == Bank::Accumulator;
    if (inst.has(InstFlag::WholeWave) && bank != Bank::Scalar) allocation_.roleOf(result).isWholeWave = true;
    if (!result.has(OperandFlag::Fixed)) return;
    const Operand carrier = addCarrier(result.dwords, bankOf(result.reg), result.reg);
    after_.add(result, carrier);
    redirect(result, carrier);
  }

  /// The short forms of gfx11 spend the top bit of a 16-bit operand's register number on the half.
  void limitHalfOperands(const Inst& inst) {
    if (!target_.shortFormsNameHalves || inst.encoding == Encoding::LongDpp16 || inst.encoding == Encoding::LongDpp8)
      return;
    const OpInfo& row = info(inst.op());
    if (inst.resultCount && inst.result().isValue() && is16Bit(row.results[0].type))
      allocation_.roleOf(inst.result()).needsLowHalf = true;
    for (unsigned at = 0; at < std::min<unsigned>(inst.sourceCount, row.sourceCount); ++at)
      if (inst.source(at).isValue() && is16Bit(row.sources[at].type))
        allocation_.roleOf(inst.source(at)).needsLowHalf = true;
  }

  void isolate(Inst& inst) {
    if (inst.is(Pseudo::DebugValue)) return;
    if (inst.is(Pseudo::LaneBranch)) inst.source(0) = Operand::constant(0, target_.maskDwords());
    allocation_.hasCalls |= inst.is(Pseudo::Call);
    const bool clobbersEarly = inst.isHardware() && applyHardwareRules(inst);
    const bool isCopy = isCopyLike(inst);
    bool protects = clobbersEarly || hasMatrixOverlapRule(inst);
    for (Operand& result : inst.results()) {
      protects |= result.has(OperandFlag::EarlyClobber);
      isolateResult(inst, result);
    }
    for (Operand& source : inst.sources()) {
      if (source.isValue() && !source.flags && !source.first) continue;
      noteOperand(source);
      if (!isCopy) isolateSource(inst, source);
    }
    if (protects) protectSources(inst, clobbersEarly ? inst.results().data() : nullptr);
    if (inst.encoding != Encoding::Default && inst.isHardware()) limitHalfOperands(inst);

    const uint32_t inherited = inst.flags & (InstFlag::ExecSetup | InstFlag::WholeWave);
    before_.flush(function_, out_, inherited | (inst.flags & InstFlag::BundledWithPrevious), inst.location);
    out_.push_back(&inst);
    after_.flush(function_, out_, inherited, inst.location);
  }

  Allocation& allocation_;
  Function& function_;
  const Target& target_;
  std::vector<EdgeCopy> edgeCopies_;
  std::vector<uint32_t> lastEdgeCopy_, order_;
  std::vector<Inst*> out_;
  CopyList before_, after_, vectorPhis_;
};
}  // namespace

void isolateOperands(Allocation& allocation) { Isolator(allocation).run(); }
}  // namespace swell::regalloc
