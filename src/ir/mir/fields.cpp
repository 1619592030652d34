// The numbers that MIR writes for an instruction's modifiers.
#include "ir/mir/form.h"
#include "isa/op_info.h"

namespace swell {
namespace {
/// LLVM's bits for a source's modifiers. The second and the fourth each have two meanings.
enum MirMod : unsigned { kNeg = 1, kAbsOrNegHigh = 2, kHigh = 4, kHighFromHighOrResultHigh = 8, kSext = 16 };

bool isPacked(const Inst& inst) {
  return info(inst.op()).format == Format::Vop3p || info(inst.op()).format == Format::Mfma;
}
bool negatesHigh(const Inst& inst) { return isPacked(inst) && !info(inst.op()).has(Trait::Mix); }

/// The bit that asks an atomic for the old value, which Swell does by having a result.
unsigned returnBit(const Inst& inst) { return info(inst.op()).has(Trait::Atomic) && hasExplicitResult(inst) ? 1 : 0; }

unsigned modsOf(const Inst& inst, unsigned at) {
  const unsigned mods = at < inst.sourceCount ? inst.source(at).mods : 0;
  unsigned bits = mods & (OperandMod::Neg | OperandMod::Abs | OperandMod::High | OperandMod::HighFromHigh);
  if (mods & OperandMod::NegHigh) bits |= kAbsOrNegHigh;
  if (mods & OperandMod::Sext) bits |= kSext;
  if (at == 0 && !isPacked(inst) && inst.resultCount && (inst.result().mods & OperandMod::High))
    bits |= kHighFromHighOrResultHigh;
  return bits;
}

void setMods(Inst& inst, unsigned at, unsigned bits) {
  if (at >= inst.sourceCount) return;
  unsigned mods = bits & (kNeg | kHigh);
  if (bits & kAbsOrNegHigh) mods |= negatesHigh(inst) ? OperandMod::NegHigh : OperandMod::Abs;
  if (bits & kSext) mods |= OperandMod::Sext;
  if (bits & kHighFromHighOrResultHigh) {
    if (isPacked(inst)) {
      mods |= OperandMod::HighFromHigh;
    } else if (at == 0 && inst.resultCount) {
      inst.result().mods |= OperandMod::High;
    }
  }
  inst.source(at).mods = uint8_t(mods);
}

bool isFlag(char slot) { return std::string_view("CgnFuRstwyHvq").find(slot) != std::string_view::npos; }
}  // namespace

int64_t fieldOf(const Inst& inst, char slot) {
  const Modifiers& mods = inst.mods;
  if (isModsSlot(slot)) return modsOf(inst, unsigned(slot - Slot::Mods0));
  switch (slot) {
    case Slot::ScaleMods0: return modsOf(inst, 3);
    case Slot::ScaleMods1: return modsOf(inst, 4);
    case Slot::TruthTable: return mods.truthTable;
    case Slot::Clamp: return mods.clamp;
    case Slot::Omod: return mods.omod;
    case Slot::Offset: return mods.offset;
    case Slot::Offset1: return mods.offset1;
    case Slot::Cache: return mods.cache | returnBit(inst);
    case Slot::Gds: return mods.gds;
    case Slot::Format: return mods.format;
    case Slot::DppControl: return mods.dpp.control;
    case Slot::RowMask: return mods.dpp.rowMask;
    case Slot::BankMask: return mods.dpp.bankMask;
    case Slot::BoundControl: return mods.dpp.boundControl;
    case Slot::FetchInactive: return mods.fetchInactive;
    case Slot::Dpp8Selectors: return mods.control;
    case Slot::ResultSelect: return int64_t(mods.sdwa.result);
    case Slot::ResultUnused: return mods.sdwa.resultUnused;
    case Slot::Select0: return int64_t(mods.sdwa.source0);
    case Slot::Select1: return int64_t(mods.sdwa.source1);
    case Slot::Cbsz: return mods.matrix.cbsz;
    case Slot::Abid: return mods.matrix.abid;
    case Slot::Blgp: return mods.matrix.blgp;
    case Slot::Dmask: return mods.image.dmask;
    case Slot::Dim: return mods.image.dim;
    case Slot::Unorm: return mods.image.unorm;
    case Slot::R128: return mods.image.r128;
    case Slot::A16: return mods.image.a16;
    case Slot::Tfe: return mods.tfe;
    case Slot::Lwe: return mods.image.lwe;
    case Slot::Da: return mods.image.da;
    case Slot::D16: return mods.image.d16;
    case Slot::ExportTarget: return mods.exp.target;
    case Slot::ValidMask: return mods.exp.validMask;
    case Slot::Compressed: return mods.exp.compressed;
    case Slot::Enable: return mods.exp.enable;
    default: return 0;
  }
}

bool setField(Inst& inst, char slot, int64_t number) {
  Modifiers& mods = inst.mods;
  if (isFlag(slot) && number == -1) number = 1;
  const auto byte = static_cast<uint8_t>(number);
  const auto select = static_cast<SdwaSelect>(byte % 7);
  const bool flag = number & 1;
  if (isModsSlot(slot)) setMods(inst, unsigned(slot - Slot::Mods0), byte);
  switch (slot) {
    // These repeat what the sources' modifiers say.
    case Slot::Zero: return inst.isHardware() || number == 0;
    case Slot::ScaleMods0: setMods(inst, 3, byte); break;
    case Slot::ScaleMods1: setMods(inst, 4, byte); break;
    case Slot::TruthTable: mods.truthTable = byte; break;
    case Slot::Clamp: mods.clamp = flag; break;
    case Slot::Omod: mods.omod = byte & 3; break;
    case Slot::Offset: mods.offset = static_cast<int32_t>(number); break;
    case Slot::Offset1: mods.offset1 = byte; break;
    case Slot::Cache: mods.cache = uint8_t(byte & ~returnBit(inst)); break;
    case Slot::Gds: mods.gds = flag; break;
    case Slot::Format: mods.format = byte; break;
    case Slot::DppControl: mods.dpp.control = number & 0x1ff; break;
    case Slot::RowMask: mods.dpp.rowMask = byte & 15; break;
    case Slot::BankMask: mods.dpp.bankMask = byte & 15; break;
    case Slot::BoundControl: mods.dpp.boundControl = flag; break;
    case Slot::FetchInactive: mods.fetchInactive = flag; break;
    case Slot::Dpp8Selectors: mods.control = number & 0xffffff; break;
    case Slot::ResultSelect: mods.sdwa.result = select; break;
    case Slot::ResultUnused: mods.sdwa.resultUnused = byte % 3; break;
    case Slot::Select0: mods.sdwa.source0 = select; break;
    case Slot::Select1: mods.sdwa.source1 = select; break;
    case Slot::Cbsz: mods.matrix.cbsz = byte; break;
    case Slot::Abid: mods.matrix.abid = byte; break;
    case Slot::Blgp: mods.matrix.blgp = byte; break;
    case Slot::Dmask: mods.image.dmask = byte & 15; break;
    case Slot::Dim: mods.image.dim = byte & 7; break;
    case Slot::Unorm: mods.image.unorm = flag; break;
    case Slot::R128: mods.image.r128 = flag; break;
    case Slot::A16: mods.image.a16 = flag; break;
    case Slot::Tfe: mods.tfe = flag; break;
    case Slot::Lwe: mods.image.lwe = flag; break;
    case Slot::Da: mods.image.da = flag; break;
    case Slot::D16: mods.image.d16 = flag; break;
    case Slot::ExportTarget: mods.exp.target = byte; break;
    case Slot::ValidMask: mods.exp.validMask = flag; break;
    case Slot::Compressed: mods.exp.compressed = flag; break;
    case Slot::Enable: mods.exp.enable = byte & 15; break;
    default: break;
  }
  return fieldOf(inst, slot) == number;
}
}  // namespace swell
