#include "sample_insts.h"

#include <algorithm>

#include "isa/immediates.h"
#include "isa/operand_shapes.h"

namespace swell {
namespace {
using Kind = MachineOperand::Kind;

MachineOperand registers(Reg reg) { return {.kind = Kind::Register, .reg = reg}; }
MachineOperand constant(uint64_t bits) { return {.kind = Kind::Constant, .dwords = 1, .constant = bits}; }

class Sampler {
 public:
  Sampler(Op op, const Target& target) : op_(op), row_(info(op)), target_(target) {}

  std::vector<MachineInst> run() {
    for (unsigned at = 0; at <= unsigned(Encoding::Sdwa); ++at) {
      if (!hasEncoding(op_, Encoding(at), target_)) continue;
      makePlain(Encoding(at));
      vary([](MachineInst&) {});
      if (row_.format <= Format::Sopp || row_.isVectorAlu()) varySources();
      if (row_.isVectorAlu()) varyVectorModifiers();
      if (row_.accessesMemory() || row_.format == Format::Image) varyAccess();
      if (row_.format == Format::Export) varyExport();
    }
    return std::move(samples_);
  }

 private:
  MachineOperand usual(const OperandInfo& place, unsigned position) const {
    if (place.type == OperandType::Mask)
      return registers(plain_.encoding == Encoding::Default ? sgpr(40 + 2 * position) : Reg::Vcc);
    if (isField(place.type)) return constant(1);
    if (row_.format == Format::Mfma && target_.hasSeparateAgprs() && position % 3 == 0)
      return registers(agpr(40 * position + 8));
    if (place.takes(Accepts::Vgpr))
      return registers(vgpr(row_.format == Format::Mfma ? 40 * position + 8 : 32 * position + 8));
    if (place.takes(Accepts::Agpr)) return registers(agpr(position + 3));
    if (place.takes(Accepts::Sgpr)) return registers(sgpr(16 * position + 4));
    return place.takes(Accepts::Literal) ? constant(0x1234) : MachineOperand{};
  }

  void makePlain(Encoding encoding) {
    plain_ = {.op = op_, .encoding = encoding, .sourceCount = uint8_t(writtenSourceCount(row_))};
    plain_.resultCount = lacksCompareResult(row_, target_) ? 0 : row_.resultCount;
    for (unsigned at = 0; at < plain_.resultCount; ++at) plain_.results[at] = usual(row_.results[at], 0);
    for (unsigned at = 0; at < plain_.sourceCount; ++at) {
      plain_.sources[at] = usual(row_.sources[at], at + 1);
      if (row_.has(Trait::Packed)) plain_.sources[at].mods = OperandMod::HighFromHigh;
    }
    if (row_.format == Format::Scratch && !target_.hasArchitectedScratch) plain_.sources[1] = {};
    if (target_.floatAtomicsLackResults && row_.has(Trait::Atomic) && row_.format != Format::Ds &&
        isFloat(row_.results[0].type))
      plain_.resultCount = 0;
    if (op_ == Op::VWritelaneB32) plain_.sources[1] = constant(5);
    if (op_ == Op::VPermlane16B32 || op_ == Op::VPermlanex16B32) plain_.sources[2] = plain_.sources[1];
    if (op_ == Op::SBarrierSignal || op_ == Op::SBarrierSignalIsfirst || op_ == Op::SBarrierInit ||
        op_ == Op::SBarrierJoin || op_ == Op::SGetBarrierState)
      plain_.sources[0] = registers(Reg::M0);
    if (row_.has(Trait::Wait) && row_.format == Format::Sopk) plain_.sources[0] = registers(Reg::Null);
    if (encoding == Encoding::Dpp16 || encoding == Encoding::LongDpp16)
      plain_.mods.dpp = {target_.hasUnifiedVgprs ? Dpp::RowShare + 1U : Dpp::RowShiftLeft + 1U, 15, 3, 1};
    if (encoding == Encoding::Dpp8 || encoding == Encoding::LongDpp8) plain_.mods.control = 076543012;
    if (encoding == Encoding::Sdwa) plain_.mods.sdwa = {SdwaSelect::Dword, SdwaSelect::Word1, SdwaSelect::Byte2, 0};
    if (row_.isBuffer()) plain_.mods.offen = row_.sourceCount, plain_.mods.format = 22;
    if (row_.format == Format::Ds)
      plain_.mods.gds = op_ == Op::DsOrderedCount || op_ == Op::DsAddGsRegRtn || op_ == Op::DsSubGsRegRtn;
    if (row_.format == Format::Export) plain_.mods.exp.enable = 15;
    if (row_.format == Format::Image) makePlainImage();
  }

  void makePlainImage() {
    plain_.mods.image.dmask = row_.atomic == AtomicKind::CompareSwap ? 3 : 1;
    plain_.mods.image.dim = op_ == Op::ImageMsaaLoad ? 6 : 1;
    plain_.mods.image.unorm = true;
    if (!row_.has(Trait::Samples)) plain_.sources[ImageSource::Sampler] = {};
    if (!row_.has(Trait::Stores)) plain_.sources[ImageSource::Data] = {};
  }

  /// Adds the plain instruction with a change, and with the sizes and the shared registers that follow from it.
  template <class Change>
  void vary(Change change) {
    MachineInst inst = plain_;
    change(inst);
    for (unsigned at = 0; at < inst.resultCount; ++at)
      inst.results[at].dwords = uint8_t(resultDwords(inst, at, target_));
    for (unsigned at = 0; at < inst.sourceCount; ++at)
      inst.sources[at].dwords = uint8_t(sourceDwords(inst, at, target_));
    const bool sharesData = row_.has(Trait::Atomic) && row_.format != Format::Ds && !row_.isFlatFamily();
    if (sharesData) inst.results[0].reg = inst.sources[row_.isBuffer() ? 3 : 2].reg;
    if (isSwap(row_)) inst.results[1] = inst.sources[0];
    addTiedSource(inst);
    samples_.push_back(inst);
  }

  void varySources() {
    // A mask, a literal or M0 may already fill the constant bus.
    const bool isBusTaken =
        row_.isVectorAlu() &&
        (row_.has(Trait::IndexedByM0 | Trait::ReadsVcc) ||
         std::any_of(plain_.sources, plain_.sources + plain_.sourceCount, [](const MachineOperand& source) {
           return source.kind == Kind::Constant || isScalar(source.reg);
         }));
    for (unsigned at = 0; at < plain_.sourceCount; ++at) {
      const OperandInfo& place = row_.sources[at];
      const OperandType type = sourceType(plain_, at, target_);
      if (row_.format == Format::Mfma && at == 2 && target_.hasMatrixConstantBug) continue;
      const auto use = [&](MachineOperand operand) {
        operand.mods = plain_.sources[at].mods;
        vary([&](MachineInst& inst) { inst.sources[at] = operand; });
      };
      if (place.takes(Accepts::Sgpr) && place.takes(Accepts::Vgpr) && !isBusTaken) use(registers(sgpr(20)));
      if (place.takes(Accepts::Inline)) use(constant(inlineValue(195, type)));
      if (place.takes(Accepts::Inline) && type != OperandType::B16 && type != OperandType::I16)
        use(constant(inlineValue(244, type)));
      if (place.takes(Accepts::Literal) && !isBusTaken) use(constant(literalValue(0x1234, type)));
      if (place.takes(Accepts::Agpr) && place.takes(Accepts::Vgpr) && at < 2) use(registers(agpr(100)));
    }
  }

  void varyVectorModifiers() {
    const bool hasHalves = plain_.encoding == Encoding::Default ? hasOpSel(op_, target_) : target_.hasTrue16;
    for (unsigned at = 0; at < plain_.sourceCount; ++at) {
      const auto toggle = [&](unsigned mod) {
        vary([&](MachineInst& inst) { inst.sources[at].mods ^= uint8_t(mod); });
      };
      const OperandInfo& place = row_.sources[at];
      if (place.takes(Accepts::FloatMods)) toggle(OperandMod::Neg);
      if (place.takes(Accepts::FloatMods) && isFloat(place.type))
        toggle(row_.has(Trait::Packed) ? OperandMod::NegHigh : OperandMod::Abs);
      const bool isPair = row_.format == Format::Vop3p && picksHighElement(row_, at) && !row_.has(Trait::Dot);
      if (isPair) toggle(OperandMod::HighFromHigh);
      if (isPair || (hasHalves && is16Bit(place.type))) toggle(OperandMod::High);
    }
    if (hasHalves && is16Bit(row_.results[0].type) && row_.format == Format::Valu)
      vary([](MachineInst& inst) { inst.results[0].mods = OperandMod::High; });
    if (row_.has(Trait::Clamp)) vary([](MachineInst& inst) { inst.mods.clamp = true; });
    if (row_.has(Trait::Omod)) vary([](MachineInst& inst) { inst.mods.omod = 3; });
    if (row_.format == Format::Mfma) {
      const bool namesFormats = row_.sources[0].sizing == Sizing::Variable;
      vary([&](MachineInst& inst) { inst.mods.matrix = {1, !namesFormats, uint8_t(row_.has(Trait::Sparse) ? 0 : 2)}; });
      const unsigned sum = row_.has(Trait::Sparse) ? 3 : 2;
      vary([&](MachineInst& inst) { inst.results[0].reg = agpr(0), inst.sources[sum].reg = agpr(0); });
    }
  }

  void varyAccess() {
    const bool returnsByChoice = row_.has(Trait::Atomic) && row_.format != Format::Ds;
    if (returnsByChoice) vary([](MachineInst& inst) { inst.resultCount = 0; });
    if (row_.format != Format::Ds)
      for (const uint8_t cache : {1, 2, 4, 16})
        vary([&](MachineInst& inst) { inst.mods.cache = target_.hasSplitCounters && cache == 4 ? 8 : cache; });
    if (row_.format == Format::Image) {
      for (const uint8_t dim : {0, 2, 5})
        vary([&](MachineInst& inst) { inst.mods.image.dim = op_ == Op::ImageMsaaLoad ? 7 : dim; });
      if (!row_.has(Trait::Atomic | Trait::Gathers)) vary([](MachineInst& inst) { inst.mods.image.dmask = 7; });
      return;
    }
    for (const int32_t offset : {200, -200}) vary([&](MachineInst& inst) { inst.mods.offset = offset; });
    if (row_.has(Trait::TwoAddresses)) vary([](MachineInst& inst) { inst.mods.offset1 = 9; });
    if (row_.isBuffer()) {
      vary([](MachineInst& inst) { inst.mods.idxen = true; });
      vary([](MachineInst& inst) { inst.mods.offen = false, inst.sources[0] = {}, inst.sources[2] = constant(0); });
    }
    for (unsigned at = 0; at < 2 && !row_.isBuffer(); ++at)
      if (row_.sources[at].takes(Accepts::Off))
        vary([&](MachineInst& inst) { inst.sources[at] = {}, inst.mods.offset = 8; });
    vary([&](MachineInst& inst) {
      if (row_.format == Format::Global) inst.sources[1] = {};
      if (inst.resultCount && row_.results[0].takes(Accepts::Agpr)) inst.results[0].reg = agpr(8);
      for (unsigned at = 0; at < inst.sourceCount; ++at)
        if (row_.sources[at].takes(Accepts::Agpr)) inst.sources[at].reg = agpr(16 * at);
    });
  }

  void varyExport() {
    vary([](MachineInst& inst) {
      inst.mods.exp = {ExportTarget::Depth, 1, true}, inst.sources[1] = inst.sources[2] = inst.sources[3] = {};
    });
    vary([](MachineInst& inst) { inst.mods.exp = {3, 15, true, true, true}, inst.sources[2] = inst.sources[3] = {}; });
  }

  Op op_;
  const OpInfo& row_;
  const Target& target_;
  MachineInst plain_;
  std::vector<MachineInst> samples_;
};
}  // namespace

std::vector<MachineInst> sampleInsts(Op op, const Target& target) { return Sampler(op, target).run(); }
}  // namespace swell
