#include "isa/print.h"

#include "isa/operand_shapes.h"
#include "isa/print_fields.h"
#include "isa/syntax.h"
#include "support/text.h"

namespace swell {
namespace {
using Kind = MachineOperand::Kind;

void printRegister(std::string& out, Reg reg, unsigned dwords) {
  const unsigned at = number(reg);
  const bool isTrapTemporary = reg >= Reg::Ttmp0 && reg < Reg::M0;
  if (isScalar(reg) && !isSgpr(reg) && !isTrapTemporary) {
    std::string_view name = syntax::wordFor(syntax::specialRegisters(), at, Generation::Gfx9);
    if (dwords > 1 && name.ends_with("_lo")) name.remove_suffix(3);
    return name.empty() ? append(out, "register{}", at) : void(out += name);
  }
  out += isTrapTemporary ? "ttmp" : isSgpr(reg) ? "s" : isVgpr(reg) ? "v" : "a";
  const unsigned first = isTrapTemporary ? at - number(Reg::Ttmp0) : at % 256;
  dwords > 1 ? append(out, "[{}:{}]", first, first + dwords - 1) : append(out, "{}", first);
}

void printConstant(std::string& out, const MachineOperand& operand, const OperandInfo& place, OperandType type) {
  const unsigned code = inlineCode(operand.constant, type);
  const uint32_t dword = literalDword(operand.constant, type);
  if (operand.fillsLiteral) return append(out, fmt::runtime(code == kLiteralCode ? "{}" : "lit({})"), int16_t(dword));
  if (!place.takes(Accepts::Inline))
    return append(out, fmt::runtime(dword <= 64 && !isFloat(type) ? "{}" : "0x{:x}"), dword);
  if (code == kLiteralCode || operand.isLiteral)
    return append(out, fmt::runtime(code == kLiteralCode ? "0x{:x}" : "lit(0x{:x})"), dword);
  if (code < kFirstInlineFloatCode) return append(out, "{}", static_cast<int64_t>(inlineValue(code, OperandType::I64)));
  out += syntax::inlineFloats()[code - kFirstInlineFloatCode];
  // 1/(2 pi) needs more digits to be the same double.
  if (code == kFirstInlineFloatCode + kInlineFloatCount - 1 && is64Bit(type)) out += "309189532";
}

class Printer {
 public:
  Printer(std::string& out, const MachineInst& inst, const Target& target, std::string_view symbolic)
      : out_(out), inst_(inst), row_(info(inst.op)), target_(target), symbolic_(symbolic) {}

  void print() {
    printMnemonic();
    std::string_view separator = " ";
    const bool omitsOperand = inst_.op == Op::SEndpgm && (!inst_.sourceCount || !inst_.sources[0].constant);
    if (omitsOperand) return;
    if (row_.format == Format::Export) printExportTarget();
    for (const auto [isResult, at] :
         syntax::operandOrder(row_, lacksCompareResult(row_, target_) ? 0 : inst_.resultCount)) {
      if (inst_.encoding >= Encoding::DualFirst && !isResult && row_.sources[at].type == OperandType::Mask) continue;
      out_ += separator;
      separator = ", ";
      isResult ? printPlain(inst_.results[at], true, at) : printSource(at);
    }
    printModifiers(out_, inst_, target_);
  }

 private:
  void printMnemonic() {
    const std::string_view name = asmName(inst_.op, target_);
    if (inst_.encoding >= Encoding::DualFirst) {
      out_ += inst_.encoding == Encoding::DualFirst ? "v_dual_" : " :: v_dual_";
      out_ += name.substr(2);
      return;
    }
    out_ += name;
    if (row_.format != Format::Valu && row_.format != Format::Vop3p) return;
    const bool hasBoth =
        hasEncoding(inst_.op, Encoding::Short, target_) && hasEncoding(inst_.op, Encoding::Default, target_);
    switch (inst_.encoding) {
      case Encoding::Default: out_ += hasBoth ? "_e64" : ""; break;
      case Encoding::Short: out_ += hasBoth && row_.sourceCount ? "_e32" : ""; break;
      case Encoding::Sdwa: out_ += "_sdwa"; break;
      case Encoding::Dpp16:
      case Encoding::Dpp8: out_ += "_dpp"; break;
      default: out_ += "_e64_dpp"; break;
    }
  }

  void printExportTarget() {
    const unsigned number = inst_.mods.exp.target;
    for (const syntax::Word& word : syntax::exportTargets()) {
      const unsigned count = syntax::exportTargetCount(word.value);
      if (number - word.value < count)
        return append(out_, fmt::runtime(count > 1 ? " {}{}" : " {}"), word.text, number - word.value);
    }
    append(out_, " invalid_target_{}", number);
  }

  void printPlain(const MachineOperand& operand, bool isResult, unsigned at) {
    if (operand.kind == Kind::Register) {
      printRegister(out_, operand.reg, operand.dwords);
      if (namesHalf(inst_, isResult, at, target_)) out_ += operand.mods & OperandMod::High ? ".h" : ".l";
    } else if (operand.kind == Kind::Off) {
      out_ += "off";
    } else if (operand.isLiteral && !symbolic_.empty()) {
      out_ += symbolic_;
    } else if (row_.isBuffer() && target_.generation == Generation::Gfx12 && !operand.constant) {
      out_ += "null";
    } else {
      printConstant(out_, operand, row_.sources[at], sourceType(inst_, at, target_));
    }
  }

  void printImageAddresses() {
    const ImageAddresses addresses = imageAddresses(inst_, target_);
    for (unsigned at = 0; at < addresses.count; ++at) {
      if (addresses.count > 1) out_ += at ? ", " : "[";
      printRegister(out_, addresses.pieces[at].reg, addresses.pieces[at].dwords);
    }
    if (addresses.count > 1) out_ += ']';
  }

  void printExportSource(unsigned at) {
    const ExportControl control = inst_.mods.exp;
    const MachineOperand& source = inst_.sources[control.compressed ? at / 2 : at];
    if (!(control.enable >> at & 1)) return void(out_ += "off");
    printRegister(out_, source.kind == Kind::Register ? source.reg : vgpr(0), 1);
  }

  void printSource(unsigned at) {
    const MachineOperand& source = inst_.sources[at];
    const OperandType type = row_.sources[at].type;
    if (type == OperandType::Label && !symbolic_.empty()) return void(out_ += symbolic_);
    if (isField(type)) return printImmediate(out_, inst_, at, target_);
    if (row_.format == Format::Export) return printExportSource(at);
    if (row_.format == Format::Image && at == ImageSource::FirstAddress) return printImageAddresses();
    if (row_.format == Format::Smem && at == 1 && source.kind == Kind::Off) {
      const int64_t offset = inst_.mods.offset;
      return append(out_, fmt::runtime(offset < 0 ? "-0x{:x}" : "0x{:x}"), offset < 0 ? -offset : offset);
    }

    const unsigned mods = row_.has(Trait::Packed) ? 0 : source.mods;
    const bool hasBars = mods & OperandMod::Abs;
    // A minus sign before a bare number would be part of the number.
    const bool spellsNeg = (mods & OperandMod::Neg) && source.kind == Kind::Constant && !hasBars;
    if (mods & OperandMod::Sext) out_ += "sext(";
    if (mods & OperandMod::Neg) out_ += spellsNeg ? "neg(" : "-";
    if (hasBars) out_ += '|';
    printPlain(source, false, at);
    if (hasBars) out_ += '|';
    if (spellsNeg) out_ += ')';
    if (mods & OperandMod::Sext) out_ += ')';
  }

  std::string& out_;
  const MachineInst& inst_;
  const OpInfo& row_;
  const Target& target_;
  std::string_view symbolic_;
};
}  // namespace

std::string registerName(Reg reg, unsigned dwords) {
  std::string name;
  printRegister(name, reg, dwords);
  return name;
}

void printInst(std::string& out, const MachineInst& inst, const Target& target, std::string_view symbolic) {
  Printer(out, inst, target, symbolic).print();
}

std::string toString(const MachineInst& inst, const Target& target) {
  std::string text;
  printInst(text, inst, target);
  return text;
}

std::string describeLoosely(const MachineInst& inst, const Target& target) {
  std::string text(asmName(inst.op, target));
  for (unsigned at = 0; at < unsigned{inst.resultCount} + inst.sourceCount; ++at) {
    const MachineOperand& operand = at < inst.resultCount ? inst.results[at] : inst.sources[at - inst.resultCount];
    text += at ? ", " : " ";
    if (operand.kind == Kind::Register) printRegister(text, operand.reg, operand.dwords);
    if (operand.kind == Kind::Constant) append(text, "0x{:x}", operand.constant);
    if (operand.kind == Kind::Off) text += "off";
  }
  return text;
}
}  // namespace swell
