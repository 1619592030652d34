#include "gcn/emit/encode_function.h"

#include <algorithm>
#include <bit>

#include "gcn/emit/source_scopes.h"
#include "ir/effects.h"
#include "ir/kernel_inputs.h"
#include "ir/module.h"
#include "isa/encode.h"
#include "isa/immediates.h"
#include "isa/operand_shapes.h"
#include "isa/print.h"
#include "object/disassemble.h"
#include "object/kernel_descriptor.h"
#include "object/padding.h"

namespace swell {
namespace {
using Kind = MachineOperand::Kind;

MachineOperand registers(Reg reg, unsigned dwords) {
  return {.kind = Kind::Register, .dwords = uint8_t(dwords), .reg = reg};
}
MachineOperand constant(uint64_t bits) { return {.kind = Kind::Constant, .dwords = 1, .constant = bits}; }

/// Registers that the place takes, for a source whose content does not matter.
MachineOperand anyRegisters(const MachineInst& inst, unsigned at, unsigned dwords) {
  const OpInfo& row = info(inst.op);
  if (at >= row.sourceCount && row.format != Format::Image) return {};
  const OperandInfo& place = row.sources[std::min(at, row.sourceCount - 1U)];
  if (place.takes(Accepts::Tied)) return {};
  if (place.type == OperandType::Mask) return registers(Reg::Vcc, dwords);
  const bool followsResult =
      inst.resultCount && place.takes(Accepts::Agpr) && (isAgpr(inst.results[0].reg) || row.isBuffer());
  if (followsResult) return registers(inst.results[0].reg, dwords);
  return registers(place.takes(Accepts::Vgpr) ? vgpr(0) : place.takes(Accepts::Agpr) ? agpr(0) : sgpr(0), dwords);
}

void setRegisters(MachineOperand& to, const Operand& from) {
  to.kind = Kind::Register;
  to.dwords = from.dwords;
  to.reg = from.reg;
}

/// Without Implicit operands. A Symbol or a Block becomes the constant 0, in a literal unless it is a branch's.
MachineInst toMachineInst(const Inst& inst) {
  MachineInst machine{.op = inst.op(), .encoding = inst.encoding, .mods = inst.mods};
  for (const Operand& result : inst.results()) {
    if (result.has(OperandFlag::Implicit)) break;
    SWELL_CHECK(result.isReg() && machine.resultCount < std::size(machine.results));
    MachineOperand& to = machine.results[machine.resultCount++];
    setRegisters(to, result);
    to.mods = result.mods;
  }
  for (const Operand& source : inst.sources()) {
    if (source.has(OperandFlag::Implicit)) break;
    SWELL_CHECK(machine.sourceCount < MachineInst::kMaxSources);
    const unsigned at = machine.sourceCount++;
    MachineOperand& to = machine.sources[at];
    if (source.isReg()) {
      setRegisters(to, source);
    } else if (source.isConstant()) {
      to = constant(source.bits);
    } else if (source.isUndef()) {
      to = anyRegisters(machine, at, source.dwords);
    } else if (!source.isOff()) {
      SWELL_CHECK(source.isBlock() || source.kind == Operand::Kind::Symbol);
      to = {.kind = Kind::Constant, .dwords = 1, .isLiteral = true};
    }
    to.mods = source.mods;
  }
  return machine;
}

class FunctionEncoder {
 public:
  FunctionEncoder(const Function& function, const Target& target, bool writesText)
      : function_(function), target_(target), writesText_(writesText) {}

  EncodedFunction run() {
    size_t count = 0;
    for (const Block& block : function_.blocks) count += block.insts.size();
    out_.words.reserve(2 * count);
    if (function_.isKernel() && function_.kernel.preloadedDwords) emitPreloadPrologue();
    const std::vector<bool> needsLabel = writesText_ ? findLabelledBlocks() : std::vector<bool>();
    blockStarts_.reserve(function_.blockCount());
    for (const Block& block : function_.blocks) {
      if (block.alignLog2 > 2) align(block.alignLog2);
      if (writesText_ && needsLabel[blockStarts_.size()])
        append(out_.assembly, "{}:\n", label(BlockId(blockStarts_.size())));
      blockStarts_.push_back(position());
      emitBlock(block);
    }
    for (const BlockUse& use : blockUses_) resolve(use);
    return std::move(out_);
  }

 private:
  struct BlockUse {
    enum class Kind : uint8_t { Branch, LowHalf, HighHalf } kind;
    uint32_t dword, origin;
    BlockId block;
  };

  uint32_t position() const { return static_cast<uint32_t>(out_.words.size()); }
  std::string label(BlockId block) const { return format(".LBB{}_{}", index(function_.symbol), index(block)); }
  std::string originLabel() const { return format(".Lpc{}_{}", index(function_.symbol), afterGetPc_); }

  std::vector<bool> findLabelledBlocks() {
    std::vector<bool> isLabelled(function_.blockCount());
    for (const Block& block : function_.blocks)
      for (const Inst* inst : block.insts)
        for (const Operand& source : inst->sources())
          if (source.isBlock() && inst->isHardware()) {
            isLabelled[source.id()] = true;
            hasLongBranch_ = hasLongBranch_ || !info(inst->op()).has(Trait::Branch);
          }
    return isLabelled;
  }

  void align(uint8_t alignLog2) {
    out_.alignLog2 = std::max(out_.alignLog2, alignLog2);
    while (position() % (1U << (alignLog2 - 2))) out_.words.push_back(kNopWord);
    if (writesText_) append(out_.assembly, "\t.p2align {}\n", alignLog2);
  }

  /// Firmware that cannot preload arguments enters here; the other kind enters after the prologue.
  void emitPreloadPrologue() {
    constexpr Op kLoads[] = {Op::SLoadDword, Op::SLoadDwordx2, Op::SLoadDwordx4, Op::SLoadDwordx8};
    const KernelInfo& kernel = function_.kernel;
    const unsigned first = sgprsBefore(kernel, KernelInput::WorkgroupIdX, target_) - kernel.preloadedDwords;
    const MachineOperand pointer = registers(scalarInputRegister(kernel, KernelInput::KernargPointer, target_), 2);
    for (unsigned done = 0, sizeLog2 = 0; done < kernel.preloadedDwords; done += 1U << sizeLog2) {
      for (sizeLog2 = 3;
           done + (1U << sizeLog2) > kernel.preloadedDwords || (first + done) % std::min(4U, 1U << sizeLog2);)
        --sizeLog2;
      emit({.op = kLoads[sizeLog2],
            .resultCount = 1,
            .sourceCount = 2,
            .mods = {.offset = int32_t(4 * done)},
            .results = {registers(sgpr(first + done), 1U << sizeLog2)},
            .sources = {pointer}});
    }
    emit({.op = Op::SWaitcnt, .sourceCount = 1, .sources = {constant(packWaitCounts({.lgkm = 0}, target_))}});
    emit({.op = Op::SBranch, .sourceCount = 1, .sources = {constant(kPreloadPrologueBytes / 4 - position() - 1)}});
    align(std::countr_zero(kPreloadPrologueBytes));
  }

  void appendWords(const EncodedInst& encoded) {
    for (unsigned at = 0; at < encoded.dwords; ++at) out_.words.push_back(encoded.words[at]);
  }

  void emit(const MachineInst& inst) {
    appendWords(encode(inst, target_));
    if (writesText_) append(out_.assembly, "\t{}\n", toString(inst, target_));
  }

  void emitBlock(const Block& block) {
    for (size_t at = 0; at < block.insts.size(); ++at) {
      const Inst& inst = *block.insts[at];
      if (!inst.isHardware()) {
        if (!isMeta(inst) && !inst.is(Pseudo::Unreachable) && !inst.is(Pseudo::ReturnToEpilog))
          fail("an instruction that no hardware has (opcode 0x{:x}) is left at encoding", inst.opcode.number);
        continue;
      }
      if (inst.location && inst.location != location_) noteLocation(inst.location);
      const MachineInst machine = toMachineInst(inst);
      if (inst.encoding == Encoding::DualFirst) {
        SWELL_CHECK(at + 1 < block.insts.size() && block.insts[at + 1]->encoding == Encoding::DualSecond);
        const Inst& second = *block.insts[++at];
        const MachineInst other = toMachineInst(second);
        appendWords(encodeDual(machine, other, target_));
        finishHalf(inst, machine);
        finishHalf(second, other);
      } else {
        const EncodedInst encoded = encode(machine, target_);
        appendWords(encoded);
        if (writesText_ || encoded.hasLiteral || info(machine.op).has(Trait::Branch | Trait::Call))
          finishHalf(inst, machine);
      }
      if (machine.op == Op::SGetpcB64) noteGetPc();
    }
  }

  /// Notes what the instruction, whose dwords are out, refers to, and prints it.
  void finishHalf(const Inst& inst, const MachineInst& machine) {
    const Operand* reference = nullptr;
    for (const Operand& source : inst.sources().first(machine.sourceCount))
      if (source.kind >= Operand::Kind::Block) noteReference(*(reference = &source), info(machine.op));
    if (!writesText_) return;
    if (inst.encoding != Encoding::DualSecond) out_.assembly += '\t';
    printInst(out_.assembly, machine, target_, reference ? spell(*reference) : "");
    if (inst.encoding != Encoding::DualFirst) out_.assembly += '\n';
  }

  void noteReference(const Operand& operand, const OpInfo& row) {
    const auto part = static_cast<SymbolPart>(operand.first);
    if (!operand.isBlock())
      return out_.symbolUses.push_back({position() - 1, operand.symbol(), operand.addend(), part});
    if (row.sources[0].type == OperandType::Label)
      return blockUses_.push_back({BlockUse::Kind::Branch, position() - 1, position(), operand.block()});
    SWELL_CHECK(afterGetPc_);
    blockUses_.push_back({part == SymbolPart::Rel32Hi ? BlockUse::Kind::HighHalf : BlockUse::Kind::LowHalf,
                          position() - 1, afterGetPc_, operand.block()});
  }

  std::string spell(const Operand& operand) const {
    if (operand.isBlock()) {
      const BlockUse::Kind kind = blockUses_.back().kind;
      if (kind == BlockUse::Kind::Branch) return label(operand.block());
      return format("({}-{}){}", label(operand.block()), originLabel(),
                    kind == BlockUse::Kind::HighHalf ? ">>32" : "&4294967295");
    }
    constexpr std::string_view kParts[] = {"@abs32@lo",      "@rel32@lo", "@rel32@hi", "@gotpcrel32@lo",
                                           "@gotpcrel32@hi", "@abs32@lo", "@abs32@hi"};
    std::string text = quotedName(function_.module->symbols[operand.id()].name) += kParts[operand.first];
    if (operand.addend()) append(text, fmt::runtime(operand.addend() > 0 ? "+{}" : "{}"), operand.addend());
    return text;
  }

  void noteGetPc() {
    afterGetPc_ = position();
    if (hasLongBranch_) append(out_.assembly, "{}:\n", originLabel());
  }

  void noteLocation(uint32_t location) {
    location_ = location;
    const SourceLocation& place = function_.locations[location];
    out_.lines.push_back({uint64_t{4} * position(), place.file, place.line, place.column, scopes_.scopeOf(location)});
    if (writesText_) append(out_.assembly, "\t.loc {} {} {}\n", place.file + 1, place.line, place.column);
  }

  void resolve(const BlockUse& use) {
    const int64_t dwords = int64_t{blockStarts_[index(use.block)]} - use.origin;
    uint32_t& word = out_.words[use.dword];
    if (use.kind != BlockUse::Kind::Branch)
      return void(word = static_cast<uint32_t>(4 * dwords >> (use.kind == BlockUse::Kind::HighHalf ? 32 : 0)));
    if (dwords != static_cast<int16_t>(dwords)) fail("a branch over {} bytes is out of reach", 4 * dwords);
    word |= static_cast<uint16_t>(dwords);
  }

  const Function& function_;
  const Target& target_;
  const bool writesText_;
  bool hasLongBranch_ = false;  ///< only known when text is written
  uint32_t afterGetPc_ = 0, location_ = 0;
  std::vector<uint32_t> blockStarts_;
  std::vector<BlockUse> blockUses_;
  EncodedFunction out_;
  ScopeFinder scopes_{function_, out_.scopes};
};
}  // namespace

unsigned encodedBytes(const Inst& inst, const Target& target) {
  if (!inst.isHardware()) return 0;
  MachineInst machine = toMachineInst(inst);
  // Each half of a pair counts for a dword, and for a literal if it may need one.
  if (machine.encoding >= Encoding::DualFirst) {
    bool hasLiteral = false;
    for (unsigned at = 0; at < writtenSourceCount(info(machine.op)); ++at)
      hasLiteral = hasLiteral || machine.sources[at].kind == Kind::Constant;
    return hasLiteral ? 8 : 4;
  }
  return 4U * encode(machine, target).dwords;
}

EncodedFunction encodeFunction(const Function& function, const Target& target, bool writesText) {
  return FunctionEncoder(function, target, writesText).run();
}
}  // namespace swell
