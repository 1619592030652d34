#include "gcn/regalloc/rewrite.h"

#include <algorithm>

#include "gcn/regalloc/lower_transfers.h"
#include "gcn/regalloc/mover.h"
#include "gcn/regalloc/webs.h"
#include "ir/calling_convention.h"
#include "ir/copied_pieces.h"
#include "isa/op_info.h"

namespace swell::regalloc {
namespace {
/// The mover keeps the spare slots before this one for itself.
constexpr unsigned kFirstSlotToPushAside = 2;

void setRegister(Operand& operand, Reg reg) {
  operand.kind = Operand::Kind::Register;
  operand.reg = reg;
  operand.first = 0;
  operand.bits = 0;
  operand.flags &= uint16_t(~(OperandFlag::Fixed | OperandFlag::Kill));
}

/// On a source, EarlyClobber only meant something to the allocator.
void setSourceRegister(Operand& source, Reg reg) {
  setRegister(source, reg);
  source.flags &= uint16_t(~OperandFlag::EarlyClobber);
}

class Rewriter {
 public:
  Rewriter(const Allocation& allocation, const Liveness& liveness, const Webs& webs, const Colouring& colouring,
           Frame& frame)
      : allocation_(allocation),
        function_(allocation.function),
        liveness_(liveness),
        colouring_(colouring),
        frame_(frame),
        code_(function_, allocation.target, out_),
        mover_(allocation, colouring, frame, code_),
        homes_(function_.valueCount()) {
    for (uint32_t value = 0; value < function_.valueCount(); ++value) {
      const Web& web = webs[webs.memberOf(value).web];
      const auto column = uint32_t(webs.memberOf(value).column);
      if (web.home.kind == Home::Kind::None) {
        homes_[value] = {.place = Place::of(registerOf(web.bank, 0))};  // it is undefined
      } else {
        const Place::Kind slot = web.bank == Bank::Scalar ? Place::Kind::Lane : Place::Kind::Scratch;
        homes_[value] = {
            {.kind = web.home.kind == Home::Kind::Slot ? slot : Place::Kind::Register, .at = web.home.at + column},
            web.role.isInMemory};
      }
    }
  }

  uint32_t run() {
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      std::vector<Inst*>& insts = function_.blocks[block].insts;
      out_.clear();
      for (size_t at = 0; at < insts.size(); ++at) {
        Inst& inst = *insts[at];
        mover_.standAt(liveness_.entryPoint(block) + 1 + uint32_t(at), std::span(insts).subspan(at));
        code_.setOrigin(inst.flags & (InstFlag::ExecSetup | InstFlag::BundledWithPrevious | InstFlag::WholeWave),
                        inst.location);
        if (isCopyLike(inst)) {
          lowerCopy(inst);
        } else if (!inst.is(Pseudo::Phi) && !inst.is(Pseudo::ImplicitDef) && !inst.is(Pseudo::LaneBranch)) {
          rewrite(inst, std::span(insts).subspan(at + 1));
        }
      }
      insts = out_;
    }
    return movedDwords_;
  }

 private:
  struct ValueHome {
    Place place;
    bool isInMemory = false;
  };

  Place placeOf(const Operand& operand, unsigned dword) const {
    switch (operand.kind) {
      case Operand::Kind::Value: return homes_[operand.id()].place + (operand.first + dword);
      case Operand::Kind::Register: return Place::of(operand.reg + dword);
      case Operand::Kind::Constant: return {.kind = Place::Kind::Constant, .at = uint32_t(operand.part(dword).bits)};
      case Operand::Kind::Frame: {
        const FrameAddress address = frame_.ofObject(operand);
        return {Place::Kind::FrameAddress, address.base, uint32_t(address.offsetBytes)};
      }
      default: SWELL_UNREACHABLE("a copy of something that is no value, register, constant or frame address");
    }
  }

  bool isLive(const Operand& operand, unsigned dword) const {
    return !operand.isValue() || !liveness_.segments(liveness_.dwordIndex(operand.id(), operand.first + dword)).empty();
  }

  void lowerCopy(const Inst& inst) {
    forEachCopiedPiece(inst, [&](const Operand& to, const Operand& from) {
      if (from.isUndef()) return;
      for (unsigned dword = 0; dword < to.dwords; ++dword) {
        const Move move{placeOf(to, dword), placeOf(from, dword)};
        if (move.to != move.from && isLive(to, dword) && isLive(from, dword)) {
          moves_.push_back(move);
          movedDwords_ +=
              from.isValue() && move.from.kind == Place::Kind::Register && move.to.isRegister(bankOf(move.from.reg()));
          if (movesAllLanes(move) && !inst.has(InstFlag::WholeWave)) wideMoves_.push_back(move);
        }
      }
    });

    if (!wideMoves_.empty()) mover_.moveInactiveLanes(wideMoves_);
    if (!moves_.empty()) mover_.moveAtOnce(moves_);
  }

  bool movesAllLanes(const Move& move) const {
    const auto isWholeWave = [&](const Place& place) {
      return place.isRegister(Bank::Vector) && colouring_.wholeWaveVgprs.has(numberInBank(place.reg()));
    };
    return isWholeWave(move.to) && isWholeWave(move.from);
  }

  void rewrite(Inst& inst, std::span<Inst* const> rest) {
    bool isHomeless = false, hasFrameOperand = false;
    for (unsigned at = 0; at < inst.resultCount + inst.sourceCount; ++at) {
      Operand& operand = inst.operands()[at];
      if (!operand.isValue()) {
        hasFrameOperand |= operand.kind == Operand::Kind::Frame;
      } else if (const ValueHome& home = homes_[operand.id()]; home.isInMemory) {
        isHomeless = true;
      } else if (at < inst.resultCount) {
        setRegister(operand, home.place.reg() + operand.first);
      } else {
        setSourceRegister(operand, home.place.reg() + operand.first);
      }
    }
    if (isHomeless) bringOperandsIn(inst);
    if (inst.isHardware()) {
      if (hasFrameOperand) replaceFrameOperand(inst);
      if (!allocation_.target.hasArchitectedScratch) completePrivateBufferAccess(inst);
      out_.push_back(&inst);
    } else if (hasFrameOperand) {
      SWELL_UNREACHABLE("a frame address as the operand of a pseudo instruction");
    } else {
      lowerTransfer(function_, allocation_.target, inst, out_);
    }
    if (isHomeless) putOperandsBack(rest);
  }

  void replaceFrameOperand(Inst& inst) {
    const OpInfo& row = info(inst.op());
    for (unsigned at = 0; at < inst.sourceCount; ++at) {
      if (inst.source(at).kind != Operand::Kind::Frame) continue;
      SWELL_CHECK(row.format == Format::Scratch ? at == 1 : row.isBuffer() && at == 0);
      FrameAddress address = frame_.ofObject(inst.source(at));
      address.offsetBytes = int32_t(uint32_t(address.offsetBytes) + uint32_t(inst.mods.offset));
      frame_.pointAt(inst, at, mover_.reach(address));
    }
  }

  static void completePrivateBufferAccess(Inst& inst) {
    if (!info(inst.op()).isBuffer() || inst.sourceCount < 3 || !inst.source(1).isOff()) return;
    inst.source(1) = Operand::ofReg(kScratchDescriptor, 4);
    if (inst.source(2).isOff()) inst.source(2) = Operand::c32(0);
  }

  /// Registers that no other operand of the instruction has. Whatever they hold waits in spare slots.
  Reg borrow(const Inst& inst, const Operand& operand, unsigned dwords) {
    const Bank bank = allocation_.bankOfValue(operand);
    RegisterSet allowed = allocation_.usable[bank];
    if (bank == Bank::Vector) allowed &= ~colouring_.wholeWaveVgprs;
    if (bank == Bank::Scalar && allocation_.isCallable())
      allowed &= ~calleeSavedRegisters(bank) | colouring_.savedSgprs;
    if (allocation_.roleOf(operand).needsLowHalf) allowed &= RegisterSet::range(0, 128);
    for (const Operand& other : inst.operands())
      if (other.isReg() && bankOf(other.reg) == bank)
        allowed &= ~RegisterSet::range(numberInBank(other.reg), numberInBank(other.reg) + other.dwords);
    allowed &= ~borrowed_[bank];
    // A register that is free for the active lanes need not be for the others.
    const RegisterSet free = inst.has(InstFlag::WholeWave) ? RegisterSet{} : allowed & mover_.freeRegisters(bank);
    const RegisterSet aligned = RegisterSet::aligned(tupleAlignment(bank, dwords, allocation_.target));
    unsigned first = (free.runsOf(dwords) & aligned).lowest();
    if (first == RegisterSet::kSize) first = (allowed.runsOf(dwords) & aligned).lowest();
    if (first == RegisterSet::kSize)
      fail("the operands of one instruction do not fit the {} registers that it may use",
           allocation_.usable[bank].count());
    const Reg reg = registerOf(bank, first);
    for (unsigned dword = 0; dword < dwords; ++dword) {
      if (free.has(first + dword)) continue;
      const Place slot = mover_.spareSlot(bank, kFirstSlotToPushAside + pushedAside_[bank == Bank::Scalar]++);
      saves_.push_back({slot, Place::of(reg + dword)});
    }
    borrowed_[bank] |= RegisterSet::range(first, first + dwords);
    mover_.claim(reg, dwords);
    return reg;
  }

  void bindSource(Operand& source, Reg borrowed) {
    for (unsigned dword = 0; dword < source.dwords; ++dword)
      if (isLive(source, dword)) moves_.push_back({Place::of(borrowed + dword), placeOf(source, dword)});
    setSourceRegister(source, borrowed);
  }

  void bindResult(Operand& result, Reg borrowed) {
    for (unsigned dword = 0; dword < result.dwords; ++dword)
      if (isLive(result, dword)) results_.push_back({placeOf(result, dword), Place::of(borrowed + dword)});
    setRegister(result, borrowed);
  }

  void bringOperandsIn(Inst& inst) {
    for (Operand& source : inst.sources()) {
      if (!source.isValue()) continue;
      Operand* const tied = source.has(OperandFlag::Tied) ? &inst.result(tiedResultOf(inst, source)) : nullptr;
      const Operand original = source;
      const Reg reg = borrow(inst, source, std::max<unsigned>(source.dwords, tied ? tied->dwords : 0));
      bindSource(source, reg);
      if (tied) {
        bindResult(*tied, reg);
        continue;
      }
      // The constant bus counts a scalar that is read twice only once.
      for (Operand& other : inst.sources())
        if (other.isValue() && other.withMods(0) == original.withMods(0) && !other.has(OperandFlag::Tied))
          setSourceRegister(other, reg);
    }
    for (Operand& result : inst.results())
      if (result.isValue()) bindResult(result, borrow(inst, result, result.dwords));
    std::vector<Move> saves = saves_;
    if (!saves.empty()) mover_.moveAtOnce(saves);
    if (!moves_.empty()) mover_.moveAtOnce(moves_);
  }

  void putOperandsBack(std::span<Inst* const> rest) {
    mover_.skipTo(rest);
    if (!results_.empty()) mover_.moveAtOnce(results_);
    for (Move& save : saves_) std::swap(save.to, save.from);
    if (!saves_.empty()) mover_.moveAtOnce(saves_);
    borrowed_ = {};
    pushedAside_[0] = pushedAside_[1] = 0;
  }

  const Allocation& allocation_;
  Function& function_;
  const Liveness& liveness_;
  const Colouring& colouring_;
  Frame& frame_;
  std::vector<Inst*> out_;
  CodeBuilder code_;
  Mover mover_;
  std::vector<ValueHome> homes_;
  std::vector<Move> moves_, wideMoves_, results_, saves_;
  ByBank<RegisterSet> borrowed_;
  unsigned pushedAside_[2] = {};
  uint32_t movedDwords_ = 0;
};
}  // namespace

uint32_t rewriteOperands(const Allocation& allocation, const Liveness& liveness, const Webs& webs,
                         const Colouring& colouring, Frame& frame) {
  return Rewriter(allocation, liveness, webs, colouring, frame).run();
}
}  // namespace swell::regalloc
