#include "isa/print_fields.h"

#include <bit>

#include "isa/immediates.h"
#include "isa/operand_shapes.h"
#include "isa/syntax.h"
#include "support/text.h"

namespace swell {
namespace {
using namespace syntax;

/// Appends items with a separator between them.
struct List {
  std::string& out;
  std::string_view separator;
  bool isEmpty = true;

  std::string& next() {
    if (!isEmpty) out += separator;
    isEmpty = false;
    return out;
  }
};

bool printWaitCounts(std::string& out, uint16_t bits, const Target& target) {
  const WaitCounts counts = unpackWaitCounts(bits, target), limits = waitCountLimits(target);
  if (packWaitCounts(counts, target) != bits) return false;
  List list{out, " "};
  if (counts.vm != limits.vm || counts == limits) append(list.next(), "vmcnt({})", counts.vm);
  if (counts.exp != limits.exp || counts == limits) append(list.next(), "expcnt({})", counts.exp);
  if (counts.lgkm != limits.lgkm || counts == limits) append(list.next(), "lgkmcnt({})", counts.lgkm);
  return true;
}

bool printDependencyWait(std::string& out, uint16_t bits) {
  if (DependencyWait::unpack(bits).pack() != bits) return false;
  List list{out, " "};
  for (const Word& counter : dependencyCounters())
    if ((bits & counter.value) != counter.value)
      append(list.next(), "{}({})", counter.text, (bits & counter.value) >> std::countr_zero(counter.value));
  return !list.isEmpty;
}

bool printAluDelay(std::string& out, uint16_t bits, Generation generation) {
  const AluDelay delay = AluDelay::unpack(bits);
  const std::string_view first = wordFor(aluDelays(), delay.first, generation);
  const std::string_view skip = wordFor(aluDelaySkips(), delay.skip, generation);
  const std::string_view second = wordFor(aluDelays(), delay.second, generation);
  if (delay.pack() != bits || first.empty() || skip.empty() || second.empty()) return false;
  List list{out, " | "};
  if (delay.first) append(list.next(), "instid0({})", first);
  if (delay.skip) append(list.next(), "instskip({})", skip);
  if (delay.second) append(list.next(), "instid1({})", second);
  return !list.isEmpty;
}

bool printGprIndexMode(std::string& out, uint16_t bits) {
  if (bits > 15) return false;
  List list{out += "gpr_idx(", ","};
  for (const Word& mode : gprIndexModes())
    if (bits & mode.value) list.next() += mode.text;
  out += ')';
  return true;
}

void printHwreg(std::string& out, uint16_t bits, Generation generation) {
  const HwregField field = HwregField::unpack(bits);
  const std::string_view name = wordFor(hardwareRegisters(), field.id, generation);
  name.empty() ? append(out, "hwreg({}", field.id) : append(out, "hwreg(HW_REG_{}", name);
  if (field.offset || field.size != 32) append(out, ", {}, {}", field.offset, field.size);
  out += ')';
}

bool printByName(std::string& out, Op op, uint16_t bits, const Target& target) {
  switch (op) {
    case Op::SWaitcnt: return printWaitCounts(out, bits, target);
    case Op::SWaitcntDepctr: return printDependencyWait(out, bits);
    case Op::SDelayAlu: return printAluDelay(out, bits, target.generation);
    case Op::SSetGprIdxOn:
    case Op::SSetGprIdxMode: return printGprIndexMode(out, bits);
    case Op::SBarrierWait: return append(out, "{}", int16_t(bits)), true;
    default: return false;
  }
}

void printFlag(std::string& out, bool isSet, std::string_view name) {
  if (isSet) (out += ' ') += name;
}

void printNumber(std::string& out, int64_t number, std::string_view name) {
  if (number) append(out, " {}:{}", name, number);
}

/// " name:[1,0,1]", with fields of `width` bits from the lowest up.
void printArray(std::string& out, std::string_view name, unsigned bits, unsigned count, unsigned width = 1) {
  append(out, " {}:[", name);
  List list{out, ","};
  for (unsigned at = 0; at < count; ++at) append(list.next(), "{}", bits >> at * width & ((1U << width) - 1));
  out += ']';
}

void printCachePolicy(std::string& out, const MachineInst& inst, const Target& target) {
  const Generation generation = target.generation;
  const OpInfo& row = info(inst.op);
  const unsigned cache = inst.mods.cache | (row.has(Trait::Atomic) && inst.resultCount);
  if (generation != Generation::Gfx12) {
    for (const Word& flag : cacheFlags(row.format, target)) printFlag(out, cache & flag.value, flag.text);
    return;
  }
  const unsigned hint = cache & CachePolicy::TemporalHintMask, scope = cache >> CachePolicy::ScopeShift & 3;
  const Words hints = temporalHints(row);
  const bool bypasses = hint == 3 && scope == 3 && !row.has(Trait::Atomic);
  const std::string_view name = bypasses ? hints.back().text : wordFor(hints, hint, generation);
  if (hint) name.empty() ? append(out, " th:{}", hint) : append(out, " th:{}", name);
  if (scope) append(out, " scope:{}", wordFor(scopes(), scope, generation));
}

void printImageModifiers(std::string& out, const MachineInst& inst, const Target& target) {
  const Generation generation = target.generation;
  const ImageControl image = inst.mods.image;
  if (image.dmask) append(out, " dmask:0x{:x}", image.dmask);
  if (generation >= Generation::Gfx10)
    append(out, " dim:SQ_RSRC_IMG_{}", wordFor(imageDimensions(), image.dim, generation));
  printFlag(out, image.unorm && (generation != Generation::Gfx12 || info(inst.op).has(Trait::Samples | Trait::Gathers)),
            "unorm");
  printCachePolicy(out, inst, target);
  printFlag(out, image.r128, "r128");
  printFlag(out, image.a16, "a16");
  printFlag(out, inst.mods.tfe, "tfe");
  printFlag(out, image.lwe, "lwe");
  printFlag(out, image.da && generation < Generation::Gfx10, "da");
  printFlag(out, image.d16, "d16");
}

void printMemoryModifiers(std::string& out, const MachineInst& inst, const Target& target) {
  const OpInfo& row = info(inst.op);
  const Modifiers& mods = inst.mods;
  if (row.format == Format::Ds) {
    printNumber(out, mods.offset, row.has(Trait::TwoAddresses) ? "offset0" : "offset");
    if (row.has(Trait::TwoAddresses)) printNumber(out, mods.offset1, "offset1");
    return printFlag(out, mods.gds || row.has(Trait::Gws), "gds");
  }
  if (row.format == Format::TypedBuffer) append(out, " format:{}", mods.format);
  printFlag(out, mods.idxen, "idxen");
  printFlag(out, mods.offen, row.format == Format::Smem ? "offset:0" : "offen");
  // A scalar access without an offset register has the number in the register's place.
  if (row.format != Format::Smem || inst.sources[1].kind != MachineOperand::Kind::Off)
    printNumber(out, mods.offset, "offset");
  printCachePolicy(out, inst, target);
  printFlag(out, mods.lds, "lds");
  printFlag(out, mods.tfe, "tfe");
}

void printOpSel(std::string& out, const MachineInst& inst, const Target& target) {
  const OpInfo& row = info(inst.op);
  const unsigned bits = vop3OpSel(inst), count = writtenSourceCount(row);
  unsigned named = row.resultCount && namesHalf(inst, true, 0, target) ? 8 : 0;
  for (unsigned at = 0; at < count; ++at) named |= namesHalf(inst, false, at, target) << at;
  if (!(bits & ~named)) return;
  if (target.generation == Generation::Gfx12 && picksSourceByte(inst.op))
    return printNumber(out, (bits & 1) << 1 | bits >> 1, "byte_sel");
  if (target.generation == Generation::Gfx12 && picksResultByte(inst.op))
    return printNumber(out, bits >> 2, "byte_sel");
  if (row.has(Trait::CrossLane)) return printArray(out, "op_sel", bits, 2);
  // The result's bit follows those of the sources.
  const unsigned places = picksResultByte(inst.op) || is16Bit(row.sources[2].type) ? 3 : count;
  printArray(out, "op_sel", (bits & 7) | (bits >> 3) << places, places + 1);
}

void printPackedModifiers(std::string& out, const MachineInst& inst) {
  const OpInfo& row = info(inst.op);
  const bool isMix = row.has(Trait::Mix), isSparse = row.has(Trait::Sparse);
  if (!isMix && !row.has(Trait::Packed)) return;
  const unsigned count = writtenSourceCount(row), all = (1U << count) - 1;
  const auto print = [&](std::string_view name, unsigned bits, unsigned usual = 0) {
    if (bits != usual) printArray(out, name, bits, count);
  };
  unsigned highs = sourcesWith(inst, OperandMod::HighFromHigh, count);
  for (unsigned at = 0; at < count; ++at) highs |= !picksHighElement(row, at) << at;
  isSparse ? printNumber(out, inst.mods.matrix.abid, "index_key")
           : print("op_sel", sourcesWith(inst, OperandMod::High, count));
  print("op_sel_hi", highs, isMix ? 0 : all);
  if (isMix) return;
  print("neg_lo", sourcesWith(inst, OperandMod::Neg, count));
  print("neg_hi", sourcesWith(inst, OperandMod::NegHigh, count));
}

void printScaleBytes(std::string& out, const MachineInst& inst) {
  if (const unsigned low = sourcesWith(inst, OperandMod::High, 5) >> 3) printArray(out, "op_sel", low, 3);
  printArray(out, "op_sel_hi", sourcesWith(inst, OperandMod::HighFromHigh, 5) >> 3, 3);
}

void printDpp16(std::string& out, const Modifiers& mods, Generation generation) {
  const unsigned control = mods.dpp.control;
  const std::string_view whole = wordFor(dppControls(), control, generation);
  if (control < Dpp::RowShiftLeft) {
    printArray(out, "quad_perm", control, 4, 2);
  } else if (!whole.empty() && !whole.ends_with(':')) {
    printFlag(out, true, whole);
  } else {
    append(out, " {}{}", wordFor(dppControls(), control & ~15U, generation), control & 15);
  }
  append(out, " row_mask:0x{:x} bank_mask:0x{:x}", unsigned{mods.dpp.rowMask}, unsigned{mods.dpp.bankMask});
  printNumber(out, mods.dpp.boundControl, "bound_ctrl");
}

void printSdwa(std::string& out, const MachineInst& inst, Generation generation) {
  const OpInfo& row = info(inst.op);
  const SdwaControl control = inst.mods.sdwa;
  const auto name = [&](SdwaSelect select) { return wordFor(sdwaSelects(), unsigned(select), generation); };
  // The conversions from 8-bit floats always write whole registers.
  const bool selectsResult = !row.has(Trait::Compare) && !(row.has(Trait::OpSel) && row.sourceCount == 1);
  if (selectsResult)
    append(out, " dst_sel:{} dst_unused:{}", name(control.result),
           wordFor(sdwaUnused(), control.resultUnused, generation));
  append(out, " src0_sel:{}", name(control.source0));
  if (writtenSourceCount(row) > 1) append(out, " src1_sel:{}", name(control.source1));
}

void printVectorModifiers(std::string& out, const MachineInst& inst, const Target& target) {
  const OpInfo& row = info(inst.op);
  const Modifiers& mods = inst.mods;
  if (row.format == Format::Mfma) {
    if (row.has(Trait::Scaled)) printScaleBytes(out, inst);
    printNumber(out, mods.matrix.cbsz, "cbsz");
    printNumber(out, mods.matrix.abid, "abid");
    const bool negates =
        row.results[0].type == OperandType::F64 && mods.matrix.blgp && target.matrixUnit != MatrixUnit::Cdna2;
    return negates ? printArray(out, "neg", mods.matrix.blgp, 3) : printNumber(out, mods.matrix.blgp, "blgp");
  }
  if (row.has(Trait::TruthTable) && mods.truthTable) append(out, " bitop3:0x{:x}", mods.truthTable);
  if (isSwap(row)) printNumber(out, mods.dpp.boundControl, "bound_ctrl");
  row.format == Format::Vop3p ? printPackedModifiers(out, inst) : printOpSel(out, inst, target);
  printFlag(out, mods.clamp, "clamp");
  printFlag(out, mods.omod, wordFor(outputModifiers(), mods.omod, target.generation));
  if (inst.encoding == Encoding::Sdwa) printSdwa(out, inst, target.generation);
  if (inst.encoding == Encoding::Dpp16 || inst.encoding == Encoding::LongDpp16)
    printDpp16(out, mods, target.generation);
  if (inst.encoding == Encoding::Dpp8 || inst.encoding == Encoding::LongDpp8)
    printArray(out, "dpp8", mods.control, 8, 3);
  printNumber(out, mods.fetchInactive, "fi");
}
}  // namespace

bool namesHalf(const MachineInst& inst, bool isResult, unsigned at, const Target& target) {
  const OpInfo& row = info(inst.op);
  const MachineOperand& operand = isResult ? inst.results[at] : inst.sources[at];
  if (row.format != Format::Valu || operand.kind != MachineOperand::Kind::Register || !isVgpr(operand.reg))
    return false;
  if (!is16Bit((isResult ? row.results[at] : row.sources[at]).type)) return false;
  // gfx12 names halves too, but LLVM's assembler only takes such names there if asked.
  return target.hasTrue16 ||
         (target.generation == Generation::Gfx12 && !row.has(Trait::OpSel) && (operand.mods & OperandMod::High));
}

void printImmediate(std::string& out, const MachineInst& inst, unsigned at, const Target& target) {
  const OpInfo& row = info(inst.op);
  const auto bits = static_cast<uint16_t>(inst.sources[at].constant);
  const OperandType type = row.sources[at].type;
  if (type == OperandType::Hwreg) return printHwreg(out, bits, target.generation);
  if (type == OperandType::Label) return append(out, "{}", int16_t(bits));
  const std::string_view message = type == OperandType::Message ? wordFor(messages(), bits, target.generation) : "";
  if (!message.empty()) return append(out, "sendmsg({})", message);
  if (printByName(out, inst.op, bits, target)) return;
  const bool isCount = row.format == Format::Sopp && !row.has(Trait::Wait) && inst.op != Op::SClause && bits <= 64;
  append(out, fmt::runtime(isCount ? "{}" : "0x{:x}"), bits);
}

void printModifiers(std::string& out, const MachineInst& inst, const Target& target) {
  const OpInfo& row = info(inst.op);
  if (row.isVectorAlu()) return printVectorModifiers(out, inst, target);
  if (row.format == Format::Image) return printImageModifiers(out, inst, target);
  if (row.format == Format::Export) {
    printFlag(out, inst.mods.exp.done, "done");
    printFlag(out, inst.mods.exp.compressed, "compr");
    printFlag(out, inst.mods.exp.validMask && target.generation < Generation::Gfx11, "vm");
    return printFlag(out, inst.mods.exp.row, "row_en");
  }
  if (row.format >= Format::Smem) printMemoryModifiers(out, inst, target);
}
}  // namespace swell
