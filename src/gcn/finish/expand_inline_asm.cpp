#include "gcn/finish/expand_inline_asm.h"

#include <algorithm>
#include <charconv>

#include "ir/edit_blocks.h"
#include "ir/module.h"
#include "ir/pseudo.h"
#include "isa/assembler/parse_inst.h"
#include "isa/decode.h"
#include "isa/op_info.h"
#include "isa/print.h"
#include "object/bytes.h"
#include "object/disassemble.h"

namespace swell {
namespace {
std::string spell(const Function& function, const Operand& operand) {
  if (operand.isReg()) return registerName(operand.reg, operand.dwords);
  if (operand.kind == Operand::Kind::Symbol) return quotedName(function.module->symbols[operand.id()].name);
  if (!operand.isConstant()) fail("an operand of inline assembly is neither a register, a constant nor a symbol");
  return format("{}",
                operand.dwords < 2 ? int64_t{static_cast<int32_t>(operand.bits)} : static_cast<int64_t>(operand.bits));
}

/// Fills in "$0", "${0}", "${0:n}", "$$" and "${:uid}".
std::string substituteOperands(const Function& function, const Inst& inst, unsigned serial) {
  std::vector<Operand> operands;
  for (const Operand& operand : inst.operands())
    if (!operand.has(OperandFlag::Implicit) && operand.kind != Operand::Kind::Text) operands.push_back(operand);
  std::string text;
  for (std::string_view rest = function.texts[inst.source(0).id()];;) {
    const size_t dollar = rest.find('$');
    text += rest.substr(0, dollar);
    if (dollar == rest.npos) return text;
    rest.remove_prefix(dollar + 1);
    const bool hasBraces = rest.starts_with('{');
    const size_t end = hasBraces               ? rest.find('}')
                       : rest.starts_with('$') ? 1
                                               : std::min(rest.size(), rest.find_first_not_of("0123456789"));
    if (end == rest.npos) fail("a '${{' in inline assembly is not closed");
    const std::string_view key = rest.substr(hasBraces, end - hasBraces);
    rest.remove_prefix(end + hasBraces);

    size_t number = operands.size();
    std::from_chars(key.data(), key.data() + key.size(), number);
    if (key == "$" || key == ":comment" || key == ":private") {
      text += key == "$" ? "$" : key == ":comment" ? ";" : ".L";
    } else if (key == ":uid") {
      append(text, "{}", serial);
    } else if (number < operands.size()) {
      append(text, fmt::runtime(key.ends_with(":n") ? "-({})" : "{}"), spell(function, operands[number]));
    } else {
      fail("inline assembly names the operand '${}', but has {}", key, operands.size());
    }
  }
}

Operand fromMachine(const MachineOperand& operand, unsigned constantDwords) {
  if (operand.kind == MachineOperand::Kind::Off) return Operand::off();
  const bool isRegister = operand.kind == MachineOperand::Kind::Register;
  return (isRegister ? Operand::ofReg(operand.reg, operand.dwords)
                     : Operand::constant(operand.constant, constantDwords))
      .withMods(operand.mods);
}

/// Labels are shared by the function's statements, as they are in an assembler's text.
class Expander final : SymbolScope {
 public:
  Expander(Function& function, const Target& target) : function_(function), target_(target) {}

  void run() {
    const uint32_t count = function_.blockCount();
    for (uint32_t at = 0; at < count; ++at) expandBlock(BlockId(at));
    for (const auto& [name, label] : labels_)
      if (labelPieces_[label] == kNoPiece)
        fail("inline assembly uses '{}', which is not defined", name.substr(0, name.find('#')));
    if (!pieces_.empty()) cutBlocks(count);
  }

 private:
  static constexpr uint32_t kNoPiece = ~0U;
  /// A block that starts within an old one.
  struct Piece {
    BlockId whole;
    size_t start;
    BlockId own = BlockId::None;
  };

  uint32_t labelNamed(const std::string& name) {
    const auto [entry, isNew] = labels_.emplace(name, labelPieces_.size());
    if (isNew) labelPieces_.push_back(kNoPiece);
    return entry->second;
  }

  Quantity lookUp(const std::string& name) override {
    if (const auto constant = constants_.find(name); constant != constants_.end()) return {constant->second};
    const std::vector<Symbol>& symbols = function_.module->symbols;
    const auto symbol = std::find_if(symbols.begin(), symbols.end(), [&](const Symbol& it) { return it.name == name; });
    if (symbol != symbols.end() && !labels_.contains(name))
      return {.symbol = uint32_t(symbol - symbols.begin()), .isLate = true};
    // Each label is a section of its own, since code may yet come between two.
    const uint32_t label = labelNamed(name);
    return {.symbol = label, .section = label, .isLate = true};
  }

  void expandBlock(BlockId id) {
    std::vector<Inst*>& insts = function_[id].insts;
    if (std::none_of(insts.begin(), insts.end(), [](const Inst* inst) { return inst->is(Pseudo::InlineAsm); })) return;
    block_ = id;
    out_.clear();
    for (Inst* inst : insts) inst->is(Pseudo::InlineAsm) ? expand(*inst) : out_.push_back(inst);
    insts.swap(out_);
  }

  void expand(const Inst& statement) {
    const std::string text = substituteOperands(function_, statement, serial_++);
    location_ = statement.location;
    Scanner scanner(text);
    try {
      for (; !scanner.atEnd(); scanner.endLine()) readLine(scanner);
      flushWords();
    } catch (Error& error) {
      const std::string place = error.line ? format(" at {}:{}", error.line, error.column) : "";
      Error placed{.message = format("in inline assembly{}: {}", place, error.message)};
      for (Scanner lines(text); error.line--; lines.accept("\n"))
        placed.notes = {format("the line is: {}", lines.takeRestOfLine())};
      throw placed;
    }
  }

  void readLine(Scanner& scanner) {
    for (std::string name; !(name = acceptLabel(scanner, *this)).empty();) {
      flushWords();
      const uint32_t label = labelNamed(name);
      if (labelPieces_[label] != kNoPiece) scanner.refuse("'{}' is already defined", name);
      labelPieces_[label] = startPiece();
    }
    if (scanner.atLineEnd()) return;
    if (scanner.peek() == '.') return readDirective(scanner);
    flushWords();
    const size_t start = scanner.position();
    const ParsedInst parsed = parseInst(scanner, *this, target_);
    if (info(parsed.halves[0].op).has(Trait::Branch) && !parsed.hasReference)
      scanner.refuseAt(start, "a branch needs a label, since waits may come between the instructions");
    for (unsigned half = 0; half < parsed.count; ++half) {
      Inst& inst = add(parsed.halves[half]);
      if (parsed.hasReference && parsed.referringHalf == half) refer(scanner, parsed, inst);
    }
  }

  void readDirective(Scanner& scanner) {
    if (scanner.acceptWord(".set") || scanner.acceptWord(".equ")) {
      const std::string name = scanner.takeName();
      scanner.expect(",");
      const int64_t value = parseInteger(scanner, *this, INT64_MIN, INT64_MAX);
      constants_[name] = value;
      return;
    }
    if (!scanner.acceptWord(".long") && !scanner.acceptWord(".int"))
      scanner.refuse("the directive '{}' is not supported here", scanner.peekWord());
    do appendBytes(words_, static_cast<uint32_t>(parseInteger(scanner, *this, INT32_MIN, UINT32_MAX)));
    while (scanner.accept(","));
  }

  /// Instructions that the text gives as numbers.
  void flushWords() {
    for (std::string_view rest = words_; !rest.empty();) {
      MachineInst halves[2];
      const unsigned count = decode(rest, target_, halves);
      if (!count || info(halves[0].op).has(Trait::Branch))
        fail("its .long is a branch, or no instruction of {}", target_.name);
      for (unsigned half = 0; half < count; ++half) add(halves[half]);
      rest.remove_prefix(halves[0].sizeBytes);
    }
    words_.clear();
  }

  void refer(Scanner& scanner, const ParsedInst& parsed, Inst& inst) {
    const Quantity& value = parsed.reference;
    const bool isLabel = value.section != Quantity::kNone, isBranch = info(inst.op()).has(Trait::Branch);
    if (isLabel != isBranch ||
        (isBranch ? value.number != 0 : value.specifier == Specifier::None || value.number != int32_t(value.number)))
      scanner.refuseAt(
          parsed.referencePosition,
          isBranch ? "expected a label"
                   : "expected a register, a number, or a symbol of the module with a specifier such as @rel32@lo");
    if (isBranch) return branches_.push_back({&inst, value.symbol, uint32_t(pieces_.size() - 1)});
    inst.source(parsed.referringSource) =
        Operand::ofSymbol(SymbolId(value.symbol), 1, int32_t(value.number), SymbolPart(value.specifier));
    // The addend counts the bytes from s_getpc.
    inst.flags |= InstFlag::BundledWithPrevious;
  }

  Inst& add(const MachineInst& machine) {
    const OpInfo& row = info(machine.op);
    std::vector<Operand> results, sources;
    for (unsigned at = 0; at < machine.resultCount; ++at) results.push_back(fromMachine(machine.results[at], 1));
    for (unsigned at = 0; at < machine.sourceCount; ++at)
      sources.push_back(
          fromMachine(machine.sources[at], at < row.sourceCount && is64Bit(row.sources[at].type) ? 2 : 1));
    if (row.has(Trait::TiedResult)) sources.back().flags |= OperandFlag::Tied;
    const auto imply = [](std::vector<Operand>& operands, bool isUsed, Reg reg, unsigned dwords = 1) {
      if (isUsed) operands.push_back(Operand::ofReg(reg, dwords).withFlags(OperandFlag::Implicit));
    };
    imply(results, row.has(Trait::WritesExec), Reg::Exec, target_.maskDwords());
    imply(results, row.has(Trait::WritesScc), Reg::Scc);
    imply(results, row.has(Trait::WritesM0), Reg::M0);
    imply(sources, row.has(Trait::ReadsScc), Reg::Scc);
    imply(sources, row.has(Trait::ReadsVcc), Reg::Vcc, target_.maskDwords());
    imply(sources, readsM0(machine.op, machine.mods, target_), Reg::M0);
    // DPP and SDWA may keep lanes or bytes of the result.
    const bool keepsPart =
        machine.encoding >= Encoding::Dpp16 && machine.encoding <= Encoding::Sdwa && machine.resultCount;
    imply(sources, keepsPart && isVgpr(machine.results[0].reg), machine.results[0].reg, machine.results[0].dwords);

    Inst* inst = function_.create(machine.op, results, sources);
    inst->encoding = machine.encoding;
    inst->mods = machine.mods;
    inst->flags =
        InstFlag::Pinned | (machine.encoding == Encoding::DualSecond ? uint32_t{InstFlag::BundledWithPrevious} : 0);
    inst->location = location_;
    out_.push_back(inst);
    if (row.has(Trait::Terminator)) startPiece();
    return *inst;
  }

  uint32_t startPiece() {
    pieces_.push_back({block_, out_.size()});
    return static_cast<uint32_t>(pieces_.size() - 1);
  }

  void link(BlockId from, BlockId to) {
    const BlockList& succs = function_[from].succs;
    if (std::find(succs.begin(), succs.end(), to) == succs.end()) addEdge(function_, from, to);
  }

  /// The block before a piece.
  BlockId before(size_t at) const {
    return at && pieces_[at - 1].whole == pieces_[at].whole ? pieces_[at - 1].own : pieces_[at].whole;
  }

  void cutBlocks(uint32_t oldCount) {
    // From the back, so that each instruction moves once.
    for (size_t at = pieces_.size(); at--;)
      pieces_[at].own = splitBlock(function_, pieces_[at].whole, pieces_[at].start);
    std::vector<BlockId> order;
    size_t next = 0;
    for (uint32_t old = 0; old < oldCount; ++old) {
      order.push_back(BlockId(old));
      for (; next < pieces_.size() && index(pieces_[next].whole) == old; ++next) {
        const std::vector<Inst*>& insts = function_[order.back()].insts;
        const OpInfo* last = !insts.empty() && insts.back()->isHardware() ? &info(insts.back()->op()) : nullptr;
        if (!last || !last->has(Trait::Terminator) || last->has(Trait::Conditional))
          link(order.back(), pieces_[next].own);
        order.push_back(pieces_[next].own);
      }
    }
    for (const Branch& branch : branches_) {
      const BlockId to = pieces_[labelPieces_[branch.label]].own;
      branch.inst->source(0) = Operand::ofBlock(to);
      link(before(branch.nextPiece), to);
    }
    function_.hasOrderedLoops = false;
    reorderBlocks(function_, order);
  }

  struct Branch {
    Inst* inst;
    uint32_t label, nextPiece;
  };

  Function& function_;
  const Target& target_;
  BlockId block_ = BlockId::None;
  std::vector<Inst*> out_;
  std::string words_;
  unsigned serial_ = 0;
  uint32_t location_ = 0;
  std::map<std::string, int64_t> constants_;
  std::map<std::string, uint32_t> labels_;
  std::vector<uint32_t> labelPieces_;
  std::vector<Piece> pieces_;
  std::vector<Branch> branches_;
};
}  // namespace

void expandInlineAsm(Function& function, const Target& target) {
  if (!function.texts.empty()) Expander(function, target).run();
}
}  // namespace swell
