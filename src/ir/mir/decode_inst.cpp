// From the operands of a line of MIR, in LLVM's order, to an instruction in Swell's.
#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "ir/mir/annotations.h"
#include "ir/mir/extras.h"
#include "ir/mir/form.h"
#include "ir/mir/opcode_names.h"
#include "ir/mir/parse_inst.h"
#include "ir/mir/register_names.h"
#include "ir/verify_operands.h"
#include "isa/inline_constants.h"
#include "isa/op_info.h"

namespace swell {
namespace {
enum class Side : uint8_t { Source, Result };

constexpr uint32_t kUnwritten = MirSpelling::Piece::kLiteral;

/// An operand, and which of the line's it came from.
struct Placed {
  Operand operand;
  uint32_t written = kUnwritten;
};

class Decoder {
 public:
  Decoder(const MirScope& scope, const WrittenMirInst& parsed, BlockId block)
      : scope_(scope), function_(scope.function), target_(scope.target), parsed_(parsed), block_(block) {
    for (uint32_t at = 0; at < parsed.operands.size(); ++at)
      (parsed.operands[at].isImplicit ? implicit_ : explicit_).push_back(at);
    if (parsed.operands.size() > UINT16_MAX) scope.source.reject(parsed.name, "too many operands");
  }

  void run() {
    if (parsed_.name.starts_with("V_DUAL_") && decodeDualPair()) return;
    const OpcodeName name = splitOpcodeName(parsed_.name);
    Inst* inst = nullptr;
    if (name.opcode == Pseudo::Phi || name.opcode == Pseudo::Pack) {
      inst = name.opcode == Pseudo::Phi ? decodePhi() : decodePack();
    } else if (name.opcode != Pseudo::Opaque) {
      inst = name.opcode.number < kFirstPseudo ? decodeHardware(name) : decodePseudo(name.opcode);
    }
    add(inst ? inst : decodeOpaque());
  }

 private:
  const ParsedOperand& written(uint32_t at) const { return parsed_.operands[at]; }

  Placed take(uint32_t at) {
    const ParsedOperand& parsed = written(at);
    if (!parsed.isText) return {parsed.operand, at};
    const bool isAsmText = parsed_.name == "SWELL_INLINE_ASM" && parsed.text.starts_with('&');
    function_.texts.push_back(isAsmText ? unquote(parsed.text.substr(1)) : std::string(parsed.text));
    return {
        Operand::ofText(uint32_t(function_.texts.size() - 1)).withFlags(parsed.operand.flags & OperandFlag::Implicit),
        at};
  }

  static void resize(Operand& constant, unsigned dwords) {
    if (constant.isConstant())
      constant = {.kind = constant.kind,
                  .mods = constant.mods,
                  .dwords = uint8_t(dwords),
                  .flags = constant.flags,
                  .reg = constant.reg,
                  .bits = dwords < 2 ? uint32_t(constant.bits) : constant.bits};
  }

  void takeAll(const std::vector<uint32_t>& list) {
    for (const uint32_t at : list) {
      Placed placed = take(at);
      resize(placed.operand, placed.operand.dwords);
      (written(at).isDefinition ? results_ : sources_).push_back(placed);
    }
  }

  Inst* build(const Inst& model) {
    std::vector<Operand> results, sources;
    for (const Placed& placed : results_) results.push_back(placed.operand);
    for (const Placed& placed : sources_) sources.push_back(placed.operand);
    return function_.createLike(model, results, sources);
  }

  /// Notes how the instruction was written, and puts it in its block.
  void add(Inst* inst) {
    inst->flags |= parsed_.flags;
    if (!parsed_.memory.empty()) inst->memory = readMemoryOperand(parsed_.memory);
    if (std::string_view words = parsed_.comment; skip(words, "; swell: "))
      while (!words.empty())
        if (const std::string_view word = takeWord(words); !applyCommentWord(*inst, word))
          scope_.source.reject(word, "unknown annotation '{}'", word);

    MirSpelling spelling{.shape = shapeOf(*inst),
                         .flags = std::string(parsed_.flagWords),
                         .name = std::string(parsed_.name),
                         .piecesBeforeName = parsed_.operandsBeforeName,
                         .symbols = std::string(parsed_.symbols),
                         .memory = std::string(parsed_.memory),
                         .opensBraces = parsed_.opensBraces};
    for (const ParsedOperand& operand : parsed_.operands)
      spelling.pieces.push_back({.text = std::string(operand.text),
                                 .tail = std::string(operand.tail),
                                 .isImplicit = operand.isImplicit,
                                 .isDefinition = operand.isDefinition});
    for (uint32_t place = 0; place < inst->operands().size(); ++place) {
      const uint32_t at = place < results_.size() ? results_[place].written : sources_[place - results_.size()].written;
      if (at == kUnwritten) continue;
      spelling.pieces[at].operand = place;
      spelling.pieces[at].original = inst->operands()[place];
    }
    function_.texts.emplace_back(parsed_.text);
    inst->note = static_cast<uint32_t>(function_.texts.size());
    function_.mirExtras->spellings.resize(inst->note);
    function_.mirExtras->spellings.back() = std::move(spelling);
    function_[block_].insts.push_back(inst);
  }

  void restart() {
    results_.clear();
    sources_.clear();
  }

  Inst* decodeOpaque() {
    restart();
    takeAll(explicit_);
    takeAll(implicit_);
    return build({.opcode = Pseudo::Opaque, .variant = effectsOfOpaque(parsed_.name)});
  }

  void expectPairs(std::string_view second) const {
    if (parsed_.operandsBeforeName != 1 || explicit_.size() % 2 == 0 || !implicit_.empty())
      scope_.source.reject(parsed_.name, "{} takes one result, and pairs of a register and a {}", parsed_.name, second);
  }

  Inst* decodePhi() {
    expectPairs("block");
    results_ = {take(0)};
    const bool isLogical = function_.hasLogicalGraph && function_.isVector(results_[0].operand);
    std::map<BlockId, uint32_t> byBlock;
    for (uint32_t at = 1; at < explicit_.size(); at += 2) byBlock[scope_.blockNamed(written(at + 1).text)] = at;
    for (const BlockId pred : isLogical ? function_[block_].logicalPreds : function_[block_].preds) {
      if (!byBlock.contains(pred))
        scope_.source.reject(parsed_.name, "the phi has no source for one of the block's predecessors");
      resize(sources_.emplace_back(take(byBlock[pred])).operand, results_[0].operand.dwords);
    }
    if (sources_.size() != byBlock.size())
      scope_.source.reject(parsed_.name, "the phi names a block that is no predecessor");
    return build({.opcode = Pseudo::Phi});
  }

  static std::optional<DwordRange> subregisterOf(const ParsedOperand& parsed) {
    std::string_view name = parsed.text;
    return skip(name, "%subreg.") && !name.ends_with("lo16") && !name.ends_with("hi16") ? findSubregister(name)
                                                                                        : std::nullopt;
  }

  Inst* decodePack() {
    if (!implicit_.empty()) return nullptr;
    expectPairs("subregister");
    results_ = {take(0)};
    std::map<unsigned, std::pair<unsigned, uint32_t>> byFirst;
    for (uint32_t at = 1; at < explicit_.size(); at += 2) {
      const std::optional<DwordRange> range = subregisterOf(written(at + 1));
      if (!range || !byFirst.try_emplace(range->first, range->dwords, at).second) return nullptr;
    }
    unsigned end = 0;
    for (const auto& [first, piece] : byFirst) {
      if (first < end) return nullptr;
      if (first > end) sources_.push_back({Operand::undef(first - end)});
      resize(sources_.emplace_back(take(piece.second)).operand, piece.first);
      end = first + piece.first;
    }
    const unsigned dwords = results_[0].operand.dwords;
    if (end > dwords) scope_.source.reject(parsed_.name, "the pieces reach beyond the result");
    if (end < dwords) sources_.push_back({Operand::undef(dwords - end)});
    return build({.opcode = Pseudo::Pack});
  }

  /// Fills the places of `shape`, whose operands are still Undef or Off, from `list`. False if a slot does not take
  /// what is written there.
  bool fillSlots(Inst& shape, std::string_view slots, std::span<const uint32_t> list) {
    for (const Operand& result : shape.results()) results_.push_back({result});
    for (const Operand& source : shape.sources()) sources_.push_back({source});
    for (size_t at = 0; at < slots.size(); ++at) {
      const char slot = slots[at];
      const ParsedOperand& parsed = written(list[at]);
      if (slot == Slot::Result0 || slot == Slot::Result1) {
        if (size_t{slot == Slot::Result1} >= results_.size()) return false;
        results_[slot == Slot::Result1] = take(list[at]);
      } else if (parsed.isDefinition) {
        return false;
      } else if (isSourceSlot(slot)) {
        if (size_t(slot - '0') >= sources_.size()) return false;
        sources_[size_t(slot - '0')] = take(list[at]);
      } else if (slot == Slot::Pair) {
        sources_[0] = take(list[at]);
        if (sources_[0].operand.dwords != 2) continue;
        sources_.push_back({sources_[0].operand.withFlags(OperandFlag::Implicit), list[at]});
        sources_[0] = {sources_[0].operand.low()};
      } else if (slot == Slot::Old) {
        sources_.emplace_back(take(list[at])).operand.flags |= OperandFlag::Implicit | OperandFlag::Tied;
      } else if (slot == Slot::Subregister) {
        const std::optional<DwordRange> range = subregisterOf(parsed);
        if (!range) return false;
        sources_.back() = {Operand::c32(range->first)};
      } else if (slots.ends_with(Slot::AllVgprs)) {
        // The callee's symbol, the stack adjustment and the register mask say nothing that the lowering needs.
        if (parsed.operand.isValue() || parsed.operand.isBlock()) return false;
      } else if (!parsed.operand.isConstant() || !setField(shape, slot, static_cast<int64_t>(parsed.operand.bits))) {
        return false;
      }
    }
    for (unsigned at = 0; at < shape.resultCount; ++at) results_[at].operand.mods = shape.result(at).mods;
    for (unsigned at = 0; at < shape.sourceCount; ++at) sources_[at].operand.mods = shape.source(at).mods;
    return true;
  }

  Inst* makeShape(Opcode opcode, unsigned resultCount, unsigned sourceCount) const {
    Inst* const shape = function_.allocate(opcode, resultCount, sourceCount);
    for (Operand& operand : shape->operands()) operand = Operand::undef(1);
    return shape;
  }

  /// Takes the implicit operands that Swell lists. The reads that the form implies only pass through.
  void takeImplicit(const MirForm& form) {
    for (const uint32_t at : implicit_) {
      const ParsedOperand& parsed = written(at);
      const auto isTaken = [at](const Placed& placed) { return placed.written == at; };
      if (std::any_of(results_.begin(), results_.end(), isTaken) ||
          std::any_of(sources_.begin(), sources_.end(), isTaken))
        continue;
      const Operand& operand = parsed.operand;
      const bool isImplied = (form.usesExec && operand.isReg(Reg::Exec)) ||
                             (form.usesMode && operand.isReg(Reg::Mode)) ||
                             (form.usesFlatScratch && operand.isReg(Reg::FlatScratch));
      if (isImplied && !parsed.isDefinition) continue;
      Placed& placed = (parsed.isDefinition ? results_ : sources_).emplace_back(take(at));
      if (parsed.tail == "(tied-def 0)") placed.operand.flags |= OperandFlag::Tied;
      // Only the first few can be taken already, and looking through more would be quadratic.
      if (results_.size() + sources_.size() > 16)
        return takeAll({std::upper_bound(implicit_.begin(), implicit_.end(), at), implicit_.end()});
    }
  }

  /// The implicit operand `reg`, for a place that Swell spells out.
  Placed takeHidden(Reg reg, unsigned dwords, Side side) {
    const bool isDefinition = side == Side::Result;
    for (const uint32_t at : implicit_) {
      if (!written(at).operand.isReg(reg) || written(at).isDefinition != isDefinition) continue;
      Placed placed = take(at);
      placed.operand.flags &= uint16_t(~OperandFlag::Implicit);
      return placed;
    }
    scope_.source.reject(parsed_.name, "missing operand 'implicit{} {}'", isDefinition ? "-def" : "",
                         mirRegisterName(reg, dwords));
  }

  Inst* decodePseudo(Opcode opcode) {
    const bool isIndexed = opcode == Pseudo::IndirectRead || opcode == Pseudo::IndirectWrite;
    Inst* shape = makeShape(opcode, 1, 1);
    if (parsed_.name.ends_with("_TERMINATOR")) shape->flags = InstFlag::Terminator;
    if (isIndexed && explicit_.size() > 1) shape->source(0) = written(explicit_[1]).operand;
    const MirForm form = formOf(*shape, function_, target_);
    if (isIndexed && form.name != parsed_.name) return nullptr;
    if (form.isVariadic) {
      takeAll(explicit_);
    } else {
      if (form.slots.size() != explicit_.size() || form.definitions != parsed_.operandsBeforeName) rejectCount(form);
      const auto sources = std::count_if(form.slots.begin(), form.slots.end(), isSourceSlot);
      const uint32_t flags = shape->flags;
      shape = makeShape(opcode, form.definitions,
                        opcode == Pseudo::IndirectWrite ? 4
                        : isIndexed                     ? 3
                                                        : static_cast<unsigned>(sources));
      shape->flags = flags;
      if (!fillSlots(*shape, form.slots, explicit_)) return nullptr;
      for (unsigned at = 0; at < sources_.size(); ++at) resize(sources_[at].operand, constantDwords(*shape, at));
    }
    if (opcode == Pseudo::IndirectWrite) {
      sources_[0].operand.flags |= OperandFlag::Tied;
      if (!form.definesM0) sources_[2] = takeHidden(Reg::M0, 1, Side::Source);
    }
    takeImplicit(form);
    return build(*shape);
  }

  unsigned constantDwords(const Inst& pseudo, unsigned at) const {
    if (pseudo.is(Pseudo::Copy)) return results_[0].operand.dwords;
    if (pseudo.is(Pseudo::ChainCall) || pseudo.is(Pseudo::ChainCallDynamic))
      return at % 2 ? target_.maskDwords() : at == 2 ? 1 : 2;
    return hasEffect(pseudo, Effect::Convergent) || pseudo.is(Pseudo::LaneBranch) ? target_.maskDwords() : 1;
  }

  [[noreturn]] void rejectCount(const MirForm& form) const {
    scope_.source.reject(parsed_.name, "{} takes {} before '=' and {} after it, not {} and {}", parsed_.name,
                         form.definitions == 1 ? "1 operand" : format("{} operands", form.definitions),
                         form.slots.size() - form.definitions, parsed_.operandsBeforeName,
                         static_cast<int64_t>(explicit_.size()) - parsed_.operandsBeforeName);
  }

  /// An instruction with the encoding, the modifiers and the empty places that the name tells of.
  Inst* makeHardwareShape(const OpcodeName& name, unsigned extraSources) const {
    const Op op = static_cast<Op>(name.opcode.number);
    const OpInfo& row = info(op);
    const bool mayLackResult = row.has(Trait::Atomic) || name.has("LDS");
    const bool lacksResult = name.has("nosdst") || (mayLackResult && !parsed_.operandsBeforeName);
    Inst* const shape = makeShape(op, lacksResult ? 0 : row.resultCount, row.sourceCount + extraSources);
    shape->encoding = name.encoding();
    if (row.isVectorAlu() && shape->encoding == Encoding::Default && !hasEncoding(op, Encoding::Default, target_))
      shape->encoding = Encoding::Short;
    if (name.has("term")) shape->flags = InstFlag::Terminator;
    Modifiers& mods = shape->mods;
    mods.offen = name.has("OFFEN") || name.has("BOTHEN");
    mods.idxen = name.has("IDXEN") || name.has("BOTHEN");
    mods.lds = name.has("LDS");
    mods.tfe = name.has("TFE");
    mods.gds = row.has(Trait::Gws);
    const auto leaveOut = [&](unsigned at, bool isAbsent) {
      if (isAbsent && at < shape->sourceCount) shape->source(at) = Operand::off();
    };
    if (row.format == Format::Export) {
      mods.exp.done = name.has("DONE");
      mods.exp.row = name.has("ROW");
    } else if (row.format == Format::Smem) {
      leaveOut(1, !name.has("SGPR"));
    } else if (row.isFlatFamily()) {
      leaveOut(0, row.has(Trait::AddressedByLane) ||
                      (row.format == Format::Scratch && (name.has("ST") || name.has("SADDR"))));
      leaveOut(1, !name.has("SADDR") && !name.has("SVS"));
    } else if (row.isBuffer()) {
      leaveOut(0, !mods.offen && !mods.idxen);
    } else if (row.format == Format::Image) {
      leaveOut(1, !row.has(Trait::Samples));
      leaveOut(2, !row.has(Trait::Stores));
    }
    return shape;
  }

  /// Finishes the places that the slots have filled, and fills those that MIR hides.
  void completePlaces(const Inst& shape) {
    const OpInfo& row = info(shape.op());
    const unsigned maskDwords = target_.maskDwords();
    for (Placed& result : results_)
      if (result.written == kUnwritten) result = takeHidden(Reg::Vcc, maskDwords, Side::Result);
    for (unsigned at = 0; at < row.sourceCount; ++at) {
      Placed& source = sources_[at];
      const OperandInfo& place = row.sources[at];
      if (source.written == kUnwritten && !source.operand.isOff()) {
        if (place.type == OperandType::Mask) source = takeHidden(Reg::Vcc, maskDwords, Side::Source);
        if (place.takes(Accepts::Tied) && results_[0].operand.isReg())
          source.operand = Operand::ofReg(results_[0].operand.reg, results_[0].operand.dwords);
      }
      if (place.takes(Accepts::Tied) || (row.isBuffer() && row.has(Trait::Atomic) && at == 3 && !results_.empty()))
        source.operand.flags |= OperandFlag::Tied;
      if (row.format == Format::Export && !(shape.mods.exp.enable >> at & 1) && source.operand.isReg() &&
          source.operand.has(OperandFlag::Undef))
        source = {Operand::off()};
      if (!source.operand.isConstant()) continue;
      const OperandType type = constantType(place.type, maskDwords);
      resize(source.operand, is64Bit(type) ? 2 : 1);
      if (is16Bit(type) || isField(type)) source.operand.bits &= 0xffff;
    }
  }

  /// llc insists on these too. With them every pass may trust the operands.
  void checkImplicit(const OpInfo& row) const {
    const auto expect = [&](uint64_t trait, const std::vector<Placed>& list, Reg reg) {
      const auto isIt = [&](const Placed& placed) { return placed.operand.isReg(reg); };
      if (row.has(trait) && std::none_of(list.begin(), list.end(), isIt))
        scope_.source.reject(parsed_.name, "missing operand 'implicit{} {}'", &list == &results_ ? "-def" : "",
                             mirRegisterName(reg, reg == Reg::Exec ? 2 : 1));
    };
    expect(Trait::WritesScc, results_, Reg::Scc);
    expect(Trait::WritesExec, results_, Reg::Exec);
    expect(Trait::ReadsScc, sources_, Reg::Scc);
  }

  Inst* decodeHardware(const OpcodeName& name) {
    // llc too reads an instruction that the chip lacks, and only refuses to encode it.
    if (!hasOp(target_, static_cast<Op>(name.opcode.number))) return nullptr;
    Inst* shape = makeHardwareShape(name, 0);
    const OpInfo& row = info(shape->op());
    MirForm form = formOf(*shape, function_, target_);
    if (const size_t more = explicit_.size() - form.slots.size();
        row.format == Format::Image && more >= 1 && more <= 4) {
      shape = makeHardwareShape(name, static_cast<unsigned>(more));
      form = formOf(*shape, function_, target_);
    }
    if (row.format == Format::Smem && name.has("SGPR") && !name.has("IMM")) std::erase(form.slots, char{Slot::Offset});
    if (name.has("write")) form.definitions = 0;
    if (form.slots.size() != explicit_.size() || form.definitions != parsed_.operandsBeforeName) {
      if (form.name == parsed_.name) rejectCount(form);
      return nullptr;
    }
    if (!fillSlots(*shape, form.slots, explicit_)) return nullptr;
    completePlaces(*shape);
    takeImplicit(form);
    checkImplicit(row);
    Inst* const inst = build(*shape);
    const auto isLoose = [](const ParsedOperand& operand) { return operand.hasLooseClass; };
    const bool isBeyondSwell = std::any_of(parsed_.operands.begin(), parsed_.operands.end(), isLoose) &&
                               !findOperandFault(*inst, function_, target_).empty();
    return isBeyondSwell ? nullptr : inst;
  }

  /// V_DUAL_MUL_F32_e32_X_ADD_F32_e32_gfx11: both results, then the sources of each half.
  bool decodeDualPair() {
    const std::string_view both = parsed_.name.substr(std::string_view("V_DUAL").size());
    const size_t cut = both.find("_X_");
    if (cut == std::string_view::npos || parsed_.operandsBeforeName != 2 || explicit_.size() < 2) return false;
    const std::string names[] = {format("V{}", both.substr(0, cut)), format("V{}", both.substr(cut + 2))};
    Inst* halves[2];
    size_t next = 2;
    for (unsigned half = 0; half < 2; ++half) {
      restart();
      const OpcodeName name = splitOpcodeName(names[half]);
      if (name.opcode.number >= kFirstPseudo ||
          !hasEncoding(static_cast<Op>(name.opcode.number), Encoding::DualSecond, target_))
        return restart(), false;
      Inst* const shape = makeHardwareShape(name, 0);
      shape->encoding = half ? Encoding::DualSecond : Encoding::DualFirst;
      const MirForm form = formOf(*shape, function_, target_);
      std::vector<uint32_t> list{explicit_[half]};
      while (list.size() < form.slots.size() && next < explicit_.size()) list.push_back(explicit_[next++]);
      if (list.size() != form.slots.size() || !fillSlots(*shape, form.slots, list)) return restart(), false;
      completePlaces(*shape);
      halves[half] = build(*shape);
    }
    restart();
    if (next != explicit_.size()) return false;
    for (Inst* const half : halves) function_[block_].insts.push_back(half);
    return true;
  }

  const MirScope& scope_;
  Function& function_;
  const Target& target_;
  const WrittenMirInst& parsed_;
  const BlockId block_;
  std::vector<uint32_t> explicit_, implicit_;
  std::vector<Placed> results_, sources_;
};
}  // namespace

void decodeInst(const MirScope& scope, const WrittenMirInst& parsed, BlockId block) {
  Decoder(scope, parsed, block).run();
}
}  // namespace swell
