#include "gcn/regalloc/check/read_moves.h"

#include "ir/calling_convention.h"
#include "ir/effects.h"
#include "isa/op_info.h"

namespace swell::regalloc {
namespace {
void addMove(AddedCode& code, const Cell& to, const Operand& from, unsigned dword) {
  if (from.isReg()) code.moves.push_back({to, Cell::of(from.reg + dword)});
  if (from.isConstant()) code.moves.push_back({to, {}, true, uint32_t(from.part(dword).bits)});
}

/// The offset that the instructions before an access add to the frame's base to get it within reach.
int32_t farOffset(std::span<Inst* const> before, const Operand& base, const Target& target) {
  if (!base.isReg() || base.reg == kStackPointer || base.reg == kFramePointer) return 0;
  for (size_t at = before.size(); at-- > 0;) {
    const Inst& inst = *before[at];
    if (!writesRegister(inst, base.reg)) continue;
    const Operand& amount = inst.source(inst.is(Op::SAddI32) ? 1 : 0);
    if (!amount.isConstant()) break;
    return int32_t(amount.bits) / (target.hasArchitectedScratch ? 1 : target.waveSize);
  }
  fail("the base of a spill's address is unknown");
}

void readAccess(AddedCode& code, std::span<Inst* const> insts, const Target& target) {
  const Inst& inst = *insts.back();
  const unsigned baseAt = info(inst.op()).format == Format::Scratch ? 1 : 2;
  const int32_t offset = inst.mods.offset + farOffset(insts.first(insts.size() - 1), inst.source(baseAt), target);
  const Operand& data = inst.resultCount ? inst.result() : inst.source(baseAt + 1);
  for (unsigned dword = 0; dword < data.dwords; ++dword) {
    const Cell slot{Cell::Kind::Scratch, 0, offset + int32_t(4 * dword)}, reg = Cell::of(data.reg + dword);
    code.moves.push_back(inst.resultCount ? CellMove{reg, slot} : CellMove{slot, reg});
  }
}

bool endsInXorSwap(std::span<Inst* const> insts) {
  if (insts.size() < 3) return false;
  const Inst& last = *insts.back();
  for (size_t step = 0; step < 3; ++step) {
    const Inst& inst = *insts[insts.size() - 3 + step];
    if (!inst.is(Op::VXorB32) || inst.source(0) != last.source(0) || inst.source(1) != last.source(1) ||
        inst.result() != inst.source(step % 2))
      return false;
  }
  return last.source(0) != last.source(1);
}

Cell laneOf(const Operand& vgpr, const Operand& lane) {
  return {Cell::Kind::Lane, number(vgpr.reg), int32_t(lane.bits)};
}
}  // namespace

std::string Cell::name() const {
  if (kind == Kind::Scratch) return format("scratch byte {}", at);
  const std::string text =
      reg >= 106 && reg < 256 ? format("special register {}", reg) : format("{}{}", "sva"[reg / 256], reg % 256);
  return kind == Kind::Lane ? format("lane {} of {}", at, text) : text;
}

AddedCode readMoves(std::span<Inst* const> insts, const Target& target) {
  const Inst& inst = *insts.back();
  AddedCode code;
  if (!inst.isHardware()) return code;
  switch (inst.op()) {
    case Op::SMovB32:
    case Op::SMovB64:
    case Op::VMovB32:
    case Op::VMovB64:
    case Op::VAccvgprMovB32:
    case Op::VAccvgprReadB32:
    case Op::VAccvgprWriteB32:
      for (unsigned dword = 0; dword < inst.result().dwords; ++dword)
        addMove(code, Cell::of(inst.result().reg + dword), inst.source(0), dword);
      break;
    case Op::VSwapB32:
      for (unsigned at = 0; at < 2; ++at) addMove(code, Cell::of(inst.result(at).reg), inst.result(1 - at), 0);
      break;
    case Op::VXorB32:
      if (!endsInXorSwap(insts)) break;
      code.instructionCount = 3;
      for (unsigned at = 0; at < 2; ++at) addMove(code, Cell::of(inst.source(at).reg), inst.source(1 - at), 0);
      break;
    case Op::VWritelaneB32: addMove(code, laneOf(inst.result(), inst.source(1)), inst.source(0), 0); break;
    case Op::VReadlaneB32:
      code.moves.push_back({Cell::of(inst.result().reg), laneOf(inst.source(0), inst.source(1))});
      break;
    case Op::SAddI32:
      if (inst.source(1).isConstant())
        code.moves.push_back(
            {Cell::of(inst.result().reg), Cell::of(inst.source(0).reg), false, uint32_t(inst.source(1).bits)});
      break;
    case Op::SLshrB32:  // a stack pointer, turned into a lane's bytes
      if (inst.source(0).reg >= kStackPointer && inst.source(0).reg <= kBasePointer)
        addMove(code, Cell::of(inst.result().reg), inst.source(0), 0);
      break;
    case Op::SCselectB32: code.moves.push_back({Cell::of(inst.result().reg), Cell::of(Reg::Scc)}); break;
    case Op::SCmpLgU32: addMove(code, Cell::of(Reg::Scc), inst.source(0), 0); break;
    default:
      if (info(inst.op()).format == Format::Scratch || info(inst.op()).isBuffer()) readAccess(code, insts, target);
  }
  return code;
}
}  // namespace swell::regalloc
