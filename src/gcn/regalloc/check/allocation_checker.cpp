#include "gcn/regalloc/check/allocation_checker.h"

#include <set>

#include "gcn/regalloc/check/original_code.h"
#include "gcn/regalloc/check/read_moves.h"
#include "ir/calling_convention.h"
#include "ir/pseudo.h"
#include "ir/register_budget.h"
#include "isa/op_info.h"
#include "isa/operand_shapes.h"
#include "target/occupancy.h"

namespace swell::regalloc {
namespace {
using Kind = Content::Kind;
using Original = OriginalCode::Instruction;
/// A cell, and what it must hold.
using Need = std::pair<Cell, Content>;

std::string nameOf(const Content& content) {
  switch (content.kind) {
    case Kind::Value: return format("dword {} of %{}", content.b, content.a);
    case Kind::Constant: return format("the constant {}", content.a);
    case Kind::FrameAddress: return format("the address of frame object {}", content.a);
    case Kind::OnEntry: return format("the caller's {}", Cell::of(Reg(content.a)).name());
    default: return format("a copy of {}", Cell::of(Reg(content.a)).name());
  }
}

/// The final form of an original instruction, with their operands side by side.
struct Match {
  const Original* original = nullptr;
  std::vector<Operand> results, sources;
};

/// How many of the final instructions that end at `insts.back()` stand for `original`.
unsigned matchLength(const Original& original, std::span<Inst* const> insts, Match& match) {
  const Inst& inst = *insts.back();
  const bool isCall = original.opcode == Pseudo::Call && inst.is(Op::SSwappcB64);
  const bool isReturn = original.opcode == Pseudo::Return && inst.is(Op::SSetpcB64);
  if (original.opcode == Pseudo::PcRelativeAddress && inst.is(Op::SAddcU32) &&
      inst.source(1).kind == Operand::Kind::Symbol) {
    unsigned length = 1;
    while (length < insts.size() && !insts[insts.size() - length]->is(Op::SGetpcB64)) ++length;
    match = {&original, {insts[insts.size() - length]->result(), inst.result(1)}, original.sources};
    return length;
  }
  if (original.identity != &inst && !isCall && !isReturn) return 0;
  match = {&original,
           {inst.results().begin() + isCall, inst.results().end()},
           {inst.sources().begin() + isReturn, inst.sources().end()}};
  if (isCall) match.sources.insert(match.sources.begin() + 1, Operand::off());
  return 1;
}

/// The first walk up a block checks its instructions and adds their needs. A later one only carries needs through.
enum class Walk : uint8_t { First, Later };
/// Whether exec holds just the block's own lanes.
enum class Lanes : uint8_t { Own, Other };

class Checker {
 public:
  Checker(const Function& function, const Target& target, const OriginalCode& original, const RegisterBudget& budget)
      : function_(function),
        target_(target),
        original_(original),
        budget_(budget),
        known_(function.blockCount()),
        waiting_(function.blockCount()) {}

  void run() {
    if (function_.blockCount() != original_.blocks.size()) fail("register allocation changed the blocks");
    if (function_.signature.convention == CallingConvention::Callable) findWrittenRegisters();
    for (uint32_t block = function_.blockCount(); block-- > 0;) walk(block, Walk::First);
    while (!work_.empty()) walk(*work_.rbegin(), Walk::Later);
    for (const OriginalCode::Definition& value : original_.values)
      if (value.entryRegister != Reg::None) noteFixed(value.entryRegister, unsigned(value.contents.size()));
    const Resources& used = function_.resources;
    if (used.vgprs > 256 ||
        totalVgprs(target_, used.vgprs, used.agprs) > std::max(budget_.vectorRegisters(), mostFixed_))
      fail("register allocation uses {} VGPRs and {} AGPRs of {}", used.vgprs, used.agprs, budget_.vectorRegisters());
  }

 private:
  [[noreturn]] void reject(std::string_view fault) const {
    fail("wrong register allocation in block {}: {}", block_, fault);
  }
  [[noreturn]] void reject(const Need& need, std::string_view fault) const {
    reject(format("{} should hold {}, but {}", need.first.name(), nameOf(need.second), fault));
  }

  void findWrittenRegisters() {
    for (const Block& block : function_.blocks)
      for (const Inst* inst : block.insts)
        for (const Operand& result : inst->results())
          for (unsigned at = 0; result.isReg() && at < result.dwords; ++at)
            if (isCalleeSaved(result.reg + at)) preserved_.insert(result.reg + at);
  }

  /// Whether the need asks nothing of earlier code.
  bool isMet(const Cell& cell, const Content& content) const {
    if (content.kind == Kind::Anything) return true;
    if (cell.kind != Cell::Kind::Register) return false;
    if (content.kind == Kind::Register) return content.a == cell.reg;
    const bool isStackBase = cell.reg >= number(kStackPointer) && cell.reg <= number(kBasePointer);
    return content.kind == Kind::FrameAddress && isStackBase && isCallable() && offsetOf(content) == 0;
  }
  void need(const Cell& cell, const Content& content) {
    if (!isMet(cell, content)) needs_.emplace(cell, content);
  }
  bool isCallable() const { return function_.signature.convention == CallingConvention::Callable; }
  uint32_t offsetOf(const Content& address) const {
    return uint32_t(function_.frame[address.a].offsetBytes) + address.b;
  }

  /// Removes the needs of a cell, which is about to be written.
  std::vector<Need> take(const Cell& cell) {
    std::vector<Need> taken;
    for (auto at = needs_.lower_bound({cell, {}}); at != needs_.end() && at->first == cell; at = needs_.erase(at))
      taken.push_back(*at);
    // A VGPR and the scalars in its lanes are the same bits.
    const Cell other = cell.kind == Cell::Kind::Lane ? Cell::of(Reg(cell.reg)) : Cell{Cell::Kind::Lane, cell.reg};
    const auto at = needs_.lower_bound({other, {}});
    if (cell.kind != Cell::Kind::Scratch && at != needs_.end() && at->first.kind == other.kind &&
        at->first.reg == other.reg)
      reject(*at, "the same VGPR is written for something else");
    return taken;
  }

  void overwrite(const Operand& result, const Operand* value) {
    for (unsigned dword = 0; result.isReg() && dword < result.dwords; ++dword) {
      for (const Need& each : take(Cell::of(result.reg + dword))) {
        const bool isOwn =
            value && (value->isValue() ? each.second == original_.contentOf(*value, dword) : result.reg == Reg::Scc);
        if (!isOwn) reject(each, "another result overwrites it");
      }
    }
  }

  void passAddedCode(const Inst& inst, const AddedCode& code, Lanes lanes) {
    if (code.moves.empty())
      for (const Operand& result : inst.results()) overwrite(result, nullptr);
    std::vector<Need> earlier;
    for (const CellMove& move : code.moves) {
      for (Need each : take(move.to)) {
        if (move.to.isPerLane() && lanes != Lanes::Own) reject(each, "it is written while exec has other lanes");
        const Content& content = each.second;
        if (move.isConstant) {
          const bool isAddress =
              content.kind == Kind::FrameAddress && !isCallable() && offsetOf(content) == move.addend;
          if (!isAddress && content != Content{Kind::Constant, move.addend})
            reject(each, format("it gets the constant {}", move.addend));
          continue;
        }
        if (move.addend && content.kind != Kind::FrameAddress) reject(each, "it gets a sum");
        each.second.b -= move.addend;
        earlier.emplace_back(move.from, content);
      }
    }
    for (const Operand& result : inst.results())
      if (result.isReg(Reg::Scc) && result.has(OperandFlag::Dead)) overwrite(result, nullptr);
    for (const Need& each : earlier) need(each.first, each.second);
  }

  /// The allocator does not answer for the registers that the code names.
  void noteFixed(Reg first, unsigned dwords) {
    if (!isScalar(first)) mostFixed_ = std::max(mostFixed_, number(first) - 256 + dwords);
  }

  void checkOperand(const Operand& before, const Operand& after) {
    if (before.has(OperandFlag::Fixed) || before.isReg()) noteFixed(after.reg, after.dwords);
    if (!before.isValue() && !before.has(OperandFlag::Fixed)) return;
    if (!after.isReg() || after.dwords != before.dwords) reject("an operand has no registers of its size");
    if (before.has(OperandFlag::Fixed)) {
      if (after.reg != before.reg) reject(format("an operand is not in {}", Cell::of(before.reg).name()));
      return;
    }
    if (!before.has(OperandFlag::Tied) && original_.values[before.id()].isVector == isScalar(after.reg))
      reject("an operand is in the wrong bank");
    unsigned align = after.dwords > 1 && (isScalar(after.reg) || target_.alignsVgprTuples) ? 2 : 1;
    if (isScalar(after.reg) && after.dwords > 2) align = 4;
    if (number(after.reg) % align) reject(format("the tuple at {} is misaligned", Cell::of(after.reg).name()));
  }

  void checkOverlaps(const Match& match) {
    const Original& original = *match.original;
    const OpInfo* const row = original.opcode.number < kFirstPseudo ? &info(Op(original.opcode.number)) : nullptr;
    for (size_t at = 0; at < original.sources.size(); ++at) {
      const Operand &before = original.sources[at], &source = match.sources[at];
      if (before.has(OperandFlag::Tied)) {
        const size_t own = row && isSwap(*row) && at == 0;
        if (source.reg != match.results[original.opcode == Pseudo::InlineAsm ? before.mods : own].reg)
          reject("a Tied source is not in its result's register");
        continue;
      }
      for (size_t which = 0; which < original.results.size() && source.isReg(); ++which) {
        const Operand& result = match.results[which];
        const bool isEarly =
            original.results[which].has(OperandFlag::EarlyClobber) || (row && !which && row->has(Trait::EarlyClobber));
        const bool isAddend = row && row->unit == Unit::Matrix && at == 2 && !row->has(Trait::Sparse);
        if (isAddend && isAgpr(source.reg) != isAgpr(result.reg))
          reject("a matrix result and its addend are in different files");
        if (isEarly && result.overlaps(source.reg, source.dwords) && !(isAddend && source.reg == result.reg))
          reject(format("a result overwrites {} before it is read", Cell::of(source.reg).name()));
      }
    }
  }

  void passOriginal(const Match& match, Walk kind) {
    const Original& original = *match.original;
    if (match.sources.size() < original.sources.size()) reject("an instruction has lost operands");
    for (size_t at = 0; at < match.results.size(); ++at)
      overwrite(match.results[at], at < original.results.size() ? &original.results[at] : nullptr);
    if (original.opcode == Pseudo::Call) {
      overwrite(Operand::ofReg(kReturnAddress, 2), nullptr);
      for (const Need& each : needs_)
        if (each.first.kind != Cell::Kind::Scratch && !isCalleeSaved(Reg(each.first.reg)))
          reject(each, "a call clobbers it");
    }
    if (kind == Walk::Later) return;
    for (size_t at = 0; at < original.results.size() && at < match.results.size(); ++at)
      checkOperand(original.results[at], match.results[at]);
    checkOverlaps(match);
    for (size_t at = 0; at < original.sources.size(); ++at) {
      const Operand &before = original.sources[at], &after = match.sources[at];
      checkOperand(before, after);
      if (before.isReg(Reg::Scc)) needs_.emplace(Cell::of(Reg::Scc), Content{Kind::Constant, kSccMark});
      if (!after.isReg() || before.isReg() ||
          (!before.isValue() && !before.has(OperandFlag::Fixed | OperandFlag::Tied)))
        continue;
      for (unsigned dword = 0; dword < after.dwords; ++dword)
        need(Cell::of(after.reg + dword), original_.contentOf(before, dword));
    }
    if (original.opcode == Pseudo::Return)
      for (const Reg reg : preserved_) need(Cell::of(reg), {Kind::OnEntry, number(reg)});
  }

  /// Passes the copies that stand just before `end`. One into a hardware register must have happened by now.
  size_t passCopies(const std::vector<Original>& insts, size_t end, Walk kind) {
    std::set<Reg> seen;
    for (; end > 0 && insts[end - 1].isCopy; --end) {
      const Original& copy = insts[end - 1];
      if (kind == Walk::Later || copy.opcode != Pseudo::Copy || !copy.results[0].isReg()) continue;
      if (copy.results[0].reg == Reg::Scc) take(Cell::of(Reg::Scc));
      for (unsigned dword = 0; dword < copy.results[0].dwords; ++dword)
        if (seen.insert(copy.results[0].reg + dword).second)
          need(Cell::of(copy.results[0].reg + dword), original_.contentOf(copy.sources[0], dword));
    }
    return end;
  }

  void walk(uint32_t block, Walk kind) {
    block_ = block;
    work_.erase(block);
    needs_.clear();
    needs_.swap(waiting_[block]);
    const std::vector<Original>& originals = original_.blocks[block].insts;
    const std::span<Inst* const> insts = function_.blocks[block].insts;
    size_t closersLeft = 0, left = passCopies(originals, originals.size(), kind);
    for (const Original& original : originals) closersLeft += original.closesBlock && !original.isCopy;
    bool isBeforeOpener = false, isInverted = false;
    for (size_t end = insts.size(); end > 0 && (kind == Walk::First || !needs_.empty());) {
      Match match;
      if (const unsigned length = left ? matchLength(originals[left - 1], insts.first(end), match) : 0) {
        passOriginal(match, kind);
        closersLeft -= match.original->closesBlock;
        isBeforeOpener |= match.original->opensBlock;
        left = passCopies(originals, left - 1, kind);
        end -= length;
      } else {
        const Inst& inst = *insts[end - 1];
        const AddedCode code = readMoves(insts.first(end), target_);
        // Only the lanes that are on are followed.
        const bool invertsExec = (inst.is(Op::SNotB32) || inst.is(Op::SNotB64)) && inst.result().isReg(Reg::Exec);
        isInverted ^= invertsExec;
        const bool isInBody = !closersLeft && !isBeforeOpener;
        const bool hasOwnLanes = isInBody || inst.has(InstFlag::FrameSetup | InstFlag::FrameDestroy);
        if (invertsExec || !isInverted) passAddedCode(inst, code, hasOwnLanes ? Lanes::Own : Lanes::Other);
        end -= code.instructionCount;
      }
    }
    if (kind == Walk::First && left) reject("an instruction is missing or out of order");
    for (const Need& each : needs_) passOn(each);
  }

  void passOn(const Need& need) {
    const auto& [cell, content] = need;
    const OriginalCode::CodeBlock& block = original_.blocks[block_];
    const OriginalCode::Definition* const definition =
        content.kind == Kind::Value ? &original_.values[content.a] : nullptr;
    if (block_ == 0) {
      const bool isInput = definition && definition->entryRegister != Reg::None &&
                           cell == Cell::of(definition->entryRegister + content.b);
      if (!isInput && !(content.kind == Kind::OnEntry && cell == Cell::of(Reg(content.a))))
        reject(need, "nothing puts it there");
      return;
    }
    const bool isHere = definition && definition->block == block_;
    if (isHere && (definition->phi < 0 || definition->isVector != cell.isPerLane()))
      reject(need, "its definition does not put it there");
    const BlockList& preds = cell.isPerLane() ? block.vectorPreds : block.scalarPreds;
    if (preds.empty() && !block.scalarPreds.empty()) reject(need, "no lane comes this way");
    for (uint32_t at = 0; at < preds.size(); ++at) {
      const Content earlier =
          isHere ? original_.contentOf(block.phis[size_t(definition->phi)].sources[at], content.b) : content;
      const uint32_t pred = index(preds[at]);
      if (isMet(cell, earlier) || !known_[pred].emplace(cell, earlier).second) continue;
      waiting_[pred].emplace(cell, earlier);
      work_.insert(pred);
    }
  }

  /// Stands for what the last original write of SCC left there.
  static constexpr uint32_t kSccMark = 0x5cc5cc;

  const Function& function_;
  const Target& target_;
  const OriginalCode& original_;
  const RegisterBudget budget_;
  std::vector<std::set<Need>> known_, waiting_;  ///< at the end of each block
  std::set<uint32_t> work_;
  std::set<Need> needs_;
  std::set<Reg> preserved_;
  uint32_t block_ = 0;
  unsigned mostFixed_ = 0;
};
}  // namespace

AllocationChecker::AllocationChecker(const Function& function, const Target& target)
    : function_(function),
      target_(target),
      budget_(registerBudget(function, target)),
      original_(std::make_unique<OriginalCode>(function)) {}
AllocationChecker::~AllocationChecker() = default;

void AllocationChecker::check() const { Checker(function_, target_, *original_, budget_).run(); }
}  // namespace swell::regalloc
