#include "gcn/regalloc/mover.h"

#include <algorithm>

#include "ir/effects.h"
#include "isa/inline_constants.h"
#include "isa/op_info.h"

namespace swell::regalloc {
namespace {
using Kind = Place::Kind;
/// The first spare slot breaks cycles, and the second holds a VGPR that is borrowed for one move.
constexpr unsigned kCycleSlot = 0, kBorrowSlot = 1;

Operand operandOf(const Place& place, unsigned dwords = 1) { return Operand::ofReg(place.reg(), dwords); }
bool isConstant(const Place& place) {
  return place.kind == Kind::Constant || (place.kind == Kind::FrameAddress && place.base == Reg::None);
}
/// The apertures and the condition bits have no halves that a move could name by itself.
bool isPlainRegister(const Place& place) {
  return place.kind == Kind::Register && (!isScalar(place.reg()) || place.reg() < Reg::Mode);
}

/// Where accumulator registers have a file of their own, only VGPRs and inline constants reach it.
bool needsVgprOnTheWay(const Place& to, const Place& from) {
  if (from.isRegister(Bank::Accumulator)) return !to.isRegister(Bank::Vector);
  const bool isInline = isConstant(from) && isInlineConstant(from.at, OperandType::B32);
  return to.isRegister(Bank::Accumulator) && !from.isRegister(Bank::Vector) && !isInline;
}
}  // namespace

RegisterSet Mover::freeRegisters(Bank bank) {
  if (!hasBusy_) {
    for (const Bank each : kBanks) {
      const Timeline& timeline = colouring_.timelines[each];
      busy_[each] = timeline.isSetUp() ? timeline.taken(point_ - 1, point_ + 1) : RegisterSet{};
    }
    busy_[Bank::Vector] |= colouring_.wholeWaveVgprs;
    // The prologue already knows which scalars it saves.
    if (allocation_.isCallable()) busy_[Bank::Scalar] |= calleeSavedRegisters(Bank::Scalar) & ~colouring_.savedSgprs;
    hasBusy_ = true;
  }
  return allocation_.usable[bank] & ~busy_[bank];
}

void Mover::claim(Reg first, unsigned dwords) {
  freeRegisters(bankOf(first));
  busy_[bankOf(first)] |= RegisterSet::range(numberInBank(first), numberInBank(first) + dwords);
}

Place Mover::spareSlot(Bank bank, unsigned which) {
  if (bank == Bank::Scalar) {
    if (which >= colouring_.spareLanes) fail("an instruction has more scalar operands than there are SGPRs for");
    return {.kind = Kind::Lane, .at = colouring_.laneSlots + which};
  }
  constexpr uint32_t kUnassigned = UINT32_MAX;
  if (spareScratch_.size() <= which) spareScratch_.resize(which + 1, kUnassigned);
  if (spareScratch_[which] == kUnassigned) spareScratch_[which] = frame_.addSlot();
  return {.kind = Kind::Scratch, .at = spareScratch_[which]};
}

Reg Mover::scalarTemporary() {
  const RegisterSet free = freeRegisters(Bank::Scalar);
  return free.empty() ? allocation_.reserveSgpr : sgpr(free.lowest());
}

bool Mover::isSccLive() const {
  constexpr size_t kFarthest = 32;
  for (const Inst* inst : rest_.first(std::min(rest_.size(), kFarthest))) {
    if (readsRegister(*inst, Reg::Scc)) return true;
    if (writesRegister(*inst, Reg::Scc) || inst->is(Pseudo::Call)) return false;
  }
  return rest_.size() > kFarthest;
}

FrameAddress Mover::reach(FrameAddress address) {
  if (frame_.reaches(address)) return address;
  const bool needsSum = address.base != Reg::None;
  return frame_.bringInReach(code_, address, scalarTemporary(), needsSum && isSccLive() ? Scc::Live : Scc::Dead);
}

uint32_t& Mover::readersOf(const Place& place) {
  std::vector<uint32_t>& readers = readers_[static_cast<unsigned>(place.kind)];
  if (place.at >= readers.size()) readers.resize(std::max<size_t>(2 * size_t{place.at}, kRegCount));
  return readers[place.at];
}

void Mover::moveAtOnce(std::vector<Move>& moves) {
  if (moves.size() == 1) {
    move(moves[0].to, moves[0].from);
    return moves.clear();
  }
  std::sort(moves.begin(), moves.end(), [](const Move& left, const Move& right) {
    return left.to.kind != right.to.kind ? left.to.kind < right.to.kind : left.to.at < right.to.at;
  });
  // Values that share a register because they are equal may each ask for the same move.
  moves.erase(
      std::unique(moves.begin(), moves.end(), [](const Move& left, const Move& right) { return left.to == right.to; }),
      moves.end());
  for (const Move& each : moves)
    if (each.from.isStorage()) ++readersOf(each.from);
  while (!moves.empty()) {
    const size_t before = moves.size();
    moveReady(moves);
    if (moves.size() == before) breakCycle(moves);
  }
}

void Mover::moveInactiveLanes(std::vector<Move>& moves) {
  const Operand exec = Operand::ofReg(Reg::Exec, allocation_.target.maskDwords());
  const Op invert = exec.dwords == 2 ? Op::SNotB64 : Op::SNotB32;
  const Place scc = Place::of(Reg::Scc), keeper = Place::of(scalarTemporary());
  const bool keepsScc = isSccLive();
  if (keepsScc) move(keeper, scc);
  code_.add(invert, {exec, CodeBuilder::deadScc()}, {exec});
  moveAtOnce(moves);
  code_.add(invert, {exec, CodeBuilder::deadScc()}, {exec});
  if (keepsScc) move(scc, keeper);
}

/// How many of the leading moves one access to scratch can do.
unsigned Mover::runLength(std::span<const Move> moves) {
  const Move& first = moves[0];
  const Place& registers = first.to.kind == Kind::Scratch ? first.from : first.to;
  if (registers.kind != Kind::Register || isScalar(registers.reg())) return 1;
  if (allocation_.target.alignsVgprTuples && registers.at % 2) return 1;
  unsigned length = 1;
  while (length < std::min<size_t>(moves.size(), frame_.widestAccess()) && moves[length].to == first.to + length &&
         moves[length].from == first.from + length && (registers.at + length) % 256 && isReady(moves[length]))
    ++length;
  return length;
}

void Mover::moveReady(std::vector<Move>& moves) {
  size_t kept = 0;
  for (size_t at = 0; at < moves.size();) {
    const Move first = moves[at];
    if (!isReady(first)) {
      moves[kept++] = moves[at++];
      continue;
    }
    unsigned length = 1;
    if (first.to.kind == Kind::Scratch || first.from.kind == Kind::Scratch) {
      length = runLength(std::span(moves).subspan(at));
      move(first.to, first.from, length);
    } else if (at + 1 < moves.size() && isReady(moves[at + 1]) && movePair(first, moves[at + 1])) {
      length = 2;
    } else {
      move(first.to, first.from);
    }
    for (; length; --length, ++at)
      if (moves[at].from.isStorage()) --readersOf(moves[at].from);
  }
  moves.resize(kept);
}

void Mover::breakCycle(std::vector<Move>& moves) {
  const Place to = moves.back().to, from = moves.back().from;
  const Bank bank = to.kind == Kind::Lane || to.isRegister(Bank::Scalar) ? Bank::Scalar : Bank::Vector;
  const bool areVgprs = to.isRegister(Bank::Vector) && from.isRegister(Bank::Vector);
  const RegisterSet free = freeRegisters(bank);
  Place keeper = from;  // where what `to` holds ends up
  if (areVgprs && hasOp(allocation_.target, Op::VSwapB32)) {
    code_.add(Op::VSwapB32, {operandOf(to), operandOf(from)}, {operandOf(from), operandOf(to)}, Encoding::Short);
  } else if (areVgprs) {
    for (const Place& into : {to, from, to})
      code_.add(Op::VXorB32, {operandOf(into)}, {operandOf(to), operandOf(from)}, Encoding::Short);
  } else {
    if (!free.empty()) {
      keeper = Place::of(registerOf(bank, free.lowest()));
      claim(keeper.reg(), 1);
    } else if (bank == Bank::Scalar && !colouring_.spareLanes) {
      keeper = Place::of(allocation_.reserveSgpr);
    } else {
      keeper = spareSlot(bank, kCycleSlot);
    }
    move(keeper, to);
    move(to, from);
  }
  moves.pop_back();
  --readersOf(from);
  const auto reader = std::find_if(moves.begin(), moves.end(), [&](const Move& each) { return each.from == to; });
  --readersOf(to);
  if (reader->to == keeper) {
    moves.erase(reader);
  } else {
    reader->from = keeper;
    ++readersOf(keeper);
  }
}

bool Mover::movePair(const Move& low, const Move& high) {
  if (low.to.kind != Kind::Register || low.to.at % 2 || high.to != low.to + 1 || low.to.reg() == Reg::M0) return false;
  const bool isScalarMove = isScalar(low.to.reg());
  if (!isScalarMove && !(isVgpr(low.to.reg()) && hasOp(allocation_.target, Op::VMovB64))) return false;
  Operand source;
  if (isConstant(low.from) && isConstant(high.from)) {
    source = Operand::c64(uint64_t{high.from.at} << 32 | low.from.at);
    if (!isInlineConstant(source.bits, OperandType::B64) && source.bits >> 31) return false;
  } else if (low.from.kind == Kind::Register && !isAgpr(low.from.reg()) && high.from == low.from + 1 &&
             (low.from.at % 2 == 0 ? low.from.reg() != Reg::M0 : !isPlainRegister(low.from))) {
    source = operandOf(low.from, 2);
  } else {
    return false;
  }
  if (isScalarMove) {
    code_.moveScalar(operandOf(low.to, 2), source);
  } else {
    code_.add(Op::VMovB64, {operandOf(low.to, 2)}, {source}, Encoding::Short);
  }
  return true;
}

void Mover::move(const Place& to, const Place& from, unsigned dwords) {
  if (allocation_.target.hasSeparateAgprs() && needsVgprOnTheWay(to, from)) {
    moveThroughVgpr(to, from);
  } else if (to.kind == Kind::Lane) {
    const unsigned lanes = allocation_.target.waveSize;
    code_.writeLane(colouring_.laneRegisters[to.at / lanes], to.at % lanes, scalarSource(from));
  } else if (to.kind == Kind::Scratch) {
    if (from.kind != Kind::Register || isScalar(from.reg())) return moveThroughVgpr(to, from);
    frame_.store(code_, operandOf(from, dwords), reach(frame_.ofSlot(to.at)));
  } else if (isScalar(to.reg())) {
    moveToScalar(to.reg(), from);
  } else if (from.kind == Kind::Scratch) {
    frame_.load(code_, operandOf(to, dwords), reach(frame_.ofSlot(from.at)));
  } else if (isVgpr(to.reg())) {
    moveToVector(to.reg(), from);
  } else {
    moveToAccumulator(to.reg(), from);
  }
}

/// A scalar as the source of an instruction that has room for a literal.
Operand Mover::literalSource(const Place& from) {
  return isConstant(from) ? Operand::c32(from.at) : scalarSource(from);
}

/// A scalar as the source of any instruction.
Operand Mover::scalarSource(const Place& from) {
  if (isConstant(from) && isInlineConstant(from.at, OperandType::B32)) return Operand::c32(from.at);
  if (from.isRegister(Bank::Scalar)) return operandOf(from);
  if (from.kind == Kind::FrameAddress && from.base != Reg::None && !from.at && frame_.pointerScale() == 1)
    return Operand::ofReg(from.base);
  const Reg temporary = scalarTemporary();
  moveToScalar(temporary, from);
  return Operand::ofReg(temporary);
}

void Mover::moveToScalar(Reg to, const Place& from) {
  if (to == Reg::Scc) {
    code_.add(Op::SCmpLgU32, {CodeBuilder::scc()}, {literalSource(from), Operand::c32(0)});
  } else if (from.kind == Kind::Lane && to <= Reg::VccHi) {
    const unsigned lanes = allocation_.target.waveSize;
    code_.readLane(to, colouring_.laneRegisters[from.at / lanes], from.at % lanes);
  } else if (from.kind == Kind::FrameAddress && from.base != Reg::None) {
    frame_.computeAddress(code_, to, {from.base, int32_t(from.at)}, isSccLive() ? Scc::Live : Scc::Dead);
  } else if (from == Place::of(Reg::Scc)) {
    code_.add(Op::SCselectB32, {Operand::ofReg(to)}, {Operand::c32(1), Operand::c32(0), CodeBuilder::scc()});
  } else if (from.kind == Kind::Scratch || from.isRegister(Bank::Vector) || from.isRegister(Bank::Accumulator)) {
    SWELL_UNREACHABLE("a copy from a vector to a scalar");
  } else {
    code_.moveScalar(Operand::ofReg(to), literalSource(from));
  }
}

void Mover::moveToVector(Reg to, const Place& from) {
  if (from.isRegister(Bank::Accumulator)) {
    code_.add(Op::VAccvgprReadB32, {Operand::ofReg(to)}, {operandOf(from)});
  } else {
    const Operand source = from.isRegister(Bank::Vector) ? operandOf(from) : literalSource(from);
    code_.add(Op::VMovB32, {Operand::ofReg(to)}, {source}, Encoding::Short);
  }
}

void Mover::moveToAccumulator(Reg to, const Place& from) {
  if (from.isRegister(Bank::Accumulator)) {
    code_.add(Op::VAccvgprMovB32, {Operand::ofReg(to)}, {operandOf(from)}, Encoding::Short);
  } else {
    const Operand source = from.isRegister(Bank::Vector) ? operandOf(from) : scalarSource(from);
    code_.add(Op::VAccvgprWriteB32, {Operand::ofReg(to)}, {source});
  }
}

void Mover::moveThroughVgpr(const Place& to, const Place& from) {
  const RegisterSet free = freeRegisters(Bank::Vector);
  const Place through = Place::of(vgpr(free.empty() ? 0 : free.lowest()));
  if (free.empty()) move(spareSlot(Bank::Vector, kBorrowSlot), through);
  move(through, from);
  move(to, through);
  if (free.empty()) move(through, spareSlot(Bank::Vector, kBorrowSlot));
}
}  // namespace swell::regalloc
