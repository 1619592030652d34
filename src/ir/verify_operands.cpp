#include "ir/verify_operands.h"

#include "ir/effects.h"
#include "ir/mir/form.h"
#include "ir/module.h"
#include "ir/operand_rules.h"
#include "ir/verify_generic.h"
#include "isa/op_info.h"

namespace swell {
namespace {
bool isStorage(const Operand& operand) { return operand.isValue() || operand.isReg(); }

std::string findRangeFault(const Operand& operand, const Function& function) {
  switch (operand.kind) {
    case Operand::Kind::Value:
      if (operand.id() >= function.valueCount()) return format("there is no value %{}", operand.id());
      if (operand.first + operand.dwords > function[operand.value()].dwords)
        return format("an operand reaches beyond %{}", operand.id());
      return {};
    case Operand::Kind::Register:
      return !operand.dwords || number(operand.reg) + operand.dwords > kRegCount ? "there is no such register" : "";
    case Operand::Kind::Block: return operand.id() >= function.blockCount() ? "there is no such block" : "";
    case Operand::Kind::Frame: return operand.id() >= function.frame.size() ? "there is no such frame object" : "";
    case Operand::Kind::Text: return operand.id() >= function.texts.size() ? "there is no such text" : "";
    case Operand::Kind::Symbol:
      return function.module && operand.id() >= function.module->symbols.size() ? "there is no such symbol" : "";
    default: return {};
  }
}

/// A letter for each explicit source: m is a mask, b a block, c a constant, x any data. A star allows more.
struct PseudoRule {
  Pseudo pseudo;
  int8_t results;  ///< -1: any number
  char sources[8];
};
constexpr PseudoRule kPseudoRules[] = {
    {Pseudo::Phi, 1, "*"},
    {Pseudo::Copy, 1, "x"},
    {Pseudo::Pack, 1, "x*"},
    {Pseudo::ImplicitDef, 1, ""},
    {Pseudo::InlineAsm, -1, "t*"},
    {Pseudo::Entry, -1, ""},
    {Pseudo::LaneBranch, 0, "mbb"},
    {Pseudo::SiIf, 1, "mb"},
    {Pseudo::SiElse, 1, "mb"},
    {Pseudo::SiIfBreak, 1, "mm"},
    {Pseudo::SiLoop, 0, "mb"},
    {Pseudo::SiEndCf, 0, "m"},
    {Pseudo::SiWaterfallLoop, 0, "b"},
    {Pseudo::SiIndirectSrc, 1, "xxc"},
    {Pseudo::SiIndirectDst, 1, "xxcx"},
    {Pseudo::IndirectRead, 1, "xxc"},
    {Pseudo::IndirectWrite, 1, "xxxc"},
    {Pseudo::PcRelativeAddress, 1, "x"},
    {Pseudo::Call, -1, "x*"},
    {Pseudo::ChainCall, 0, "xm*"},
    {Pseudo::ChainCallDynamic, 0, "xmxmx*"},
    {Pseudo::TailCall, 0, "x*"},
    {Pseudo::Kill, 0, "m"},
    {Pseudo::Demote, 0, "m"},
    {Pseudo::LiveMask, 1, ""},
    {Pseudo::SchedBarrier, 0, "c"},
    {Pseudo::SchedGroupBarrier, 0, "ccc"},
    {Pseudo::IglpOpt, 0, "c"},
};

bool matches(char letter, const Operand& source, const Function& function, const Target& target) {
  switch (letter) {
    case 'b': return source.isBlock();
    case 'c': return source.isConstant();
    case 't': return source.kind == Operand::Kind::Text;
    case 'm':
      if (!isStorage(source)) return source.isConstant() || source.isUndef();
      return !function.isVector(source) && (!function.isSelected || source.dwords == target.maskDwords());
    default: return !source.isBlock() && !source.isOff();
  }
}

std::string findMoveFault(const Inst& inst, const Function& function) {
  const Operand& result = inst.result();
  // LLVM's MIR also has values of 16 bits, and copies that become v_readfirstlane.
  if (function.mirExtras && !function.hasLogicalGraph) return {};
  unsigned packed = 0;
  for (unsigned at = 0; at < explicitSourceCount(inst); ++at) {
    const Operand& source = inst.source(at);
    packed += source.dwords;
    if (!inst.is(Pseudo::Pack) && isStorage(source) && source.dwords != result.dwords) return "the sizes differ";
    if (!function.isSelected || !isStorage(source)) continue;
    if (function.isVector(source) && !function.isVector(result)) return "a vector value is moved to a scalar one";
    if (inst.is(Pseudo::Phi) && !function.isVector(source) && function.isVector(result))
      return "a vector phi has a scalar source";
  }
  return inst.is(Pseudo::Pack) && packed != result.dwords ? "the pieces do not fill the tuple" : "";
}

std::string findPseudoFault(const Inst& inst, const Function& function, const Target& target) {
  for (const PseudoRule& rule : kPseudoRules) {
    if (rule.pseudo != inst.pseudo()) continue;
    if (rule.results >= 0 && (hasExplicitResult(inst) != (rule.results == 1) || hasExplicitResult(inst, 1)))
      return format("it should have {} results", rule.results);
    std::string_view letters = rule.sources;
    const bool allowsMore = letters.ends_with('*');
    letters.remove_suffix(allowsMore);
    const unsigned count = explicitSourceCount(inst);
    if (count < letters.size() || (count > letters.size() && !allowsMore))
      return format("it should have {} sources", letters.size());
    for (unsigned at = 0; at < letters.size(); ++at)
      if (!matches(letters[at], inst.source(at), function, target))
        return format("source {} is of the wrong kind or size", at);
  }
  const bool givesMask =
      inst.is(Pseudo::SiIf) || inst.is(Pseudo::SiElse) || inst.is(Pseudo::SiIfBreak) || inst.is(Pseudo::LiveMask);
  if (givesMask && !matches('m', inst.result(), function, target)) return "the result is no lane mask";
  return inst.is(Pseudo::Phi) || inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack) ? findMoveFault(inst, function) : "";
}

bool acceptsBank(const OperandInfo& place, const Operand& operand, const Function& function) {
  if (isAccumulator(function, operand)) return place.takes(Accepts::Agpr);
  return place.takes(function.isVector(operand) ? Accepts::Vgpr : Accepts::Sgpr);
}

bool isAligned(const Operand& operand, const Target& target) {
  if (!operand.isReg() || operand.dwords < 2) return true;
  if (isSgpr(operand.reg)) return number(operand.reg) % (operand.dwords == 2 ? 2 : 4) == 0;
  return isScalar(operand.reg) || !target.alignsVgprTuples || number(operand.reg) % 2 == 0;
}

std::string findPlaceFault(const Inst& inst, const OperandInfo& place, const Operand& operand, const Function& function,
                           const Target& target) {
  if (!isStorage(operand)) return {};
  const bool isSized = place.sizing != Sizing::Variable && !inst.mods.tfe && !operand.isReg(Reg::Null);
  if (isSized && operand.dwords != dwordsOf(place, target))
    return format("has {} dwords, not {}", operand.dwords, dwordsOf(place, target));
  if (!isAligned(operand, target)) return "is a misaligned tuple";
  // Until finalize-isel, a vector value may stand for a descriptor or an offset that a waterfall loop will make scalar.
  const OpInfo& row = info(inst.op());
  const bool awaitsWaterfall =
      operand.isValue() && function.isVector(operand) && (row.isBuffer() || row.format == Format::Image);
  return acceptsBank(place, operand, function) || awaitsWaterfall ? "" : "is in the wrong register file";
}

std::string findImplicitFault(const Inst& inst) {
  const OpInfo& row = info(inst.op());
  if (row.has(Trait::WritesScc) && !writesRegister(inst, Reg::Scc)) return "the Implicit result SCC is missing";
  if (row.has(Trait::ReadsScc) && !readsRegister(inst, Reg::Scc)) return "the Implicit source SCC is missing";
  if (row.has(Trait::WritesExec) && !writesExec(inst)) return "the Implicit result exec is missing";
  if (row.has(Trait::ReadsM0) && !readsRegister(inst, Reg::M0)) return "the Implicit source M0 is missing";
  return {};
}

std::string findShortFormFault(const Inst& inst) {
  const OpInfo& row = info(inst.op());
  for (unsigned at = 0; at < row.resultCount; ++at)
    if (row.results[at].type == OperandType::Mask && hasExplicitResult(inst, at) && !inst.result(at).isReg(Reg::Vcc))
      return "the mask that a short form writes is not VCC";
  for (unsigned at = 0; at < row.sourceCount; ++at)
    if (row.sources[at].type == OperandType::Mask && !inst.source(at).isReg(Reg::Vcc))
      return "the mask that a short form reads is not VCC";
  return {};
}

std::string findHardwareFault(const Inst& inst, const Function& function, const Target& target) {
  if (inst.opcode.number >= kOpCount) return "there is no such opcode";
  const OpInfo& row = info(inst.op());
  if (!hasOp(target, inst.op())) return format("{} has no {}", target.name, mirName(inst.op()));
  if (row.isVectorAlu() && !hasEncoding(inst.op(), inst.encoding, target))
    return format("{} has no such encoding of it", target.name);
  const unsigned sources = explicitSourceCount(inst);
  const bool isCountFree =
      (row.format == Format::Image && sources > row.sourceCount) || (inst.is(Op::SEndpgm) && !sources);
  if (sources != row.sourceCount && !isCountFree) return format("it has {} sources, not {}", sources, row.sourceCount);
  const bool mayLackResult = row.has(Trait::Atomic | Trait::WritesExec) || inst.mods.lds;
  for (unsigned at = 0; at < inst.resultCount || at < row.resultCount; ++at) {
    if (hasExplicitResult(inst, at) && at >= row.resultCount) return "it has too many results";
    if (at >= row.resultCount || (mayLackResult && !hasExplicitResult(inst, at))) continue;
    if (!hasExplicitResult(inst, at) || !isStorage(inst.result(at))) return format("result {} is missing", at);
    if (const std::string fault = findPlaceFault(inst, row.results[at], inst.result(at), function, target);
        !fault.empty())
      return format("result {} {}", at, fault);
  }
  bool passesThrough = false;
  for (unsigned at = 0; at < sources && at < row.sourceCount; ++at) {
    const Operand& source = inst.source(at);
    if (const std::string fault = findPlaceFault(inst, row.sources[at], source, function, target); !fault.empty())
      return format("source {} {}", at, fault);
    // The allocator fills in the descriptor and the offset of private memory.
    const bool awaitsFrame = row.isBuffer() && inst.memory.space == AddressSpace::Private && function.isSsa;
    if (source.isOff() && !row.sources[at].takes(Accepts::Off) && !awaitsFrame)
      return format("source {} is missing", at);
    if (source.isConstant() && !isField(row.sources[at].type) &&
        !row.sources[at].takes(Accepts::Inline | Accepts::Literal))
      return format("source {} cannot be a constant", at);
    passesThrough |= source.kind == Operand::Kind::Text;
  }
  if (row.has(Trait::Branch) && !inst.source(0).isBlock() && !inst.source(0).isConstant())
    return "the target is no block";
  const bool isAlu = row.isVectorAlu() || row.isScalarAlu();
  if (isAlu && !passesThrough && !acceptsSources(function, inst.op(), inst.encoding, inst.sources(), target))
    return "a source does not suit the encoding, or the sources overfill the constant bus or the literal";
  if (row.has(Trait::TiedResult) && inst.resultCount && inst.result().isReg() && !function.isSsa) {
    const Operand& old = inst.source(row.sourceCount - 1U);
    if (old.isReg() && old.reg != inst.result().reg && !inst.is(Op::VSwapB32))
      return "the tied source is not in the result's register";
  }
  const bool isShort =
      inst.encoding == Encoding::Short || inst.encoding == Encoding::Dpp16 || inst.encoding == Encoding::Dpp8;
  if (const std::string fault = isShort ? findShortFormFault(inst) : ""; !fault.empty()) return fault;
  return findImplicitFault(inst);
}
}  // namespace

std::string findOperandFault(const Inst& inst, const Function& function, const Target& target) {
  for (const Operand& operand : inst.operands())
    if (std::string fault = findRangeFault(operand, function); !fault.empty()) return fault;
  if (inst.isPseudo()) return findPseudoFault(inst, function, target);
  if (inst.isHardware()) return findHardwareFault(inst, function, target);
  if (!inst.isGeneric()) return {};
  return function.isSelected ? "a generic instruction is left after selection" : findGenericFault(inst, function);
}
}  // namespace swell
