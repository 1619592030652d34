#include "gcn/select/special/fold_dpp.h"

#include <algorithm>
#include <optional>

#include "gcn/select/special/families.h"
#include "ir/effects.h"
#include "ir/operand_rules.h"
#include "isa/immediates.h"
#include "isa/operand_shapes.h"

namespace swell {
namespace {
bool isDppMove(const Inst* inst) { return inst->encoding == Encoding::Dpp16 && inst->is(Op::VMovB32); }

/// The first source with which the instruction gives its second.
std::optional<uint32_t> identityOf(Op op) {
  switch (op) {
    case Op::VAddU32:
    case Op::VAddCoU32:
    case Op::VSubrevU32:
    case Op::VSubrevCoU32:
    case Op::VOrB32:
    case Op::VXorB32:
    case Op::VMaxU32: return 0;
    case Op::VAndB32:
    case Op::VMinU32: return UINT32_MAX;
    case Op::VMinI32: return INT32_MAX;
    case Op::VMaxI32: return uint32_t(INT32_MIN);
    default: return std::nullopt;
  }
}

/// A shift to the right in some banks, and one to the left in the others, exchange the lanes as one control does.
struct Exchange {
  uint8_t distance, banksShiftedRight;
  uint16_t control;
};
constexpr uint8_t kAllBanks = 0xf;
constexpr Exchange kExchanges[] = {{8, 0xc, Dpp::RowRotateRight + 8}, {4, 0xa, Dpp::RowXorMask + 4}};

bool areHalvesOf(const Exchange& exchange, DppControl right, DppControl left) {
  return right.control == Dpp::RowShiftRight + exchange.distance && right.bankMask == exchange.banksShiftedRight &&
         left.control == Dpp::RowShiftLeft + exchange.distance && (left.bankMask ^ right.bankMask) == kAllBanks &&
         left.rowMask == right.rowMask && left.boundControl == right.boundControl;
}

class DppFolder {
 public:
  DppFolder(Function& function, const Target& target)
      : function_(function), target_(target), uses_(function.valueCount()), spans_(function.valueCount()) {
    for (const Block& block : function.blocks)
      for (const Inst* const inst : block.insts)
        for (const Operand& source : inst->sources())
          if (source.isValue()) ++uses_[source.id()];
  }

  void foldIn(Block& block) {
    ++span_;
    for (Inst*& inst : block.insts) {
      if (writesExec(*inst)) ++span_;
      if (isDppMove(inst)) {
        joinHalvesOfExchange(*inst);
        spans_[inst->result().id()] = span_;
      }
      if (!inst->isHardware() || inst->encoding > Encoding::Short || info(inst->op()).unit != Unit::VectorAlu) continue;
      for (unsigned place = 0; place < std::min(inst->sourceCount, 2U); ++place) {
        const Operand& source = inst->source(place);
        if (!source.isValue() || spans_[source.id()] != span_ || uses_[source.id()] != 1) continue;
        if (Inst* const folded = fold(*inst, place, *function_.definitionOf(source))) {
          inst = folded;
          break;
        }
      }
    }
  }

 private:
  void joinHalvesOfExchange(Inst& second) const {
    const Operand old = second.sourceCount > 1 ? second.source(1) : Operand::off();
    if (!old.isValue() || spans_[old.id()] != span_ || uses_[old.id()] != 1) return;
    const Inst& first = *function_.definitionOf(old);
    if (first.sourceCount < 2 || first.source(0) != second.source(0) || first.flags != second.flags ||
        first.mods.fetchInactive != second.mods.fetchInactive)
      return;
    for (const Exchange& exchange : kExchanges) {
      const DppControl one = first.mods.dpp, other = second.mods.dpp;
      if (!areHalvesOf(exchange, one, other) && !areHalvesOf(exchange, other, one)) continue;
      if (!isValidDppControl(exchange.control, target_)) return;
      second.source(1) = first.source(1);
      second.mods.dpp.control = exchange.control;
      second.mods.dpp.bankMask = kAllBanks;
    }
  }

  bool holds(const Operand& operand, std::optional<uint32_t> constant) const {
    const Inst* const definition = function_.definitionOf(operand);
    return constant && definition && definition->is(Pseudo::Copy) && definition->source(0).isConstant(*constant);
  }

  /// Whether the instruction gives x for x and x.
  bool isIdempotent(Op op) const {
    if (op == Op::VMinF32 || op == Op::VMaxF32) return function_.attributes.f32Denormals;
    return op == Op::VAndB32 || op == Op::VOrB32 || op == Op::VMinU32 || op == Op::VMaxU32 || op == Op::VMinI32 ||
           op == Op::VMaxI32;
  }

  bool fitsShortForm(Op op, const Inst& user, std::span<const Operand> sources) const {
    const OpInfo& row = info(op);
    const auto hasOtherMods = [](const Operand& operand) {
      return operand.mods & ~(OperandMod::Neg | OperandMod::Abs);
    };
    const bool needsVcc = row.resultCount > 1 || row.has(Trait::Compare) || row.sources[2].type == OperandType::Mask;
    const bool needsLowVgprs = target_.hasTrue16 && (is16Bit(row.results[0].type) || is16Bit(row.sources[0].type));
    return hasEncoding(op, Encoding::Dpp16, target_) && user.mods == Modifiers{} && !user.result().mods &&
           std::none_of(sources.begin(), sources.end(), hasOtherMods) && !needsLowVgprs &&
           !(needsVcc && (target_.hasLongDpp || sources.size() > 2));
  }

  Inst* fold(const Inst& user, unsigned place, const Inst& move) {
    const Op op = place ? info(user.op()).commuted : user.op();
    if (op == Op::None || !hasOp(target_, op) || info(op).has(Trait::Packed | Trait::Mix) ||
        user.source(place).dwords != 1 || (user.flags ^ move.flags) & InstFlag::WholeWave ||
        user.sourceCount != info(op).sourceCount)
      return nullptr;
    std::vector<Operand> sources(user.sources().begin(), user.sources().end());
    std::swap(sources[0], sources[place]);
    sources[0] = move.source(0).withMods(sources[0].mods);
    const Encoding encoding = fitsShortForm(op, user, sources) ? Encoding::Dpp16 : Encoding::LongDpp16;
    if (!hasEncoding(op, encoding, target_) || !acceptsSources(function_, op, encoding, sources, target_))
      return nullptr;

    if (user.resultCount > 1 && uses_[user.result(1).id()]) return nullptr;
    if (move.sourceCount > 1) {
      // A lane that the move does not write must come out as the other source, which is then what it keeps.
      const Operand old = move.source(1);
      const bool givesOther = holds(old, identityOf(op)) || (isIdempotent(op) && old == sources[1] && !sources[0].mods);
      if (!givesOther || user.mods != Modifiers{} || !function_.isVector(sources[1])) return nullptr;
      sources.push_back(keptInResult(sources[1]));
    }
    Inst* const folded = function_.createLike(user, user.results(), sources);
    folded->opcode = op;
    folded->encoding = encoding;
    folded->mods.dpp = move.mods.dpp;
    if (encoding == Encoding::Dpp16 && folded->resultCount > 1)
      folded->result(1) = Operand::ofReg(Reg::Vcc, target_.maskDwords()).withFlags(OperandFlag::Dead);
    return folded;
  }

  Function& function_;
  const Target& target_;
  std::vector<uint32_t> uses_;
  std::vector<uint32_t> spans_;  ///< for the result of a move, the run of code under one exec mask that it lies in
  uint32_t span_ = 0;
};
}  // namespace

void foldDppMoves(Function& function, const Target& target) {
  std::optional<DppFolder> folder;
  for (Block& block : function.blocks) {
    if (std::none_of(block.insts.begin(), block.insts.end(), isDppMove)) continue;
    if (!folder) folder.emplace(function, target);
    folder->foldIn(block);
  }
}
}  // namespace swell
