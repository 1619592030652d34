#include "isa/r600/print.h"

#include <bit>
#include <cstdio>

#include "support/text.h"

namespace swell::r600 {
namespace {
constexpr char kChannelNames[] = "XYZW";

std::string printRegister(unsigned number, unsigned channel, bool isRelative) {
  return format(fmt::runtime(isRelative ? "T({} + AR.x).{}+" : "T{}.{}"), number, kChannelNames[channel]);
}

std::string printPlace(const Source& source) {
  const char channel = kChannelNames[source.channel];
  if (source.isRegister()) return printRegister(source.select, source.channel, source.isRelative);
  if (source.isCached()) {
    const bool isSecond = source.select >= Select::Cache1;
    return format("KC{}[{}].{}", int{isSecond}, source.select - (isSecond ? Select::Cache1 : Select::Cache0), channel);
  }
  switch (source.select) {
    case Select::LdsQueuePop: return "OQAP";
    case Select::WaveId: return "HW_WAVE_ID";
    case Select::EngineId: return "SE_ID";
    case Select::Zero: return "0.0";
    case Select::One: return "1.0";
    case Select::OneInt: return "1";
    case Select::MinusOneInt: return "-1";
    case Select::Half: return "0.5";
    case Select::Literal: return format("literal.{}", "xyzw"[source.channel]);
    case Select::PreviousVector: return format("PV.{}", channel);
    default: return "PS";
  }
}

std::string printResult(const AluInst& inst) {
  const AluInfo& row = info(inst.op);
  if (row.format == AluFormat::Lds) return row.has(AluInfo::Queues) ? "OQAP, " : "";
  constexpr const char* kScales[] = {"", " * 2.0", " * 4.0", " / 2.0"};
  const std::string place = inst.op == R600Op::MovaInt ? "AR.x"
                            : row.has(AluInfo::SetsPredicate) && !inst.writes
                                ? "PredicateBit"
                                : printRegister(inst.resultRegister, inst.resultChannel, inst.isResultRelative);
  return format("{}{}{}{}{}, ", inst.updatesExec ? "ExecMask," : "", inst.updatesPredicate ? "Pred," : "", place,
                inst.writes ? "" : " (MASKED)", kScales[inst.outputScale]);
}

std::string printWindow(const CacheWindow& window) {
  if (!window.lines) return "";
  const unsigned first = window.firstLine * kConstantsInLine;
  return format("CB{}:{}-{}", window.buffer, first, first + window.lines * kConstantsInLine);
}

std::string printRatWrite(const FlowInst& inst) {
  const RatAccess& rat = inst.rat;
  std::string text = format("{} {} T{}", nameOf(inst.op), nameOf(rat.op), rat.dataRegister);
  if (rat.op == RatOp::MaskedOr) text += ".XW";
  if (rat.op == RatOp::StoreRaw) {
    text += '.';
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      if (rat.channelMask >> channel & 1) text += kChannelNames[channel];
    }
  }
  append(text, ", T{}.X", rat.indexRegister);
  if (rat.op == RatOp::StoreRaw || inst.endsProgram) append(text, ", {}", int{inst.endsProgram});
  if (rat.isAcknowledged) text += " ACK";
  return text;
}
}  // namespace

std::string print(const FlowInst& inst) {
  const std::string_view name = nameOf(inst.op);
  if (runsAluClause(inst.op)) {
    return format("{} {}, @{}, KC0[{}], KC1[{}]", name, inst.count - 1, inst.address, printWindow(inst.windows[0]),
                  printWindow(inst.windows[1]));
  }
  if (writesRat(inst.op)) return printRatWrite(inst);
  if (inst.op == FlowOp::WaitAck && !inst.address && !inst.popCount && !inst.endsProgram) return std::string(name);
  if (inst.op == FlowOp::Nop) return inst.endsProgram ? "CF_END" : "PAD";
  std::string text = inst.op == FlowOp::FetchClause ? format("{} {} @{}", name, inst.count - 1, inst.address)
                                                    : format("{} @{}", name, inst.address);
  const bool mayPop = inst.op == FlowOp::Jump || inst.op == FlowOp::Else || inst.op == FlowOp::Push;
  if (mayPop || inst.popCount) append(text, " POP:{}", inst.popCount);
  if (inst.endsProgram) text += " END";
  return text;
}

std::string print(const AluInst& inst, bool endsGroup) {
  const AluInfo& row = info(inst.op);
  std::string text = format("{}{}", row.name, inst.clamps ? "_SAT" : "");
  if (row.sourceCount) append(text, " {} {}", endsGroup ? '*' : ' ', printResult(inst));
  for (unsigned at = 0; at < row.sourceCount; ++at) {
    const Source& source = inst.sources[at];
    const char* const bar = source.isAbsolute ? "|" : "";
    append(text, "{}{}{}{}{},", at ? " " : "", source.negates ? "-" : "", bar, printPlace(source), bar);
  }
  if (inst.predication != Predication::Off) {
    text += inst.predication == Predication::IfSet ? " Pred_sel_one" : " Pred_sel_zero";
  }
  constexpr const char* kSwizzles[kVectorSwizzles] = {
      "", " BS:VEC_021/SCL_122", " BS:VEC_120/SCL_212", " BS:VEC_102/SCL_221", " BS:VEC_201", " BS:VEC_210"};
  return text + kSwizzles[inst.bankSwizzle];
}

std::string print(const FetchInst& inst) {
  // The plain case, each component in its own channel, names just those channels.
  const unsigned componentCount = (bytesOf(inst.format) + 3) / 4;
  std::string swizzle;
  bool isPlain = true;
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    swizzle += "XYZW01__"[inst.components[channel]];
    isPlain &= inst.components[channel] == (channel < componentCount ? channel : FetchInst::kMasked);
  }
  if (isPlain) swizzle.resize(componentCount);
  return format("VTX_READ_{} T{}.{}, {}, {}, #{}", 8 * bytesOf(inst.format), inst.resultRegister, swizzle,
                printRegister(inst.addressRegister, inst.addressChannel, false), inst.offsetBytes,
                unsigned(inst.buffer));
}

std::string printLiteral(uint32_t bits) {
  const float number = std::bit_cast<float>(bits);
  if (number != number) return format("{}(nan)", int32_t(bits));
  if (bits << 1 == 0xff000000) return format("{}({}INF)", int32_t(bits), number < 0 ? "-" : "");
  char digits[32];
  std::snprintf(digits, sizeof digits, "%e", double{number});
  return format("{}({})", int32_t(bits), static_cast<const char*>(digits));
}
}  // namespace swell::r600
