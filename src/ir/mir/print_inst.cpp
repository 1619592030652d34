#include "ir/mir/print_inst.h"

#include <algorithm>
#include <utility>

#include "ir/mir/annotations.h"
#include "ir/mir/extras.h"
#include "ir/mir/form.h"
#include "ir/mir/register_names.h"
#include "ir/module.h"
#include "ir/pseudo.h"
#include "isa/chip_quirks.h"
#include "isa/op_info.h"

namespace swell {
namespace {
std::string addendText(int32_t addend) {
  if (addend == 0) return {};
  return addend > 0 ? format(" + {}", addend) : format(" - {}", -int64_t{addend});
}

/// LLVM keeps integers sign-extended from their width.
int64_t constantNumber(const Operand& constant, OperandType type) {
  if (type == OperandType::SignedImm16 || type == OperandType::I16 || type == OperandType::B16)
    return static_cast<int16_t>(constant.bits);
  if (type == OperandType::F16 || type == OperandType::Bf16)
    return constant.bits >= 0xfff0 ? static_cast<int16_t>(constant.bits) : int64_t(constant.bits);
  const bool isWide = constant.dwords == 2 && type != OperandType::V2F32 && type != OperandType::V2B32;
  return isWide ? static_cast<int64_t>(constant.bits) : static_cast<int32_t>(constant.bits);
}

bool isIdentical(const Operand& one, const Operand& other) { return one == other && one.flags == other.flags; }

/// An implicit exec or VCC is the whole pair in either wave size, as in LLVM's descriptions of instructions.
Operand widenMask(Operand operand) {
  if (operand.isReg(Reg::Exec) || operand.isReg(Reg::Vcc)) operand.dwords = 2;
  return operand;
}
}  // namespace

struct InstPrinter::Line {
  std::vector<std::string> results, operands;
  std::string flags, name;

  void addOnce(std::string operand) {
    if (std::find(operands.begin(), operands.end(), operand) == operands.end()) operands.push_back(std::move(operand));
  }
  void appendTo(std::string& out) const {
    for (size_t at = 0; at < results.size(); ++at)
      append(out, "{}{}", results[at], at + 1 < results.size() ? ", " : " = ");
    append(out, "{}{}", flags, name);
    for (size_t at = 0; at < operands.size(); ++at) append(out, "{}{}", at ? ", " : " ", operands[at]);
  }
};

InstPrinter::InstPrinter(const Function& function, const Target& target)
    : function_(function), target_(target), isDefined_(function.values.size()) {
  const MirExtras* const extras = function.mirExtras;
  uint32_t nextNumber = extras ? extras->nextBlockNumber : 0;
  std::vector<bool> isTaken(extras ? extras->blocks.size() : 0);
  for (const Block& block : function.blocks) {
    const bool keepsNumber = extras && block.note && !isTaken[block.note - 1];
    if (keepsNumber) isTaken[block.note - 1] = true;
    blockNumbers_.push_back(keepsNumber ? extras->blocks[block.note - 1].number : nextNumber++);
    for (const Inst* const inst : block.insts)
      for (const Operand& result : inst->results())
        if (result.isValue() && result.id() < isDefined_.size()) isDefined_[result.id()] = true;
  }
}

std::string InstPrinter::blockName(BlockId block) const {
  return format("bb.{}", index(block) < blockNumbers_.size() ? blockNumbers_[index(block)] : index(block));
}

std::string InstPrinter::classOf(ValueId id) const {
  const Value& value = function_[id];
  return function_.mirExtras && value.mirClass ? function_.mirExtras->classes[value.mirClass - 1U]
                                               : className(value, target_);
}

const MirSpelling* InstPrinter::spellingOf(const Inst& inst) const {
  const MirExtras* const extras = function_.mirExtras;
  return extras && inst.note && inst.note <= extras->spellings.size() ? &extras->spellings[inst.note - 1] : nullptr;
}

std::string InstPrinter::bareOperandText(const Operand& operand, bool isDefinition) const {
  switch (operand.kind) {
    case Operand::Kind::Off: return "off";
    case Operand::Kind::Undef: return format("undef.{}", operand.dwords);
    case Operand::Kind::Register:
      return target_.isR600() ? format("$const{}", number(operand.reg)) : mirRegisterName(operand.reg, operand.dwords);
    case Operand::Kind::Constant:
      return format("{}{}", operand.dwords == 2 ? "i64 " : "", constantNumber(operand, OperandType::None));
    case Operand::Kind::Block: return '%' + blockName(operand.block());
    case Operand::Kind::Frame: return format("%stack.{}{}", operand.id(), addendText(operand.addend()));
    case Operand::Kind::Text: return operand.id() < function_.texts.size() ? function_.texts[operand.id()] : "text?";
    case Operand::Kind::Symbol: {
      const Module* const module = function_.module;
      const bool isKnown = module && operand.id() < module->symbols.size();
      return format("{}@{}{}", operand.first ? symbolPartWord(SymbolPart(operand.first)) + ' ' : "",
                    isKnown ? quoteIfNeeded(module->symbols[operand.id()].name) : "?", addendText(operand.addend()));
    }
    case Operand::Kind::Value: break;
  }
  std::string text = format("%{}", operand.id());
  if (operand.id() >= function_.valueCount()) return text;
  if (operand.first || operand.dwords != function_[operand.value()].dwords)
    append(text, ".{}", subregisterName(operand.first, operand.dwords));
  if (isDefinition || !isDefined_[operand.id()]) append(text, ":{}", classOf(operand.value()));
  return text;
}

std::string InstPrinter::operandText(const Operand& operand, Role role, Listing listing) const {
  const bool isImplicit = listing == Listing::Implicit;
  std::string text;
  if (operand.isValue() || operand.isReg()) {
    if (isImplicit) text = role == Role::Use ? "implicit " : "implicit-def ";
    if (!isImplicit && role == Role::LateResult) text = "def ";
    if (operand.has(OperandFlag::Internal)) text += "internal ";
    if (role != Role::Use && operand.has(OperandFlag::Dead)) text += "dead ";
    if (role == Role::Use && operand.has(OperandFlag::Kill)) text += "killed ";
    if (operand.has(OperandFlag::Undef)) text += "undef ";
    if (role != Role::Use && operand.has(OperandFlag::EarlyClobber)) text += "early-clobber ";
    if (operand.has(OperandFlag::Debug)) text += "debug-use ";
    if (operand.isReg() && operand.has(OperandFlag::Renamable)) text += "renamable ";
  }
  if (!operand.isReg() && operand.has(OperandFlag::Fixed))
    append(text, "fixed({}) ", mirRegisterName(operand.reg, operand.dwords));
  return text + bareOperandText(operand, role != Role::Use);
}

std::string InstPrinter::sourceText(const Inst& inst, unsigned at) const {
  const OpInfo* const row = inst.isHardware() ? &info(inst.op()) : nullptr;
  const OperandInfo place = row && at < row->sourceCount && at < 4 ? row->sources[at] : OperandInfo{};
  if (at >= inst.sourceCount) return inst.is(Op::SEndpgm) ? "0" : "missing";
  const Operand& source = inst.source(at);
  // LLVM takes the field of a hardware register as signed where it is written, and as unsigned where it is read.
  const bool isWrittenField = place.type == OperandType::Hwreg && !inst.is(Op::SGetregB32);
  if (source.isConstant())
    return format("{}", constantNumber(source, isWrittenField ? OperandType::SignedImm16 : place.type));
  if (source.isReg(Reg::Scc) && row) return "$src_scc";
  if (row && ((source.isOff() && row->format == Format::Export) || (source.isUndef() && !function_.isSsa))) {
    const bool isTied = place.takes(Accepts::Tied) && inst.result().isReg();
    const Reg any = isTied ? inst.result().reg : place.takes(Accepts::Vgpr) || !place.accepts ? vgpr(0) : sgpr(0);
    return "undef " + mirRegisterName(any, std::max<unsigned>(source.dwords, 1));
  }
  return operandText(source, Role::Use);
}

std::string InstPrinter::slotText(const Inst& inst, char slot, Role role) const {
  if (isSourceSlot(slot)) return sourceText(inst, unsigned(slot - '0'));
  switch (slot) {
    case Slot::Result0:
    case Slot::Result1: {
      const unsigned at = slot == Slot::Result1;
      if (at >= inst.resultCount) return "missing";
      // LLVM takes the first register of an indexed write for a source.
      if (role == Role::LateResult) return "undef " + bareOperandText(inst.result(at), true);
      return operandText(inst.result(at), role);
    }
    case Slot::Old:
      for (const Operand& source : inst.sources())
        if (source.has(OperandFlag::Tied) && !source.isUndef()) return operandText(source, Role::Use);
      return inst.resultCount && inst.result().isReg() ? "undef " + bareOperandText(inst.result(), false) : "undef.1";
    case Slot::Subregister: {
      const unsigned at = inst.is(Pseudo::IndirectRead) ? 2 : 3;
      return at < inst.sourceCount ? format("%subreg.sub{}", inst.source(at).id()) : "missing";
    }
    case Slot::Pair: {
      const Operand& data = inst.source(0);
      const bool hasPair = data.isReg() || (data.isValue() && data.first + 2 <= function_[data.value()].dwords);
      return hasPair ? operandText(data.part(0, 2), Role::Use) : sourceText(inst, 0);
    }
    case Slot::AllVgprs: return "amdgpu_allvgprs";
    default: return format("{}", fieldOf(inst, slot));
  }
}

void InstPrinter::addAsWritten(Line& line, const Inst& inst, const MirSpelling& spelling) const {
  line.flags = spelling.flags;
  line.name = spelling.name;
  for (size_t at = 0; at < spelling.pieces.size(); ++at) {
    const MirSpelling::Piece& piece = spelling.pieces[at];
    const bool isBeforeName = at < spelling.piecesBeforeName;
    std::vector<std::string>& list = isBeforeName ? line.results : line.operands;
    if (piece.operand >= inst.operands().size()) {
      list.push_back(piece.text);
      continue;
    }
    const Operand& operand = inst.operands()[piece.operand];
    const bool isNumbered = operand.isValue() || operand.isBlock();
    if (operand.isReg(Reg::Vcc) && piece.isImplicit) {
      list.push_back(operandText(widenMask(operand), piece.isDefinition ? Role::Result : Role::Use, Listing::Implicit));
    } else if (!isNumbered && isIdentical(operand, piece.original)) {
      list.push_back(piece.text);
    } else if (operand.isConstant() && piece.operand >= inst.resultCount) {
      list.push_back(sourceText(inst, piece.operand - inst.resultCount));
    } else {
      const Role role = isBeforeName ? Role::Result : piece.isDefinition ? Role::LateResult : Role::Use;
      std::string text = operandText(operand, role, piece.isImplicit ? Listing::Implicit : Listing::Explicit);
      if (piece.tail.starts_with('.')) {
        const size_t name = text.find('%'), rest = text.find(':');
        text = text.substr(0, std::min(text.find('.', name), rest)) + piece.tail +
               text.substr(std::min(rest, text.size()));
      } else {
        text += piece.tail;
      }
      list.push_back(std::move(text));
    }
  }
}

void InstPrinter::addExplicit(Line& line, const Inst& inst, const MirForm& form) const {
  for (size_t at = 0; at < form.slots.size(); ++at) {
    const bool isBeforeName = at < form.definitions;
    (isBeforeName ? line.results : line.operands)
        .push_back(slotText(inst, form.slots[at], isBeforeName ? Role::Result : Role::LateResult));
  }
  if (!form.isVariadic) return;
  for (const Operand& result : inst.results())
    if (!result.has(OperandFlag::Implicit))
      line.results.push_back(modifierWords(result.mods) + operandText(result, Role::Result));
  for (const Operand& source : inst.sources()) {
    if (source.has(OperandFlag::Implicit)) continue;
    const bool isAsmText = source.kind == Operand::Kind::Text && inst.is(Pseudo::InlineAsm);
    const std::string text =
        isAsmText ? '&' + quoteIfNeeded(bareOperandText(source, false)) : operandText(source, Role::Use);
    line.operands.push_back((source.has(OperandFlag::Tied) ? "tied " : "") + modifierWords(source.mods) + text);
  }
}

void InstPrinter::addImplicit(Line& line, const Inst& inst, const MirForm& form) const {
  if (form.endsWithTuple) return addIndexedTuple(line, inst, form);
  const auto isNamed = [&](char slot) { return form.slots.find(slot) != std::string::npos; };
  const auto require = [&](bool isNeeded, std::span<const Operand> listed, Reg reg, unsigned dwords, Role role) {
    const auto isImplicitOne = [&](const Operand& operand) {
      return operand.isReg(reg) && operand.has(OperandFlag::Implicit);
    };
    if (isNeeded && std::none_of(listed.begin(), listed.end(), isImplicitOne))
      line.addOnce(operandText(Operand::ofReg(reg, dwords), role, Listing::Implicit));
  };
  const bool keepsWidth = inst.is(Pseudo::Copy) || form.isVariadic;

  require(form.definesExec, inst.results(), Reg::Exec, 2, Role::Result);
  for (unsigned at = 0; at < inst.resultCount; ++at) {
    const Operand& result = inst.result(at);
    const bool isExplicit =
        form.isVariadic ? !result.has(OperandFlag::Implicit) : at < 2 && isNamed(at ? Slot::Result1 : Slot::Result0);
    if (!isExplicit && !result.isOff())
      line.operands.push_back(operandText(keepsWidth ? result : widenMask(result), Role::Result, Listing::Implicit));
  }
  require(form.definesVcc, inst.results(), Reg::Vcc, 2, Role::Result);
  require(form.definesScc, inst.results(), Reg::Scc, 1, Role::Result);
  require(form.definesM0, inst.results(), Reg::M0, 1, Role::Result);
  require(form.definesMode, inst.results(), Reg::Mode, 1, Role::Result);

  require(form.usesMode, inst.sources(), Reg::Mode, 1, Role::Use);
  for (unsigned at = 0; at < inst.sourceCount; ++at) {
    const Operand& source = inst.source(at);
    const bool isImplicit = source.has(OperandFlag::Implicit);
    const bool isExplicit = form.isVariadic ? !isImplicit : at < 8 && isNamed(char('0' + at));
    if (isNamed(Slot::Pair) && function_.isVector(source)) continue;
    const bool isOld = source.has(OperandFlag::Tied) && isNamed(Slot::Old);
    if (isExplicit || isOld || !(source.isReg() || source.isValue() || source.has(OperandFlag::Fixed))) continue;
    const bool showsTie = isImplicit && source.has(OperandFlag::Tied) && form.definitions;
    line.operands.push_back(operandText(keepsWidth ? source : widenMask(source), Role::Use, Listing::Implicit) +
                            (showsTie ? "(tied-def 0)" : ""));
  }
  require(form.usesVcc, inst.sources(), Reg::Vcc, 2, Role::Use);
  require(form.usesScc, inst.sources(), Reg::Scc, 1, Role::Use);
  require(form.usesM0, inst.sources(), Reg::M0, 1, Role::Use);
  require(form.usesExec, inst.sources(), Reg::Exec, 2, Role::Use);
  require(form.usesFlatScratch, inst.sources(), Reg::FlatScratch, 2, Role::Use);
}

void InstPrinter::addIndexedTuple(Line& line, const Inst& inst, const MirForm& form) const {
  line.operands.push_back("implicit $m0");
  if (form.usesExec) line.operands.push_back("implicit $exec");
  std::string tie;
  for (const Operand& result : inst.results()) {
    if (!result.has(OperandFlag::Implicit)) continue;
    tie = format("(tied-def {})", line.results.size() + line.operands.size());
    line.operands.push_back(operandText(result, Role::Result, Listing::Implicit));
  }
  for (const Operand& source : inst.sources())
    if (source.has(OperandFlag::Implicit) && !source.isReg(Reg::M0))
      line.operands.push_back(operandText(source, Role::Use, Listing::Implicit) + std::exchange(tie, ""));
}

/// A Phi's sources with their blocks, or a Pack's with their subregisters.
void InstPrinter::addPairs(Line& line, const Inst& inst, const Block* block) const {
  line.results.push_back(operandText(inst.result(), Role::Result));
  const bool isLogical = function_.hasLogicalGraph && function_.isVector(inst.result());
  const BlockList* const preds = !block ? nullptr : isLogical ? &block->logicalPreds : &block->preds;
  unsigned first = 0;
  for (unsigned at = 0; at < inst.sourceCount; ++at) {
    const Operand& source = inst.source(at);
    line.operands.push_back(operandText(source, Role::Use));
    if (inst.is(Pseudo::Pack)) {
      line.operands.push_back("%subreg." + subregisterName(first, source.dwords));
      first += source.dwords;
    } else if (preds) {
      line.operands.push_back(at < preds->size() ? '%' + blockName((*preds)[at]) : "missing");
    }
  }
}

/// In a form that llc reads: the operands are there for what they read and write.
void InstPrinter::addInlineAsm(Line& line, const Inst& inst) const {
  line.name = "INLINEASM";
  line.operands = {'&' + quoteIfNeeded(bareOperandText(inst.source(0), false) + ' '), "1"};
  for (const Operand& result : inst.results())
    if (result.isReg()) line.operands.push_back(operandText(result, Role::Result, Listing::Implicit));
  for (const Operand& source : inst.sources())
    if (source.isReg()) line.operands.push_back(operandText(source, Role::Use, Listing::Implicit));
}

void InstPrinter::print(std::string& out, const Inst& inst, const Block* block) const {
  const MirSpelling* const spelling = spellingOf(inst);
  const bool hasPairs = (inst.is(Pseudo::Phi) || inst.is(Pseudo::Pack)) && inst.resultCount;
  Line line{.flags = flagWords(inst.flags)};
  if (spelling && !inst.is(Pseudo::Phi) && spelling->shape == shapeOf(inst)) {
    addAsWritten(line, inst, *spelling);
  } else if (inst.is(Pseudo::InlineAsm) && !function_.isSsa && inst.sourceCount) {
    addInlineAsm(line, inst);
  } else {
    const bool isForeign = !inst.isHardware() && !inst.isPseudo();
    const MirForm form =
        isForeign ? MirForm{.name = foreignName(inst), .isVariadic = true} : formOf(inst, function_, target_);
    line.name = spelling && (inst.is(Pseudo::Opaque) || inst.is(Pseudo::DebugValue)) ? spelling->name : form.name;
    hasPairs ? addPairs(line, inst, block) : addExplicit(line, inst, form);
    if (!hasPairs) addImplicit(line, inst, form);
  }
  if (spelling && !spelling->symbols.empty()) line.operands.push_back(spelling->symbols);
  line.appendTo(out);
  const std::string memory = spelling && !spelling->memory.empty() ? spelling->memory : memoryOperandText(inst);
  if (!memory.empty()) append(out, " :: {}", memory);
}

void InstPrinter::printDualPair(std::string& out, const Inst& first, const Inst& second) const {
  Line line{.name = "V_DUAL"};
  Line implicit;
  for (const Inst* const half : {&first, &second}) {
    const MirForm form = formOf(*half, function_, target_);
    append(line.name, "{}{}", half == &first ? "" : "_X", std::string_view(form.name).substr(1));
    addExplicit(line, *half, form);
    addImplicit(implicit, *half, form);
  }
  append(line.name, "_{}", generationName(target_));
  for (std::string& operand : implicit.operands) line.addOnce(std::move(operand));
  line.appendTo(out);
}
}  // namespace swell
